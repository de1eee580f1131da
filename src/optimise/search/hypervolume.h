/* Expected hypervolume improvement, for independent normal objectives that are minimised. The
 * region that the front does not dominate is cut into boxes, in each of which the expectation is a
 * product. With one objective this is the expected improvement. */
#pragma once

#include "space/space.h"

typedef struct Hypervolume Hypervolume;

/* The region below REFERENCE that none of the rows of FRONT, up to MOST_OBJECTIVES wide, dominates.
 * The rows may dominate each other. A front of more than some dozens is rounded outwards. */
Hypervolume *hypervolume_new(const Points *front, const double *reference);
void hypervolume_free(Hypervolume *hypervolume);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hypervolume, hypervolume_free)

/* The logarithm of the volume that a point with this MEAN and positive DEVIATION in each objective
 * is expected to gain. It is finite. */
double hypervolume_log_improvement(const Hypervolume *hypervolume, const double *mean,
                                   const double *deviation);
