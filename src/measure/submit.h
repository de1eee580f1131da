/* Handing points to Slurm as job arrays, and knowing which of them are still out. */
#pragma once

#include "measure/pool.h"

/* Collect what has finished, and give up the tasks that have ended without a result. The caller has
 * claimed STUDY. */
bool submit_catch_up(Study *study, GError **error);

/* A row for each task that is still queued or running for the current revision. */
Points *submit_outstanding(const Study *study);

/* Submit POINTS as OPTIONS say, in as many arrays as it takes. POOL has settled the revision. Sets
 * *ACCEPTED to how many Slurm took, which a site's limit on jobs may keep below all. */
bool submit_points(Study *study, const MeasureOptions *options, const WorkerPool *pool,
                   const Points *points, size_t *accepted, GError **error);
