/* What the runs say about each distinct point, arranged by problem. */
#pragma once

#include "dataset/ranking.h"
#include "dataset/transform.h"

typedef struct {
    const Space *space;
    Ranking *ranking;
    Points *points;   /* the ranking's standings in its order, then the points that failed */
    double *cost;     /* of each standing */
    Points *problems; /* the ranking's */
    ResponseTransform transform;
} Observations;

/* SPACE and RUNS must outlive the observations, which may be read from several threads. */
Observations *observations_new(const Space *space, const Runs *runs);
void observations_free(Observations *observations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observations, observations_free)

/* From the objective's units to a cost, and back. */
double observations_cost(const Observations *observations, double objective);
double observations_objective(const Observations *observations, double cost);

/* How many standings the problem of POINT has. They start at row *FIRST, with the leader. */
size_t observations_of_problem(const Observations *observations, const Value *point, size_t *first);

bool observations_failed(const Observations *observations, const Value *point);
