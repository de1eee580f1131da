/* The executions of one point: their median, and racing them against the best point so far. */
#pragma once

#include "measure/backend.h"

/* Give OUTCOME the median of each metric over SAMPLES, which are Outcomes. */
void repeats_summarise(const GPtrArray *samples, Outcome *outcome);

/* The best objective of each problem so far. Thread-safe. */
typedef struct Leaders Leaders;

/* SPACE is borrowed. */
Leaders *leaders_new(const Space *space);
void leaders_free(Leaders *leaders);

void leaders_add(Leaders *leaders, const Value *point, double objective);

/* Whether OBJECTIVE is far behind the leader of POINT's problem. Never, where such a point could
 * still be part of the answer. */
bool leaders_outclass(Leaders *leaders, const Value *point, double objective);
