/* The tests of an analysis of variance. */
#pragma once

#include "analysis/experiment.h"

/* The p-value of SQUARES on that FREEDOM, against a VARIANCE of the noise that may be 0. */
double f_test(double squares, size_t freedom, double variance, size_t residual_freedom);

/* Test each effect against the residual, and return the variance of the noise. Their standard
 * errors come in units of its root. Where too few degrees of freedom are left, a two-level design
 * is judged by Lenth's method, and any other has its main effects tested against its pairs. So has
 * a FRACTION whose residual is exactly 0. */
double f_test_effects(Effects *effects, bool fraction);
