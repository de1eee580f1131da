#include "optimise/table/judge.h"

#include "surrogate/risk.h"

#include <math.h>

/* Doubts, as shares of the reach of a 95% interval. In a table it grows with each point that the
 * problem has measured, since a search has then had the chance to try the model's favourites. */
#define DOUBT 0.2
#define DOUBT_PER_POINT 0.03
#define MOST_DOUBT 0.75

struct Judge {
    const Observations *observations;
    const Surrogate *surrogate; /* with risk; or else the model */
    Risk *risk;
    TableModel *model;
};

Judge *judge_new(const Observations *observations, const Surrogate *surrogate, uint64_t seed)
{
    Judge *judge = g_new(Judge, 1);
    *judge = (Judge){observations, surrogate, surrogate ? risk_fit(observations, seed) : NULL,
                     surrogate ? NULL : table_model_fit(observations, NULL, seed)};
    return judge;
}

void judge_free(Judge *judge)
{
    if (!judge)
        return;
    risk_free(judge->risk);
    table_model_free(judge->model);
    g_free(judge);
}

void judge_score(const void *data, const Points *points, double *cost)
{
    const Judge *judge = data;
    if (judge->model) {
        table_model_score(judge->model, points, cost);
        return;
    }
    surrogate_mean(judge->surrogate, points, cost);
    for (size_t i = 0; i < points->count; i++)
        cost[i] = observations_cost(judge->observations, cost[i]);
    risk_penalise(judge->risk, points, cost);
}

static void judge_by_model(const Judge *judge, const Points *points, Verdict *verdicts)
{
    size_t first, own = observations_of_problem(judge->observations, points->values, &first);
    g_autoptr(Posterior) posterior = table_model_posterior(judge->model, points, false);
    for (size_t i = 0; i < points->count; i++) {
        double mean = posterior->mean[i],
               reach = table_model_reach(judge->model, posterior->spread[i], own > 0);
        double good = observations_objective(judge->observations, mean - reach);
        double bad = observations_objective(judge->observations, mean + reach);
        verdicts[i] = (Verdict){
            {observations_objective(judge->observations, mean), fmin(good, bad), fmax(good, bad)},
            mean + posterior->penalty[i],
            own ? fmin(DOUBT_PER_POINT * own, MOST_DOUBT) * reach : 0,
        };
    }
}

void judge_points(const Judge *judge, const Points *points, Verdict *verdicts)
{
    if (!points->count)
        return;
    if (judge->model) {
        judge_by_model(judge, points, verdicts);
        return;
    }
    g_autofree Prediction *predictions = g_new(Prediction, points->count);
    g_autofree double *penalty = g_new0(double, points->count);
    surrogate_predict(judge->surrogate, points, predictions);
    risk_penalise(judge->risk, points, penalty);
    for (size_t i = 0; i < points->count; i++) {
        double cost = observations_cost(judge->observations, predictions[i].predicted);
        double reach = fabs(observations_cost(judge->observations, predictions[i].upper) - cost);
        verdicts[i] = (Verdict){predictions[i], isnan(cost) ? INFINITY : cost + penalty[i],
                                isfinite(reach) ? DOUBT * reach : 0};
    }
}

Points *best_predicted(const Space *space, const Runs *runs, const Surrogate *surrogate,
                       const Value *problem, size_t count, const Points *exclude, uint64_t seed)
{
    g_autoptr(Observations) observations = observations_new(space, runs);
    g_autoptr(Judge) judge = judge_new(observations, surrogate, seed);
    g_autoptr(LocalSearch) local_search =
        local_search_new(space, observations, judge_score, judge, NULL, seed);
    return local_search_best(local_search, problem, count, exclude, NULL);
}
