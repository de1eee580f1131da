/* From a design's runs, which have a level number per factor, to valid points. */
#pragma once

#include "design/factors.h"

/* The runs of a two-level DESIGN: -1 is a factor's first declared level and 1 its last. 0 is the
 * middle one. */
Points *runs_of_two_level(const Factors *factors, const Points *design);

/* COUNT runs that spread evenly over each factor's levels. */
Points *runs_of_latin_hypercube(const Factors *factors, size_t count, gsl_rng *rng);

/* COUNT runs with each numeric factor at its middle level, while the factors that have none take
 * turns at their first and last. There are no runs if no factor has a middle level. */
Points *centre_runs(const Factors *factors, size_t count);

/* The problems that have valid points, if they are few enough to cross a design with; else NULL. */
Points *problems_to_cross(const Space *space, gsl_rng *rng);

/* A point for each of RUNS in order, and that for each of PROBLEMS unless it is NULL. A run that is
 * not valid is replaced by a near one that no other run has, the same for every problem that
 * allows it, or left out if there is none;
 * *REPLACED counts the replacements. Equal runs share a point if AVOID is NULL. Otherwise the
 * points are distinct and not in AVOID. */
Points *place_runs(const Factors *factors, const Points *problems, const Points *runs,
                   const Points *avoid, size_t *replaced, gsl_rng *rng);
