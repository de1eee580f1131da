/* Which points of which problems are the most worth measuring. */
#pragma once

#include "optimise/strategy.h"
#include "optimise/table/ranker.h"

/* Append to CHOSEN up to COUNT points of PROBLEMS that are not taken, in the order of the expected
 * gain of the table from each. */
void contenders_choose(const SearchContext *context, const Ranker *ranker, const Points *problems,
                       size_t count, Points *chosen);
