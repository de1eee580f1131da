/* Unconstrained minimisation by limited-memory BFGS. */
#pragma once

#include <stddef.h>

/* The value at X, with its gradient written to GRADIENT; INFINITY where it is not defined. */
typedef double SmoothFunction(const double *x, double *gradient, void *data);

/* Move the SIZE values of X downhill, until a few steps together gain less than TOLERANCE or
 * OBJECTIVE has been called EVALUATIONS times. No value moves by more than 2 in a step, which
 * suits logarithms. Returns the value at X. */
double minimise(SmoothFunction *objective, void *data, double *x, size_t size, int evaluations,
                double tolerance);
