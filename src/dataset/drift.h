/* Drift: the machine's speed over a study, read from a reference point that is measured now and
 * then, as on a control chart. Two readings in a row that agree set a level; one alone may have
 * been disturbed, so it only makes the runs around it uncertain. */
#pragma once

#include "dataset/repeats.h"

enum { REFERENCE_RUNS = 8 }; /* the reference is the best of the first that succeed */

typedef struct {
    ssize_t reference; /* its first run, or -1 while there are too few */
    size_t readings;   /* its runs that succeeded */
    size_t last;       /* its latest run, successful or not */
    bool unconfirmed;  /* the latest reading differs from the one before */
    double size;       /* the slowest level less the fastest; 0 if there is one level */
    bool uncertain;    /* some run's error is not 0 */
    /* For each run; NULL if all would be 0. */
    double *shift; /* what the machine added to its cost, over the fastest level */
    double *error; /* how far that may be off, against a run made now */
} Drift;

/* COST has a number for each run, or NaN if it failed or its point does not count. */
Drift drift_estimate(const Runs *runs, const Groups *groups, const double *cost,
                     const Noise *noise);
void drift_clear(Drift *drift);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drift, drift_clear)
