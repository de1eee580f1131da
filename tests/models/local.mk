check_PROGRAMS += %D%/gp.test %D%/ensemble.test
TESTS += %D%/gp.test %D%/ensemble.test %D%/automatic.bats %D%/bottleneck.bats %D%/spaces.bats
EXTRA_DIST += %D%/automatic.bats %D%/bottleneck.bats %D%/spaces.bats
