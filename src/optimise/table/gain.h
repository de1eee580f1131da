/* What a table gains over using its commonest configuration for every problem. */
#pragma once

#include "optimise/table/judge.h"
#include "optimise/table/table.h"

/* Judged as TABLE itself was: by the measurement of a point if it has one, otherwise by JUDGE. */
TableGain table_gain(const ParameterTable *table, const Observations *observations,
                     const Judge *judge);
