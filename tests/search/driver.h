/* strategy_best, run to the end on a made-up response. */
#pragma once

#include "optimise/strategy.h"
#include "tests/search/fixture.h"

/* Append the run of POINT to RUNS, which came from narrow_runs_new(). */
typedef void Measure(Runs *runs, const Value *point, const void *data);

/* Checks that each proposal is new, valid and as wide as asked. */
Runs *drive_search(SearchContext context, Measure *measure, const void *data);
