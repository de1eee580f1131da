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
    GArray *discoveries;
    Effects *effects;
    Points *problems; /* none if there is only one, or too many to list */
    GPtrArray *problem_effects;
    GPtrArray *limits; /* a bottleneck model's, overall and then for each problem; or NULL */
    double sharpness;
} Explanation;

/* Every argument must outlive the result. */
Explanation *explanation_new(const Space *space, const Runs *runs, const Surrogate *surrogate,
                             const char *model, GError **error);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

/* On standard output. CSV has room for one table: a regression's terms or limits, otherwise the
 * effects. EFFECTS_ONLY asks for all the effects in place of the terms and the largest effects. */
void explanation_print(const Explanation *explanation, Format format, bool effects_only);
void explanation_print_json(const Explanation *explanation);
