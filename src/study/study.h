/* A study: one SQLite file that holds a space and everything learned about it.
 * gpudse-study(5) describes the schema. Every error names the file. */
#pragma once

#include "dataset/runs.h"

typedef struct Study Study;

typedef enum { STUDY_READ, STUDY_WRITE } StudyAccess;

Study *study_open(const char *path, StudyAccess access, GError **error);

/* Open PATH for writing, creating it from SPACE if there is no such study. An existing study
 * adopts SPACE if it has the same parameters, or more that have a default, and keeps every run.
 * Takes SPACE, even on failure. */
Study *study_create(const char *path, Space *space, GError **error);

void study_close(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_close)

const Space *study_space(const Study *study);
const char *study_path(const Study *study);

/* Become the study's only measuring process until it is closed, or fail if there is another. */
bool study_claim(Study *study, GError **error);

/* Each change below commits on its own, unless it is made between these two calls. Closing the
 * study without the second undoes them all. After a failed change, only close the study. */
bool study_begin(Study *study, GError **error);
bool study_commit(Study *study, GError **error);

/* ---- Revisions ---- */

/* Make the revision with FINGERPRINT current, creating it if it is new, and tell the user if that
 * leaves runs behind. FINGERPRINT has a "what: value" line for each thing that results depend on.
 * A "metric NAME:" or "file NAME:" line may come or go without that being a change.
 * Runs imported before any revision was named join the first one that is. */
bool study_set_revision(Study *study, const char *fingerprint, GError **error);
int study_revision(const Study *study);
const char *study_fingerprint(const Study *study); /* "" before any was named */

/* A copy of REVISION's fingerprint, or NULL past the last. They are numbered from 1. */
char *study_fingerprint_of(Study *study, int revision);

/* Replace that fingerprint, when more has been learned about what the results depend on. */
bool study_amend_revision(Study *study, int revision, const char *fingerprint, GError **error);

/* The revision that FINGERPRINT continues, or a new one; 0 on failure. It does not become current.
 */
int study_find_revision(Study *study, const char *fingerprint, GError **error);

/* Declare that the next fingerprint, or import, is the same experiment as REVISION. For 0 that is
 * the current one, unless the fingerprint is another's already. */
void study_keep_runs(Study *study, int revision);

/* Read the study as if REVISION were current; 0 is the one that is. Only after STUDY_READ. */
bool study_select_revision(Study *study, int revision, GError **error);

/* Read the study as if AIM were its only objective. Only after STUDY_READ. */
bool study_select_objective(Study *study, Criterion aim, GError **error);

typedef struct {
    int id;
    bool current;
    size_t runs;
    char *device;       /* NULL if unknown */
    char *digest;       /* of its fingerprint, or NULL */
    char *first, *last; /* when its runs finished: UTC, ISO 8601; NULL if it has none */
} Revision;

/* Every Revision, oldest first. */
GArray *study_revisions(Study *study, GError **error);

/* ---- Points ---- */

/* Queue POINTS for measuring. ORIGIN says what chose them, such as "pb". Points that the current
 * revision has already are left out. Returns those that were added. */
Points *study_add_points(Study *study, const Points *points, const char *origin, GError **error);

/* Ask for one more run of each of POINTS, such as a design's replicates. */
bool study_repeat_points(Study *study, const Points *points, const char *origin, GError **error);

/* See that each of POINTS is owed a run for each time that it occurs, measured or not. */
bool study_request_points(Study *study, const Points *points, const char *origin, GError **error);

/* Queue, in the current revision too, every point that an earlier one had. */
bool study_carry_points(Study *study, GError **error);

/* The distinct points that are queued or measured in the current revision, oldest first. */
Points *study_points(Study *study, GError **error);

/* A row for each run that is still owed: queued points that the current revision has not measured
 * and, if RETRY, those whose last run failed. */
Points *study_pending(Study *study, bool retry, GError **error);

/* ---- Runs ---- */

/* One run, to store. Any text may be NULL. */
typedef struct {
    const Value *point;
    RunStatus status;
    size_t n_metrics;
    const char *const *names; /* of the metrics; new ones are added to the study */
    const double *metrics;    /* NaN where there is none */
    double seconds;           /* what the run cost, build included; NaN if unknown */
    const char *device;
    const char *driver;
    const char *note;   /* why it failed, or a flag such as "throttled" */
    const char *log;    /* of the build; its last 4 KiB are kept */
    const char *output; /* its last 256 KiB are kept */
    int revision;       /* 0 for the current one */
    uint64_t uid;       /* its identity in any study; 0 to have one drawn */
    int64_t finished;   /* Unix time; 0 for now */
    bool nothing_new;   /* a recorded result, read again: it is not stored, and no longer owed */
} NewRun;

/* Store RUN. Its point need not have been queued. An ok run that has
 * a run_fault() is stored as no_result. */
bool study_add_run(Study *study, const NewRun *run, GError **error);

/* The id of the run that was stored last, or -1 if it was nothing new; and its run_fault() or NULL.
 */
int64_t study_last_run(const Study *study);
const char *study_last_fault(const Study *study);

/* Mark a run as lost to the machine: it no longer counts, and its point is pending again. */
bool study_drop_run(Study *study, int64_t id, GError **error);

/* Set the runs IDS aside, so that they count for nothing, or bring them back. */
bool study_set_aside(Study *study, const int64_t *ids, size_t count, bool aside, GError **error);

/* Give a stored run the VALUE of a metric, which may be new to the study. */
bool study_set_metric(Study *study, int64_t id, const char *name, double value, GError **error);

/* The ids (int64_t) of this revision's ok runs that have no value of METRIC. */
GArray *study_unread_runs(Study *study, const char *metric, GError **error);

/* Whether a run with UID is stored, even if it was set aside. */
bool study_has_run(Study *study, uint64_t uid, bool *has, GError **error);

/* An ok run that lacks a metric which the objective has since come to read is incomplete: its point
 * counts as unmeasured. Only the last two scopes have such runs, with an objective of NaN. */
typedef enum {
    RUNS_CURRENT,  /* this revision's runs of points that are still in the space */
    RUNS_EARLIER,  /* those of other revisions and points */
    RUNS_REVISION, /* the current ones, and the incomplete */
    RUNS_ALL       /* also those that were set aside */
} RunScope;

Runs *study_runs(Study *study, RunScope scope, GError **error);

/* How many of the runs that study_runs() left out last were set aside. */
size_t study_dropped_runs(const Study *study);

/* What Runs does not say about a run. */
typedef struct {
    uint64_t uid; /* 0 if it is known only by its values */
    bool dropped; /* set aside */
} RunMarks;

/* A new array with the marks of RUNS, which study_runs() gave last. */
RunMarks *study_run_marks(const Study *study, const Runs *runs);

/* Everything kept about one run besides its metrics. */
typedef struct {
    char *finished; /* UTC, ISO 8601 */
    char *device;
    char *driver;
    char *note;
    char *log;
    char *output;
} RunDetails;

RunDetails *study_run_details(Study *study, int64_t id, GError **error);
void run_details_free(RunDetails *details);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunDetails, run_details_free)

/* ---- The model, which belongs to the runs that study_runs() gave last ---- */

/* RECIPE says how to fit the model again. STATE, which may be NULL, saves doing so. */
bool study_store_model(Study *study, const char *recipe, GBytes *state, GError **error);

/* The same, if the file can be written just now; otherwise nothing. Also after STUDY_READ. */
void study_cache_model(Study *study, const char *recipe, GBytes *state);

/* *RECIPE is NULL if no model was stored. *STATE is NULL if the runs, the space or gpudse's
 * version have changed since. */
bool study_load_model(Study *study, char **recipe, GBytes **state, GError **error);
