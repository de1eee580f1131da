/* The workers: who measures which point, and what happens when one of them is lost. */
#pragma once

#include "measure/backend.h"
#include "measure/file_states.h"
#include "measure/measure.h"

typedef struct {
    const Value *point;
    const Outcome *outcome;
    double seconds;
    const BackendInfo *info; /* of its worker */
} Result;

/* Where results go. */
typedef struct {
    /* Returns a positive number that stands for the result, or 0 on failure. */
    int64_t (*add)(void *data, const Result *result, GError **error);
    /* Take back a failure that has turned out to be the machine's. */
    bool (*withdraw)(void *data, int64_t id, RunStatus status, GError **error);
    /* Make the changes so far safe. Also called a few times a second when there are none. May be
     * NULL. */
    bool (*commit)(void *data, GError **error);
    void *data;
} Sink;

typedef struct WorkerPool WorkerPool;

/* Start the workers, and wait until what they measure is known. Both arguments are borrowed. */
WorkerPool *pool_start(const Space *space, const MeasureOptions *options, GError **error);
void pool_stop(WorkerPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkerPool, pool_stop)

/* What all the workers have in common. */
const BackendInfo *pool_info(const WorkerPool *pool);

/* The files that the results so far depend on. A result that contradicts them is never passed on.
 */
FileStates *pool_files(const WorkerPool *pool);
void pool_set_files(WorkerPool *pool, const char *fingerprint);

/* The quickest point known to work, or NULL. */
const Value *pool_proven(const WorkerPool *pool);

/* How many points keep every worker busy. */
size_t pool_width(const WorkerPool *pool);

/* Tell the pool of a run from an earlier session. */
void pool_recall(WorkerPool *pool, const Value *point, RunStatus status, double seconds);

/* Measure POINTS, starting them in order and none after DEADLINE. After a failure, only stop. */
bool pool_measure(WorkerPool *pool, const Points *points, int64_t deadline, const Sink *sink,
                  GError **error);

/* Fail if points were left out for a full disk. They wait from call to call for one that works. */
bool pool_finish(const WorkerPool *pool, GError **error);
