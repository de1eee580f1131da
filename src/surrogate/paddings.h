/* Tile quantisation: the work that is wasted when a size of the problem is rounded up to whole
 * tiles. Which variables are tiles of which sizes is found from the results, never from names. */
#pragma once

#include "surrogate/encoding.h"

/* Add to ENCODING the paddings that explain how Y differs between those of the COUNT POINTS that
 * are in one GROUP, such as a problem. Groups are numbered from 0, in no order that matters. */
void paddings_add(Encoding *encoding, const Value *const *points, const size_t *group,
                  const double *y, size_t count);
