/* Choosing the rows of a table, among measured points and those that a ranker likes. */
#pragma once

#include "optimise/table/ranker.h"

typedef struct {
    const Space *space; /* the study's, or the part of it that was asked for */
    const Observations *observations;
    const Ranker *ranker; /* NULL if only measured points are listed */
    bool many_problems;
    size_t top;
    uint64_t seed;
} RowChoice;

/* The best points of each of PROBLEMS, in their order and the best first. A point that is known or
 * predicted to break a limit is never among them. */
Points *rows_for_each(const RowChoice *choice, const Points *problems);

/* The configurations that are best by the space's aggregate over ALL problems, in each of PROBLEMS.
 */
Points *rows_for_all(const RowChoice *choice, const Points *all, const Points *problems);

/* The places of the COUNT KEYS from the least up, with ties as they came. Free with g_free(). */
size_t *rows_in_order(const double *keys, size_t count);

/* Fill POINT with the default of a PROBLEM that has no measurement; false if there is no such. It
 * is what runs without a table, so only a point that is likely to be better replaces it. */
bool rows_incumbent(const Observations *observations, const Value *problem, Value *point);
