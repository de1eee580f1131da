/* Storing runs, and the few changes that a stored run allows. */
#include "study/internal.h"

#include <math.h>
#include <time.h>

enum { TEXT_KEPT = 1 << 12, OUTPUT_KEPT = 1 << 18, FIXED_COLUMNS = 13 };

ssize_t metric_column(const Study *study, const char *name)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(study->metric_columns, name)) - 1;
}

bool metrics_add(Study *study, const char *const *names, size_t count, GError **error)
{
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        if (metric_column(study, names[i]) < 0 && g_hash_table_add(seen, (char *)names[i]))
            g_ptr_array_add(added, (char *)names[i]);
    return !added->len ||
           schema_add_metrics(study, (const char *const *)added->pdata, added->len, error);
}

/* RUN's metrics in the order of the study's columns, which gain those that are new. */
static double *arrange_metrics(Study *study, const NewRun *run, GError **error)
{
    size_t room = metric_count(study) + run->n_metrics + 1;
    g_autofree double *metrics = g_new(double, room);
    for (size_t i = 0; i < room; i++)
        metrics[i] = NAN;
    for (size_t i = 0; i < run->n_metrics; i++) {
        const char *name = run->names[i];
        if (metric_column(study, name) < 0 &&
            !metrics_add(study, run->names, run->n_metrics, error))
            return NULL;
        metrics[metric_column(study, name)] = isfinite(run->metrics[i]) ? run->metrics[i] : NAN;
    }
    return g_steal_pointer(&metrics);
}

static bool prepare_insert(Study *study, GError **error)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    for (size_t i = 0; i < metric_count(study); i++) {
        g_string_append_printf(columns, ", m%zu", i + 1);
        g_string_append(marks, ", ?");
    }
    study->insert_run = sql_prepare(
        study, error,
        "INSERT INTO runs (point, revision, status, finished, seconds, uid, import, dropped, "
        "device, driver, note, log, output%s) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?%s)",
        columns->str, marks->str);
    return study->insert_run != NULL;
}

/* Bind the end of TEXT as valid UTF-8, since programs print any bytes. */
static void bind_tail(sqlite3_stmt *statement, int index, const char *text, size_t kept)
{
    size_t length = text ? strlen(text) : 0;
    char *tail = length ? g_utf8_make_valid(text + length - MIN(length, kept), -1) : NULL;
    sqlite3_bind_text(statement, index, tail, -1, g_free);
}

static void bind_unless_zero(sqlite3_stmt *statement, int index, int64_t number)
{
    if (number)
        sqlite3_bind_int64(statement, index, number);
    else
        sqlite3_bind_null(statement, index);
}

bool run_insert(Study *study, const NewRun *run, const RunRow *row, const double *metrics,
                GError **error)
{
    if (!study->insert_run && !prepare_insert(study, error))
        return false;
    sqlite3_stmt *insert = study->insert_run;
    sqlite3_bind_int64(insert, 1, point_row(study, row->point)->id);
    sqlite3_bind_int(insert, 2, row->revision);
    sqlite3_bind_text(insert, 3, run_status_name(row->status), -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 4, run->finished ? run->finished : time(NULL));
    sqlite3_bind_double(insert, 5, row->seconds);
    bind_unless_zero(insert, 6, (int64_t)row->uid);
    bind_unless_zero(insert, 7, row->import);
    sqlite3_bind_int(insert, 8, row->dropped);
    const char *texts[] = {run->device, run->driver, run->note, run->log, run->output};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        bind_tail(insert, 9 + (int)i, texts[i], texts[i] == run->output ? OUTPUT_KEPT : TEXT_KEPT);
    for (size_t i = 0; i < metric_count(study); i++)
        sqlite3_bind_double(insert, FIXED_COLUMNS + 1 + (int)i, metrics[i]);
    if (!sql_run(study, insert, error))
        return false;
    study->last_run = sqlite3_last_insert_rowid(study->db);
    return true;
}

/* A run that took no time here was looked up or copied, and is known by its values. */
static uint64_t choose_uid(const NewRun *run)
{
    if (run->uid || isnan(run->seconds))
        return run->uid;
    return (uint64_t)g_random_int() << 32 | g_random_int() | 1;
}

bool study_add_run(Study *study, const NewRun *run, GError **error)
{
    g_clear_pointer(&study->last_fault, g_free);
    if (run->nothing_new) {
        study->last_run = -1;
        return queue_settle(study, run->point, error);
    }
    if (!study_begin(study, error) || !copies_update_points(study, error))
        return false;
    g_autofree double *metrics = arrange_metrics(study, run, error);
    int revision = run->revision ? run->revision : study->revision;
    PointRow wish = {.revision = revision, .wanted = 1};
    ssize_t point = metrics ? queue_point_row(study, run->point, NULL, wish, error) : -1;
    if (point < 0)
        return false;
    if (run->status == RUN_OK)
        validity_check(study->validity, run->point, metrics, &study->last_fault);
    const char *fault = study->last_fault;
    NewRun noted = *run;
    noted.note = fault ? fault : run->note;
    RunRow row = {.point = (size_t)point,
                  .revision = revision,
                  .status = fault ? RUN_NO_RESULT : run->status,
                  .seconds = run->seconds,
                  .uid = choose_uid(run)};
    return run_insert(study, &noted, &row, metrics, error) && study_commit(study, error);
}

int64_t study_last_run(const Study *study)
{
    return study->last_run;
}

const char *study_last_fault(const Study *study)
{
    return study->last_fault;
}

bool study_drop_run(Study *study, int64_t id, GError **error)
{
    copies_drop(study);
    return sql_exec(study, error, "UPDATE runs SET status = 'lost' WHERE id = %lld", (long long)id);
}

bool study_set_aside(Study *study, const int64_t *ids, size_t count, bool aside, GError **error)
{
    sqlite3_stmt *update = sql_cached(study, "UPDATE runs SET dropped = ? WHERE id = ?", error);
    if (!update || !study_begin(study, error))
        return false;
    copies_drop(study);
    for (size_t i = 0; i < count; i++) {
        sqlite3_bind_int(update, 1, aside);
        sqlite3_bind_int64(update, 2, ids[i]);
        if (!sql_run(study, update, error))
            return false;
    }
    return study_commit(study, error);
}

bool study_set_metric(Study *study, int64_t id, const char *name, double value, GError **error)
{
    if (!study_begin(study, error) || !copies_update_points(study, error) ||
        !metrics_add(study, &name, 1, error))
        return false;
    g_autoptr(sqlite3_stmt) update =
        sql_prepare(study, error, "UPDATE runs SET m%d = ? WHERE id = %lld",
                    (int)metric_column(study, name) + 1, (long long)id);
    if (!update)
        return false;
    sqlite3_bind_double(update, 1, isfinite(value) ? value : NAN);
    copies_forget_runs(study);
    return sql_run(study, update, error) &&
           sql_exec(study, error, "UPDATE model SET stamp = NULL, state = NULL") &&
           study_commit(study, error);
}
