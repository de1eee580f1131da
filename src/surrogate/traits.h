/* Points as the inputs of a network: logarithms, levels, alignment and tile quantisation. */
#pragma once

#include "space/space.h"

typedef struct Traits Traits;

/* The traits that vary among POINTS, scaled to suit them. COST, unless NULL, has a number for each
 * point, whose problems must come one after the other. It chooses which quantisation traits to add:
 * the padding that results when a size of the problem is cut into tiles of some other variable, or
 * of the product of two parameters. SPACE must outlive the result. */
Traits *traits_new(const Space *space, const Points *points, const double *cost);
void traits_free(Traits *traits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traits, traits_free)

size_t traits_width(const Traits *traits);

/* A new matrix with a row of finite traits for each of POINTS, whose values need not be levels.
 * Free with g_free(). Thread-safe. */
float *traits_of_points(const Traits *traits, const Points *points);
