/* What a back end does. All of it but check() runs in a worker, which never touches the study. */
#pragma once

#include "base/status.h"
#include "space/section.h"

/* What became of one point. */
typedef struct {
    RunStatus status;
    GPtrArray *names; /* of the metrics */
    GArray *metrics;  /* double */
    GString *note;    /* one line: why it failed, or a flag such as "throttled" */
    GString *log;     /* of the build */
    GString *output;
    GString *files; /* newly found to be depended on, as in file_states.h */
    bool restart;   /* a result, after which this process cannot measure again: a kernel fault */
    bool lost;      /* not a result: the machine failed, not the point. The note says how */
    bool no_room;   /* it failed on a full disk, which may be the point's doing or not */
    bool exhausted; /* a recorded back end gave a row that it had given before */
} Outcome;

/* An ok outcome with no metrics and empty texts. */
Outcome *outcome_new(void);
void outcome_free(Outcome *outcome);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

void outcome_add_metric(Outcome *outcome, const char *name, double value);

/* Set the status and replace the note. */
void outcome_fail(Outcome *outcome, RunStatus status, const char *format, ...) G_GNUC_PRINTF(3, 4);

typedef struct {
    const char *device;   /* an entry of --devices, or NULL for the default */
    const char *counters; /* NULL for none, "" for the default list, or comma-separated names */
    uint64_t seed;
    int jobs;     /* builds at once */
    bool verbose; /* for 'try': show each step on standard error as it happens */
    int setbacks; /* how many of this worker's predecessors prepare() has cost */
} BackendOptions;

/* What open() reports, in a struct that starts zeroed. The strings are the caller's to free. */
typedef struct {
    char *device;      /* its model: unlike devices are never mixed */
    char *driver;      /* or NULL */
    char *device_id;   /* if not NULL, only one process on a host may measure on it */
    char *fingerprint; /* "what: value" lines; a change starts a new revision. The caller adds a
                          line for the device */
    char *files;       /* as in file_states.h, or NULL */
    /* Seconds after which the worker gives up on a call and ends; 0 if the back end keeps time. */
    double build_timeout;
    double run_timeout;
    int parallel;         /* how many points may run at once */
    bool deterministic;   /* no point is worth running twice */
    bool no_build;        /* build() has nothing to do for this space */
    bool times_host;      /* a run is timed on the host's cores, so no build may overlap it */
    bool faults_anywhere; /* a run may crash the process from a thread that is not the caller's */
} BackendInfo;

void backend_info_clear(BackendInfo *info);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BackendInfo, backend_info_clear)

/* Unless points run in parallel, one thread makes every call but build(). */
typedef struct {
    const char *name; /* its key in a space file */
    /* Check the space's section without touching a device. */
    bool (*check)(const Space *space, GError **error);
    void *(*open)(const Space *space, const BackendOptions *options, BackendInfo *info,
                  GError **error);
    /* Prepare POINT without using the device; several threads call it at once. On failure it sets
     * the outcome's status and returns NULL. May itself be NULL. */
    void *(*build)(void *state, const Value *point, Outcome *outcome);
    void (*run)(void *state, const Value *point, void *built, Outcome *outcome);
    void (*release)(void *state, void *built); /* only for what build() returned, if not NULL */
    void (*close)(void *state);
    bool recorded; /* it only looks results up, so it needs no worker */
    bool echoes;   /* under BackendOptions.verbose it shows logs and output as they come */
    const SectionHooks *hooks; /* what it adds to space files, or NULL */
    /* Just before run(), run the reference that the point is checked against, if that is due. A
     * crash or a time-out here is a setback, and not the point's doing: an outcome that is lost and
     * asks for a restart. May be NULL. */
    void (*prepare)(void *state, void *built, Outcome *outcome);
    /* Read the metric NAME from the kept OUTPUTS of earlier runs into VALUES, or NaN. False if that
     * is not how it is measured. Needs no worker, and may be NULL. */
    bool (*reread)(const Space *space, const char *name, char *const *outputs, size_t count,
                   double *values);
} Backend;

extern const Backend *const backends[]; /* NULL-terminated; listed in backends.c */

/* The back end of SPACE. It is an error to have none. */
const Backend *backend_find(const Space *space, GError **error);

/* Check the back end's section of SPACE; true if it has none. */
bool backend_check(const Space *space, GError **error);

/* Open BACKEND, complete INFO, and keep other processes off the device until this one ends. */
void *backend_open(const Backend *backend, const Space *space, const BackendOptions *options,
                   BackendInfo *info, GError **error);
