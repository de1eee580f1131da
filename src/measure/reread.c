#include "measure/reread.h"

#include "measure/backend.h"

#include <math.h>

enum { RUNS_AT_ONCE = 256 };

static bool reread_metric(Study *study, const Backend *backend, const char *name, bool is_new,
                          GError **error)
{
    g_autoptr(GArray) ids = study_unread_runs(study, name, error);
    if (!ids)
        return false;
    size_t found = 0;
    for (size_t first = 0; first < ids->len; first += RUNS_AT_ONCE) {
        const int64_t *batch = &g_array_index(ids, int64_t, first);
        g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(g_free);
        while (outputs->len < MIN(ids->len - first, RUNS_AT_ONCE)) {
            g_autoptr(RunDetails) details = study_run_details(study, batch[outputs->len], error);
            if (!details)
                return false;
            g_ptr_array_add(outputs, g_strdup(details->output ? details->output : ""));
        }
        double values[RUNS_AT_ONCE];
        if (!backend->reread(study_space(study), name, (char *const *)outputs->pdata, outputs->len,
                             values))
            return true;
        for (size_t i = 0; i < outputs->len; i++) {
            if (!isnan(values[i]) && !study_set_metric(study, batch[i], name, values[i], error))
                return false;
            found += !isnan(values[i]);
        }
    }
    if (found && found == ids->len)
        notice("read the new metric '%s' from the kept output of %zu run%s", name, found,
               found == 1 ? "" : "s");
    else if (found || (ids->len && is_new))
        notice("the new metric '%s' is in the kept output of %zu of %u runs; the others are "
               "measured again if the objective needs it",
               name, found, ids->len);
    return true;
}

/* The name in a fingerprint's LINE, if that is a metric's. Free with g_free(). */
static char *metric_of(const char *line)
{
    const char *colon = strrchr(line, ':');
    if (!colon || !g_str_has_prefix(line, "metric "))
        return NULL;
    line += strlen("metric ");
    return g_strndup(line, colon - line);
}

/* Whether the runs ended well, some at least, and none has NAME or may have failed for lack of it.
 */
static bool was_never_found(const Runs *runs, const char *name)
{
    size_t column = 0, worked = 0;
    while (runs->names[column] && !g_str_equal(runs->names[column], name))
        column++;
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->status[i] == RUN_NO_RESULT ||
            (runs->names[column] && !isnan(points_row(runs->metrics, i)[column])))
            return false;
        worked += runs->status[i] == RUN_OK;
    }
    return worked > 0;
}

bool reread_forget_patterns(Study *study, const char *fingerprint, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(study_fingerprint(study), "\n", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    g_autoptr(Runs) runs = NULL;
    bool changed = false;
    for (char **line = lines; *line; line++) {
        g_autofree char *name = metric_of(*line);
        g_autofree char *subject = g_strconcat("\nmetric ", name, ":", NULL);
        bool differs = name && strstr(fingerprint, subject) && !strstr(fingerprint, *line);
        if (differs && !runs && !(runs = study_runs(study, RUNS_REVISION, error)))
            return false;
        if (differs && was_never_found(runs, name))
            changed = true;
        else if (**line)
            g_string_append_printf(kept, "%s\n", *line);
    }
    return !changed || study_amend_revision(study, study_revision(study), kept->str, error);
}

bool reread_metrics(Study *study, const char *before, GError **error)
{
    const Space *space = study_space(study);
    const Backend *backend = backend_find(space, error);
    if (!backend || !backend->reread)
        return backend != NULL;
    g_auto(GStrv) lines = g_strsplit(study_fingerprint(study), "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *name = metric_of(*line);
        bool is_new = name && !strstr(before, *line);
        if ((is_new || (name && g_strv_contains((const char *const *)space->metrics, name))) &&
            !reread_metric(study, backend, name, is_new, error))
            return false;
    }
    return true;
}
