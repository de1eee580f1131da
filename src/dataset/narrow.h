/* A part of a study, in the form that strategy_best and the models take. */
#pragma once

#include "dataset/runs.h"

/* SPACE with no problem but PROBLEM. Its points keep their width. */
Space *narrow_space(const Space *space, const Value *problem, GError **error);

/* Runs that have only a count, points, statuses and objectives. */
Runs *narrow_runs_new(const Space *space);
void narrow_runs_add(Runs *runs, const Value *point, RunStatus status, double objective);
