/* The means behind an interaction plot. */
#pragma once

#include "analysis/lines.h"

/* Give the strongest of the pairs among EFFECTS, which are ranked, their grids. Without a SURFACE
 * they are plain means of the EXPERIMENT. */
void add_grids(const Experiment *experiment, const Surface *surface, Effects *effects);
