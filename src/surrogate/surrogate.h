/* A surrogate: a fitted model of a metric, or of an expression over metrics, at points of a space.
 * Calls take a batch of points, and are thread-safe. Predictions are in the response's own units.
 */
#pragma once

#include "dataset/transform.h"

#define NETWORK_MODEL "network" /* the quickest to predict with; it suits many problems */

enum { MOST_FITTED_POINTS = 150000 }; /* all but regressions use a random choice of more */

/* How to fit. All zero means the automatic model of the objective. */
typedef struct {
    char *model; /* one of surrogate_models() */
    char *formula;
    char *response;       /* a metric or an expression */
    const double *values; /* NULL, or each run's response, with NaN for a run to leave out; not for
                             regressions */
    uint64_t seed;
    bool quick;    /* half the work for a slightly worse fit, as suits a model that only steers */
    GBytes *state; /* from surrogate_save(); what was not fitted to the same runs is ignored */
    const Runs *prior; /* NULL, or what another device measured; only networks learn from it */
} ModelSpec;

/* With a 95% prediction interval. */
typedef struct {
    double predicted;
    double lower;
    double upper;
} Prediction;

typedef struct Surrogate Surrogate;

/* The values that ModelSpec.model may have, the default first. Free with g_strfreev(). */
char **surrogate_models(void);

/* Fails if no run has a value of the response. SPACE must outlive the surrogate. */
Surrogate *surrogate_fit(const Space *space, const Runs *runs, const ModelSpec *spec,
                         GError **error);
void surrogate_free(Surrogate *surrogate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Surrogate, surrogate_free)

/* What makes the next fit to the same runs quick. It includes the state that this one was given.
 */
GBytes *surrogate_save(const Surrogate *surrogate);

/* Fill OUT, a row per point. */
void surrogate_predict(const Surrogate *surrogate, const Points *points, Prediction *out);

/* The median alone, which is much cheaper and is what to rank points by. */
void surrogate_mean(const Surrogate *surrogate, const Points *points, double *out);

/* The scale on which errors are about normal, most often the logarithm. It has no direction. */
const ResponseTransform *surrogate_scale(const Surrogate *surrogate);

/* The posterior covariance on that scale, as a new matrix for up to some hundreds of POINTS. NOISE,
 * unless NULL, gets the variance that a run adds at each. NULL if this kind of model has none. */
double *surrogate_covariance(const Surrogate *surrogate, const Points *points, double *noise);

/* Joint draws from that posterior, on that scale: OUT[i * DRAWS + d] is draw d at point i. They
 * come in opposite pairs, from the same random numbers for the same SEED. Without a covariance,
 * each is the prediction. */
void surrogate_draws(const Surrogate *surrogate, const Points *points, size_t draws, uint64_t seed,
                     double *out);

/* For each of the runs it was fitted to, a prediction that did not use that run; NaN if there is
 * none. Free with g_free(). */
double *surrogate_held_out(const Surrogate *surrogate);

/* How it was fitted. */
const ModelSpec *surrogate_spec(const Surrogate *surrogate);

/* The metric or expression that it models; NULL for the objective. */
const char *surrogate_response(const Surrogate *surrogate);

bool surrogate_is_network(const Surrogate *surrogate);

/* NULL unless the model is of that kind. */
const struct Regression *surrogate_regression(const Surrogate *surrogate);
const struct BottleneckModel *surrogate_bottleneck_model(const Surrogate *surrogate);

/* A quantity at which the automatic model found a hinge or a step in the response. */
typedef struct {
    char *name; /* such as "tile_m*tile_n/threads" */
    bool step;
    double knot;  /* the change comes above this value; NaN if the name is a condition */
    double share; /* of the variance of the metric, or of its logarithm, beyond a linear model */
} Discovery;

/* A new array of Discovery, the largest share first; empty for other models. */
GArray *surrogate_terms(const Surrogate *surrogate);
