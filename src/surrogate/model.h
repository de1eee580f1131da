/* What a kind of model provides. To add one, define a ModelType in a file of its own, declare it
 * here and list it in models.c. */
#pragma once

#include "surrogate/surrogate.h"

/* All is borrowed for the fit, but the space outlives the model. */
typedef struct {
    const Space *space;
    const Runs *runs;
    const double *values;    /* of each run; NaN where there is none, which is not everywhere */
    ResponseTransform scale; /* that suits the values, and that a covariance is on */
    int sign; /* 1 if less is better, -1 if more is, 0 if the values are not the objective */
    const ModelSpec *spec; /* its response names the values; its state is this model's own */
} TrainingData;

/* The functions are those of surrogate.h, for one response. */
typedef struct {
    const char *name;
    /* Whether an expression may be predicted from a model of each metric. A model whose
     * coefficients are shown to the user is fitted to the expression itself. */
    bool per_metric;
    void *(*fit)(const TrainingData *data, GError **error);
    void (*free)(void *model);
    void (*predict)(const void *model, const Points *points, Prediction *out);
    void (*mean)(const void *model, const Points *points, double *out);
    double *(*held_out)(const void *model);
    /* The rest may be NULL. */
    double *(*covariance)(const void *model, const Points *points, double *noise);
    GBytes *(*save)(const void *model);
    GArray *(*terms)(const void *model);
} ModelType;

extern const ModelType model_automatic, model_linear, model_quadratic, model_stepwise,
    model_formula, model_bottleneck, model_network;

/* Not a row of the table: it is made from a Surrogate of each of the METRICS in an expression. */
extern const ModelType model_expression;
void *expression_model_new(const TrainingData *data, GPtrArray *metrics);

/* NULL, with an error, if SPEC names no model. */
const ModelType *model_type(const ModelSpec *spec, const Space *space, const Runs *runs,
                            GError **error);
