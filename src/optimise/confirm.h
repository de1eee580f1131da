/* Which leaders to measure again, so that a lucky run does not win. */
#pragma once

#include "study/study.h"

/* The points that should each get one more run now; none once the leaders are settled. Repeats are
 * held to a share of the study's points, except for the leader of a single problem and those of the
 * problems in FOCUS, which may be NULL. */
Points *confirm_next(const Space *space, const Runs *runs, const Points *focus);

/* Tell the user how sure the lead is: the noise between runs, and what ties within it. */
void confirm_announce(const Space *space, const Runs *runs);
