/* A paired comparison of two sets of runs, A and B, on the points that both have measured. */
#pragma once

#include "analysis/pairs.h"

typedef enum { VERDICT_UNSURE, VERDICT_SAME, VERDICT_BETTER, VERDICT_WORSE } ChangeVerdict;

/* From A to B. */
typedef struct {
    double a, b;                  /* in the response's units */
    double percent, lower, upper; /* of A, with a 95% confidence interval; NaN if unknown */
    ChangeVerdict verdict;        /* of B: where that interval lies against the tolerance */
} Change;

typedef enum { WINNER_STAYS, WINNER_UNSURE, WINNER_CHANGES } WinnerChange;

/* The comparison within one problem, or over all. */
typedef struct {
    const Value *problem;    /* NULL for all */
    size_t points;           /* that work in both */
    size_t broken, mended;   /* that fail only in B, and only in A */
    Change mean, best;       /* of those points; of the best of each side */
    const Value *winners[2]; /* of A and of B; NULL if none, or if each problem has its own */
    WinnerChange winner;     /* over all problems, the most that any shows */
    double loss;             /* percent by which B's winner beats A's, in B */
} Finding;

typedef struct {
    Pairs *pairs;
    double tolerance;
    size_t count;
    Finding *findings; /* over all problems and then, if there are several, for each */
} Comparison;

/* Takes PAIRS. A change of up to TOLERANCE percent counts as none. */
Comparison *comparison_new(Pairs *pairs, double tolerance);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* The change of one point. */
Change comparison_of_pair(const Comparison *comparison, const Pair *pair);
