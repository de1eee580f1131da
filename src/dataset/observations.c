#include "dataset/observations.h"

Observations *observations_new(const Space *space, const Runs *runs)
{
    Observations *observations = g_new0(Observations, 1);
    const Ranking *ranking = observations->ranking = ranking_new(space, runs);
    observations->space = space;
    observations->problems = ranking->problems;
    observations->points = points_new(space->n_parameters);
    for (size_t i = 0; i < ranking->count; i++)
        points_append(observations->points, ranking->standings[i].point);
    for (size_t i = 0; i < runs->count; i++)
        if (runs->status[i] != RUN_OK)
            points_add(observations->points, points_row(runs->points, i));

    observations->transform = transform_of_objective(space, runs);
    observations->cost = g_new(double, ranking->count + 1);
    for (size_t i = 0; i < ranking->count; i++)
        observations->cost[i] = observations_cost(observations, ranking->standings[i].median);
    return observations;
}

void observations_free(Observations *observations)
{
    if (!observations)
        return;
    ranking_free(observations->ranking);
    points_free(observations->points);
    g_free(observations->cost);
    g_free(observations);
}

double observations_cost(const Observations *observations, double objective)
{
    return transform_cost(&observations->transform, objective);
}

double observations_objective(const Observations *observations, double cost)
{
    return transform_value(&observations->transform, cost);
}

size_t observations_of_problem(const Observations *observations, const Value *point, size_t *first)
{
    ssize_t problem =
        observations->problems->count ? points_find(observations->problems, point) : -1;
    *first = problem < 0 ? 0 : observations->ranking->first[problem];
    return problem < 0 ? 0 : observations->ranking->first[problem + 1] - *first;
}

bool observations_failed(const Observations *observations, const Value *point)
{
    return observations->points->count > observations->ranking->count &&
           points_find(observations->points, point) >= (ssize_t)observations->ranking->count;
}
