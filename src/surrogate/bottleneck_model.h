/* The bottleneck model of models/bottleneck.h by itself: a regression that says which parameter
 * limits each run. It makes no random choice. */
#pragma once

#include "surrogate/surrogate.h"

#define BOTTLENECK_MODEL "bottleneck" /* as a value of ModelSpec.model */

typedef struct BottleneckModel BottleneckModel;

/* As bottleneck_sharpness(). */
double bottleneck_model_sharpness(const BottleneckModel *model);

typedef struct {
    const char *name; /* a parameter's, or "(floor)" */
    double exponent;  /* NaN for the floor, and for a parameter that limits too few runs to tell */
    double share;     /* of the runs, that it limits */
} Limit;

/* A new array of Limit, in the parameters' order and then the floor. POINTS are those that were
 * fitted; unless PROBLEM is NULL, the shares are of those that start with it. */
GArray *bottleneck_model_limits(const BottleneckModel *model, const Points *points,
                                const Value *problem);
