#include "optimise/search/transfer.h"

#include "base/error.h"
#include "dataset/narrow.h"
#include "dataset/transform.h"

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

static void keep_rows(Points **table, const int *revisions, int revision)
{
    g_autoptr(Points) all = *table;
    *table = all ? points_new(all->width) : NULL;
    for (size_t i = 0; all && i < all->count; i++)
        if (revisions[i] == revision)
            points_append(*table, points_row(all, i));
}

/* Times from different revisions are not on one scale, so only one revision guides. */
static void keep_richest_revision(Runs *runs)
{
    int revision = richest_revision(runs);
    keep_rows(&runs->points, runs->revision, revision);
    keep_rows(&runs->metrics, runs->revision, revision);
    keep_rows(&runs->objectives, runs->revision, revision);
    keep_rows(&runs->margins, runs->revision, revision);
    size_t count = runs->count;
    runs->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (runs->revision[i] != revision)
            continue;
        size_t at = runs->count++;
        runs->status[at] = runs->status[i];
        runs->id[at] = runs->id[i];
        runs->revision[at] = revision;
        runs->seconds[at] = runs->seconds[i];
        runs->objective[at] = runs->objective[i];
    }
}

/* The parameter of SPACE with this NAME, or -1. */
static int find_parameter(const Space *space, const char *name)
{
    int variable = space_find(space, name);
    return variable < (int)space->n_parameters ? variable : -1;
}

char *transfer_lacking(const Space *ours, const Space *theirs)
{
    GString *lacking = g_string_new(NULL);
    for (size_t p = ours->n_problem; p < ours->n_parameters; p++)
        if (find_parameter(theirs, ours->names[p]) < 0)
            g_string_append_printf(lacking, "%s%s", lacking->len ? ", " : "", ours->names[p]);
    return g_string_free(lacking, !lacking->len);
}

Points *transfer_points(const Space *from, const Points *points, const Space *to,
                        const Points *fillers)
{
    g_autofree int *columns = g_new(int, to->n_parameters);
    g_autofree Value *point = g_new(Value, to->n_parameters);
    for (size_t p = 0; p < to->n_parameters; p++)
        columns[p] = find_parameter(from, to->names[p]);
    Points *translated = points_new(to->n_parameters);
    for (size_t i = 0; i < points->count; i++) {
        for (size_t p = 0; p < to->n_parameters; p++)
            point[p] = columns[p] >= 0 ? points_row(points, i)[columns[p]]
                       : fillers       ? points_row(fillers, MIN(i, fillers->count - 1))[p]
                                       : to->parameters[p].default_level;
        points_append(translated, point);
    }
    return translated;
}

Runs *transfer_runs(const Space *from, const Runs *runs, const Space *to)
{
    Runs *translated = narrow_runs_new(to);
    ResponseTransform theirs = transform_of_objective(from, runs);
    ResponseTransform ours = {.unit = 1, .maximize = to->maximize};
    g_autoptr(Points) points = transfer_points(from, runs->points, to, NULL);
    for (size_t i = 0; i < runs->count; i++)
        narrow_runs_add(translated, points_row(points, i), runs->status[i],
                        transform_value(&ours, transform_cost(&theirs, runs->objective[i])));
    return translated;
}

static bool check_parameters(const Study *study, const Study *from, GError **error)
{
    const Space *ours = study_space(study), *theirs = study_space(from);
    for (size_t p = ours->n_problem; p < ours->n_parameters; p++)
        if (find_parameter(theirs, ours->names[p]) >= 0)
            return true;
    g_autofree char *lacking = transfer_lacking(ours, theirs);
    return error_fail(error, "%s cannot guide %s: it has none of the parameters %s",
                      study_path(from), study_path(study), lacking ? lacking : "");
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
