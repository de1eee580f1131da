/* Writing results in the T4 format that autotuners share. */
#pragma once

#include "formats/provenance.h"

#include <stdio.h>

/* Members that T4 lacks and allows: of the document, whether the first objective is maximised, and
 * the whole goal; of a result, a status that T4 has no word for. */
#define T4_MAXIMIZE "objective_higher_is_better"
#define T4_GOAL PROVENANCE_PREFIX "goal"
#define T4_STATUS PROVENANCE_PREFIX "status"

/* PROVENANCE has an entry for each run. The caller checks STREAM for errors. */
void t4_write(FILE *stream, const Space *space, const Runs *runs, const Provenance *provenance);

/* T4's word for STATUS. It has none of its own for no_result. */
const char *t4_invalidity(RunStatus status);
