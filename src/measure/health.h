/* The inside of a pool, shared by pool.c, which hands out points, and health.c, which keeps the
 * workers alive and sound. */
#pragma once

#include "measure/link.h"
#include "measure/pool.h"

typedef struct {
    int64_t id;     /* of the job and then, if it fails, of the stored result */
    bool check;     /* a point that worked before, run only to test the device */
    bool postponed; /* it has found the disk full before */
    RunStatus status;
    Value point[];
} Task;

typedef struct {
    int number;
    const char *device;
    Link *link; /* NULL once it has been given up */
    bool ready;
    bool retiring; /* it has said that it will end */
    BackendInfo info;
    int jobs;
    GQueue tasks;    /* that it is working on */
    GArray *answers; /* double: ids of jobs whose results are not yet safe */

    GQueue failures; /* tasks stored as failed since its last success */
    size_t patience; /* so many of them call for a check */
    bool has_worked;
    bool checking;
    bool suspect;   /* its last check failed, or a full disk calls for one */
    int alarms;     /* signs that its device is gone, since its last success */
    int full_disks; /* since its last success */
    int deaths;     /* since its last result */
    int setbacks;   /* as in BackendOptions */
    Message *will;  /* its last MESSAGE_WILL, or NULL */
} Worker;

struct WorkerPool {
    const Space *space;
    const MeasureOptions *options;
    const Backend *backend;
    void *recording; /* the state of a back end that needs no workers */
    BackendInfo info;
    size_t width; /* of one worker */

    char **devices;
    Worker *workers;
    size_t n_workers;
    GQueue waiting;   /* tasks */
    GQueue postponed; /* tasks that found the disk full; each runs again alone */
    char *no_room;    /* the note of the last of them */
    FileStates *files;
    int64_t last_id;
    double run_seconds; /* a recent average */

    Value *proven; /* the quickest point known to work, or NULL */
    double proven_seconds;
    const Sink *sink;
};

/* Each of these returns false only if the whole pool cannot go on. */

bool health_launch(WorkerPool *pool, Worker *worker, GError **error);

/* Accept the worker that sent the MESSAGE_READY, if it measures what the others do. */
bool health_admit(WorkerPool *pool, Worker *worker, Message *ready, GError **error);

/* Do without WORKER for the reason WHY, and give its points to the others. */
bool health_give_up(WorkerPool *pool, Worker *worker, const char *why, GError **error);

/* Replace WORKER if it has ended or fallen silent. */
bool health_attend(WorkerPool *pool, Worker *worker, GError **error);

/* Act on the result of TASK, which it takes. */
bool health_judge(WorkerPool *pool, Worker *worker, Task *task, const Result *result,
                  GError **error);

/* Whether WORKER should now run the proven point. */
bool health_needs_check(const WorkerPool *pool, const Worker *worker);

void health_remember(WorkerPool *pool, const Value *point, double seconds);
