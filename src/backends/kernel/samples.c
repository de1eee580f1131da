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
    if (rule->loser_ms > 0 && gsl_stats_min(samples->ms, 1, count) > rule->loser_ms)
        return 0;
    if (count >= FEWEST_STABLE && samples_noise(samples) <= rule->noise)
        return 0;

    double wanted = fmax(fmax(count, FEWEST_STABLE - FEWEST), SHORTEST_BATCH_MS / cost_ms);
    double affordable = fmax(0, rule->limit_ms / cost_ms - count);
    return (size_t)fmin(fmin(wanted, affordable), MIN(LARGEST_BATCH, SAMPLES_MAX - count));
}
