/* What a table gains over using one configuration for every problem. */
#pragma once

#include "dataset/observations.h"
#include "optimise/table/table.h"

/* By the measurement of a point if it has one, and otherwise by SURROGATE, as in TABLE itself. */
TableGain table_gain(const ParameterTable *table, const Observations *observations,
                     const Surrogate *surrogate);
