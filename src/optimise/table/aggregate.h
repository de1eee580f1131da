/* One configuration for all problems, judged by the geometric mean of its results. A configuration
 * is held as its point in the first problem. */
#pragma once

#include "dataset/observations.h"

/* The problems that stand for PROBLEMS: all of a few, or a sample that is always the same. */
Points *aggregate_panel(const Points *problems);

/* POINTS with PROBLEM in place of their own. */
Points *aggregate_move(const Space *space, const Points *points, const Value *problem);

/* A run for each configuration whose outcome on PANEL is known: it failed in some problem, or has
 * the mean of them all for its objective. */
Runs *aggregate_runs(const Observations *observations, const Points *panel);

/* Whether the configuration of POINT is valid in every one of PROBLEMS. */
bool aggregate_valid(const Space *space, const Value *point, const Points *problems);

/* Of the configurations that ran in every measured problem, how many tie for the lead within the
 * noise, the leader included; 0 if there is none. */
size_t aggregate_ties(const Observations *observations);
