check_PROGRAMS += %D%/numbers.test %D%/builtin.test
TESTS += %D%/numbers.test %D%/builtin.test %D%/sections.bats
EXTRA_DIST += %D%/sections.bats %D%/backends.bats %D%/faults.bats %D%/kernels.bats %D%/gpu.bash \
	%D%/modes.cu %D%/results.bash

if HAVE_CUDA
# Stand-ins that extend the test driver, and share its folder (driver/script.h).
TEST_DRIVER_EXTRA_SOURCES = tests/gpu/driver/calls.c tests/gpu/driver/script.h
check_LTLIBRARIES += tests/kernels/driver/libcupti.la tests/kernels/driver/libnvidia-ml.la

tests_kernels_driver_libcupti_la_SOURCES = %D%/driver/cupti.c
tests_kernels_driver_libcupti_la_CFLAGS = -std=c11 $(WARNINGS)
tests_kernels_driver_libcupti_la_LDFLAGS = -rpath $(TEST_DRIVER_DIR) -version-number $(CUDA_MAJOR)
tests_kernels_driver_libcupti_la_LIBADD = tests/kernels/driver/libcuda.la $(DEPS_LIBS)

tests_kernels_driver_libnvidia_ml_la_SOURCES = %D%/driver/nvml.c
tests_kernels_driver_libnvidia_ml_la_CFLAGS = -std=c11 $(WARNINGS)
tests_kernels_driver_libnvidia_ml_la_LDFLAGS = -rpath $(TEST_DRIVER_DIR) -version-number 1
tests_kernels_driver_libnvidia_ml_la_LIBADD = $(DEPS_LIBS)

check_PROGRAMS += %D%/compile.test %D%/counters.test %D%/harness.test %D%/multiply
%C%_compile_test_SOURCES = %D%/compile.c
%C%_counters_test_SOURCES = %D%/counters.c
%C%_harness_test_SOURCES = %D%/harness.c
%C%_harness_test_CPPFLAGS = $(AM_CPPFLAGS) $(TEST_DRIVER_CPPFLAGS)
%C%_multiply_SOURCES = %D%/multiply.c tests/kernels/trial.c
%C%_multiply_LDADD = $(KERNEL_TEST_LIBS)
TESTS += %D%/compile.test %D%/counters.test %D%/harness.test %D%/backends.bats
LONG_TESTS += %D%/faults.bats %D%/kernels.bats
endif

TESTS += %D%/workload.bats
EXTRA_DIST += %D%/workload.bats
