/* The order of a variable's levels, from low to high. */
#pragma once

#include "space/space.h"

/* Some distinct VALUES of a VARIABLE in their order. Numbers ascend, and so do words for low and
 * high, such as "-" and "+"; other categories stand as they were declared. */
Points *levels_in_order(const Space *space, size_t variable, const Points *values);

/* Whether LEVELS are all numbers, or all words for low and high. */
bool levels_are_ordinal(const Points *levels);

/* "1, 2, ..., 9" with at most MOST of the levels, as they were declared. Free with g_free(). */
char *parameter_describe(const Parameter *parameter, size_t most);
