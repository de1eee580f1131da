/* D-optimal designs over the valid points of a space. */
#pragma once

#include "design/factors.h"

/* COUNT distinct valid points that are not in EXISTING and that, together with it, are D-optimal
 * for main effects, curvature and then interactions, as far as the runs allow; fewer only if the
 * space has no more. PROBLEM fixes the problem parameters; with NULL they are factors like the
 * others. EXISTING may be NULL. */
Points *design_optimal(const Space *space, const Value *problem, size_t count,
                       const Points *existing, gsl_rng *rng);

/* The same for chosen FACTORS, with a longer search for a slightly better design. */
Points *design_optimal_thorough(const Factors *factors, size_t count, const Points *existing,
                                gsl_rng *rng);
