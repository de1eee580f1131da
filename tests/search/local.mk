check_PROGRAMS += %D%/ranking.test %D%/best.test %D%/goals.test
tests_search_ranking_test_SOURCES = %D%/ranking.c %D%/fixture.c %D%/fixture.h
SEARCH_DRIVER = %D%/driver.c %D%/driver.h %D%/fixture.c %D%/fixture.h
tests_search_best_test_SOURCES = %D%/best.c $(SEARCH_DRIVER)
tests_search_goals_test_SOURCES = %D%/goals.c $(SEARCH_DRIVER)
TESTS += %D%/ranking.test %D%/best.test %D%/goals.test %D%/tune.bats
EXTRA_DIST += %D%/tune.bats
