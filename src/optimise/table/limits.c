#include "optimise/table/limits.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

struct LimitModel {
    const Space *space;
    size_t count;
    Surrogate **metrics; /* for each of the space's; NULL if no limit reads it */
    bool *counts; /* it was always whole, so its predictions are rounded: `spills == 0` can hold */
};

static bool is_limited(const Space *space, const char *metric)
{
    for (char **limit = space->limits; *limit; limit++) {
        g_auto(GStrv) names = expr_names(*limit, NULL);
        if (names && g_strv_contains((const char *const *)names, metric))
            return true;
    }
    return false;
}

static bool is_count(const Space *space, const Runs *runs, const char *metric)
{
    g_autofree double *values = runs_response(runs, space, metric, NULL);
    for (size_t i = 0; values && i < runs->count; i++)
        if (values[i] > floor(values[i]))
            return false;
    return true;
}

LimitModel *limit_model_new(const Space *space, const Runs *runs, Study *study, uint64_t seed)
{
    if (!space->n_inequalities)
        return NULL;
    size_t count = g_strv_length(space->metrics);
    LimitModel *model = g_new(LimitModel, 1);
    *model = (LimitModel){space, count, g_new0(Surrogate *, count), g_new(bool, count)};
    for (size_t m = 0; m < count; m++) {
        ModelSpec spec = {NETWORK_MODEL, .response = space->metrics[m], .seed = seed};
        model->counts[m] = is_count(space, runs, spec.response);
        if (is_limited(space, spec.response))
            model->metrics[m] = study
                                    ? surrogate_of_response(study, runs, spec.response, seed, NULL)
                                    : surrogate_fit(space, runs, &spec, NULL);
    }
    return model;
}

void limit_model_free(LimitModel *model)
{
    if (!model)
        return;
    for (size_t m = 0; m < model->count; m++)
        surrogate_free(model->metrics[m]);
    g_free(model->metrics);
    g_free(model->counts);
    g_free(model);
}

/* By how much each inequality is broken at POINT, as a share of its sides: from -1 to 1, and about
 * half the logarithm of their ratio. */
static void measure_excess(const Space *space, const Value *point, const double *metrics,
                           double *excess)
{
    double objectives[MOST_OBJECTIVES];
    Inequality sides[MOST_LIMITS];
    space_evaluate(space, point, metrics, objectives, sides);
    for (size_t i = 0; i < space->n_inequalities; i++) {
        double gap = sides[i].lesser - sides[i].greater;
        excess[i] = gap == 0        ? (sides[i].strict ? DBL_EPSILON : 0)
                    : isfinite(gap) ? gap / (sides[i].lesser && sides[i].greater
                                                 ? fabs(sides[i].lesser) + fabs(sides[i].greater)
                                                 : 1 + fabs(gap))
                                    : 1;
    }
}

/* The delta method: each metric in turn moves to the ends of its interval. */
static double risk_at(const LimitModel *model, const Value *point, const Prediction *predictions,
                      size_t stride)
{
    const Space *space = model->space;
    double metrics[model->count], centre[MOST_LIMITS], rise[MOST_LIMITS] = {0}, broken = 0;
    for (size_t m = 0; m < model->count; m++)
        metrics[m] = model->metrics[m] ? predictions[m * stride].predicted : NAN;
    measure_excess(space, point, metrics, centre);
    for (size_t i = 0; i < space->n_inequalities; i++)
        broken += fmax(centre[i], 0);
    if (broken > 0)
        return nextafter(1 + broken, INFINITY);

    for (size_t m = 0; m < model->count; m++) {
        Prediction own = predictions[m * stride];
        if (!model->metrics[m] || isnan(own.lower + own.upper))
            continue;
        double ends[2][MOST_LIMITS];
        for (int end = 0; end < 2; end++) {
            metrics[m] = end ? own.upper : own.lower;
            measure_excess(space, point, metrics, ends[end]);
        }
        metrics[m] = own.predicted;
        for (size_t i = 0; i < space->n_inequalities; i++)
            rise[i] = hypot(rise[i], fmax(fmax(ends[0][i], ends[1][i]) - centre[i], 0));
    }
    double chance = 1, reach = gsl_cdf_ugaussian_Pinv(0.975);
    for (size_t i = 0; i < space->n_inequalities; i++)
        chance *= rise[i] > 0 ? gsl_cdf_ugaussian_Q(reach * centre[i] / rise[i]) : 1;
    return 1 - chance;
}

void limit_model_risk(const LimitModel *model, const Points *points, double *risk)
{
    size_t count = points->count;
    g_autofree Prediction *predictions = g_new0(Prediction, model->count * count + 1);
    for (size_t m = 0; m < model->count; m++)
        if (model->metrics[m])
            surrogate_predict(model->metrics[m], points, predictions + m * count);
    for (size_t i = 0; i < model->count * count; i++) {
        Prediction own = predictions[i];
        if (model->counts[i / count])
            predictions[i] = (Prediction){round(own.predicted), round(own.lower), round(own.upper)};
    }
    for (size_t i = 0; i < count; i++)
        risk[i] = risk_at(model, points_row(points, i), predictions + i, count);
}
