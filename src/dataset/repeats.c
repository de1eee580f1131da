#include "dataset/repeats.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_statistics_double.h>

/* A difference between two runs is an outlier beyond these many times the median difference, or the
 * lower quartile where most runs are disturbed. Normal noise gets there once in a thousand million.
 */
#define MEDIANS 9
#define QUARTILES 19
#define USUAL_GAP 0.1 /* a share that the quartile alone never makes an outlier */

Groups *groups_new(const Runs *runs)
{
    Groups *groups = g_new(Groups, 1);
    g_autoptr(Points) distinct = points_new(runs->points->width);
    groups->group = g_new(size_t, runs->count + 1);
    for (size_t i = 0; i < runs->count; i++)
        groups->group[i] = points_intern(distinct, points_row(runs->points, i));
    groups->count = distinct->count;
    groups->first = g_new0(size_t, groups->count + 1);
    groups->run = g_new(size_t, runs->count + 1);
    for (size_t i = 0; i < runs->count; i++)
        groups->first[groups->group[i]] += runs->status[i] == RUN_OK;
    for (size_t g = 1; g <= groups->count; g++)
        groups->first[g] += groups->first[g - 1];
    for (size_t i = runs->count; i--;)
        if (runs->status[i] == RUN_OK)
            groups->run[--groups->first[groups->group[i]]] = i;
    return groups;
}

void groups_free(Groups *groups)
{
    if (!groups)
        return;
    g_free(groups->group);
    g_free(groups->first);
    g_free(groups->run);
    g_free(groups);
}

Noise noise_estimate(const Groups *groups, const double *cost, size_t reach, bool relative)
{
    g_autofree double *gaps = g_new(double, groups->first[groups->count] + 1);
    size_t count = 0;
    for (size_t g = 0; g < groups->count; g++) {
        size_t last = SIZE_MAX;
        for (size_t i = groups->first[g]; i < groups->first[g + 1]; i++) {
            size_t run = groups->run[i];
            if (isnan(cost[run]))
                continue;
            if (last < run && run - last <= reach)
                gaps[count++] = fabs(cost[run] - cost[last]);
            last = run;
        }
    }
    if (!count)
        return (Noise){NAN, 0, relative};

    double limit = MEDIANS * gsl_stats_median(gaps, 1, count);
    if (limit == 0) /* a coarse timer mostly repeats itself */
        limit = INFINITY;
    if (relative)
        limit = fmin(
            limit, fmax(QUARTILES * gsl_stats_select(gaps, 1, count, (count - 1) / 4), USUAL_GAP));
    double sum = 0;
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (gaps[i] <= limit) {
            sum += gaps[i] * gaps[i];
            used++;
        }
    /* A difference has twice the variance of a run. */
    return (Noise){sqrt(sum / (2.0 * (double)used)), used, relative};
}

double noise_tolerance(const Noise *noise, double least)
{
    if (!noise->freedom)
        return INFINITY;
    double t = fmin(gsl_cdf_tdist_Qinv(0.0005, (double)noise->freedom), 6);
    return fmax(t * M_SQRT2 * noise->deviation, noise->relative ? least : 0);
}

size_t repeats_undisturbed(const double *costs, size_t count, double tolerance, bool *agreed)
{
    for (size_t low = 0, end = 0; low < count; low++) {
        while (end < count && costs[end] <= costs[low] + tolerance)
            end++;
        *agreed = end - low >= 2 && 3 * (end - low) >= count;
        if (!*agreed)
            continue;
        double centre = costs[(low + end) / 2];
        while (end < count && costs[end] <= centre + tolerance)
            end++;
        return end;
    }
    /* Many runs that agree nowhere are only noisier than those of other points. */
    return count > 4 ? count : 1;
}
