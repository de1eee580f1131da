/* One configuration for all problems, judged by an aggregate of its results. A configuration
 * is held as its point in the first problem. */
#pragma once

#include "dataset/observations.h"

/* Weighted values, one for each problem. It starts zeroed. */
typedef struct {
    double weight, sum, logs, low, high;
} Total;

void total_add(Total *total, double value, double weight);
double total_value(const Total *total, Aggregate kind, bool maximize);

/* The space's kind of aggregate, but arithmetic for geometric unless the values are all POSITIVE.
 */
Aggregate aggregate_for(const Space *space, bool positive);

/* The problems that stand for PROBLEMS: all of a few, or a sample that is always the same. */
Points *aggregate_panel(const Points *problems);

/* POINTS with PROBLEM in place of their own. */
Points *aggregate_move(const Space *space, const Points *points, const Value *problem);

/* A run for each configuration whose outcome on PANEL is known: it failed in some problem, or has
 * the aggregate of each objective. It meets a limit if it does so in every problem. */
Runs *aggregate_runs(const Observations *observations, const Points *panel);

/* Whether the configuration of POINT is valid in every one of PROBLEMS. */
bool aggregate_valid(const Space *space, const Value *point, const Points *problems);

/* Of the configurations that ran in every measured problem, how many tie for the lead within the
 * noise, the leader included; 0 if there is none. */
size_t aggregate_ties(const Observations *observations);
