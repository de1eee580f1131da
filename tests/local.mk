# Unit tests are cmocka programs named *.test; command-line tests are *.bats. Both speak TAP.
TEST_EXTENSIONS = .test .bats
TAP_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(TAP_DRIVER)
BATS_LOG_DRIVER = $(TAP_DRIVER)
BATS_LOG_COMPILER = bats --tap --print-output-on-failure
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP \
	BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)';
LDADD = $(CORE_LIBS) $(CMOCKA_LIBS)
EXTRA_DIST += %D%/support/common.bash %D%/support/unit.h

.PHONY: check-long
check-long:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(LONG_TESTS)'

include %D%/base/local.mk
include %D%/space/local.mk
include %D%/formats/local.mk
include %D%/study/local.mk
include %D%/doe/local.mk
include %D%/regression/local.mk
include %D%/analysis/local.mk
include %D%/models/local.mk
include %D%/search/local.mk
include %D%/tables/local.mk
include %D%/measure/local.mk
include %D%/gpu/local.mk
include %D%/kernels/local.mk
include %D%/report/local.mk
include %D%/docs/local.mk
include %D%/campaign/local.mk
include %D%/answers/local.mk
include %D%/compare/local.mk
include %D%/opencl/local.mk
include %D%/dbcsr/local.mk
