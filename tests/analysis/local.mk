TESTS += %D%/effects.bats
EXTRA_DIST += %D%/effects.bats
