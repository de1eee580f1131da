/* The problems that a user cares about, and how much. */
#pragma once

#include "space/space.h"

typedef struct {
    Points *problems; /* each has a valid point; the heaviest come first */
    double *weights;  /* each one's share of the work, or NULL if they count alike */
    GPtrArray *notes; /* texts for the user about what was left out */
} Focus;

/* TEXT is comma-separated sizes, or else the path of a workload file.
 *
 * Sizes name every problem whose parameters all take one of them. A problem parameter that has none
 * of them among its levels takes each of its own.
 *
 * A workload is a table with a column for each problem parameter, and perhaps one of weights, which
 * add up over the rows of a problem. Rows that contradict the constant columns of SPACE's tables
 * are for another space. The lightest problems are left to prediction. */
Focus *focus_read(const Space *space, const char *text, GError **error);
void focus_free(Focus *focus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Focus, focus_free)
