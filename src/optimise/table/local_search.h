/* The points of a problem that a model likes best, in a space of any size. */
#pragma once

#include "dataset/observations.h"
#include "optimise/table/candidates.h"

/* What the candidates are scored by. Both functions must be thread-safe. */
typedef struct {
    Scorer *score, *penalty;
    const void *model;
} Scoring;

typedef struct LocalSearch LocalSearch;

/* A search in SPACE, which is that of OBSERVATIONS or a part of it. It
 * will be asked about PROBLEMS, or about one if that is NULL. If they are many, it
 * searches a sample of them thoroughly, and for each of the others climbs from the best of those
 * winners. Every argument but PROBLEMS must outlive it. */
LocalSearch *local_search_new(const Space *space, const Observations *observations, Scoring scoring,
                              const Points *problems, uint64_t seed);
void local_search_free(LocalSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LocalSearch, local_search_free)

/* Up to COUNT valid points of PROBLEM that are not in EXCLUDE, which may be NULL, the best first.
 * COST, unless NULL, gets their costs. Thread-safe once EXCLUDE has been searched. */
Points *local_search_best(const LocalSearch *search, const Value *problem, size_t count,
                          const Points *exclude, double *cost);
