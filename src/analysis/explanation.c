#include "analysis/explanation.h"

#include "dataset/observed.h"

#include <math.h>

enum { MOST_PROBLEMS_LISTED = 64 };

Misses misses_measure(const double *predicted, const double *measured, size_t count)
{
    double pairs = 0, shares = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double miss = predicted[i] - measured[i];
        if (isnan(miss))
            continue;
        pairs++;
        shares += measured[i] > 0 ? fabs(miss / measured[i]) : NAN;
        squares += miss * miss;
    }
    return (Misses){100 * shares / pairs, sqrt(squares / pairs)};
}

static Points *problems_to_list(const Space *space, const Observed *observed)
{
    Points *problems = points_new(space->n_problem);
    for (size_t i = 0; i < observed->count && problems->count <= MOST_PROBLEMS_LISTED; i++)
        points_add(problems, observed_point(observed, i));
    if (problems->count > 1 && problems->count <= MOST_PROBLEMS_LISTED)
        return problems;
    points_free(problems);
    return points_new(space->n_problem);
}

static void add_limits(Explanation *explanation, const BottleneckModel *bottleneck_model,
                       const Runs *runs)
{
    explanation->sharpness = bottleneck_model_sharpness(bottleneck_model);
    explanation->limits = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t p = 0; p <= explanation->problems->count; p++) {
        const Value *problem = p ? points_row(explanation->problems, p - 1) : NULL;
        g_ptr_array_add(explanation->limits,
                        bottleneck_model_limits(bottleneck_model, runs->points, problem));
    }
}

Explanation *explanation_new(const Space *space, const Runs *runs, const Surrogate *surrogate,
                             const char *model, GError **error)
{
    const char *name = surrogate_response(surrogate);
    g_autofree double *response = runs_response(runs, space, name, error);
    if (!response)
        return NULL;
    g_autoptr(Observed) observed = observed_new(space, runs->points, response, NULL);
    const Regression *regression = surrogate_regression(surrogate);
    Explanation *explanation = g_new(Explanation, 1);
    *explanation = (Explanation){
        .space = space,
        .model = model,
        .response = name ? name : space->objective,
        .runs = observed->count,
        .left_out = runs->count - observed->count,
        .regression = regression ? regression_summary(regression) : NULL,
        .discoveries = surrogate_is_network(surrogate) ? NULL : surrogate_terms(surrogate),
        .problems = problems_to_list(space, observed)};
    const Criterion *criterion = name ? NULL : space->objectives;
    for (size_t i = 0; name && i < space->n_objectives; i++)
        if (g_str_equal(name, space->objectives[i].text))
            criterion = &space->objectives[i];
    explanation->best = criterion ? "best" : "lowest";
    explanation->worst = criterion ? "worst" : "highest";
    explanation->estimator =
        effects_estimator_new(space, runs, response, criterion && criterion->maximize, surrogate);
    if (surrogate_bottleneck_model(surrogate))
        add_limits(explanation, surrogate_bottleneck_model(surrogate), runs);
    g_autofree double *held_out = surrogate_held_out(surrogate);
    explanation->misses = misses_measure(held_out, response, runs->count);
    explanation->values = g_steal_pointer(&response);
    return explanation;
}

Effects *explanation_effects(const Explanation *explanation, size_t problem)
{
    return effects_estimate(explanation->estimator,
                            problem ? points_row(explanation->problems, problem - 1) : NULL);
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    g_clear_pointer(&explanation->discoveries, g_array_unref);
    effects_estimator_free(explanation->estimator);
    g_free(explanation->values);
    points_free(explanation->problems);
    g_clear_pointer(&explanation->limits, g_ptr_array_unref);
    g_free(explanation);
}
