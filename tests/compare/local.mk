
check_PROGRAMS += %D%/coverage.test
%C%_coverage_test_SOURCES = %D%/coverage.c
TESTS += %D%/coverage.test %D%/compare.bats
EXTRA_DIST += %D%/compare.bats
