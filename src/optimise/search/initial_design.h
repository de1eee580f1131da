/* The initial design: a greedy Latin hypercube over the valid points. Each point has the levels
 * that have been used least, so every level is tried early, and not only the corners. */
#pragma once

#include "optimise/search/search_prior.h"

/* Append to TAKEN up to COUNT new valid points; fewer only if no more can be found. Unless it is
 * HOPEFUL, the prior mean has no say, and they only cover the space. */
void initial_design_add(const SearchPrior *prior, size_t count, bool hopeful, Points *taken,
                        gsl_rng *rng);
