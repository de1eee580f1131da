TESTS += %D%/study.bats %D%/imports.bats %D%/life.bats
EXTRA_DIST += %D%/study.bats %D%/imports.bats %D%/life.bats %D%/version-1
