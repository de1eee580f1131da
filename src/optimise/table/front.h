/* The rows of a table with several objectives, and of one whose limits no point meets. */
#pragma once

#include "optimise/table/rows.h"

/* The Pareto front of each of PROBLEMS, in the order of the first objective and thinned evenly to
 * the choice's top. It is that of the measured points, unless there are several problems or none
 * was measured: then points that MODELS predict compete too, one model for each objective. */
Points *front_for_each(const RowChoice *choice, Surrogate *const *models, const Points *problems);

/* The front of the configurations by their aggregates over ALL problems, in each of PROBLEMS. */
Points *front_for_all(const RowChoice *choice, const Points *all, const Points *problems);

/* The measured points that come nearest to meeting the limits. ALL is NULL but for an aggregate. */
Points *rows_nearest(const RowChoice *choice, const Points *all, const Points *problems);
