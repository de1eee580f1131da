/* What a model learns from: a row for each distinct point, in a random order that is always the
 * same, with the median of its runs. */
#pragma once

#include "models/hinges.h"
#include "surrogate/encoding.h"
#include "surrogate/model.h"

typedef struct {
    ResponseTransform scale;
    size_t count;
    const Value **points; /* in the runs, so not to be read after the fit */
    double *y;            /* on the scale */
    size_t *problem;      /* the row's among the problems */
    Points *problems;
    double repeat; /* the variance between runs of a point, which their median hides */
    size_t n_runs;
    ssize_t *rows; /* of each run; -1 if it has none */
    Sample sample; /* empty until training_set_encode() */
} TrainingSet;

TrainingSet *training_set_new(const TrainingData *data);
void training_set_free(TrainingSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrainingSet, training_set_free)

/* Fill the sample. ENCODING must outlive it. */
void training_set_encode(TrainingSet *set, const Encoding *encoding);

/* For each run, its row's value in BY_ROW, in the response's units, or NaN. Free with g_free(). */
double *training_set_by_run(const TrainingSet *set, const double *by_row);
