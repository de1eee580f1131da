/* Copies in memory of the points and the runs, so that a round of tuning reads only what is new. */
#include "study/internal.h"

#include <math.h>

static void drop_runs(Study *study)
{
    g_clear_pointer(&study->metric_names, g_strfreev);
    g_clear_pointer(&study->metric_columns, g_hash_table_unref);
    g_clear_pointer(&study->validity, validity_free);
    g_clear_pointer(&study->run_rows, g_array_unref);
    g_clear_pointer(&study->run_metrics, points_free);
    g_clear_pointer(&study->uids, points_free);
    g_clear_pointer(&study->insert_run, sqlite3_finalize);
}

void copies_forget_runs(Study *study)
{
    g_array_set_size(study->run_rows, 0);
    study->run_metrics->count = 0;
    g_clear_pointer(&study->uids, points_free);
}

void copies_drop(Study *study)
{
    drop_runs(study);
    g_clear_pointer(&study->points, points_free);
    g_clear_pointer(&study->point_rows, g_array_unref);
    g_clear_pointer(&study->insert_point, sqlite3_finalize);
    study->points_current = false;
}

bool copies_update_metric_names(Study *study, GError **error)
{
    sqlite3_stmt *query = sql_cached(study, "SELECT name FROM metrics ORDER BY id", error);
    if (!query)
        return false;
    GPtrArray *names = g_ptr_array_new();
    drop_runs(study);
    study->metric_columns = g_hash_table_new(g_str_hash, g_str_equal);
    bool named = true;
    while (named && sql_next(query)) {
        char *name = sql_column_text(query, 0);
        if ((named = name != NULL)) {
            g_ptr_array_add(names, name);
            g_hash_table_insert(study->metric_columns, name, GUINT_TO_POINTER(names->len));
        }
    }
    study->run_rows = g_array_new(false, false, sizeof(RunRow));
    study->run_metrics = points_new(names->len);
    g_ptr_array_add(names, NULL);
    study->metric_names = (char **)g_ptr_array_free(names, false);
    study->validity = validity_new(study->space, (const char *const *)study->metric_names);
    return sql_end(study, query, error) &&
           (named || error_fail(error, "%s is damaged: a metric has no name", study->path));
}

static bool read_points(Study *study, GError **error)
{
    size_t width = study->space->n_parameters;
    study->points = points_new(width);
    study->point_rows = g_array_new(false, false, sizeof(PointRow));
    g_autoptr(sqlite3_stmt) query =
        sql_prepare(study, error, "SELECT id, revision, wanted, retired%s FROM points ORDER BY id",
                    study->parameter_columns);
    if (!query)
        return false;
    g_autofree Value *point = g_new(Value, width);
    while (sql_next(query)) {
        PointRow row = {sqlite3_column_int64(query, 0), sqlite3_column_int(query, 1),
                        sqlite3_column_int(query, 2), sqlite3_column_int(query, 3)};
        for (size_t i = 0; i < width; i++) {
            point[i] = sql_column_value(query, 4 + (int)i);
            if (!isfinite(point[i]) && !value_is_text(point[i]))
                return error_fail(error, "%s is damaged: point %lld has no value of '%s'",
                                  study->path, (long long)row.id, study->space->names[i]);
        }
        g_array_append_val(study->point_rows, row);
        points_append(study->points, point);
    }
    return sql_end(study, query, error);
}

bool copies_update_points(Study *study, GError **error)
{
    int64_t version;
    if (study->points_current)
        return true;
    if (!sql_integer(study, "PRAGMA data_version", &version, error))
        return false;
    if (!study->points || version != study->data_version) {
        copies_drop(study);
        if (!revision_load(study, error) || !read_points(study, error) ||
            !copies_update_metric_names(study, error))
            return false;
    }
    study->data_version = version;
    study->points_current = true;
    return true;
}

static int compare_point_id(const void *id, const void *row)
{
    int64_t a = *(const int64_t *)id, b = ((const PointRow *)row)->id;
    return (a > b) - (a < b);
}

static const PointRow *find_point(const Study *study, int64_t id)
{
    size_t count = study->point_rows->len;
    if (id >= 1 && (size_t)id <= count && point_row(study, id - 1)->id == id)
        return point_row(study, id - 1);
    return count ? bsearch(&id, study->point_rows->data, count, sizeof(PointRow), compare_point_id)
                 : NULL;
}

static bool append_run(Study *study, sqlite3_stmt *query, double *metrics, GError **error)
{
    RunRow run = {.id = sqlite3_column_int64(query, 0),
                  .revision = sqlite3_column_int(query, 2),
                  .seconds = sql_column_value(query, 4),
                  .objective = NAN,
                  .uid = (uint64_t)sqlite3_column_int64(query, 5),
                  .import = sqlite3_column_int(query, 6),
                  .dropped = sqlite3_column_int(query, 7)};
    int64_t point_id = sqlite3_column_int64(query, 1);
    const PointRow *point = find_point(study, point_id);
    const char *word = (const char *)sqlite3_column_text(query, 3);
    int status = word ? run_status_parse(word) : -1;
    if (!point || status < 0)
        return error_fail(error, "%s is damaged: run %lld has an unknown point or status",
                          study->path, (long long)run.id);
    run.point = (size_t)(point - point_row(study, 0));
    for (size_t i = 0; i < metric_count(study); i++)
        metrics[i] = sql_column_value(query, 8 + (int)i);
    run.status = (RunStatus)status;
    run.incomplete = status == RUN_OK && !validity_complete(study->validity, metrics);
    if (status == RUN_OK && !run.incomplete) {
        run.objective =
            validity_check(study->validity, points_row(study->points, run.point), metrics, NULL);
        run.status = isnan(run.objective) ? RUN_NO_RESULT : RUN_OK;
    }
    g_array_append_val(study->run_rows, run);
    points_append(study->run_metrics, metrics);
    return true;
}

bool copies_update_runs(Study *study, GError **error)
{
    if (!copies_update_points(study, error))
        return false;
    g_autoptr(GString) columns = g_string_new(NULL);
    for (size_t i = 0; i < metric_count(study); i++)
        g_string_append_printf(columns, ", m%zu", i + 1);
    long long last = study->run_rows->len ? run_row(study, study->run_rows->len - 1)->id : 0;
    g_autoptr(sqlite3_stmt) query =
        sql_prepare(study, error,
                    "SELECT id, point, revision, status, seconds, uid, import, dropped%s FROM runs "
                    "WHERE id > %lld AND status IS NOT 'lost' ORDER BY id",
                    columns->str, last);
    if (!query)
        return false;
    g_autofree double *metrics = g_new(double, metric_count(study));
    while (sql_next(query))
        if (!append_run(study, query, metrics, error))
            return false;
    return sql_end(study, query, error);
}
