/* The model that the two-tier method ends with. */
#pragma once

#include "optimise/strategy.h"
#include "surrogate/surrogate.h"

/* Whichever of the stepwise and the bottleneck regression of the objective cross-validates better
 * under SPEC's seed, or the automatic model if both are poor and it is better; NULL if none can be
 * fitted. Sets SPEC's model to a static string. */
Surrogate *two_tier_regression(const Space *space, const Runs *runs, ModelSpec *spec);
