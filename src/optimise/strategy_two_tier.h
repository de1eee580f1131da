/* The model that the two-tier method ends with. */
#pragma once

#include "optimise/strategy.h"
#include "surrogate/surrogate.h"

/* Whichever of the stepwise and the bottleneck regression of the objective cross-validates better
 * under RECIPE's seed; NULL if neither can be fitted. Sets RECIPE's model to a static string. */
Surrogate *two_tier_regression(const Space *space, const Runs *runs, ModelSpec *spec);
