/* Transfer learning: the runs of another study, or of an earlier revision, and how they are put in
 * the terms of the space being tuned. Parameters match by name. */
#pragma once

#include "study/study.h"

/* The runs of the study FROM or, if that is NULL, of the earlier revision of STUDY in which most
 * succeeded, which may be none. It is an error if FROM cannot guide STUDY. */
Runs *transfer_read(Study *study, Study *from, GError **error);

/* The tunable parameters of OURS that THEIRS lacks, as a list in words, or NULL if there is none.
 */
char *transfer_lacking(const Space *ours, const Space *theirs);

/* POINTS of the space FROM as points of TO. A parameter that FROM lacks takes its value from the
 * same row of FILLERS, or from the last, or has its default if that is NULL. */
Points *transfer_points(const Space *from, const Points *points, const Space *to,
                        const Points *fillers);

/* RUNS of the space FROM as runs of TO. An objective that points the other way is turned round. */
Runs *transfer_runs(const Space *from, const Runs *runs, const Space *to);
