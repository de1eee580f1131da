EXTRA_PROGRAMS += bench/fit-kernels
bench_fit_kernels_SOURCES = bench/fit-kernels.c
bench_fit_kernels_LDADD = $(CORE_LIBS)
