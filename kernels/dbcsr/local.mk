if HAVE_CUDA
lib_LTLIBRARIES += %D%/libgpusmm_dbcsr.la
%C%_libgpusmm_dbcsr_la_SOURCES = %D%/adapter.c %D%/adapter.h
%C%_libgpusmm_dbcsr_la_CFLAGS = -std=c11 $(WARNINGS)
%C%_libgpusmm_dbcsr_la_LIBADD = kernels/libgpusmm.la
%C%_libgpusmm_dbcsr_la_LDFLAGS = -version-info 0 -Wl,-rpath,'$$ORIGIN'
endif
