/* A regression with an intercept whose columns go in and out cheaply, by Goodnight's sweep operator
 * on their cross products. It suits well-scaled columns; least_squares.h is for precise results. */
#pragma once

#include "base/points.h"

typedef struct {
    size_t observations;
    size_t width; /* columns, not counting the response */
    size_t rank;  /* columns now in the model, not counting the intercept */
    bool *in;
    double *mean;    /* of each column, then of the response */
    double *squares; /* their sums of squares about those means */
    double *matrix;  /* private */
} Sweep;

/* Each row of DATA holds the columns and then the response. The model starts with no column. */
Sweep *sweep_new(const Points *data);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Add a column, unless those in the model already span it. */
void sweep_add(Sweep *sweep, size_t column);
void sweep_remove(Sweep *sweep, size_t column);

double sweep_residual_squares(const Sweep *sweep);

/* What some columns explain beyond the rest of the model. */
typedef struct {
    double squares;
    size_t freedom;
} Contribution;

/* The gain from adding the COUNT COLUMNS, which are out of the model, or, if IN, the loss from
 * removing those of them that are in it. Unless it is NULL, ESTIMATES gets their coefficients in
 * the model that has them. */
Contribution sweep_contribution(const Sweep *sweep, const size_t *columns, size_t count, bool in,
                                double *estimates);

/* The variance of a column's coefficient, once it is in the model, in units of sigma squared. */
double sweep_variance(const Sweep *sweep, size_t column);
