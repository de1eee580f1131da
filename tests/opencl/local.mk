TESTS += %D%/kernels.bats
LONG_TESTS += %D%/faults.bats
EXTRA_DIST += %D%/kernels.bats %D%/faults.bats %D%/opencl.bash %D%/modes.cl
