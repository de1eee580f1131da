EXTRA_DIST += %D%/cmake.bats %D%/client/CMakeLists.txt %D%/client/main.c %D%/client/caller.c \
	%D%/client/original.c

if HAVE_CUDA
check_PROGRAMS += %D%/adapter.test
TESTS += %D%/adapter.test
%C%_adapter_test_SOURCES = %D%/adapter.c kernels/dbcsr/adapter.c $(TRIAL_FILES)
%C%_adapter_test_CPPFLAGS = $(AM_CPPFLAGS) $(TEST_DRIVER_CPPFLAGS)
%C%_adapter_test_LDADD = $(KERNEL_TEST_LIBS)
LONG_TESTS += %D%/cmake.bats
endif
