/* What the files of this folder share. */
#pragma once

#include "dataset/objective.h"
#include "study/study.h"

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
} RunRow;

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

    /* Copies of the tables, read on demand. Runs are only ever appended, so only new ones are
     * read; the points are read again when another process has written. */
    int64_t data_version;
    bool points_current; /* checked in this transaction */
    Points *points;
    GArray *point_rows;
    char **metric_names;  /* NULL-terminated; name i is the column m(i+1) */
    Objective *objective; /* over those names; NULL while they are not enough */
    GArray *run_rows;
    Points *run_metrics;
    char *model_stamp; /* identifies the runs that study_runs() gave last */
    int64_t last_run;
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

/* schema.c */
bool schema_create(Study *study, GError **error);
bool schema_check(Study *study, bool *empty, GError **error);
bool schema_set_parameters(Study *study, const Space *space, GError **error);
bool schema_add_metric(Study *study, const char *name, GError **error);

/* stored_space.c */
bool stored_space_load(Study *study, GError **error);

/* Make SPACE the study's space, as study_create() describes. Takes SPACE, even on failure. */
bool study_adopt(Study *study, Space *space, GError **error);

/* A copy of SPACE, which states no objective, with the expression OBJECTIVE as that. */
Space *space_with_objective(const Space *space, const char *objective, bool maximize,
                            GError **error);

/* revisions.c */
bool revision_load(Study *study, GError **error);

/* copies.c: inside a transaction, bring the copies up to date. */
bool copies_update_points(Study *study, GError **error); /* and the metrics' names */
bool copies_update_runs(Study *study, GError **error);   /* and all the above */
bool copies_update_metric_names(Study *study, GError **error);
void copies_drop(Study *study);

/* queue.c: the row of POINT in Study.points, stored first if it is new; or -1. */
ssize_t queue_point_row(Study *study, const Value *point, const char *origin, int wanted,
                        GError **error);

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
