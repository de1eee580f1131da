/* What a table gains: over the default point, a typical one, or one configuration for all. */
#pragma once

#include "dataset/observations.h"
#include "optimise/table/table.h"

/* By the measurement of a point if it has one, and otherwise by SURROGATE, which may be NULL. The
 * gain over the commonest configuration is left out unless it is WANTED. */
TableGain table_gain(const ParameterTable *table, const Observations *observations,
                     const Surrogate *surrogate, bool wanted);

/* A sentence on the gain over the default or a typical point, or NULL. Free with g_free(). */
char *gain_describe(const TableGain *gain, const Space *space);
