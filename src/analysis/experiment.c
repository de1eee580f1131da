#include "analysis/experiment.h"

#include "space/level_order.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static double *medians(const Experiment *experiment)
{
    const Observed *observed = experiment->observed;
    size_t count = experiment->points->count;
    g_autofree size_t *ends = g_new0(size_t, count + 1);
    g_autofree double *values = g_new(double, observed->count);
    for (size_t i = 0; i < observed->count; i++)
        ends[experiment->point_of[i] + 1]++;
    for (size_t p = 0; p < count; p++)
        ends[p + 1] += ends[p];
    for (size_t i = 0; i < observed->count; i++)
        values[ends[experiment->point_of[i]]++] = observed_response(observed, i);
    double *median = g_new(double, count);
    for (size_t p = 0, first = 0; p < count; first = ends[p++])
        median[p] = gsl_stats_median(values + first, 1, ends[p] - first);
    return median;
}

Experiment *experiment_new(const Space *space, const Runs *runs, const double *values,
                           const Value *problem)
{
    Observed *observed = observed_new(space, runs->points, values, problem);
    Experiment *experiment = g_new(Experiment, 1);
    *experiment = (Experiment){.space = space,
                               .runs = runs,
                               .problem = problem,
                               .observed = observed,
                               .points = points_new(space->n_parameters),
                               .point_of = g_new(size_t, observed->count),
                               .seen = g_new(Points *, space->n_parameters),
                               .factors = g_new(size_t, space->n_parameters)};
    for (size_t i = 0; i < observed->count; i++)
        experiment->point_of[i] = points_intern(experiment->points, observed_point(observed, i));
    experiment->median = medians(experiment);
    for (size_t p = 0; p < space->n_parameters; p++) {
        g_autoptr(Points) seen = points_new(1);
        for (size_t i = 0; i < experiment->points->count; i++)
            points_add(seen, points_row(experiment->points, i) + p);
        experiment->seen[p] = levels_in_order(space, p, seen);
        if (seen->count > 1)
            experiment->factors[experiment->n_factors++] = p;
    }
    return experiment;
}

void experiment_free(Experiment *experiment)
{
    if (!experiment)
        return;
    for (size_t p = 0; p < experiment->space->n_parameters; p++)
        points_free(experiment->seen[p]);
    g_free(experiment->seen);
    g_free(experiment->factors);
    g_free(experiment->median);
    g_free(experiment->point_of);
    points_free(experiment->points);
    observed_free(experiment->observed);
    g_free(experiment);
}

bool experiment_is_complete(const Experiment *experiment)
{
    double combinations = 1;
    for (size_t f = 0; f < experiment->n_factors; f++)
        combinations *= (double)experiment->seen[experiment->factors[f]]->count;
    return combinations == (double)experiment->points->count;
}

double experiment_pure_error(const Experiment *experiment, const Effects *effects, const bool *only,
                             size_t *freedom)
{
    g_autofree double *mean = g_new0(double, experiment->points->count);
    g_autofree double *runs = g_new0(double, experiment->points->count);
    double squares = 0;
    *freedom = 0;
    for (size_t i = 0; i < experiment->observed->count; i++) {
        size_t point = experiment->point_of[i];
        if (only && !only[point])
            continue;
        double step =
            effects_scale(effects, observed_response(experiment->observed, i)) - mean[point];
        *freedom += runs[point] > 0;
        squares += step * step * runs[point] / (runs[point] + 1);
        mean[point] += step / ++runs[point];
    }
    return squares;
}

double effects_scale(const Effects *effects, double value)
{
    return effects->logarithmic ? log(value) : value;
}

double effects_unscale(const Effects *effects, double scaled)
{
    return effects->logarithmic ? exp(scaled) : scaled;
}

Effect *effects_append(Effects *effects, const Space *space, const size_t *parameters, size_t order)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < order; i++)
        g_string_append_printf(name, "%s%s", i ? ":" : "", space->names[parameters[i]]);
    effects->effect = g_renew(Effect, effects->effect, effects->count + 1);
    Effect *effect = &effects->effect[effects->count++];
    *effect = (Effect){.name = g_string_free(name, false),
                       .order = order,
                       .parameters = {parameters[0], parameters[order > 1]},
                       .aliases = g_new0(char *, 1)};
    effect->std_error = effect->margin = effect->bound = effect->p_value = effect->share =
        effect->total_share = effect->squares = effect->f_ratio = NAN;
    return effect;
}

void effect_clear(Effect *effect)
{
    g_free(effect->name);
    g_strfreev(effect->aliases);
    g_free(effect->levels);
    if (!effect->grid)
        return;
    points_free(effect->grid->levels[0]);
    points_free(effect->grid->levels[1]);
    g_free(effect->grid->means);
    g_free(effect->grid);
}

void effect_set_levels(Effect *effect, const Effects *effects, const Experiment *experiment,
                       const Points *levels, const double *means, const bool *eligible)
{
    size_t count = effect->n_levels = levels->count, lowest = SIZE_MAX, highest = SIZE_MAX;
    effect->levels = g_new(LevelMean, count);
    for (size_t l = 0; l < count; l++) {
        effect->levels[l] =
            (LevelMean){levels->values[l], effects_unscale(effects, means[l]), NAN, 0};
        if (eligible && !eligible[l])
            continue;
        lowest = lowest == SIZE_MAX || means[l] < means[lowest] ? l : lowest;
        highest = highest == SIZE_MAX || means[l] >= means[highest] ? l : highest;
    }
    g_assert(lowest < count && highest < count);
    for (size_t i = 0; i < experiment->observed->count; i++) {
        ssize_t l =
            points_find(levels, observed_point(experiment->observed, i) + effect->parameters[0]);
        if (l >= 0)
            effect->levels[l].runs++;
    }
    effect->positive = observed_positive(experiment->observed);
    effect->best = effects->maximize ? highest : lowest;
    effect->worst = effects->maximize ? lowest : highest;
    effect->effect = means[MAX(lowest, highest)] - means[MIN(lowest, highest)];
}

void effect_set_margin(Effect *effect, double margin)
{
    effect->margin = margin;
    effect->bound = fabs(effect->effect) + margin;
    for (size_t l = 0; l < effect->n_levels; l++)
        effect->levels[l].margin = l == effect->best ? 0 : margin;
}

Lenth effects_lenth(const Effects *effects)
{
    g_autofree double *sizes = g_new(double, effects->count);
    for (size_t e = 0; e < effects->count; e++)
        sizes[e] = effects->effect[e].effect;
    return lenth_margins(sizes, effects->count);
}

double largest_t_quantile(double comparisons, double freedom)
{
    return gsl_cdf_tdist_Qinv(-expm1(log1p(-EFFECT_SIGNIFICANT) / comparisons) / 2, freedom);
}

double largest_t_p_value(double t, double comparisons, double freedom)
{
    return isinf(t) ? 0 : -expm1(comparisons * log1p(-2 * gsl_cdf_tdist_Q(fabs(t), freedom)));
}

double t_statistic(double difference, double deviation, double size)
{
    return fabs(difference) <= ROUNDING * fabs(size) ? 0 : fabs(difference) / deviation;
}
