/* Choosing the observations that teach a Gaussian model most about a set of points. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t count;
    double *covariance;    /* count x count; updated as points are chosen */
    const double *noise;   /* the variance that observing each point adds */
    const double *chances; /* that each point can be observed at all, and so that it matters */
} CandidatePool;

/* Update the covariance as if POINT had been observed. */
void informative_observe(const CandidatePool *pool, size_t point);

/* Fill CHOSEN with COUNT different points from FIRST on, each in turn the one expected to reduce
 * the summed variance most. */
void informative_choose(const CandidatePool *pool, size_t first, size_t count, size_t *chosen);
