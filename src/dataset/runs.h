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
    /* A row per run, NaN unless it is ok; NULL if the space has one objective and no limit. */
    Points *objectives; /* in their own units; the first is the objective above */
    Points *margins;    /* for each inequality of the limits: above 0 if it is broken, and smooth */
} Runs;

/* Fill the objectives and margins from the metrics. A run that lacks one becomes no_result. */
void runs_evaluate(Runs *runs, const Space *space);

/* The margins of COUNT rows of the limits' INEQUALITIES. Where no side of an inequality is
 * negative, its margin is the logarithm of their ratio; otherwise their scaled difference. */
Points *margins_new(const Inequality *inequalities, size_t count, size_t width);

/* By how much WIDTH MARGINS break their limits in all: 0 if they meet them. */
double margins_excess(const double *margins, size_t width);

static inline double runs_objective(const Runs *runs, size_t run, size_t objective)
{
    return objective ? points_row(runs->objectives, run)[objective] : runs->objective[run];
}

/* The column of the metric NAME, or -1. */
ssize_t runs_find_metric(const Runs *runs, const char *name);

void runs_free(Runs *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runs, runs_free)

/* A new array with each run's value of RESPONSE, which is a metric or an expression, or NULL for
 * the objective. NaN unless the run is ok. */
double *runs_response(const Runs *runs, const Space *space, const char *response, GError **error);
