/* Columns in which a file says how each run ended: status, valid, exit_code and their like. */
#pragma once

#include "formats/table.h"

/* Besides a RunStatus. */
enum { VERDICT_NONE = -1, VERDICT_UNFINISHED = -2, VERDICT_UNKNOWN = -3 };

typedef struct VerdictColumn VerdictColumn;

/* Set *KIND to how COLUMN is read, or to NULL if it is no such column. It is an error if only some
 * of its words are understood. */
bool verdict_column(const Table *table, int column, const VerdictColumn **kind, GError **error);

int verdict_of(const VerdictColumn *kind, Value cell);
