/* The tuning loop: ask a strategy for points, measure them, and confirm the leaders. */
#pragma once

#include "measure/measure.h"

typedef struct {
    size_t budget;    /* distinct points; 0 for the default, or for as many as the time allows */
    int64_t deadline; /* in g_get_monotonic_time(), or 0 for none */
    const char *goal, *method; /* as strategy_find() takes them */
    const Points *focus;       /* problems to tune by measurement, or NULL */
    const double *weights;     /* as in SearchContext */
    Study *from;               /* another study to learn from, or NULL */
    const MeasureOptions *measure;
    uint64_t seed;
} TuneOptions;

/* Measure until STUDY holds the budget, the time is up or the strategy has finished. Every run is
 * stored as it ends, so after a failure another call carries on. So it does if *WAITING is set:
 * job arrays then have results to come. */
bool tune_study(Study *study, const TuneOptions *options, bool *waiting, GError **error);
