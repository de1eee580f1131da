libcore_a_SOURCES += src/analysis/compare.c src/analysis/compare.h src/analysis/pairs.c \
	src/analysis/pairs.h

check_PROGRAMS += %D%/coverage.test
%C%_coverage_test_SOURCES = %D%/coverage.c
TESTS += %D%/coverage.test %D%/compare.bats
EXTRA_DIST += %D%/compare.bats
