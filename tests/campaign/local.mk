EXTRA_DIST += %D%/rehearsal.bats %D%/rehearsal.conf tests/gpu/toolkits.bats \
	tests/kernels/emulation/probes_ptx.cuh

if HAVE_CUDA
check_LTLIBRARIES += tests/kernels/driver/libcublas.la
tests_kernels_driver_libcublas_la_SOURCES = %D%/cublas.c
tests_kernels_driver_libcublas_la_CFLAGS = -std=c11 $(WARNINGS)
tests_kernels_driver_libcublas_la_LDFLAGS = -rpath $(TEST_DRIVER_DIR) -version-number $(CUDA_MAJOR)
tests_kernels_driver_libcublas_la_LIBADD = tests/kernels/driver/libcuda.la
LONG_TESTS += %D%/rehearsal.bats tests/gpu/toolkits.bats
endif
