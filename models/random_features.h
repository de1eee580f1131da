/* Functions drawn from the prior of a Gaussian process, by random Fourier features (Rahimi and
 * Recht). The covariance must have no trends. */
#pragma once

#include "models/covariance.h"

#include <stdint.h>

/* Fill OUT (DRAWS x COUNT) with each function's value at each row of X. Function d depends on SEED
 * and d alone. */
void prior_draws(const Covariance *covariance, const double *x, size_t count, size_t draws,
                 uint64_t seed, double *out);
