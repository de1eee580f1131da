/* What a report knows about a study. The costly parts are worked out when first asked for. */
#pragma once

#include "analysis/effects.h"
#include "dataset/ranking.h"
#include "optimise/table/table.h"

typedef struct {
    Study *study;
    const Space *space;
    uint64_t seed;
    Runs *runs;
    const char *objective; /* its name */
    char *label;           /* the same with its unit */
    bool one_problem;
    Points *tried; /* the distinct points of the runs, in order */
    double valid;  /* how many the space has */
    size_t by_status[RUN_STATUS_COUNT];
    Ranking *ranking;
    Ranking *contest; /* the same; for an aggregate, of the configurations that ran everywhere */
    Runs *aggregates; /* behind that, or NULL */

    Effects *effects;
    double *held_out;
    Surrogate *surrogate;
    GError *no_surrogate;
    ParameterTable *table;
    GError *no_table;
} Findings;

Findings *findings_new(Study *study, uint64_t seed, GError **error);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

/* Each is NULL if the runs are too few for it. */
const Effects *findings_effects(Findings *findings);
const Surrogate *findings_surrogate(Findings *findings);
const double *findings_held_out(Findings *findings);
const ParameterTable *findings_table(Findings *findings);

/* NAME with its unit, if it has one. Free with g_free(). */
char *findings_label(const Space *space, const char *name);

/* Each run's value of a metric, variable or expression; NULL if no run has one. */
double *findings_values(const Findings *findings, const char *expression);

/* VALUE turned so that less is better. */
static inline double findings_cost(const Findings *findings, double value)
{
    return findings->space->maximize ? -value : value;
}
