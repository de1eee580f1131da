check_PROGRAMS += %D%/network.test %D%/local_search.test
tests_tables_network_test_SOURCES = %D%/network.c
tests_tables_local_search_test_SOURCES = %D%/local_search.c
TESTS += %D%/network.test %D%/local_search.test
TESTS += %D%/predict.bats %D%/generated.bats %D%/tuning.bats %D%/example.bats
LONG_TESTS += %D%/learning.bats %D%/demo.bats
EXTRA_DIST += %D%/predict.bats %D%/generated.bats %D%/tuning.bats %D%/example.bats %D%/demo.bats \
	%D%/learning.bats %D%/tiles.bash
