ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/src -Isrc -I$(srcdir)/kernels \
	$(DEPS_CFLAGS) $(GSL_CFLAGS) $(CUDA_CPPFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS) $(OPENMP_CFLAGS)
AM_CXXFLAGS = -std=c++17 $(WARNINGS)
ARFLAGS = cr
AR_FLAGS = cr

# Each list starts here; each folder's local.mk adds its own files.
bin_PROGRAMS = gpudse
gpudse_SOURCES =
gpudse_LDADD = $(CORE_LIBS)
noinst_LIBRARIES = libcore.a
libcore_a_SOURCES =
CORE_LIBS = libcore.a $(KERNEL_LIBS) $(DEPS_LIBS) $(GSL_LIBS)
KERNEL_LIBS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS =
nobase_dist_pkgdata_DATA =
BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES) $(EXTRA_PROGRAMS)
EXTRA_DIST = CHANGELOG.md LICENSE README.md docs bootstrap build-aux/embed
TESTS =
LONG_TESTS =
LINT_FLAGS =

# FILE.inc holds FILE's bytes and a closing NUL, as the inside of an array initialiser.
EMBED = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $(srcdir)/build-aux/embed $< >$@.tmp && mv $@.tmp $@

include kernels/local.mk
include doe/local.mk
include models/local.mk
include src/base/local.mk
include src/space/local.mk
include src/dataset/local.mk
include src/formats/local.mk
include src/study/local.mk
include src/measure/local.mk
include src/backends/local.mk
include src/backends/command/local.mk
include src/backends/kernel/local.mk
include src/backends/cuda/local.mk
include src/backends/opencl/local.mk
include src/backends/smm/local.mk
include src/surrogate/local.mk
include src/design/local.mk
include src/analysis/local.mk
include src/optimise/local.mk
include src/optimise/search/local.mk
include src/optimise/table/local.mk
include src/report/local.mk
include src/cli/local.mk
include data/local.mk
include man/local.mk
include tests/local.mk
include bench/local.mk

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/gpudse

EXTRA_DIST += build-aux/lint .clang-format .clang-tidy .mypy.ini
if !HAVE_CUDA
TIDY_ONLY = $(SOURCES)
endif
.PHONY: lint
lint: $(BUILT_SOURCES)
	SOURCE_DIR='$(srcdir)' TIDY_FLAGS='$(DEFS) -I. $(AM_CPPFLAGS) $(OPENMP_CFLAGS) $(LINT_FLAGS)' \
		TIDY_ONLY='$(TIDY_ONLY)' $(srcdir)/build-aux/lint $(FILES)
