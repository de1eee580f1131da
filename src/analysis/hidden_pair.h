/* An interaction that a Plackett-Burman design only partly confounds with its main effects can
 * still be found if it is large (Hamada and Wu). */
#pragma once

#include "analysis/projection.h"

/* Append to the EFFECTS of a two-level design the pair that adds most to the main effects, if that
 * is more than chance gives the best of so many. Its p-value allows for the choice. */
void add_hidden_pair(Projector *projector, Effects *effects);
