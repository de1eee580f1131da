/* The search for a single problem's optimum, by another method than the usual one. */
#pragma once

#include "optimise/search/constants.h"

/* In place of strategy_best.open(), for the benchmark that chose SEARCH_METHOD. */
void *strategy_best_open(SearchMethod method);
