/* A study's runs in memory. */
#pragma once

#include "base/status.h"
#include "space/space.h"

/* Runs in measuring order. One that lacks the present objective counts as no_result. */
typedef struct {
    size_t count;
    size_t left_out; /* the study's runs outside the scope */
    Points *points;
    RunStatus *status;
    int64_t *id;
    int *revision;
    double *seconds;
    double *objective; /* in its own units; NaN unless the run is ok */
    char **names;      /* of the metrics, the objective's first; NULL-terminated */
    Points *metrics;   /* a row per run; NaN where there is none */
} Runs;

void runs_free(Runs *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runs, runs_free)

/* A new array with each run's value of RESPONSE, which is a metric or an expression, or NULL for
 * the objective. NaN unless the run is ok. */
double *runs_response(const Runs *runs, const Space *space, const char *response, GError **error);

/* The objective as a heading: its metric's plain name, or the expression. */
const char *objective_name(const Space *space);
