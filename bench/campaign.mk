# 'make bundle': the GPU campaign, in a folder that can be copied to a compute node.
CAMPAIGN_FILES = bench/gpu/campaign.conf bench/gpu/steps.bash bench/gpu/stages.bash \
	bench/gpu/summary.awk bench/gpu/faults.cu bench/gpu/faults.yaml bench/gpu/factors.yaml
PROBE_FILES = bench/gpu/probes.cu bench/gpu/probes_ptx.cuh
EXTRA_DIST += bench/gpu/campaign bench/gpu/pack $(CAMPAIGN_FILES) $(PROBE_FILES)

.PHONY: bundle
if HAVE_CUDA
check_PROGRAMS += bench/gpu/gpu-bench
bench_gpu_gpu_bench_SOURCES = bench/gpu/bench.h bench/gpu/main.c bench/gpu/timing.c \
	bench/gpu/probes.c bench/gpu/checks.c bench/gpu/roofs.c bench/gpu/library.c bench/gpu/plans.c
bench_gpu_gpu_bench_LDADD = $(CORE_LIBS)
PROBE_TEXTS = $(PROBE_FILES:=.inc)
BUILT_SOURCES += $(PROBE_TEXTS)
$(PROBE_TEXTS): %.inc: % ; $(EMBED)

# The bundle's programs find their libraries beside them. OpenBLAS as a shared library is 35 MB,
# much of it LAPACK, so GSL and it are linked statically.
BUNDLED = bench/gpu/packed/gpudse bench/gpu/packed/gpu-bench bench/gpu/packed/families
bench/gpu/packed/gpudse: $(gpudse_OBJECTS) libcore.a
bench/gpu/packed/gpu-bench: $(bench_gpu_gpu_bench_OBJECTS) libcore.a
bench/gpu/packed/families: $(tests_kernels_families_OBJECTS)
$(BUNDLED): $(KERNEL_LIBS)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -s -o $@ \
		-Wl,--as-needed,--disable-new-dtags,-rpath,'$$ORIGIN/../lib' \
		$(filter %.o,$^) $(filter %.a,$^) kernels/.libs/libsmm.a $(DEPS_LIBS) \
		-Wl,-Bstatic $(filter-out -lm,$(GSL_LIBS)) -Wl,-Bdynamic -lm $(LIBS)
CLEANFILES += $(BUNDLED)

bundle: all
	$(MAKE) $(AM_MAKEFLAGS) $(BUNDLED)
	$(srcdir)/bench/gpu/pack bundle '$(srcdir)' '$(BUNDLED)' '$(CAMPAIGN_FILES) data/demo'
else
bundle:
	@echo 'The bundle needs the CUDA toolkit, which configure did not find.' >&2; exit 1
endif

clean-local:
	rm -rf bundle
