#include "dataset/drift.h"

#include <math.h>

#define LEAST_DRIFT 0.015 /* a share; less is left to the noise */
#define GREAT_DRIFT 0.3   /* a level this slow takes three readings, as two may both be disturbed */
#define UNEVEN_SHARE                                                                               \
    0.333 /* of a shift, by which other points' may differ from the reference's                    \
           */

static ssize_t find_reference(const Runs *runs, const double *cost)
{
    ssize_t best = -1;
    for (size_t i = 0, seen = 0; i < runs->count; i++) {
        if (isnan(cost[i]))
            continue;
        best = best < 0 || cost[i] < cost[best] ? (ssize_t)i : best;
        if (++seen == REFERENCE_RUNS)
            return best;
    }
    return -1;
}

/* Where every point is repeated alike, the reference is only one of them, and says too little. */
static bool stands_out(const Groups *groups, size_t readings)
{
    size_t fewer = 0;
    for (size_t g = 0; g < groups->count; g++)
        fewer += group_size(groups, g) + 2 <= readings;
    return 4 * fewer > groups->count;
}

/* Give each of the COUNT READINGS the mean of its stretch of readings that agree, or NaN if it
 * stands alone. A lone one does not end a stretch. */
static void find_levels(const double *readings, size_t count, double tolerance, double *levels)
{
    g_autofree size_t *stretch = g_new(size_t, count);
    g_autofree double *sums = g_new0(double, count + 1);
    g_autofree size_t *sizes = g_new0(size_t, count + 1);
    for (size_t k = 0, open = count; k < count; k++) {
        stretch[k] = k;
        if (open < count && fabs(readings[k] - sums[open] / (double)sizes[open]) <= tolerance)
            stretch[k] = open;
        for (size_t back = 1; back <= MIN(k, 2) && stretch[k] == k; back++)
            if (sizes[k - back] == 1 && stretch[k - back] == k - back &&
                (open == count || stretch[k - 1] != open) &&
                fabs(readings[k] - readings[k - back]) <= tolerance)
                stretch[k] = open = k - back;
        sums[stretch[k]] += readings[k];
        sizes[stretch[k]]++;
    }
    double fastest = INFINITY;
    for (size_t k = 0; k < count; k++) {
        levels[k] = sizes[stretch[k]] > 1 ? sums[stretch[k]] / (double)sizes[stretch[k]] : NAN;
        fastest = fmin(fastest, levels[k]);
    }
    for (size_t k = 0; k < count; k++)
        if (sizes[stretch[k]] == 2 && levels[k] > fastest + GREAT_DRIFT)
            levels[k] = NAN;
}

/* Runs between two levels get the straight line from one to the other, and may be at either. */
static void fill_shifts(Drift *drift, size_t count, const size_t *run, const double *levels,
                        double fastest, double now)
{
    for (size_t k = 0, before = SIZE_MAX, i = 0; k <= drift->readings; k++) {
        bool past = k == drift->readings;
        if (!past && isnan(levels[k]))
            continue;
        double to = past ? now : levels[k], from = before == SIZE_MAX ? to : levels[before];
        for (size_t start = i, end = past ? count : run[k] + 1; i < end; i++) {
            double along = (double)(i + 1 - start) / (double)(end - start);
            double level = from + along * (to - from);
            drift->shift[i] = level - fastest;
            drift->error[i] = UNEVEN_SHARE * fabs(level - now) +
                              (i + 1 < end ? fabs(to - from) * fmax(along, 1 - along) : 0);
        }
        before = k;
    }
}

/* A slow reading that the next one, made at once, did not bear out was a disturbance. One that was
 * not repeated at once may have stood for all the runs around it. */
static void widen_around_lone(Drift *drift, size_t count, const size_t *run, const double *readings,
                              const double *levels, double fastest)
{
    for (size_t k = 0; k < drift->readings; k++) {
        size_t end = k + 1 < drift->readings ? run[k + 1] : count;
        if (!isnan(levels[k]) || (k + 1 < drift->readings && end == run[k] + 1))
            continue;
        double excess = readings[k] - fastest - drift->shift[run[k]];
        for (size_t i = k ? run[k - 1] + 1 : 0; i < end; i++)
            drift->error[i] = fmax(drift->error[i], excess);
    }
}

Drift drift_estimate(const Runs *runs, const Groups *groups, const double *cost, const Noise *noise)
{
    Drift drift = {.reference = find_reference(runs, cost)};
    if (drift.reference < 0)
        return drift;
    size_t group = groups->group[drift.reference],
           count = drift.readings = group_size(groups, group);
    for (drift.last = runs->count - 1; groups->group[drift.last] != group;)
        drift.last--;
    if (!stands_out(groups, count))
        return drift;

    const size_t *run = groups->run + groups->first[group];
    g_autofree double *readings = g_new(double, count);
    g_autofree double *levels = g_new(double, count);
    for (size_t k = 0; k < count; k++)
        readings[k] = cost[run[k]];
    find_levels(readings, count, noise_tolerance(noise, LEAST_DRIFT), levels);
    double fastest = INFINITY, slowest = -INFINITY, now = NAN;
    bool lone = false;
    for (size_t k = 0; k < count; k++) {
        fastest = fmin(fastest, levels[k]);
        slowest = fmax(slowest, levels[k]);
        now = isnan(levels[k]) ? now : levels[k];
        lone |= isnan(levels[k]);
    }
    drift.unconfirmed = isnan(levels[count - 1]);
    if (isnan(now) || (fastest == slowest && !lone))
        return drift;
    drift.size = slowest - fastest;
    drift.shift = g_new(double, runs->count);
    drift.error = g_new(double, runs->count);
    fill_shifts(&drift, runs->count, run, levels, fastest, now);
    widen_around_lone(&drift, runs->count, run, readings, levels, fastest);
    for (size_t i = 0; i < runs->count; i++)
        drift.uncertain |= drift.error[i] > 0;
    return drift;
}

void drift_clear(Drift *drift)
{
    g_clear_pointer(&drift->shift, g_free);
    g_clear_pointer(&drift->error, g_free);
}
