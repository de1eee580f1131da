/* The automatic model of a response, over points of a space. It makes no random choice. */
#pragma once

#include "dataset/transform.h"
#include "models/ensemble.h"
#include "surrogate/encoding.h"
#include "surrogate/surrogate.h"

typedef struct {
    Encoding *encoding;
    ResponseTransform transform;
    double repeat; /* the variance between runs of a point that their median hides */
    Sample sample; /* a row per distinct point */
    size_t n_runs;
    ssize_t *rows; /* each run's row of the sample; -1 if it has none */
    Ensemble *ensemble;
} Automatic;

/* Fit to the finite values of RESPONSE, one per row of POINTS; NULL if there are none. MEMBERS is
 * 0 for as many as suit. STATE is NULL or from automatic_save(), and is ignored unless it was made
 * from the same runs. SPACE must outlive the result. */
Automatic *automatic_fit(const Space *space, const Points *points, const double *response,
                         size_t members, GBytes *state);

/* The first half of automatic_fit(): the sample, without an ensemble. */
Automatic *automatic_prepare(const Space *space, const Points *points, const double *response);

/* For each run, its row's value in BY_ROW, in the response's units, or NaN. Free with g_free(). */
double *automatic_by_run(const Automatic *automatic, const double *by_row);

void automatic_free(Automatic *automatic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Automatic, automatic_free)

void automatic_mean(const void *model, const Points *points, double *out);
