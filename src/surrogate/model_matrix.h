/* The columns that a formula's terms stand for. A category has a column for each level among the
 * runs, less the first where the model already has the term without that category. */
#pragma once

#include "dataset/observed.h"
#include "surrogate/formula.h"

typedef struct {
    Points *levels; /* among the runs, for a category; otherwise NULL */
    double shift, scale;
} AtomCoding;

typedef struct {
    const Formula *formula; /* borrowed */
    AtomCoding *coding;     /* of each atom */
    size_t width;           /* with the intercept, which comes first */
    size_t *first;          /* term t has the columns from first[t] up to first[t + 1] */
    GArray *columns;        /* private */
} ModelMatrix;

/* With CENTRED, numbers are mapped to -1..1 before they are multiplied. Fails if an atom is not
 * finite at some run, or the columns are too many. */
ModelMatrix *model_matrix_new(const Formula *formula, const Observed *observed, bool centred,
                              GError **error);
void model_matrix_free(ModelMatrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelMatrix, model_matrix_free)

/* Fill ROW for POINT. False if it has a category that no run had. Thread-safe. */
bool model_matrix_row(const ModelMatrix *matrix, const Value *point, long double *row);

/* Such as "a^2:layout[row]". Free with g_free(). */
char *model_matrix_name(const ModelMatrix *matrix, size_t index);
