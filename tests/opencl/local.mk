TESTS += %D%/kernels.bats
LONG_TESTS += %D%/faults.bats
EXTRA_DIST += %D%/kernels.bats %D%/faults.bats %D%/opencl.bash %D%/modes.cl

if HAVE_OPENCL_LAYERS
check_LTLIBRARIES += %D%/layer.la
%C%_layer_la_SOURCES = %D%/layer.c
%C%_layer_la_CFLAGS = -std=c11 $(WARNINGS)
%C%_layer_la_LDFLAGS = -module -avoid-version -rpath $(abs_builddir)/%D%
endif
