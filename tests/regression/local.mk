check_PROGRAMS += %D%/least_squares.test
tests_regression_least_squares_test_SOURCES = %D%/least_squares.c
TESTS += %D%/least_squares.test
TESTS += %D%/fit.bats
EXTRA_DIST += %D%/fit.bats
TESTS += %D%/longley.bats
EXTRA_DIST += %D%/longley.bats
