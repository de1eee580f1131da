/* The points that two sets of runs have both measured, and how uncertain each result is. */
#pragma once

#include "dataset/runs.h"

enum { SIDE_A, SIDE_B, SIDES };

typedef struct {
    const char *name; /* for messages */
    const Space *space;
    const Runs *runs;
} Side;

/* A variance comes from the repeats of either side, or from the scatter of the changes. */
enum { SOURCE_SCATTER = SIDES, SOURCES };

/* A result on the common scale, on which less is better. */
typedef struct {
    double cost; /* NaN if the point failed */
    double variance[SOURCES];
} PairResult;

typedef struct {
    const Value *point; /* in A's space */
    size_t problem;     /* its row of the problems */
    PairResult results[SIDES];
    double medians[SIDES];
    size_t runs[SIDES];
    bool feasible[SIDES]; /* it works, and meets the limits */
} Pair;

typedef struct {
    const Space *space; /* A's */
    bool maximize;
    double
        unit; /* 0 if costs are logarithms, as when all values are positive; else their divisor */
    double freedom[SOURCES]; /* degrees of freedom */
    size_t count;
    Pair *pairs; /* problem after problem */
    Points *points, *problems;
    size_t unpaired[SIDES]; /* points that only that side has measured */
} Pairs;

/* Match the points by their parameters' names, and take the medians of RESPONSE. A parameter that
 * one space lacks must have a default in the other, where only that level is matched. It is an
 * error if no point works in either side and was measured in the other. SIDES must outlive the
 * result. */
Pairs *pairs_new(const Side sides[SIDES], const char *response, bool maximize, GError **error);
void pairs_free(Pairs *pairs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairs, pairs_free)

bool pair_works(const Pair *pair); /* in both */

double pairs_cost(const Pairs *pairs, double value);
double pairs_value(const Pairs *pairs, double cost);
