# gpudse links this convenience library, internal functions included.
noinst_LTLIBRARIES += %D%/libsmm.la
KERNEL_LIBS += %D%/libsmm.la
%C%_libsmm_la_CFLAGS = -std=c11 $(WARNINGS) -pthread
%C%_libsmm_la_SOURCES = %D%/gpusmm.h %D%/tuning.h %D%/parameters.c %D%/geometry.c %D%/geometry.h \
	%D%/counts.c %D%/counts.h %D%/derived.c %D%/rules.c %D%/rules.h %D%/failure.c %D%/failure.h \
	%D%/table.c %D%/table.h %D%/key.h %D%/file.c %D%/file.h %D%/catalogue.c %D%/catalogue.h \
	%D%/hash.h %D%/numbering.c %D%/numbering.h %D%/schedule.c %D%/schedule.h

if HAVE_CUDA
%C%_libsmm_la_SOURCES += %D%/loader.c %D%/loader.h %D%/driver.c %D%/driver.h \
	%D%/compiler.c %D%/compiler.h %D%/source.c %D%/source.h \
	%D%/resources.c %D%/kernel.c %D%/kernel.h %D%/cache.c %D%/cache.h \
	%D%/dispatch.c %D%/dispatch.h %D%/arguments.c %D%/arguments.h %D%/multiply.c %D%/plan.c \
	%D%/slots.c %D%/slots.h %D%/log.c %D%/log.h %D%/guard.c %D%/guard.h

lib_LTLIBRARIES += %D%/libgpusmm.la
%C%_libgpusmm_la_SOURCES =
%C%_libgpusmm_la_LIBADD = %D%/libsmm.la
%C%_libgpusmm_la_LDFLAGS = -pthread -version-info 1:0:1 -export-symbols-regex '^gpusmm_'
include_HEADERS = %D%/gpusmm.h %D%/gpusmm.f90
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = %D%/gpusmm.pc
endif

# The kernels' source is compiled at run time, from a copy inside the library.
DEVICE_FILES = %D%/device/gpusmm.cu %D%/device/call.h %D%/device/gpusmm_ptx.cuh \
	%D%/device/element.cuh %D%/device/products.cuh %D%/device/tile.cuh %D%/device/output.cuh \
	%D%/device/unshared.cuh \
	%D%/device/pipeline.cuh %D%/device/staged.cuh %D%/device/planned.cuh
DEVICE_TEXTS = $(DEVICE_FILES:=.inc)
EXTRA_DIST += $(DEVICE_FILES)
$(DEVICE_TEXTS): %.inc: % ; $(EMBED)

# Every table in data/tables is built in; adding or removing one changes a folder's date. They run
# to megabytes, which compile far faster as strings than as lists of bytes.
%D%/tables.inc: $(srcdir)/data $(wildcard $(srcdir)/data/tables $(srcdir)/data/tables/*.csv)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for table in $(sort $(filter %.csv,$^)); do \
		sed 's/\r//; s/[\\"?]/\\&/g; s/.*/"&\\n"/' $$table && printf '%s\n' '"\0"' || exit; \
	done >$@.tmp && echo '""' >>$@.tmp && mv $@.tmp $@

BUILT_SOURCES += $(DEVICE_TEXTS) %D%/tables.inc
$(%C%_libsmm_la_OBJECTS): | $(DEVICE_TEXTS) %D%/tables.inc

include %D%/dbcsr/local.mk
include %D%/cmake/local.mk
