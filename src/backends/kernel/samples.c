#include "backends/kernel/samples.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { FEWEST = 3, FEWEST_STABLE = 9, LARGEST_BATCH = 256 };

/* Each batch ends in a wait for the device, so shorter ones would mostly measure nothing. */
#define SHORTEST_BATCH_MS 1.0

/* The median of normal samples varies sqrt(pi / 2) times as much as their mean. */
#define MEDIAN_INEFFICIENCY 1.2533

/* A point has lost if its fastest launch takes this many times the best point's time. */
#define CLEAR_LOSS 1.5

/* A point that is behind the best needs an error of only this share of the gap. */
#define GAP_SHARE 0.2

/* A first launch may be slow for cold caches, clocks and pages, but not by this much. */
#define HOPELESS_LOSS 3.0
#define HOPELESS_MARGIN_MS 20.0

static double median_of(const double *values, size_t count)
{
    double copy[SAMPLES_MAX];
    memcpy(copy, values, count * sizeof *values);
    return gsl_stats_median(copy, 1, count);
}

double samples_median(const Samples *samples)
{
    return median_of(samples->ms, samples->count);
}

double samples_noise(const Samples *samples)
{
    size_t count = samples->count, half = count / 2;
    double work[SAMPLES_MAX];
    double error = MEDIAN_INEFFICIENCY * gsl_stats_mad(samples->ms, 1, count, work) / sqrt(count);
    double trend = median_of(samples->ms, half) - median_of(samples->ms + half, count - half);
    return fmax(error, fabs(trend) / 2) / samples_median(samples);
}

size_t samples_wanted(const Samples *samples, const StopRule *rule, double cost_ms)
{
    size_t count = samples->count;
    if (count < FEWEST)
        return FEWEST - count;
    double best = rule->best_ms > 0 ? rule->best_ms : INFINITY;
    if (gsl_stats_min(samples->ms, 1, count) > CLEAR_LOSS * best)
        return 0;
    double gap = 1 - best / samples_median(samples);
    if (count >= FEWEST_STABLE && samples_noise(samples) <= fmax(rule->noise, GAP_SHARE * gap))
        return 0;

    double wanted = fmax(fmax(count, FEWEST_STABLE - FEWEST), SHORTEST_BATCH_MS / cost_ms);
    double affordable = fmax(0, rule->limit_ms / cost_ms - count);
    return (size_t)fmin(fmin(wanted, affordable), MIN(LARGEST_BATCH, SAMPLES_MAX - count));
}

bool samples_hopeless(const StopRule *rule, double ms)
{
    return rule->best_ms > 0 && ms > HOPELESS_LOSS * rule->best_ms + HOPELESS_MARGIN_MS;
}
