/* The response transform: from a response's own units to a cost, the scale that models work on.
 * A cost is the logarithm where there is one, and is signed so that less is better. Nothing else
 * needs to know whether an objective is minimised or maximised. */
#pragma once

#include "dataset/runs.h"

typedef struct {
    double shift; /* the scale is log(value + shift) or, if this is NaN, */
    double unit;  /* value / unit */
    bool maximize;
} ResponseTransform;

/* Logarithmic if the finite VALUES are all positive. */
ResponseTransform transform_new(const double *values, size_t count, bool maximize);

/* That of the space's objective, as RUNS measured it. */
ResponseTransform transform_of_objective(const Space *space, const Runs *runs);

/* For a model of a metric, which has no direction. A count that is sometimes 0 is logarithmic too.
 */
ResponseTransform transform_of_metric(const double *values, size_t count);

/* Values that have no logarithm, as a regression may predict, keep their order beyond all others.
 */
double transform_cost(const ResponseTransform *transform, double value);
double transform_value(const ResponseTransform *transform, double cost);

/* What to add to the finite VALUES so that each has a logarithm: 0, or the least positive one if
 * some are zero. NaN if some are negative, or all are zero. */
double log_shift(const double *values, size_t count);
