check_PROGRAMS += %D%/expr.test %D%/points.test
TESTS += %D%/expr.test %D%/points.test %D%/space.bats %D%/declarations.bats
LONG_TESTS += %D%/rare.bats
EXTRA_DIST += %D%/rare.bats %D%/space.bats %D%/declarations.bats %D%/helpers.bash
%C%_expr_test_SOURCES = %D%/expr.c
%C%_points_test_SOURCES = %D%/points.c
