/* Which points to measure again, so that neither a lucky run nor a busy machine picks the winner.
 */
#pragma once

#include "dataset/runs.h"

/* In a search that plans for PLANNED points: those that should each get one more run before it goes
 * on. Once there are none, *DUE more runs may be made before asking again. */
Points *confirm_during(const Space *space, const Runs *runs, size_t planned, size_t *due);

/* After the search: the points that should each get one more run now; none once the leaders are
 * settled. Repeats are held to a share of the study's points, except for the leader of a single
 * problem and those of the problems in FOCUS, which may be NULL. */
Points *confirm_next(const Space *space, const Runs *runs, const Points *focus);

/* How sure the lead is: the drift, the noise between runs, and what ties within them. Free with
 * g_free(). */
char *confirm_describe(const Space *space, const Runs *runs);
