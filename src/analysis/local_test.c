#include "analysis/local_test.h"

#include <math.h>

enum { LOCAL_LINES = 48 };

/* A model of few runs may pass through their noise, and then be sure of it. So each line's
 * difference is taken to be off by this many held-out errors, which leaves the test its power only
 * where the runs are precise. Chosen on pure noise; see bench/effects. */
static const double NOISE_ALLOWANCE = 4;

/* Of the levels A and B, with each line weighted by its precision. */
static double t_at_runs(const Surface *surface, size_t parameter, Value a, Value b)
{
    g_autoptr(Points) levels = points_new(1);
    points_append(levels, &a);
    points_append(levels, &b);
    g_autoptr(Lines) lines =
        lines_through(surface, region_runs(surface->region), &parameter, levels, LOCAL_LINES);
    size_t n = lines->count;
    g_autofree double *weights = g_new0(double, 2 * n * n + 1),
                      *covariance = g_new0(double, n *n + 1);
    g_autofree double *steps = g_new0(double, n + 1), *precision = g_new0(double, n + 1);
    for (size_t i = 0; i < n; i++)
        if (!isnan(lines_value(lines, i, 0) - lines_value(lines, i, 1))) {
            steps[i] = lines_value(lines, i, 0) - lines_value(lines, i, 1);
            weights[2 * (i * n + i)] = 1;
            weights[2 * (i * n + i) + 1] = -1;
        }
    if (n)
        lines_add_covariance(surface, lines, weights, n, covariance);
    double sum = 0, variance = 0;
    for (size_t i = 0; i < n; i++) {
        if (weights[2 * (i * n + i)] != 0)
            covariance[i * n + i] += pow(NOISE_ALLOWANCE * surface->noise, 2);
        precision[i] = covariance[i * n + i] > 0 ? 1 / covariance[i * n + i] : 0;
        sum += precision[i] * steps[i];
    }
    for (size_t i = 0; i < n * n; i++)
        variance += precision[i / n] * precision[i % n] * covariance[i];
    return variance > 0 ? fabs(sum) / sqrt(variance) : 0;
}

double local_t_statistic(const Surface *surface, const Effect *effect)
{
    const LevelMean *best = &effect->levels[effect->best], *worst = &effect->levels[effect->worst];
    const LevelMean *commonest = worst;
    for (const LevelMean *level = effect->levels; level < effect->levels + effect->n_levels;
         level++)
        if (level != best && level->runs > commonest->runs)
            commonest = level;
    double t = t_at_runs(surface, effect->parameters[0], best->level, worst->level);
    return commonest == worst
               ? t
               : fmax(t, t_at_runs(surface, effect->parameters[0], best->level, commonest->level));
}
