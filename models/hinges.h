/* Forward selection of hinges and steps, as in MARS, in products and quotients of parameters. These
 * are often physical quantities, such as the registers that a thread needs. */
#pragma once

#include "models/gp.h"

/* The part that an input plays in bottleneck.h. */
typedef enum {
    PART_NONE,
    PART_RESOURCE, /* a logarithm, which has a term of its own */
    PART_OPTION,   /* a category or a flag, which shifts every term much alike */
    PART_PROBLEM   /* which may shift each term differently */
} Part;

/* What an input measures. */
typedef struct {
    bool size;       /* a number's magnitude, as opposed to its level or alignment */
    double log_span; /* if it is a logarithm mapped to 0..1, the range of that; otherwise 0 */
    Part part;
} Axis;

/* Rows to learn from. */
typedef struct {
    size_t count, width;
    const double *x; /* count x width, by rows */
    const double *y;
    const GpInput *inputs;
    const Axis *axes;
} Sample;

enum { MOST_FACTORS = 4, MOST_HINGES = 12 };
#define HINGE_GAP 1e-4f /* between a knot and the value below it, well above rounding */

/* A weighted sum of inputs: one input, or the logarithm of a product with powers of 1 and -1. */
typedef struct {
    size_t size;
    size_t inputs[MOST_FACTORS];  /* ascending */
    double weights[MOST_FACTORS]; /* the first is positive */
} Quantity;

/* max(term - knot, 0) or, for a step, whether that is positive. */
typedef struct {
    Quantity term;
    double knot;
    double share;   /* of the response's variance, that it explained when it was chosen */
    double surplus; /* the residual variances that it explained beyond its penalty */
    size_t step;
} Hinge;

double quantity_value(const Quantity *term, const double *row);
bool quantity_equal(const Quantity *a, const Quantity *b);
double hinge_value(const Hinge *hinge, const double *row);

/* Forward selection, on top of a linear model, under a penalty for the number of candidates.
 * Fills HINGES in the order chosen and returns how many. Time and memory grow with the rows times
 * up to 15,000 candidates, so give it a few hundred rows. */
size_t hinges_discover(const Sample *sample, Hinge hinges[MOST_HINGES]);
