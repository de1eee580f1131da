/* An orthogonal design gets an analysis of variance, and any other study paired comparisons. */
#include "analysis/effects.h"

#include "analysis/anova.h"
#include "analysis/grid.h"
#include "analysis/paired.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_statistics_double.h>

enum {
    MOST_FITTED = 3000, /* runs, if the model is fitted for the effects alone */
    MOST_THOROUGH = 500,
    MOST_WITH_POSTERIOR = 2000, /* runs; more say enough by themselves */
    MOST_PARTS = 12,            /* of the runs, such as problems, for each of which it is used */
    INTERVAL_POINTS = 128,
    FEW_INTERVAL_POINTS = 12,
    POINTS_OVERALL = 6000,
    POINTS_PER_PROBLEM = 1000
};

/* Of the model's doubt over its errors, as a share of the variance that it predicts. On kernels
 * and made-up machines, designs gave up to 0.09, and most searches over 0.3. */
static const double MOST_EXCESS = 0.15;

struct EffectsEstimator {
    const Space *space;
    const Runs *runs;
    const double *values;
    bool maximize, positive;
    size_t count; /* of the runs that have a value */
    const Surrogate *surrogate;
    Surrogate *own;
    double *held_out;
};

EffectsEstimator *effects_estimator_new(const Space *space, const Runs *runs, const double *values,
                                        bool maximize, const Surrogate *fitted)
{
    bool automatic = fitted && !surrogate_regression(fitted) &&
                     !surrogate_bottleneck_model(fitted) && !surrogate_is_network(fitted);
    g_autoptr(Observed) observed = observed_new(space, runs->points, values, NULL);
    EffectsEstimator *estimator = g_new(EffectsEstimator, 1);
    *estimator = (EffectsEstimator){space,
                                    runs,
                                    values,
                                    maximize,
                                    observed_positive(observed),
                                    observed->count,
                                    .surrogate = automatic ? fitted : NULL};
    return estimator;
}

void effects_estimator_free(EffectsEstimator *estimator)
{
    if (!estimator)
        return;
    surrogate_free(estimator->own);
    g_free(estimator->held_out);
    g_free(estimator);
}

static Surrogate *fit_automatic(const EffectsEstimator *estimator)
{
    const Runs *runs = estimator->runs;
    g_autoptr(Observed) all = observed_new(estimator->space, runs->points, estimator->values, NULL);
    g_autoptr(Observed) some = observed_thin(all, MOST_FITTED);
    g_autofree double *values = g_new(double, runs->count);
    for (size_t i = 0; i < runs->count; i++)
        values[i] = NAN;
    for (size_t i = 0; i < some->count; i++)
        values[some->run[i]] = observed_response(some, i);
    return surrogate_fit(estimator->space, runs,
                         &(ModelSpec){.values = values, .quick = some->count > MOST_THOROUGH},
                         NULL);
}

static const Surrogate *model_of(EffectsEstimator *estimator)
{
    if (!estimator->surrogate)
        estimator->surrogate = estimator->own = fit_automatic(estimator);
    if (!estimator->held_out)
        estimator->held_out = surrogate_held_out(estimator->surrogate);
    return estimator->surrogate;
}

/* Set the sizes of the model's errors on the experiment's runs, and return their mean square. */
static double assess_model(const double *held_out, Surface *surface, Effects *effects)
{
    const Observed *observed = surface->experiment->observed;
    g_autofree double *sizes = g_new(double, observed->count);
    size_t count = 0;
    double sum = 0;
    for (size_t i = 0; i < observed->count; i++) {
        double error = effects_scale(effects, held_out[observed->run[i]]) -
                       effects_scale(effects, observed_response(observed, i));
        if (!isfinite(error))
            continue;
        sizes[count++] = fabs(error);
        sum += fabs(effects->logarithmic ? expm1(error) : error);
    }
    if (!count)
        return 0;
    effects->model_error = sum / (double)count;
    surface->noise = gsl_stats_median(sizes, 1, count) / gsl_cdf_ugaussian_Qinv(0.25);
    return gsl_stats_variance_with_fixed_mean(sizes, 1, count, 0);
}

/* Whether the model is much less sure over the region than at the runs, as it is after a search.
 * Far from every run it reverts to its mean, and would show no effect. */
static bool is_unexplored(const Surface *surface)
{
    if (region_sample(surface->region) == region_runs(surface->region))
        return false;
    Points some = *region_sample(surface->region);
    some.count = MIN(some.count, surface->posterior ? INTERVAL_POINTS : FEW_INTERVAL_POINTS);
    Prediction predictions[INTERVAL_POINTS];
    surrogate_predict(surface->surrogate, &some, predictions);
    double variance = 0, centres[INTERVAL_POINTS];
    for (size_t i = 0; i < some.count; i++) {
        double width = effects_scale(surface->effects, predictions[i].upper) -
                       effects_scale(surface->effects, predictions[i].lower);
        variance += isfinite(width) ? pow(width / 4, 2) / (double)some.count : 0;
        centres[i] = effects_scale(surface->effects, predictions[i].predicted);
    }
    return variance - error_variance(surface) >
           MOST_EXCESS * gsl_stats_variance(centres, 1, some.count);
}

/* Complete SURFACE, and read the effects from it. */
static void estimate_by_pairs(EffectsEstimator *estimator, Surface *surface, Effects *effects)
{
    double unexplained = 0;
    effects->method = region_is_measured(surface->region) ? EFFECTS_MEASURED : EFFECTS_MODELLED;
    if (effects->method == EFFECTS_MODELLED) {
        surface->surrogate = model_of(estimator);
        surface->posterior = estimator->count <= MOST_WITH_POSTERIOR &&
                             estimator->count <= MOST_PARTS * effects->runs;
        unexplained = assess_model(estimator->held_out, surface, effects);
        surface->least_variance = least_variance(surface);
        if (is_unexplored(surface)) {
            effects->method = EFFECTS_AROUND_RUNS;
            region_keep_to_runs(surface->region);
        }
    }
    paired_estimate(surface, surface->experiment->problem ? POINTS_PER_PROBLEM : POINTS_OVERALL,
                    unexplained, effects);
}

/* Whether the effects are differences between runs that have no noise and leave nothing out. */
static bool is_exact(const Experiment *experiment, const Effects *effects)
{
    return experiment_is_exact(experiment) && effects->method == EFFECTS_ANOVA &&
           experiment_is_complete(experiment);
}

static void make_exact(Effects *effects)
{
    for (Effect *effect = effects->effect; effect < effects->effect + effects->count; effect++) {
        effect->p_value = effect->effect == 0;
        effect->std_error = 0;
        effect->f_ratio = NAN;
        effect_set_margin(effect, 0);
    }
}

static int compare_effects(const void *a, const void *b)
{
    double first = fabs(((const Effect *)a)->effect), second = fabs(((const Effect *)b)->effect);
    return fabs(first - second) <= ROUNDING * first ? 0 : first > second ? -1 : 1;
}

/* Equal effects keep their order. */
static void rank_effects(Effects *effects)
{
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(Effect));
    g_array_sort(g_array_append_vals(sorted, effects->effect, effects->count), compare_effects);
    for (size_t rank = 0; rank < effects->count; rank++) {
        effects->effect[rank] = g_array_index(sorted, Effect, rank);
        effects->effect[rank].half_normal = half_normal_quantile(rank, effects->count);
    }
}

static Effects *estimate(EffectsEstimator *estimator, const Value *problem, bool with_grids)
{
    g_autoptr(Experiment) experiment =
        experiment_new(estimator->space, estimator->runs, estimator->values, problem);
    Effects *effects = g_new(Effects, 1);
    *effects = (Effects){.runs = experiment->observed->count,
                         .logarithmic = estimator->positive,
                         .maximize = estimator->maximize,
                         .curvature = NAN,
                         .curvature_p_value = NAN,
                         .model_error = NAN};
    bool paired = experiment->n_factors && !anova_estimate(experiment, effects);
    g_autoptr(Region) region = paired ? region_new(experiment) : NULL;
    Surface surface = {experiment, effects, region, .surrogate = NULL};
    if (paired)
        estimate_by_pairs(estimator, &surface, effects);
    if (is_exact(experiment, effects))
        make_exact(effects);
    effects->lenth = effects_lenth(effects);
    rank_effects(effects);
    if (with_grids)
        add_grids(experiment, paired ? &surface : NULL, effects);
    return effects;
}

Effects *effects_estimate(EffectsEstimator *estimator, const Value *problem)
{
    return estimate(estimator, problem, false);
}

Effects *effects_to_plot(EffectsEstimator *estimator)
{
    return estimate(estimator, NULL, true);
}

Effects *effects_of_objective(const Space *space, const Runs *runs, const double *values)
{
    g_autoptr(EffectsEstimator) estimator =
        effects_estimator_new(space, runs, values, space->maximize, NULL);
    return effects_estimate(estimator, NULL);
}

void effects_free(Effects *effects)
{
    if (!effects)
        return;
    for (size_t t = 0; t < effects->count; t++)
        effect_clear(&effects->effect[t]);
    g_free(effects->effect);
    g_free(effects);
}
