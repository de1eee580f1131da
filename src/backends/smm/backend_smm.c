/* The smm back end: libgpusmm's kernels, compiled and launched by the library's own code. */
#include "config.h"

#include "backends/cuda/absent.h"
#include "backends/cuda/knobs.h"
#include "backends/smm/builtin.h"
#include "backends/smm/smm_section.h"

static bool read_section(const Space *space, SmmSection *section, TimingSettings *timing,
                         GError **error)
{
    static const char *const own[][2] = {{"gpu_registers", "registers"},
                                         {"gpu_load_cache", "load"}};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (space_find(space, own[i][0]) >= 0)
            return node_fail(space->settings, error,
                             "an smm space has no %s: vary libgpusmm's own parameter '%s', which "
                             "also goes into tables",
                             own[i][0], own[i][1]);
    return smm_section_read(space, section, error) &&
           timing_settings_read(space, false, timing, error);
}

static bool check(const Space *space, GError **error)
{
    SmmSection section;
    TimingSettings timing;
    return read_section(space, &section, &timing, error);
}

#ifdef HAVE_CUDA

#include "backends/cuda/harness.h"
#include "backends/smm/smm_workload.h"
#include "kernel.h"

#include <inttypes.h>

typedef struct {
    const Space *space;
    SmmSection section;
    Harness *harness;
    SmmWorkload *workload;
} State;

typedef struct {
    SmmProblem problem;
    SmmConfig config;
    SmmBinary binary;
    Variant variant;
    SmmKernel kernel;    /* while it runs */
    const SmmCall *call; /* likewise */
} Built;

static void close_backend(void *data)
{
    State *state = data;
    smm_workload_free(state->workload);
    harness_close(state->harness);
    g_free(state);
}

static void *open_backend(const Space *space, const BackendOptions *options, BackendInfo *info,
                          GError **error)
{
    SmmSection section;
    TimingSettings timing;
    if (!read_section(space, &section, &timing, error))
        return NULL;
    const char *operation = smm_operation_names[section.problem.operation];
    const char *precision = smm_precision_names[section.problem.precision];
    g_autofree char *fingerprint = g_strdup_printf(
        "kernels: %016" PRIx64 "\nworkload: %s %s, count %s\n", smm_source_hash(), operation,
        precision, section.count ? VALUE_STR(section.count) : "as usual");
    Harness *harness = harness_open(space, &timing, options, fingerprint, info, error);
    if (!harness)
        return NULL;

    Gpu *gpu = harness_gpu(harness);
    int capability = gpu->info.capability;
    if (smm_hardware(capability) != smm_hardware(section.problem.capability))
        notice("this space draws its points for another kind of GPU, so some will be invalid and "
               "others missed; smm-%s-%s-sm%d, or 'compute_capability: %d.%d', suits this one",
               operation, precision, capability, capability / 10, capability % 10);
    section.problem.capability = capability;
    State *state = g_new(State, 1);
    *state = (State){space, section, harness,
                     smm_workload_new(gpu, section.problem.operation, section.count)};
    return state;
}

static bool compile(const State *state, const Value *point, Built *built, GError **error)
{
    if (!smm_section_point(&state->section, point, &built->problem, &built->config))
        return point_fail(error, RUN_INVALID, "a value is not one that libgpusmm knows");
    SmmGeometry geometry;
    const char *invalid = smm_geometry(&built->problem, &built->config, &geometry);
    if (invalid)
        return point_fail(error, RUN_INVALID, "%s", invalid);
    Variant *variant = &built->variant;
    if (!knobs_read(state->space, point, &variant->knobs, error))
        return point_blame(error, RUN_INVALID);
    if (smm_kernel_compile(&built->problem, &built->config, &built->binary) != GPUSMM_OK)
        return variant_refuse_build(&built->binary, error);
    variant->resources = smm_binary_resources(&built->binary, SMM_KERNEL_SYMBOL);
    variant->threads = geometry.threads;
    variant->shared = geometry.shared_bytes;
    return variant_check(variant, &harness_gpu(state->harness)->info, error);
}

static void release(G_GNUC_UNUSED void *state, void *data)
{
    Built *built = data;
    smm_binary_clear(&built->binary);
    g_free(built);
}

static void *build(void *state, const Value *point, Outcome *outcome)
{
    g_autoptr(GError) error = NULL;
    Built *built = g_new0(Built, 1);
    bool compiled = compile(state, point, built, &error);
    if (built->binary.log)
        g_string_append(outcome->log, built->binary.log);
    if (compiled)
        return built;
    outcome_set_error(outcome, error);
    release(state, built);
    return NULL;
}

static bool launch(Gpu *gpu, void *data, GError **error)
{
    const Built *built = data;
    return cuda_check_request(smm_kernel_launch(&built->kernel, built->call, gpu->current->stream),
                              "launching the kernel", error);
}

static bool measure_loaded(State *state, const Value *point, Built *built, Outcome *outcome,
                           GError **error)
{
    Gpu *gpu = harness_gpu(state->harness);
    Variant variant = built->variant;
    variant.kernel = built->kernel.handle;
    if (!variant_configure(&variant, &gpu->info, error))
        return false;
    built->kernel.shared_bytes = variant.shared;
    built->kernel.multiprocessors = gpu->current->sms;
    built->call = smm_workload_prepare(state->workload, &built->problem, error);
    if (!built->call || !launch(gpu, built, error) || !smm_workload_verify(state->workload, error))
        return false;
    variant.flops = smm_workload_flops(state->workload);
    variant.bytes = smm_workload_bytes(state->workload);
    return harness_measure(state->harness, point, &variant, (Work){.launch = launch, .data = built},
                           outcome, error);
}

static bool measure(State *state, const Value *point, Built *built, Outcome *outcome,
                    GError **error)
{
    if (!harness_begin(state->harness, &built->variant.knobs, error))
        return false;
    if (smm_kernel_load(&built->problem, &built->config, &built->binary, &built->kernel) !=
        GPUSMM_OK)
        return error_fail(error, "%s", gpusmm_last_error());
    bool measured = measure_loaded(state, point, built, outcome, error);
    smm_kernel_unload(&built->kernel);
    return measured;
}

static void run(void *state, const Value *point, void *built, Outcome *outcome)
{
    g_autoptr(GError) error = NULL;
    if (!measure(state, point, built, outcome, &error))
        outcome_set_error(outcome, error);
}

#endif

const Backend backend_smm = {.name = "smm", .check = check, .hooks = &smm_hooks, GPU_BACKEND_CALLS};
