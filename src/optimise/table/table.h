/* The parameter table: the best point for each problem, measured or predicted. */
#pragma once

#include "base/output.h"
#include "optimise/study_model.h"

typedef struct {
    const Points *problems; /* width n_problem, any values; NULL for all of the space's */
    const Space *part;      /* of the study's space, from space_hold(); NULL for all of it */
    size_t top;             /* points for each problem; 0 means 1, or a whole Pareto front */
    /* Keep it short: of a single problem only measured points, and of thousands of problems only
     * the measured ones. */
    bool after_search;
    bool with_gain; /* of one point for each problem */
    uint64_t seed;
} TableQuery;

/* A table against its commonest configuration. */
typedef struct {
    size_t row;          /* one that has that configuration */
    size_t problems;     /* in which it can run */
    double factor;       /* the weighted geometric mean over those; not finite unless all values are
                            positive */
    double over_default; /* the same against the default point; NaN if the space has none */
    double over_typical; /* if it has none, against the median of all valid points; or NaN */
    bool estimated;      /* one of those two rests on predictions */
} TableGain;

/* Problems in order, each with its best point first, or with its Pareto front. A problem with no
 * usable point has no row. */
typedef struct {
    Points *points;
    Prediction *predictions; /* of a measured point, its median; an interval may be NaN */
    bool *measured;
    TableGain gain;   /* its factor only if it was asked for */
    bool whole;       /* it was asked for every problem */
    bool unmet;       /* no point meets the limits, and the rows are the nearest */
    GPtrArray *notes; /* for the user */
} ParameterTable;

/* A predicted point goes before a measured one only if it is likely to be better, and its figures
 * are those of surrogate_of_study(). Fails if the table would be empty. */
ParameterTable *table_of_study(Study *study, const TableQuery *query, GError **error);
void parameter_table_free(ParameterTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ParameterTable, parameter_table_free)

/* The problems of SPACE, or an error if they are more than a table may have. */
Points *table_problems(const Space *space, GError **error);

/* Write TABLE as C source, with a function that looks a problem up. LABELS is a NULL-terminated
 * list of names and their constant values. */
void table_print_c(const ParameterTable *table, const Space *space, char **labels, FILE *stream);
