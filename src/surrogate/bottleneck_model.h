/* The bottleneck model of models/bottleneck.h by itself: a regression that says which parameter
 * limits each run. It makes no random choice. */
#pragma once

#include "surrogate/surrogate.h"

#define BOTTLENECK_MODEL "bottleneck" /* as a value of Recipe.model */

typedef struct BottleneckModel BottleneckModel;

/* Fit to the finite values of RESPONSE, one per row of POINTS. There must be one or more; it fails
 * unless they are positive. SPACE must outlive the result. */
BottleneckModel *bottleneck_model_fit(const Space *space, const Points *points,
                                      const double *response, GError **error);
void bottleneck_model_free(BottleneckModel *bottleneck_model);

/* As predictor_predict(), predictor_mean() and predictor_held_out(). */
void bottleneck_model_predict(const BottleneckModel *bottleneck_model, const Points *points,
                              Prediction *out);
void bottleneck_model_mean(const BottleneckModel *bottleneck_model, const Points *points,
                           double *out);
double *bottleneck_model_held_out(const BottleneckModel *bottleneck_model);

/* As bottleneck_sharpness(). */
double bottleneck_model_sharpness(const BottleneckModel *bottleneck_model);

typedef struct {
    const char *name; /* a parameter's, or "(floor)" */
    double exponent;  /* NaN for the floor, and for a parameter that limits too few runs to tell */
    double share;     /* of the runs, that it limits */
} Limit;

/* A new array of Limit, in the parameters' order and then the floor. POINTS are those that were
 * fitted; unless PROBLEM is NULL, the shares are of those that start with it. */
GArray *bottleneck_model_limits(const BottleneckModel *bottleneck_model, const Points *points,
                                const Value *problem);
