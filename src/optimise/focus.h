/* The problems that a user cares about. */
#pragma once

#include "space/space.h"

/* Every problem with a valid point whose parameters all take one of the comma-separated SIZES. A
 * problem parameter that has none of them among its levels takes each of its own. */
Points *focus_parse(const Space *space, const char *sizes, GError **error);
