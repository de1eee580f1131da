#include "measure/task.h"

#include "measure/pool.h"
#include "measure/spool.h"
#include "study/fingerprint_lines.h"

#include <glib/gstdio.h>
#include <time.h>
#include <unistd.h>

#define SINCE_SUBMITTED "since the job array was submitted, or differs on this node"

/* The sink's data is the result's message, which a failed check may empty again. */
static int64_t hold_result(void *data, const Result *result, GError **error G_GNUC_UNUSED)
{
    wire_begin(data, MESSAGE_RESULT);
    wire_number(data, (double)time(NULL));
    wire_number(data, result->seconds);
    wire_text(data, result->info->driver);
    wire_outcome(data, result->outcome);
    wire_end(data);
    return 1;
}

static bool drop_result(void *data, int64_t id G_GNUC_UNUSED, RunStatus status G_GNUC_UNUSED,
                        GError **error G_GNUC_UNUSED)
{
    g_string_truncate(data, 0);
    return true;
}

/* The first task to start settles the array's device: link() is atomic, on NFS too. */
static bool check_device(const JobArray *array, size_t task, const char *device, GError **error)
{
    g_autofree char *path = g_build_filename(array->folder, "device", NULL);
    g_autofree char *own = array_file(array, task, "device"), *settled = NULL;
    g_autoptr(GString) text = g_string_new(device);
    if (access(path, F_OK) != 0) {
        if (!spool_write(own, text, error))
            return false;
        if (link(own, path) != 0 && access(path, F_OK) != 0) /* a file system without links */
            g_rename(own, path);
        g_unlink(own);
    }
    return g_file_get_contents(path, &settled, NULL, error) &&
           (g_str_equal(settled, device) ||
            error_fail(error,
                       "%s has the device '%s', and an earlier task had '%s'; ask for like nodes "
                       "with --constraint",
                       g_get_host_name(), device, settled));
}

/* FINGERPRINT is the array's on this node's device. */
static bool check_software(const JobArray *array, const WorkerPool *pool, const char *fingerprint,
                           GError **error)
{
    g_autoptr(FileStates) files = file_states_new("");
    file_states_refresh(files, fingerprint, array->space->folder);
    g_autofree char *found = file_states_apply(files, pool_info(pool)->fingerprint);
    g_autofree char *change = fingerprint_change(fingerprint, found, false);
    return !*change || error_fail(error, "%s has changed " SINCE_SUBMITTED, change);
}

/* Append to ANSWER the fingerprint that the result belongs to, and then the result. */
static bool measure(const JobArray *array, size_t task, GString *answer, GError **error)
{
    MeasureOptions options = {.counters = array->counters, .seed = array->seed};
    g_autoptr(WorkerPool) pool = pool_start(array->space, &options, error);
    if (!pool)
        return false;
    const char *device = pool_info(pool)->device;
    g_autofree char *fingerprint = fingerprint_on_device(array->fingerprint, device);
    if (!check_software(array, pool, fingerprint, error) ||
        !check_device(array, task, device, error))
        return false;
    pool_set_files(pool, fingerprint);
    if (array->proven)
        pool_recall(pool, array->proven, RUN_OK, 0);

    g_autoptr(Points) points = points_new(array->points->width);
    points_append(points, points_row(array->points, task));
    g_autoptr(GString) result = g_string_new(NULL);
    Sink sink = {.add = hold_result, .withdraw = drop_result, .data = result};
    if (!pool_measure(pool, points, INT64_MAX, &sink, error) || !pool_finish(pool, error))
        return false;
    g_autofree char *learned = file_states_apply(pool_files(pool), fingerprint);
    wire_begin(answer, MESSAGE_READY);
    wire_text(answer, learned);
    wire_end(answer);
    g_string_append(answer, result->str);
    return true;
}

static bool has_file(const JobArray *array, size_t task, const char *kind)
{
    g_autofree char *path = array_file(array, task, kind);
    return access(path, F_OK) == 0;
}

bool task_run(const char *folder, size_t task, GError **error)
{
    g_autoptr(JobArray) array = array_load(folder, error);
    if (!array)
        return false;
    if (task >= array->points->count)
        return error_fail(error, "%s has no task %zu", folder, task);
    /* Slurm may run a task again. A collector marks it as done before it removes the result. */
    if (has_file(array, task, "result") || has_file(array, task, "done"))
        return true;

    g_autoptr(GString) answer = g_string_new(NULL);
    g_autoptr(GError) cause = NULL;
    if (!measure(array, task, answer, &cause)) {
        wire_begin(answer, MESSAGE_REFUSED);
        wire_text(answer, cause->message);
        wire_end(answer);
    }
    g_autofree char *path = array_file(array, task, "result");
    return spool_write(path, answer, error) && (!cause || error_fail(error, "%s", cause->message));
}
