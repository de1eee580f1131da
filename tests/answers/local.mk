TESTS += %D%/objectives.bats
EXTRA_DIST += %D%/objectives.bats
