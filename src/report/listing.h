/* The tables of a report's page. */
#pragma once

#include "report/findings.h"

/* "a=1, b=2" for the parameters of POINT from FIRST up to END. */
void listing_point(const Space *space, GString *html, const Value *point, size_t first, size_t end);

/* The best measured points of a single problem. */
void listing_leaders(const Findings *findings, GString *html);

/* Some rows of a table over problems, or of a Pareto front. */
void listing_rows(const Findings *findings, const ParameterTable *table, GString *html);

/* Each parameter's effect on each objective. */
void listing_effects(Findings *findings, GString *html);
