/* An encoding as a neural network wants it: numbers standardised, and categories one-hot. */
#pragma once

#include "surrogate/encoding.h"

/* A new array that describes the columns, scaled to suit the COUNT POINTS, which are in random
 * order. */
GArray *network_columns(const Encoding *encoding, const Value *const *points, size_t count);

/* Fill a row of X, which are STRIDE apart, for each of POINTS. Thread-safe. */
void network_inputs(const Encoding *encoding, const GArray *columns, const Points *points, float *x,
                    size_t stride);
