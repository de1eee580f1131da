/* What `gpudse fit` says about a model and the runs behind it. */
#pragma once

#include "analysis/effects.h"
#include "base/output.h"
#include "surrogate/bottleneck_model.h"
#include "surrogate/regression.h"

/* How far predictions are from measurements; NaN if there are none. */
typedef struct {
    double percent; /* the mean absolute error; also NaN if some measurement is not positive */
    double rms;
} Misses;

/* Over those of the COUNT rows that have both. */
Misses misses_measure(const double *predicted, const double *measured, size_t count);

typedef struct {
    const Space *space;
    const char *model; /* its name */
    const char *response;
    size_t runs; /* that have a response */
    size_t left_out;
    Misses misses;                       /* of predictions that did not use their run */
    const RegressionSummary *regression; /* NULL unless the model is least squares */
    GArray *discoveries;                 /* NULL if the model looks for none */
    double *values;                      /* of the response, for each run */
    EffectsEstimator *estimator;
    const char *best, *worst; /* or "lowest" and "highest", if the response is no objective */
    Points *problems;         /* none if there is only one, or too many to list */
    GPtrArray *limits;        /* a bottleneck model's, overall and then for each problem; or NULL */
    double sharpness;
} Explanation;

/* Every argument must outlive the result. */
Explanation *explanation_new(const Space *space, const Runs *runs, const Surrogate *surrogate,
                             const char *model, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

/* New effects: overall if PROBLEM is 0, otherwise for row PROBLEM - 1 of the problems. */
Effects *explanation_effects(const Explanation *explanation, size_t problem);

/* The model and its error in a phrase; the name of a row of the problems. Free with g_free(). */
char *explanation_headline(const Explanation *explanation);
char *explanation_problem(const Explanation *explanation, size_t row);

/* On standard output. CSV has room for one table: a regression's terms or limits, otherwise the
 * effects. EFFECTS_ONLY asks for all the effects in place of the terms and the largest effects. */
void explanation_print(const Explanation *explanation, Format format, bool effects_only);

/* Its parts. */
enum { PROBLEMS_SHOWN = 12 }; /* in a table, unless all are asked for */
void explanation_print_json(const Explanation *explanation);
void explanation_print_effects(const Explanation *explanation, Format format, bool all);
void explanation_print_names(Printer *printer, Format format, char **names);
