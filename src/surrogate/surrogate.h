/* A fitted model of a study's response, over points of its space. */
#pragma once

#include "study/study.h"

/* How to fit. All zero means the automatic model of the objective. */
typedef struct {
    char *model;
    char *formula;
    char *response;
    uint64_t seed;
} ModelSpec;

/* In the response's own units, with a 95% prediction interval. */
typedef struct {
    double predicted;
    double lower;
    double upper;
} Prediction;

typedef struct Surrogate Surrogate;

/* SPACE must outlive the surrogate. */
Surrogate *surrogate_fit(const Space *space, const Runs *runs, const ModelSpec *spec,
                         GError **error);

/* Make this the study's model, if it is one of the objective and the file can be written. */
void surrogate_store(const Surrogate *surrogate, Study *study);

/* Choose how the study's model of its objective is fitted from now on. */
bool surrogate_store_spec(Study *study, const ModelSpec *spec, GError **error);

/* Whether the study's model is a regression and not the automatic one. Fits nothing. */
bool surrogate_is_custom(Study *study);

/* The study's model of its objective, fitted first if it is missing or older than RUNS. Works on a
 * study opened for reading. */
Surrogate *surrogate_of_study(Study *study, const Runs *runs, uint64_t seed, GError **error);

void surrogate_free(Surrogate *surrogate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Surrogate, surrogate_free)

/* Fill OUT, a row per point. Thread-safe. */
void surrogate_predict(const Surrogate *surrogate, const Points *points, Prediction *out);

/* The median alone, which is much cheaper and is what to rank points by. */
void surrogate_mean(const Surrogate *surrogate, const Points *points, double *out);

/* For each of the runs it was fitted to, a prediction that did not use that run; NaN if there is
 * none. Free with g_free(). */
double *surrogate_held_out(const Surrogate *surrogate);

/* The metric or expression that it models; NULL for the objective. */
const char *surrogate_response(const Surrogate *surrogate);

/* NULL unless the model is of that kind. */
const struct Regression *surrogate_regression(const Surrogate *surrogate);
const struct BottleneckModel *surrogate_bottleneck_model(const Surrogate *surrogate);

/* A quantity at which the automatic model found the response to bend or step. */
typedef struct {
    char *name; /* such as "tile_m*tile_n/threads" */
    bool step;
    double knot;  /* the change comes above this value; NaN if the name is a condition */
    double share; /* of the variance of the response, or of its logarithm, beyond a linear model */
} Discovery;

/* A new array of Discovery, the largest share first; empty for a regression. */
GArray *surrogate_terms(const Surrogate *surrogate);
