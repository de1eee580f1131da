/* The constraints behind a table of points, inferred from what it lacks against the odds. */
#pragma once

#include "space/space.h"

typedef struct Holes Holes;

/* TABLE has distinct points of SPACE, and LEVELS each parameter's in order. All must outlive it. */
Holes *holes_new(const Space *space, const Points *table, Points *const *levels);
void holes_free(Holes *holes);

/* Whether POINT seems to break a constraint by its level of the parameter CHANGED. */
bool holes_contain(Holes *holes, const Value *point, size_t changed);
