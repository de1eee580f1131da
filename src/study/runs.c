/* Reading runs. */
#include "config.h"

#include "study/internal.h"

#include <math.h>

/* The study's metrics, those that the space reads first. */
static size_t *metric_order(const Study *study)
{
    const char *const *read = (const char *const *)study->space->metrics;
    size_t *order = g_new(size_t, metric_count(study)), next = 0;
    for (size_t i = 0; read[i]; i++)
        if (metric_column(study, read[i]) >= 0)
            order[next++] = (size_t)metric_column(study, read[i]);
    for (size_t i = 0; i < metric_count(study); i++)
        if (!g_strv_contains(read, study->metric_names[i]))
            order[next++] = i;
    return order;
}

static bool in_scope(const Study *study, const RunRow *run, RunScope scope)
{
    if (scope == RUNS_ALL)
        return true;
    bool current = run->revision == study->revision && !point_row(study, run->point)->retired;
    return !run->dropped && current == (scope != RUNS_EARLIER) &&
           (!run->incomplete || scope == RUNS_REVISION);
}

static Runs *select_runs(const Study *study, RunScope scope)
{
    size_t most = study->run_rows->len + 1, n_metrics = metric_count(study);
    Runs *runs = g_new(Runs, 1);
    *runs = (Runs){.points = points_new(study->points->width),
                   .status = g_new(RunStatus, most),
                   .id = g_new(int64_t, most),
                   .revision = g_new(int, most),
                   .seconds = g_new(double, most),
                   .objective = g_new(double, most),
                   .names = g_new0(char *, n_metrics + 1),
                   .metrics = points_new(n_metrics)};
    g_autofree size_t *order = metric_order(study);
    for (size_t j = 0; j < n_metrics; j++)
        runs->names[j] = g_strdup(study->metric_names[order[j]]);

    g_autofree double *metrics = g_new(double, n_metrics);
    for (size_t i = 0; i < study->run_rows->len; i++) {
        const RunRow *run = run_row(study, i);
        if (!in_scope(study, run, scope))
            continue;
        for (size_t j = 0; j < n_metrics; j++)
            metrics[j] = points_row(study->run_metrics, i)[order[j]];
        points_append(runs->metrics, metrics);
        points_append(runs->points, points_row(study->points, run->point));
        size_t at = runs->count++;
        runs->status[at] = run->status;
        runs->id[at] = run->id;
        runs->revision[at] = run->revision;
        runs->seconds[at] = run->seconds;
        runs->objective[at] = run->objective;
    }
    runs_evaluate(runs, study->space);
    runs->left_out = study->run_rows->len - runs->count;
    return runs;
}

static bool read_runs(Study *study, GError **error)
{
    return sql_begin_reading(study, error) && copies_update_runs(study, error) &&
           study_commit(study, error);
}

Runs *study_runs(Study *study, RunScope scope, GError **error)
{
    if (!read_runs(study, error))
        return NULL;
    unsigned count = study->run_rows->len;
    unsigned long long used = 0; /* a hash of the current runs' ids */
    for (size_t i = 0; i < count; i++)
        if (in_scope(study, run_row(study, i), RUNS_CURRENT))
            used = used * 1000003 + (uint64_t)run_row(study, i)->id;
    g_free(study->model_stamp);
    study->model_stamp =
        g_strdup_printf("gpudse %s, space %s, revision %d, %u runs, %llx", PACKAGE_VERSION,
                        study->space_digest, study->revision, count, used);
    return select_runs(study, scope);
}

size_t study_dropped_runs(const Study *study)
{
    size_t count = 0;
    for (size_t i = 0; i < study->run_rows->len; i++)
        count += run_row(study, i)->dropped;
    return count;
}

RunMarks *study_run_marks(const Study *study, const Runs *runs)
{
    RunMarks *marks = g_new(RunMarks, runs->count + 1);
    for (size_t i = 0, row = 0; i < runs->count; i++) {
        while (run_row(study, row)->id != runs->id[i])
            row++;
        marks[i] = (RunMarks){run_row(study, row)->uid, run_row(study, row)->dropped};
    }
    return marks;
}

GArray *study_unread_runs(Study *study, const char *metric, GError **error)
{
    if (!read_runs(study, error))
        return NULL;
    ssize_t column = metric_column(study, metric);
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    for (size_t i = 0; i < study->run_rows->len; i++) {
        const RunRow *run = run_row(study, i);
        if (run->revision == study->revision && run->status == RUN_OK &&
            (column < 0 || isnan(points_row(study->run_metrics, i)[column])))
            g_array_append_val(ids, run->id);
    }
    return ids;
}

ssize_t run_with_uid(Study *study, uint64_t uid)
{
    if (!study->uids)
        study->uids = points_new(2);
    while (study->uids->count < study->run_rows->len) {
        uint64_t next = run_row(study, study->uids->count)->uid;
        points_append(study->uids, UID_ROW(next));
    }
    return points_find(study->uids, UID_ROW(uid));
}

bool study_has_run(Study *study, uint64_t uid, bool *has, GError **error)
{
    if (!read_runs(study, error))
        return false;
    *has = run_with_uid(study, uid) >= 0;
    return true;
}

RunDetails *study_run_details(Study *study, int64_t id, GError **error)
{
    g_autoptr(sqlite3_stmt) query =
        sql_prepare(study, error,
                    "SELECT strftime('%%Y-%%m-%%dT%%H:%%M:%%SZ', finished, 'unixepoch'), device, "
                    "driver, note, log, output FROM runs WHERE id = %lld AND status <> 'lost'",
                    (long long)id);
    if (!query)
        return NULL;
    if (!sql_next(query)) {
        if (sql_end(study, query, error))
            error_fail(error, "%s has no run %lld", study->path, (long long)id);
        return NULL;
    }
    RunDetails *details = g_new(RunDetails, 1);
    *details = (RunDetails){sql_column_text(query, 0), sql_column_text(query, 1),
                            sql_column_text(query, 2), sql_column_text(query, 3),
                            sql_column_text(query, 4), sql_column_text(query, 5)};
    return details;
}

void run_details_free(RunDetails *details)
{
    if (!details)
        return;
    g_free(details->finished);
    g_free(details->device);
    g_free(details->driver);
    g_free(details->note);
    g_free(details->log);
    g_free(details->output);
    g_free(details);
}
