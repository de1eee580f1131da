#include "measure/submit.h"

#include "measure/collect.h"
#include "measure/slurm.h"

#include <unistd.h>

/* A file of this name marks an array that squeue did not list even when it was new, as one on
 * another cluster. Its tasks are never given up. */
#define UNLISTED "unlisted"

static char *unlisted_path(const JobArray *array)
{
    return g_build_filename(array->folder, UNLISTED, NULL);
}

static bool is_unlisted(const JobArray *array)
{
    g_autofree char *path = unlisted_path(array);
    const char *here = slurm_site()->cluster;
    return access(path, F_OK) == 0 ||
           (*here && *array->cluster && !g_str_equal(here, array->cluster));
}

static uid_t owner_of(const JobArray *array)
{
    struct stat about;
    return stat(array->folder, &about) == 0 ? about.st_uid : geteuid();
}

static char *last_words(const JobArray *array, size_t task)
{
    g_autofree char *path = array_file(array, task, "log"), *log = NULL;
    if (!g_file_get_contents(path, &log, NULL, NULL) || !*g_strchomp(log))
        return g_strdup("");
    const char *newline = strrchr(log, '\n');
    return g_strdup_printf(": %.200s", newline ? newline + 1 : log);
}

/* QUEUE is older than the files that are read here, so a task that has ended in it has left all
 * that it ever will. */
static bool give_up_lost(const JobArray *array, const SlurmQueue *queue, GError **error)
{
    g_autofree TaskState *states = array_states(array);
    g_autofree char *example = NULL;
    size_t lost = 0;
    for (size_t task = 0; task < array->points->count; task++) {
        const char *state = slurm_state(queue, array->script, task);
        if (states[task] != TASK_OUT || (state && !slurm_state_is_final(state)))
            continue;
        if (!lost++) {
            g_autofree char *words = last_words(array, task);
            example = g_strconcat(state ? state : "no longer in the queue", words, NULL);
        }
        if (!array_mark_done(array, task, error))
            return false;
    }
    if (lost)
        notice("%zu task%s ended without a result, which leaves a point pending (%s)", lost,
               lost == 1 ? "" : "s", example);
    return true;
}

bool submit_catch_up(Study *study, GError **error)
{
    g_autoptr(GPtrArray) arrays = spool_arrays(study_path(study));
    g_autoptr(SlurmQueue) queue = NULL;
    g_autoptr(GError) cause = NULL;
    uid_t asked = 0;
    for (size_t i = 0; i < arrays->len && !cause; i++) {
        const JobArray *array = arrays->pdata[i];
        if (is_unlisted(array))
            continue;
        if (!queue || owner_of(array) != asked) {
            slurm_queue_free(queue);
            queue = slurm_queue(asked = owner_of(array), &cause);
        }
        if (queue && !give_up_lost(array, queue, error))
            return false;
    }
    if (cause)
        notice("unfinished tasks are taken to be running, since %s", cause->message);
    return collect_arrays(study, arrays, error);
}

Points *submit_outstanding(const Study *study)
{
    const Space *space = study_space(study);
    Points *points = points_new(space->n_parameters);
    g_autofree Value *point = g_new(Value, space->n_parameters);
    g_autoptr(GPtrArray) arrays = spool_arrays(study_path(study));
    for (size_t i = 0; i < arrays->len; i++) {
        const JobArray *array = arrays->pdata[i];
        g_autofree TaskState *states = array_states(array);
        size_t before = points->count;
        bool current = array_is_current(array, study);
        for (size_t task = 0; current && task < array->points->count; task++)
            if (states[task] != TASK_DONE && array_point(array, task, space, point))
                points_append(points, point);
        if (points->count > before && is_unlisted(array))
            notice("squeue does not list the job array in %s; if its tasks have ended, remove that "
                   "folder",
                   array->folder);
    }
    return points;
}

static bool has_started(const JobArray *array)
{
    g_autofree TaskState *states = array_states(array);
    for (size_t task = 0; task < array->points->count; task++)
        if (states[task] != TASK_OUT)
            return true;
    return false;
}

/* Sets *TAKEN to whether Slurm has the array. Its word counts for more than the exit status, which
 * under "sbatch --wait" is that of the tasks. */
static bool hand_over(const JobArray *array, const MeasureOptions *options, bool *taken,
                      char **said, GError **error)
{
    g_autofree char *script = g_build_filename(array->folder, array->script, NULL);
    *taken = slurm_submit(options->submit, script, array->points->count, options->workers, said);
    if (!g_file_test(script, G_FILE_TEST_EXISTS)) /* another command has collected all of it */
        return *taken = true;
    g_autoptr(SlurmQueue) queue = slurm_queue(owner_of(array), NULL);
    bool listed = queue && slurm_lists(queue, array->script);
    *taken = *taken || listed || has_started(array);
    if (!*taken)
        array_remove(array);
    g_autofree char *path = unlisted_path(array);
    return !*taken || listed || g_file_set_contents(path, "", 0, error);
}

bool submit_points(Study *study, const MeasureOptions *options, const WorkerPool *pool,
                   const Points *points, size_t *accepted, GError **error)
{
    JobArray plan = {.space = (Space *)study_space(study),
                     .counters = options->counters,
                     .seed = options->seed,
                     .cluster = (char *)slurm_site()->cluster,
                     .revision = study_revision(study),
                     .proven = (Value *)pool_proven(pool)};
    g_autofree char *fingerprint = plan.fingerprint = g_strdup(study_fingerprint(study));
    *accepted = 0;
    for (size_t limit = slurm_site()->array_limit; *accepted < points->count;) {
        size_t count = MIN(limit, points->count - *accepted);
        plan.points = &(Points){points->width, count, points_row(points, *accepted), count, NULL};
        g_autoptr(JobArray) array = array_create(study_path(study), &plan, error);
        g_autofree char *said = NULL;
        bool taken;
        if (!array || !hand_over(array, options, &taken, &said, error))
            return false;
        if (taken) {
            notice("submitted %zu point%s as a job array%s%.*s", count, count == 1 ? "" : "s",
                   *said ? ": " : "", (int)strcspn(said, "\n"), said);
            *accepted += count;
        } else if (!slurm_wants_fewer(said)) {
            return error_fail(error, "'%s' failed, and the points stay pending: %s",
                              options->submit, said);
        } else if (!(limit = count / 2)) {
            notice("%zu points stay pending, to be submitted when the queue has room: %s",
                   points->count - *accepted, g_strdelimit(said, "\n", ' '));
            break;
        }
    }
    return true;
}
