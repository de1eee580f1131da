/* Projection pursuit for a ridge: the product or ratio of sizes, such as a*b/c, at one value of
 * which a response is best. Work for each thread and the size of a working set act like that. */
#pragma once

#include "base/points.h"

/* Each row of DATA holds the logarithms of some sizes, then a score that is minimised. Set the
 * POWERS of the sizes, each -1, 0 or 1, so that the distance of their product from its best value
 * explains most of what a linear model leaves. The search starts from the POWERS given. */
void ridge_find(const Points *data, double *powers);
