/* The parameters that matter most so far, and the levels at which to hold the others. */
#pragma once

#include "analysis/effects.h"
#include "design/factors.h"

/* Leave only the COUNT strongest of the parameters for which VARIED is true. A parameter is as
 * strong as the largest main effect or two-factor interaction that it is in. */
void keep_strongest(const Space *space, const Effects *effects, size_t count, bool *varied);

/* Give each parameter of POINT its best level by the EFFECTS on VALUES. Where a model is unsure of
 * that, which may then be the level that limits all the rest, take the best run's. False if no run
 * has a value. */
bool set_best_levels(const Space *space, const Runs *runs, const double *values,
                     const Effects *effects, Value *point);

/* Set the held values of FACTORS, from parameter FIRST on, to the best levels by EFFECTS. If no
 * valid point has those, take the values of the best run, the first levels, or any that have one.
 */
void hold_at_best(Factors *factors, size_t first, const Runs *runs, const Effects *effects,
                  gsl_rng *rng);
