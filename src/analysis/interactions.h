/* Interactions by paired comparisons, among points that differ in two parameters. */
#pragma once

#include "analysis/lines.h"

/* Append to the main EFFECTS the pairs of the parameters that vary the response most. ENDS has, for
 * each main effect, the two levels to compare. */
void add_interactions_of_strongest(const Surface *surface, const GPtrArray *ends, Effects *effects);
