/* Reading runs. */
#include "config.h"

#include "study/internal.h"

#include <math.h>

/* The study's metrics, those that the objective uses first. */
static size_t *metric_order(const Study *study)
{
    size_t *order = g_new(size_t, metric_count(study)), next = 0;
    for (int wanted = 1; wanted >= 0; wanted--)
        for (size_t i = 0; i < metric_count(study); i++)
            if ((study->objective && objective_uses(study->objective, i)) == wanted)
                order[next++] = i;
    return order;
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
        bool current = run->revision == study->revision && !point_row(study, run->point)->retired;
        if (scope != RUNS_ALL && current != (scope == RUNS_CURRENT))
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

Runs *study_runs(Study *study, RunScope scope, GError **error)
{
    if (!sql_begin_reading(study, error) || !copies_update_runs(study, error) ||
        !study_commit(study, error))
        return NULL;
    unsigned count = study->run_rows->len;
    g_free(study->model_stamp);
    study->model_stamp =
        g_strdup_printf("gpudse %s, space %s, revision %d, %u runs up to %lld", PACKAGE_VERSION,
                        study->space_digest, study->revision, count,
                        count ? (long long)run_row(study, count - 1)->id : 0);
    return select_runs(study, scope);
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
