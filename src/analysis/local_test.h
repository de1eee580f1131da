/* Whether a parameter matters where the runs are. A search may leave no doubt of that, and yet know
 * little of the parameter's mean effect over the whole space. */
#pragma once

#include "analysis/lines.h"

/* The model's t statistic on lines through the runs: of the best level of a main EFFECT against its
 * worst, or against the one that was run most often. */
double local_t_statistic(const Surface *surface, const Effect *effect);
