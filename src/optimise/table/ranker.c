#include "optimise/table/ranker.h"

#include "models/priors.h"

#include <math.h>

#define RULED_OUT 1e12 /* far beyond any cost */

static void score(const void *data, const Points *points, double *cost)
{
    const Ranker *ranker = data;
    surrogate_mean(ranker->surrogate, points, cost);
    for (size_t i = 0; i < points->count; i++)
        cost[i] = observations_cost(ranker->observations, cost[i]);
}

void ranker_penalise(const void *data, const Points *points, double *cost)
{
    const Ranker *ranker = data;
    for (size_t i = 0; i < points->count; i++)
        if (observations_failed(ranker->observations, points_row(points, i)))
            cost[i] = INFINITY;
    g_autofree double *risk = g_new(double, points->count + 1);
    if (ranker->limits)
        limit_model_risk(ranker->limits, points, risk);
    for (size_t i = 0; ranker->limits && i < points->count; i++)
        cost[i] += risk[i] > 1 ? 2 * RULED_OUT * risk[i]
                               : ranker->limit_penalty * fmax(0, risk[i] - NEGLIGIBLE_RISK);
    if (!ranker->feasibility)
        return;
    g_autofree double *x = encoding_points(ranker->encoding, points);
    double *chance = risk;
    classifier_predict(ranker->feasibility, x, points->count, chance);
    for (size_t i = 0; i < points->count; i++)
        cost[i] += FAILURE_PENALTY * fmax(0, 1 - chance[i] - NEGLIGIBLE_RISK);
}

bool ranker_rules_out(double cost)
{
    return !(cost < RULED_OUT);
}

Ranker *ranker_new(const Observations *observations, const Surrogate *surrogate,
                   const LimitModel *limits)
{
    Ranker *ranker = g_new(Ranker, 1);
    size_t worked = observations->ranking->count;
    bool failures = observations->points->count > worked;
    *ranker = (Ranker){observations, surrogate, limits, FAILURE_PENALTY,
                       .scoring = {score, failures || limits ? ranker_penalise : NULL, ranker}};
    if (failures) {
        ranker->encoding = encoding_new(observations->space);
        ranker->feasibility = feasibility_validated(ranker->encoding, observations->points, worked);
    }
    return ranker;
}

void ranker_free(Ranker *ranker)
{
    if (!ranker)
        return;
    classifier_free(ranker->feasibility);
    encoding_free(ranker->encoding);
    g_free(ranker);
}

Points *best_predicted(const Space *space, const Runs *runs, const Surrogate *surrogate,
                       const Value *problem, size_t count, const Points *exclude, uint64_t seed)
{
    g_autoptr(Observations) observations = observations_new(space, runs);
    g_autoptr(Ranker) ranker = ranker_new(observations, surrogate, NULL);
    g_autoptr(LocalSearch) search =
        local_search_new(space, observations, ranker->scoring, NULL, seed);
    return local_search_best(search, problem, count, exclude, NULL);
}
