#include "optimise/search/transfer.h"

#include "base/error.h"

#include <sys/stat.h>

static bool same_file(const char *a, const char *b)
{
    struct stat left, right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

/* The revision in which most of RUNS succeeded, the latest among equals; -1 if none did. */
static int richest_revision(const Runs *runs)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    int richest = -1;
    size_t most = 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->status[i] != RUN_OK)
            continue;
        void *key = GINT_TO_POINTER(runs->revision[i]);
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1;
        g_hash_table_insert(counts, key, GSIZE_TO_POINTER(count));
        if (count >= most) {
            most = count;
            richest = runs->revision[i];
        }
    }
    return richest;
}

/* Times from different revisions are not on one scale, so only one revision guides. */
static void keep_richest_revision(Runs *runs)
{
    int revision = richest_revision(runs);
    g_autoptr(Points) points = runs->points;
    g_autoptr(Points) metrics = runs->metrics;
    runs->points = points_new(points->width);
    runs->metrics = points_new(metrics->width);
    runs->count = 0;
    for (size_t i = 0; i < points->count; i++) {
        if (runs->revision[i] != revision)
            continue;
        size_t at = runs->count++;
        points_append(runs->points, points_row(points, i));
        points_append(runs->metrics, points_row(metrics, i));
        runs->status[at] = runs->status[i];
        runs->id[at] = runs->id[i];
        runs->revision[at] = revision;
        runs->seconds[at] = runs->seconds[i];
        runs->objective[at] = runs->objective[i];
    }
}

static bool check_parameters(const Study *study, const Study *from, GError **error)
{
    const Space *ours = study_space(study), *theirs = study_space(from);
    g_autoptr(GString) missing = g_string_new(NULL);
    bool shared = false;
    for (size_t p = ours->n_problem; p < ours->n_parameters; p++) {
        int there = space_find(theirs, ours->names[p]);
        if (there >= 0 && (size_t)there < theirs->n_parameters)
            shared = true;
        else
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", ours->names[p]);
    }
    if (!shared)
        return error_fail(error, "%s cannot guide %s: it has none of the parameters %s",
                          study_path(from), study_path(study), missing->str);
    if (missing->len)
        notice("%s says nothing about %s", study_path(from), missing->str);
    return true;
}

Runs *transfer_read(Study *study, Study *from, GError **error)
{
    if (from && same_file(study_path(study), study_path(from))) {
        error_usage(error, "--from names %s itself; its earlier revisions guide it anyway",
                    study_path(study));
        return NULL;
    }
    if (from && !check_parameters(study, from, error))
        return NULL;
    g_autoptr(Runs) runs =
        study_runs(from ? from : study, from ? RUNS_CURRENT : RUNS_EARLIER, error);
    if (!runs)
        return NULL;
    keep_richest_revision(runs);
    if (from && !runs->count) {
        error_fail(error, "%s has no successful run to learn from", study_path(from));
        return NULL;
    }
    return g_steal_pointer(&runs);
}
