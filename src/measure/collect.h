/* Taking the results of job arrays from the spool into the study, each exactly once. */
#pragma once

#include "measure/spool.h"
#include "study/study.h"

/* Store what the tasks of ARRAYS have left, and remove the arrays that have no task left out. */
bool collect_arrays(Study *study, const GPtrArray *arrays, GError **error);

/* The same for whatever is at PATH, if it has a spool. A failure is only mentioned. */
void collect_study(const char *path);

/* Give RUN the status, metrics and texts of OUTCOME, which it borrows. */
void outcome_describe_run(const Outcome *outcome, NewRun *run);

/* Task TASK's point in SPACE, which may have gained parameters since. False if it has lost any. */
bool array_point(const JobArray *array, size_t task, const Space *space, Value *point);

/* Whether ARRAY measures the study's current revision, on whatever device. */
bool array_is_current(const JobArray *array, const Study *study);
