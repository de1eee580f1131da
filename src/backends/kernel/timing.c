#include "backends/kernel/timing.h"

#include <math.h>

#define TIMING_LIMIT_MS 250.0

const StopRule warm_up_rule = {.noise = -1, .limit_ms = 100};

bool timing_take(LaunchTimer *timer, void *data, const StopRule *rule, double first_ms,
                 Timing *timing, GError **error)
{
    if (isnan(first_ms) && !timer(data, 1, &first_ms, error))
        return false;
    if (samples_hopeless(rule, first_ms)) {
        *timing = (Timing){first_ms, NAN, 1, NAN};
        return true;
    }
    Samples samples;
    samples.count = 0;
    double cost = 0;
    for (size_t wanted; (wanted = samples_wanted(&samples, rule, cost)) > 0;) {
        int64_t started = g_get_monotonic_time();
        if (!timer(data, wanted, samples.ms + samples.count, error))
            return false;
        samples.count += wanted;
        double elapsed = (double)(g_get_monotonic_time() - started) / G_TIME_SPAN_MILLISECOND;
        cost = fmax(samples_median(&samples), elapsed / (double)wanted);
    }
    *timing = (Timing){samples_median(&samples), samples_noise(&samples), samples.count, NAN};
    return true;
}

void timing_report(const Timing *timing, double flops, double bytes, Outcome *outcome)
{
    static const char *const names[] = {TIMING_METRICS};
    const double values[] = {timing->ms, timing->noise, (double)timing->launches,
                             flops / timing->ms * 1e-6, bytes / timing->ms * 1e-6};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (isfinite(values[i]))
            outcome_add_metric(outcome, names[i], values[i]);
}

const char *timing_unit(const char *metric)
{
    static const char *const units[][2] = {{"time", "ms"},
                                           {"gflops", "GFLOP/s"},
                                           {"bandwidth", "GB/s"},
                                           {"energy", "mJ"},
                                           {"power", "W"},
                                           {"clock", "MHz"},
                                           {"spill_bytes", "bytes"},
                                           {"granted_shared", "bytes"},
                                           {"granted_carveout", "KB"}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(metric, units[i][0]))
            return units[i][1];
    return NULL;
}

struct BestTimes {
    bool fastest_wins;
    Points *problems;
    GArray *ms; /* for each of the problems */
};

BestTimes *best_times_new(const Space *space)
{
    BestTimes *best = g_new(BestTimes, 1);
    best->fastest_wins = space->n_objectives == 1 && !space->n_inequalities && !space->aggregate &&
                         g_regex_match_simple(space->maximize ? "^(gflops|bandwidth)$" : "^time$",
                                              space->objective, 0, 0);
    best->problems = points_new(space->n_problem);
    best->ms = g_array_new(false, false, sizeof(double));
    return best;
}

void best_times_free(BestTimes *best)
{
    if (!best)
        return;
    points_free(best->problems);
    g_array_unref(best->ms);
    g_free(best);
}

static double *best_of(BestTimes *best, const Value *problem)
{
    size_t index = points_intern(best->problems, problem);
    if (index == best->ms->len)
        g_array_append_vals(best->ms, &(double){INFINITY}, 1);
    return &g_array_index(best->ms, double, index);
}

StopRule best_times_rule(BestTimes *best, const Value *point, double noise)
{
    return (StopRule){noise, TIMING_LIMIT_MS, best->fastest_wins ? *best_of(best, point) : 0};
}

void best_times_add(BestTimes *best, const Value *point, double ms)
{
    double *known = best_of(best, point);
    *known = fmin(*known, ms);
}
