#include "analysis/interactions.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_CROSSED = 6, FEWEST_LINES = 3, MODELLED_LINES = 24, MEASURED_LINES = 2000 };

/* Without the posterior, a pair is taken to rest on this many times fewer runs than a main effect.
 */
static const double CORNER_RARITY = 16;

/* As in a two-level design: half of what one parameter's effect changes by with the other. */
static void add_pair(const Surface *surface, const size_t parameters[2], const Points *a,
                     const Points *b, Effects *effects)
{
    static const double contrast[] = {0.5, -0.5, -0.5, 0.5};
    g_autoptr(Points) corners = points_new(2);
    for (size_t i = 0; i < 4; i++)
        points_append(corners, (Value[]){a->values[i / 2], b->values[i % 2]});
    g_autoptr(Lines) lines =
        lines_through(surface, region_sample(surface->region), parameters, corners,
                      surface->surrogate ? MODELLED_LINES : MEASURED_LINES);
    g_autofree double *sizes = g_new0(double, lines->count + 1);
    g_autofree double *weights = g_new0(double, 4 * lines->count + 1);
    size_t count = 0;
    for (size_t line = 0; line < lines->count; line++) {
        sizes[count] = 0;
        for (size_t i = 0; i < 4; i++)
            sizes[count] += contrast[i] * lines_value(lines, line, i);
        if (isnan(sizes[count]))
            continue;
        memcpy(weights + 4 * line, contrast, sizeof contrast);
        count++;
    }
    if (count < FEWEST_LINES && !(count && lines->all))
        return;
    double variance = 0, n = (double)count, size = gsl_stats_mean(sizes, 1, count);
    if (surface->posterior)
        lines_add_covariance(surface, lines, weights, 1, &variance);
    variance = fmax(variance / (n * n),
                    surface->least_variance * (surface->posterior ? 1 : CORNER_RARITY)) +
               (lines->all ? 0 : gsl_stats_variance(sizes, 1, count) / n);
    double freedom = surface->surrogate ? model_freedom(surface) : fmax(n - 1, 1);
    Effect *effect = effects_append(effects, surface->experiment->space, parameters, 2);
    effect->effect = size;
    effect->std_error = sqrt(variance);
    effect->margin = effect->std_error * largest_t_quantile(1, freedom);
    effect->bound = fabs(size) + effect->margin;
    effect->p_value = largest_t_p_value(
        t_statistic(size, effect->std_error, fmax(fabs(lines->values[0]), 1e-3)), 1, freedom);
}

void add_interactions_of_strongest(const Surface *surface, const GPtrArray *ends, Effects *effects)
{
    size_t mains = effects->count, count = MIN(mains, MOST_CROSSED), strongest[MOST_CROSSED];
    g_autofree double *shares = g_new(double, mains);
    for (size_t e = 0; e < mains; e++)
        shares[e] = effects->effect[e].confounded ? 0 : effects->effect[e].total_share;
    gsl_sort_largest_index(strongest, count, shares, 1, mains);
    for (size_t i = 1; i < count && shares[strongest[i]] > shares[strongest[0]] / 100; i++)
        for (size_t k = 0; k < i; k++) {
            size_t a = MIN(strongest[i], strongest[k]), b = MAX(strongest[i], strongest[k]);
            size_t parameters[] = {effects->effect[a].parameters[0],
                                   effects->effect[b].parameters[0]};
            add_pair(surface, parameters, ends->pdata[a], ends->pdata[b], effects);
        }
}
