/* The points over which effects are averaged: those that are valid and are not expected to fail.
 * A table of runs does not say what its constraints were, so they are inferred from its holes. */
#pragma once

#include "analysis/experiment.h"

enum { DESIGN_LEVELS = 3 }; /* a parameter that was run at no more is seen at those alone */

typedef struct Region Region;

/* EXPERIMENT must outlive it. */
Region *region_new(const Experiment *experiment);
void region_free(Region *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_free)

/* Whether the runs cover it so well that no model is needed, or change one parameter at a time.
 * It then holds only their points. */
bool region_is_measured(const Region *region);

/* Some of its points, drawn evenly and in random order; never none. */
const Points *region_sample(const Region *region);

/* Likewise, some of those that were measured. */
const Points *region_runs(const Region *region);

/* Let those be the sample from now on. */
void region_keep_to_runs(Region *region);

/* Whether the sample has them all. */
bool region_is_listed(const Region *region);

/* Whether POINT belongs to it, as far as that is quick to tell. It differs from a point that does
 * in the parameter CHANGED. */
bool region_allows(Region *region, const Value *point, size_t changed);

/* Set to NaN the VALUES of those POINTS that are more likely to fail than not. */
void region_drop_failures(const Region *region, const Points *points, double *values);
