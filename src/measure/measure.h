/* The coordinator: it hands points to workers and stores their runs. It never touches a device. */
#pragma once

#include "study/study.h"

typedef struct {
    int jobs;       /* builds at once; 0 for all cores */
    int workers;    /* 0 for one per device */
    char *devices;  /* comma-separated, or NULL */
    char *launcher; /* or NULL */
    char *submit;   /* the command that takes points as a job array, or NULL */
    char *counters; /* as in BackendOptions */
    gboolean retry;
    uint64_t seed;
    bool verbose; /* as in BackendOptions */
} MeasureOptions;

typedef struct Coordinator Coordinator;

/* Claim STUDY, start the workers and settle the study's revision. Both arguments are borrowed. */
Coordinator *coordinator_start(Study *study, const MeasureOptions *options, GError **error);
void coordinator_stop(Coordinator *coordinator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coordinator, coordinator_stop)

/* Give each row of POINTS one more run, storing each as it finishes. A row for which a job array
 * has a task out is left to that. */
bool coordinator_measure(Coordinator *coordinator, const Points *points, GError **error);

/* Whether results are to come from job arrays, or points wait for room in Slurm's queue. */
bool coordinator_waiting(const Coordinator *coordinator);

/* After the last points: say what is still out, or fail if a full disk has left some unmeasured. */
bool coordinator_finish(const Coordinator *coordinator, GError **error);

/* Start no run after DEADLINE, in g_get_monotonic_time(); the rest stay pending. */
void coordinator_set_deadline(Coordinator *coordinator, int64_t deadline);

/* Tell the progress bar how many more runs to expect, over all coming calls. */
void coordinator_expect(Coordinator *coordinator, size_t runs);

/* How many points at a time keep the builds and devices busy: 1 for a replayed table. */
size_t coordinator_width(const Coordinator *coordinator);

/* Whether a second run of a point would only repeat the first. */
bool coordinator_deterministic(const Coordinator *coordinator);
