/* The figures beside a table's points: each objective and metric under its own name. */
#pragma once

#include "optimise/table/table.h"

typedef struct {
    GPtrArray *names;
    GPtrArray *values;  /* for each name a double for each point, NaN where nothing is known */
    size_t unpredicted; /* metrics that are left empty where the point was not measured */
} MetricColumns;

/* For POINTS of STUDY, whose first objective was given these FIGURES. A point has the median of its
 * successful runs or, if it has none, a prediction. MEASURED, unless NULL, marks those whose figure
 * is such a median, and no other has its runs counted. Metrics that no objective or limit reads are
 * predicted only while that is quick. */
MetricColumns metric_columns(Study *study, const Runs *runs, const Points *points,
                             const Prediction *figures, const bool *measured, uint64_t seed);

/* Add the aggregate of each objective over the rows of POINTS that share a configuration. */
void metric_columns_aggregate(MetricColumns *columns, const Space *space, const Points *points);

void metric_columns_clear(MetricColumns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MetricColumns, metric_columns_clear)
