/* The textbook's effects and analysis of variance, for orthogonal designs. */
#pragma once

#include "analysis/experiment.h"

/* Fill EFFECTS, which has none yet. False, with none still, if the design is not orthogonal. */
bool anova_estimate(const Experiment *experiment, Effects *effects);
