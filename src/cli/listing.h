/* Points with their figures, as `predict` and `tune` print them. */
#pragma once

#include "cli/cli.h"
#include "optimise/table/table.h"

/* Print the table that QUERY asks of STUDY, as C if that is the invocation's format. It is an
 * error, once the nearest points are printed, that none meets the limits. */
bool listing_of_table(const Invocation *invocation, Study *study, const TableQuery *query,
                      GError **error);

/* Print what the study's model says of POINTS. */
bool listing_of_points(const Invocation *invocation, Study *study, const Points *points,
                       GError **error);
