/* A part of a study, in the form that strategy_best and the models take. */
#pragma once

#include "dataset/runs.h"

/* SPACE with no problem but PROBLEM. Its points keep their width. */
Space *narrow_space(const Space *space, const Value *problem, GError **error);

/* Runs without metrics. */
Runs *narrow_runs_new(const Space *space);

/* Add a run that has only its first objective, or that failed. */
void narrow_runs_add(Runs *runs, const Value *point, RunStatus status, double objective);

/* Add a successful run with all its OBJECTIVES and MARGINS. */
void narrow_runs_add_outcome(Runs *runs, const Value *point, const double *objectives,
                             const double *margins);

/* Add RUN of FROM, which are runs of the same space. */
void narrow_runs_copy(Runs *runs, const Runs *from, size_t run);
