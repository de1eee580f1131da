/* The valid points next to a point. */
#pragma once

#include "space/space.h"

/* Add to OUT valid points of POINT's problem that differ from it in one parameter, or in as few as
 * the constraints or a sparse recording allow, and that are in neither TAKEN nor OUT. */
void neighbours_add(const Space *space, const Value *point, const Points *taken, gsl_rng *rng,
                    Points *out);
