/* Local search: a growing set of valid points, each scored once, from whose best a beam search
 * climbs through their neighbours. */
#pragma once

#include "space/space.h"

/* Fill COST for each of POINTS: less is better, and infinity or NaN rules a point out. */
typedef void Scorer(const void *model, const Points *points, double *cost);

typedef struct {
    const Space *space;
    Scorer *scorer;
    const void *model;
    gsl_rng *rng;
    Points *points; /* distinct and valid; add to them freely, since they are scored when needed */
    GArray *costs;  /* of the first of those */
    /* NULL, or what adds to costs a penalty that is never negative and is slow to compute. It is
     * asked only about points that would otherwise be among the best. */
    Scorer *penalty;
    GArray *penalised; /* whether each cost has it */
} Candidates;

/* An empty set. The arguments must outlive it. */
Candidates candidates_new(const Space *space, Scorer *scorer, const void *model, gsl_rng *rng);
void candidates_clear(Candidates *candidates);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Candidates, candidates_clear)

/* Add the neighbours of the WIDTH best, until those stay the same or for at most STEPS. The
 * neighbours are not in TABU, which may be NULL. */
void candidates_climb(Candidates *candidates, size_t width, size_t steps, const Points *tabu);

/* Rule out those in EXCLUDE, which may be NULL, and return up to COUNT of the rest, the best first.
 * COST, unless NULL, gets their costs. */
Points *candidates_best(Candidates *candidates, size_t count, const Points *exclude, double *cost);
