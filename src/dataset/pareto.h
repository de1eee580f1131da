/* The Pareto front of a ranking: the points that no other beats on every objective. */
#pragma once

#include "dataset/ranking.h"

/* Whether the objectives A are nowhere worse than B, and better in one. */
bool pareto_dominates(const Space *space, const double *a, const double *b);

/* Mark in FRONT, which has a place for each of the COUNT rows of OBJECTIVES, those that no other
 * dominates. Only the objectives that have their bit in MASK count. */
void pareto_mark(const Space *space, const double *objectives, size_t count, unsigned mask,
                 bool *front);

/* For each standing, whether it meets the limits and no other of its problem that does dominates
 * it, by the objectives that have their bit in MASK. Free with g_free(). */
bool *pareto_front(const Space *space, const Ranking *ranking, unsigned mask);

#define ALL_OBJECTIVES (~0U)
