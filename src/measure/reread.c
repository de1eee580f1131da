#include "measure/reread.h"

#include "measure/backend.h"

#include <math.h>

enum { RUNS_AT_ONCE = 256 };

static bool reread_metric(Study *study, const Backend *backend, const char *name, GError **error)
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
    else if (ids->len)
        notice("the new metric '%s' is in the kept output of %zu of %u runs; the others are "
               "measured again if the objective needs it",
               name, found, ids->len);
    return true;
}

bool reread_metrics(Study *study, const char *before, GError **error)
{
    const Backend *backend = backend_find(study_space(study), error);
    if (!backend || !backend->reread)
        return backend != NULL;
    g_auto(GStrv) lines = g_strsplit(study_fingerprint(study), "\n", -1);
    for (char **line = lines; *line; line++) {
        char *colon = strrchr(*line, ':');
        if (!colon || !g_str_has_prefix(*line, "metric "))
            continue;
        *colon = '\0';
        const char *name = *line + strlen("metric ");
        g_autofree char *subject = g_strconcat("\n", *line, ":", NULL);
        if (!strstr(before, subject) && !reread_metric(study, backend, name, error))
            return false;
    }
    return true;
}
