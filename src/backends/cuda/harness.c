#include "backends/cuda/harness.h"

#include "backends/cuda/counters.h"
#include "backends/cuda/support.h"
#include "backends/cuda/timer.h"

#include <math.h>

enum { POINTS_BETWEEN_REFERENCES = 64, ATTEMPTS = 3 };
#define TIME_BETWEEN_REFERENCES G_TIME_SPAN_SECOND
#define PAUSE (50 * G_TIME_SPAN_MILLISECOND)
#define DRIFT_FLAGGED 0.03

static const StopRule reference_rule = {.noise = 0.003, .limit_ms = 10};

struct Harness {
    TimingSettings settings;
    Gpu *gpu;
    Timer timer;
    Monitor *monitor;     /* or NULL */
    CounterSet *counters; /* or NULL */
    BestTimes *best;

    int64_t busy_at, reference_at; /* 0 before the first point */
    int points_since_reference;
    double first_reference_ms, drift;
    bool disturbed; /* the last point was, at every attempt */
};

static bool open_monitor(Harness *harness, GError **error)
{
    g_autoptr(GError) cause = NULL;
    double millijoules;
    harness->monitor = monitor_open(harness->gpu->info.bus_id, &cause);
    if (harness->settings.energy > 0 &&
        (cause || !monitor_energy(harness->monitor, &millijoules, &cause)))
        return error_fail(error, "cannot measure energy: %s", cause->message);
    if (cause)
        notice("a throttled or shared GPU will go unnoticed: %s", cause->message);
    return true;
}

/* A counter's name as a metric, which expressions can read. */
static char *counter_metric(const char *counter)
{
    return g_strdelimit(g_strdup(counter), ".", '_');
}

static bool counts(const CounterSet *set, const char *metric)
{
    for (size_t i = 0; set && i < set->count; i++) {
        g_autofree char *name = counter_metric(set->names[i]);
        if (g_str_equal(name, metric))
            return true;
    }
    return false;
}

static bool open_counters(Harness *harness, const Space *space, const char *list, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (list)
        harness->counters = counters_open(harness->gpu, list, &cause);
    if (g_error_matches(cause, GPUDSE_ERROR, ERROR_USAGE))
        return error_usage(error, "%s", cause->message);
    for (char **metric = space->metrics; *metric; metric++)
        if (metric_is_counter(*metric) && !counts(harness->counters, *metric))
            return error_fail(error, "the objective needs the counter '%s': %s", *metric,
                              cause ? cause->message : "name it in --counters");
    if (cause)
        notice("measuring without counters: %s", cause->message);
    return true;
}

static void describe(const Harness *harness, const char *fingerprint, BackendInfo *info)
{
    const GpuInfo *gpu = &harness->gpu->info;
    const char *release = monitor_driver(harness->monitor);
    int compiler = 0;
    smm_compiler_version(&compiler); /* it has compiled the support kernels */
    info->device = g_strdup(gpu->name);
    info->device_id = g_strdup(gpu->uuid);
    info->driver = g_strdup_printf("%s%sCUDA %d.%d", release ? release : "", release ? ", " : "",
                                   gpu->cuda_version / 1000, gpu->cuda_version % 1000 / 10);
    info->fingerprint = g_strdup_printf(
        CAPABILITY_LABEL "%d.%d\nSMs: %d\ncompiler: NVRTC %d.%d\ntimer: %s\ncache: %s\n%s",
        gpu->capability / 10, gpu->capability % 10, gpu->sms, compiler / 1000, compiler % 1000 / 10,
        harness->timer == TIMER_CUPTI ? "cupti" : "events",
        harness->settings.cold ? "cold" : "warm", fingerprint);
    info->build_timeout = harness->settings.build_timeout;
    info->run_timeout = harness->settings.timeout + 2 * ATTEMPTS * harness->settings.energy;
}

Harness *harness_open(const Space *space, const TimingSettings *settings,
                      const BackendOptions *options, const char *fingerprint, BackendInfo *info,
                      GError **error)
{
    g_autoptr(Harness) harness = g_new0(Harness, 1);
    harness->settings = *settings;
    harness->best = best_times_new(space);
    harness->gpu = gpu_open(options->device, error);
    /* The timer's trial comes last, to show whether tracing survives the counters. */
    if (!harness->gpu || !open_monitor(harness, error) ||
        !open_counters(harness, space, options->counters, error) ||
        !timer_choose(harness->gpu, &harness->timer, error))
        return NULL;
    describe(harness, fingerprint, info);
    return g_steal_pointer(&harness);
}

void harness_close(Harness *harness)
{
    if (!harness)
        return;
    counter_set_free(harness->counters);
    monitor_close(harness->monitor);
    gpu_close(harness->gpu);
    best_times_free(harness->best);
    g_free(harness);
}

Gpu *harness_gpu(const Harness *harness)
{
    return harness->gpu;
}

static bool time_reference(Harness *harness, bool warm_up, GError **error)
{
    Timing timing;
    if ((warm_up && !timer_measure(harness->gpu, harness->timer, &support_reference, &warm_up_rule,
                                   &timing, error)) ||
        !timer_measure(harness->gpu, harness->timer, &support_reference, &reference_rule, &timing,
                       error))
        return false;
    if (!harness->reference_at)
        harness->first_reference_ms = timing.ms;
    harness->drift = timing.ms / harness->first_reference_ms;
    harness->reference_at = g_get_monotonic_time();
    harness->points_since_reference = 0;
    return true;
}

static bool drifted(const Harness *harness)
{
    return fabs(harness->drift - 1) > DRIFT_FLAGGED;
}

bool harness_begin(Harness *harness, const Knobs *knobs, GError **error)
{
    int64_t now = g_get_monotonic_time();
    bool idle = !harness->busy_at || now - harness->busy_at > IDLE_TIME;
    if (idle || now - harness->reference_at > TIME_BETWEEN_REFERENCES ||
        ++harness->points_since_reference >= POINTS_BETWEEN_REFERENCES) {
        if (!gpu_use_sms(harness->gpu, 0, error) || !time_reference(harness, idle, error) ||
            (drifted(harness) && !time_reference(harness, true, error)))
            return false;
    }
    harness->busy_at = g_get_monotonic_time();
    return gpu_use_sms(harness->gpu, knobs->sms, error);
}

typedef struct {
    Timing timing;
    double watts;
    GpuState state;
} Observation;

static bool observe(Harness *harness, const Work *work, const StopRule *rule, Observation *seen,
                    GError **error)
{
    seen->watts = NAN;
    if (!timer_measure(harness->gpu, harness->timer, work, rule, &seen->timing, error))
        return false;
    seen->state = monitor_state(harness->monitor);
    return harness->settings.energy == 0 ||
           timer_measure_power(harness->gpu, harness->monitor, work, seen->timing.ms,
                               harness->settings.energy, &seen->watts, error);
}

static bool observe_undisturbed(Harness *harness, const Work *work, const StopRule *rule,
                                Observation *seen, GError **error)
{
    /* On a GPU that is always at its power cap or always shared, patience only wastes time. */
    bool lasting = harness->disturbed;
    for (int attempts = lasting ? 2 : ATTEMPTS; attempts > 0; attempts--) {
        if (!observe(harness, work, rule, seen, error))
            return false;
        harness->disturbed = seen->state.throttle || seen->state.processes > 1;
        if (!harness->disturbed)
            break;
        if (!lasting && attempts > 1)
            g_usleep(PAUSE);
    }
    return true;
}

G_GNUC_PRINTF(2, 3) static void flag(Outcome *outcome, const char *format, ...)
{
    if (outcome->note->len)
        g_string_append(outcome->note, "; ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(outcome->note, format, arguments);
    va_end(arguments);
}

static void report(const Harness *harness, const Variant *variant, const Observation *seen,
                   Outcome *outcome)
{
    enum { WARP = 32 };
    double ms = seen->timing.ms;
    int warps = (variant->threads + WARP - 1) / WARP;
    static const char *const names[] = {GPU_METRICS};
    const double values[] = {seen->watts * ms,
                             seen->watts,
                             seen->state.clock,
                             harness->drift,
                             variant->resources.spill_bytes,
                             variant->resources.registers,
                             variant->resources.static_shared_bytes + variant->shared,
                             seen->timing.carveout,
                             variant->blocks,
                             (double)variant->blocks * warps * WARP /
                                 harness->gpu->info.threads_per_sm,
                             harness->gpu->current->sms};
    G_STATIC_ASSERT(G_N_ELEMENTS(names) == G_N_ELEMENTS(values));
    timing_report(&seen->timing, variant->flops, variant->bytes, outcome);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (isfinite(values[i]))
            outcome_add_metric(outcome, names[i], values[i]);
    if (seen->state.throttle)
        flag(outcome, "throttled (%s)", seen->state.throttle);
    if (seen->state.processes > 1)
        flag(outcome, "shared GPU (%u processes)", seen->state.processes);
    if (drifted(harness))
        flag(outcome, "drift %+.0f%%", 100 * (harness->drift - 1));
}

/* Counters that fail cost the point nothing, unless it was its kernel that faulted. */
static bool count(Harness *harness, const Work *work, Outcome *outcome, GError **error)
{
    if (harness->gpu->current != harness->gpu->whole) {
        flag(outcome, "no counters on a part of the SMs");
        return true;
    }
    const CounterSet *set = harness->counters;
    g_autofree double *values = g_new(double, set->count);
    g_autoptr(GError) cause = NULL;
    if (!counters_read(harness->gpu, set, work, values, &cause)) {
        flag(outcome, "no counters: %s", cause->message);
        return gpu_wait(harness->gpu, error);
    }
    for (size_t i = 0; i < set->count; i++) {
        g_autofree char *name = counter_metric(set->names[i]);
        if (isfinite(values[i]))
            outcome_add_metric(outcome, name, values[i]);
    }
    return true;
}

bool harness_measure(Harness *harness, const Value *point, const Variant *variant, Work work,
                     Outcome *outcome, GError **error)
{
    StopRule rule = best_times_rule(harness->best, point, harness->settings.noise);
    work.kernels = 1;
    work.cold = harness->settings.cold;
    Observation seen;
    if (!observe_undisturbed(harness, &work, &rule, &seen, error))
        return false;
    best_times_add(harness->best, point, seen.timing.ms);
    report(harness, variant, &seen, outcome);
    bool counted = !harness->counters || count(harness, &work, outcome, error);
    harness->busy_at = g_get_monotonic_time();
    return counted;
}
