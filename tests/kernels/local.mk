KERNEL_TEST_LIBS = $(KERNEL_LIBS) $(DEPS_LIBS) $(CMOCKA_LIBS) -lm

KERNEL_HOST_TESTS = %D%/tuning.test %D%/table.test %D%/schedule.test
check_PROGRAMS += $(KERNEL_HOST_TESTS)
TESTS += $(KERNEL_HOST_TESTS)
%C%_tuning_test_SOURCES = %D%/tuning.c %D%/draw.c %D%/draw.h
%C%_tuning_test_LDADD = $(KERNEL_TEST_LIBS)
%C%_table_test_SOURCES = %D%/table.c
%C%_table_test_LDADD = $(KERNEL_TEST_LIBS)
%C%_schedule_test_SOURCES = %D%/schedule.c
%C%_schedule_test_LDADD = $(KERNEL_TEST_LIBS)

if HAVE_CUDA
# The test driver and its NVRTC (driver/device.h). tests/gpu adds the calls that only gpudse makes.
TEST_DRIVER_DIR = $(abs_builddir)/tests/kernels/driver/.libs
TEST_DRIVER_CPPFLAGS = -DTEST_DRIVER_DIR='"$(TEST_DRIVER_DIR)"'
check_LTLIBRARIES += %D%/driver/libcuda.la %D%/driver/libnvrtc.la

%C%_driver_libcuda_la_SOURCES = %D%/driver/device.h %D%/driver/context.c %D%/driver/memory.c \
	%D%/driver/capture.c %D%/driver/library.c %D%/driver/fibers.c %D%/driver/preload.h $(TEST_DRIVER_EXTRA_SOURCES)
%C%_driver_libcuda_la_CFLAGS = -std=c11 $(WARNINGS)
%C%_driver_libcuda_la_LDFLAGS = -rpath $(TEST_DRIVER_DIR) -version-number 1
%C%_driver_libcuda_la_LIBADD = $(DEPS_LIBS)

%C%_driver_libnvrtc_la_SOURCES = %D%/driver/nvrtc.c kernels/resources.c
%C%_driver_libnvrtc_la_CFLAGS = -std=c11 $(WARNINGS) $(TEST_NVRTC_CPPFLAGS)
%C%_driver_libnvrtc_la_LDFLAGS = -rpath $(TEST_DRIVER_DIR) -version-number $(CUDA_MAJOR)
%C%_driver_libnvrtc_la_LIBADD = $(DEPS_LIBS)
TEST_NVRTC_CPPFLAGS = $(TEST_DRIVER_CPPFLAGS) -DTEST_CXX='"$(CXX)"' \
	-DTEST_EMULATION_DIR='"$(abs_srcdir)/tests/kernels/emulation"'
LINT_FLAGS += -DTEST_DRIVER_DIR="" -DTEST_CXX="" -DTEST_EMULATION_DIR=""

check_PROGRAMS += %D%/compile.test %D%/calls.test %D%/families %D%/families-asan %D%/client \
	%D%/rank
TESTS += %D%/compile.test %D%/calls.test %D%/emulation.bats %D%/library.bats %D%/job.bats
LONG_TESTS += %D%/emulation-long.bats
TRIAL_FILES = %D%/trial.c %D%/trial.h %D%/public_call.h

%C%_compile_test_SOURCES = %D%/compile.c %D%/draw.c
%C%_compile_test_LDADD = $(KERNEL_TEST_LIBS)

# This one runs on a real card as it is.
%C%_families_SOURCES = %D%/families.c %D%/draw.c $(TRIAL_FILES)
%C%_families_LDADD = $(KERNEL_TEST_LIBS)

# In a program that has AddressSanitizer, the emulated kernels get it too.
%C%_families_asan_SOURCES = $(%C%_families_SOURCES)
%C%_families_asan_LDADD = $(KERNEL_TEST_LIBS)
%C%_families_asan_LDFLAGS = $(ASAN_LDFLAGS)
%C%_client_SOURCES = %D%/client.c $(TRIAL_FILES)
%C%_client_LDADD = $(KERNEL_TEST_LIBS)
%C%_client_LDFLAGS = $(ASAN_LDFLAGS)
%C%_rank_SOURCES = %D%/rank.c $(TRIAL_FILES)
%C%_rank_LDADD = $(KERNEL_TEST_LIBS)
%C%_calls_test_SOURCES = %D%/calls.c $(TRIAL_FILES)
%C%_calls_test_CPPFLAGS = $(AM_CPPFLAGS) $(TEST_DRIVER_CPPFLAGS)
%C%_calls_test_LDADD = $(KERNEL_TEST_LIBS)
%C%_calls_test_LDFLAGS = $(ASAN_LDFLAGS)
endif

EXTRA_DIST += %D%/emulation/emulator.h %D%/emulation/cuda.hh %D%/emulation/gpusmm_ptx.cuh \
	%D%/driver.bash %D%/emulation.bats %D%/emulation-long.bats %D%/library.bats %D%/job.bats \
	%D%/user.f90
