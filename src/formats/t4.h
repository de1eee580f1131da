/* Writing results in the T4 format that autotuners share. */
#pragma once

#include "dataset/runs.h"

#include <stdio.h>

/* A member of the document that T4 lacks and allows: whether the objective is maximised. */
#define T4_MAXIMIZE "objective_higher_is_better"

/* The caller checks STREAM for errors. */
void t4_write(FILE *stream, const Space *space, const Runs *runs);

/* T4's word for STATUS. It has none of its own for no_result. */
const char *t4_invalidity(RunStatus status);
