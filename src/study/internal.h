/* What the files of this folder share. */
#pragma once

#include "dataset/objective.h"
#include "study/study.h"
#include "study/validity.h"

#include <sqlite3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

enum { LOCK_PATIENCE_MS = 10 * 60 * 1000 };

/* The rest of a row of the table "points". */
typedef struct {
    int64_t id;
    int revision; /* in which it was last queued */
    int wanted;   /* runs asked for */
    bool retired;
} PointRow;

/* What the program reads of a row of the table "runs", besides the metrics. */
typedef struct {
    int64_t id;
    size_t point; /* a row of Study.points */
    int revision;
    RunStatus status;
    double seconds;
    double objective;
    uint64_t uid;    /* or 0 */
    int import;      /* which import stored it, or 0 */
    bool dropped;    /* set aside by the user */
    bool incomplete; /* ok, but from before the objective read the metrics that it does now */
} RunRow;

/* How far the next fingerprint may differ from a revision's, and still continue it. */
typedef enum {
    LEEWAY_NONE,
    LEEWAY_NEW_SUBJECTS, /* it came from an import or from schema 1, and names only some things */
    LEEWAY_EDIT          /* a parameter was added, so the code that reads it has changed */
} Leeway;

struct Study {
    char *path;
    sqlite3 *db;
    GHashTable *statements; /* SQL text -> prepared statement */
    int depth;              /* of nested transactions */
    int claim;              /* a locked descriptor, or -1 */

    Space *space;
    char *space_digest;
    char *parameter_columns; /* ", p2, p1": the columns of "points" in the space's order */
    int revision;
    char *fingerprint;
    Leeway leeway;
    int selected; /* the revision to read in place of the current one, or 0 */
    bool keep_runs;
    int kept_revision;

    /* Copies of the tables, read on demand. Runs are only ever appended, so only new ones are
     * read; the points are read again when another process has written. */
    int64_t data_version;
    bool points_current; /* checked in this transaction */
    Points *points;
    GArray *point_rows;
    char **metric_names;        /* NULL-terminated; name i is the column m(i+1) */
    GHashTable *metric_columns; /* name -> i + 1 */
    Validity *validity;         /* over those names */
    GArray *run_rows;
    Points *run_metrics;
    Points *uids;      /* of the first so many runs, as two halves each */
    char *model_stamp; /* identifies the runs that study_runs() gave last */
    int64_t last_run;
    char *last_fault;
    sqlite3_stmt *insert_point, *insert_run;
};

/* sql.c */

/* Report SQLite's last error; returns false. */
bool sql_fail(const Study *study, GError **error);

/* Run statements built by sqlite3_mprintf(): %w quotes a name, %Q a text. */
bool sql_exec(Study *study, GError **error, const char *format, ...);

/* A statement that is the caller's to finalise. */
sqlite3_stmt *sql_prepare(Study *study, GError **error, const char *format, ...);

/* The statement for the literal SQL, prepared once and owned by the study. */
sqlite3_stmt *sql_cached(Study *study, const char *sql, GError **error);

/* Step to the next row. False at the end and on an error, which sql_end() then reports. */
bool sql_next(sqlite3_stmt *statement);
bool sql_end(const Study *study, sqlite3_stmt *statement, GError **error);

/* Run a statement that returns no rows. */
bool sql_run(const Study *study, sqlite3_stmt *statement, GError **error);

/* The first column of the first row, or 0 if there is none. */
bool sql_integer(Study *study, const char *sql, int64_t *out, GError **error);

/* Like study_begin() for reading: what is read until study_commit() is one state of the file. */
bool sql_begin_reading(Study *study, GError **error);

void sql_bind_value(sqlite3_stmt *statement, int index, Value value);
Value sql_column_value(sqlite3_stmt *statement, int column); /* NULL is NaN */
char *sql_column_text(sqlite3_stmt *statement, int column);  /* a copy, or NULL */

/* study.c: open PATH, which is created if need be, and begin to write. Its space is NULL if it is
 * new. */
Study *study_begin_at(const char *path, GError **error);

/* schema.c */
bool schema_create(Study *study, GError **error);
bool schema_check(Study *study, int *version, GError **error); /* 0 for an empty file */
bool schema_upgrade(Study *study, GError **error);             /* from version 1 */
bool schema_disguise(Study *study, GError **error); /* the same, leaving the file as it is */
bool schema_set_parameters(Study *study, const Space *space, GError **error);
bool schema_add_parameter(Study *study, const char *name, Value value, GError **error);
bool schema_add_metrics(Study *study, const char *const *names, size_t count, GError **error);

/* location.c */
char *location_home(const Study *study); /* the folder that it lies in */

/* Where the space FILE's FOLDER is now. HOME, or NULL, is where the study lay when that was stored.
 */
char *location_follow(const Study *study, const char *folder, const char *file, const char *home);

/* stored_space.c */
bool stored_space_load(Study *study, int version, GError **error);

/* Store the space's text and folder as they were loaded, and where the study lies. */
bool stored_space_refresh(Study *study, GError **error);

/* Whether POINT is valid, and on the levels of SPACE or within its continuous ranges. */
bool space_contains(const Space *space, const Value *point);

/* Make SPACE the study's space, as study_create() describes. Takes SPACE, even on failure. */
bool study_adopt(Study *study, Space *space, GError **error);

/* revisions.c */
bool revision_load(Study *study, GError **error);
int revision_add(Study *study, const char *fingerprint, Leeway leeway, GError **error); /* or 0 */
bool revision_make_current(Study *study, int id, GError **error);
bool revision_merge(Study *study, int from, int into, GError **error);

/* Note that the revision ID has had FINGERPRINT, which is NULL if only its DIGEST is known. */
bool revision_remember(Study *study, int id, const char *digest, const char *fingerprint,
                       GError **error);

/* A uid as a row of two values, by which Points can index it. */
#define UID_ROW(uid) ((Value[]){(uint32_t)((uid) >> 32), (uint32_t)(uid)})

/* runs.c: the row of Study.run_rows with UID, or -1. */
ssize_t run_with_uid(Study *study, uint64_t uid);

/* add_run.c: inside a transaction, with the copies up to date. */
ssize_t metric_column(const Study *study, const char *name); /* or -1 */
bool metrics_add(Study *study, const char *const *names, size_t count, GError **error);

/* Store ROW with the texts and the time of RUN, and METRICS in the order of the study's. */
bool run_insert(Study *study, const NewRun *run, const RunRow *row, const double *metrics,
                GError **error);

/* copies.c: inside a transaction, bring the copies up to date. */
bool copies_update_points(Study *study, GError **error); /* and the metrics' names */
bool copies_update_runs(Study *study, GError **error);   /* and all the above */
bool copies_update_metric_names(Study *study, GError **error);
void copies_forget_runs(Study *study);
void copies_drop(Study *study);

/* queue.c: the row of POINT in Study.points, or -1. A new point is stored first, as WISH says;
 * one that is not valid is retired anyway. */
ssize_t queue_point_row(Study *study, const Value *point, const char *origin, PointRow wish,
                        GError **error);

/* A new array: for each point that the current revision has measured, the runs still owed. */
int *queue_owed_repeats(const Study *study);

/* Ask for no more runs of POINT than it has. */
bool queue_settle(Study *study, const Value *point, GError **error);

static inline PointRow *point_row(const Study *study, size_t row)
{
    return &g_array_index(study->point_rows, PointRow, row);
}

static inline const RunRow *run_row(const Study *study, size_t row)
{
    return &g_array_index(study->run_rows, RunRow, row);
}

static inline size_t metric_count(const Study *study)
{
    return study->run_metrics->width;
}
