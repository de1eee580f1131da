#include "measure/spool.h"

#include "measure/scratch.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

/* Beside the study itself, however it is reached. */
static char *spool_path(const char *study)
{
    char *real = realpath(study, NULL);
    char *path = real ? g_strconcat(real, ".jobs", NULL) : NULL;
    free(real);
    return path;
}

bool spool_write(const char *path, const GString *text, GError **error)
{
    return g_file_set_contents_full(path, text->str, (gssize)text->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, error);
}

bool spool_read(const char *path, Inbox *inbox, GError **error)
{
    g_autofree char *text = NULL;
    size_t length;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    *inbox = (Inbox){.bytes = g_string_new_len(text, (gssize)length)};
    return true;
}

static GString *job_text(const JobArray *array)
{
    const Space *space = array->space;
    GString *text = g_string_new(NULL);
    wire_begin(text, MESSAGE_OPEN);
    wire_space(text, space);
    wire_options(text, &(BackendOptions){.counters = array->counters, .seed = array->seed});
    wire_text(text, array->cluster);
    wire_number(text, array->revision);
    wire_text(text, array->fingerprint);
    wire_number(text, array->proven != NULL);
    wire_point(text, array->proven, array->proven ? space->n_parameters : 0);
    wire_number(text, (double)array->points->count);
    wire_point(text, array->points->values, array->points->count * space->n_parameters);
    wire_end(text);
    return text;
}

/* Options given to sbatch override those in the script. */
static GString *script_text(const char *program, const char *folder)
{
    g_autofree char *quoted_program = g_shell_quote(program), *quoted = g_shell_quote(folder);
    GString *text =
        g_string_new("#!/bin/sh\n#SBATCH --job-name=gpudse\n#SBATCH --output=/dev/null\n");
    g_string_append_printf(text,
                           "folder=%s\nexec %s worker --array=\"$folder\" "
                           "--task=\"$SLURM_ARRAY_TASK_ID\" >>\"$folder/$SLURM_ARRAY_TASK_ID.log\" "
                           "2>&1\n",
                           quoted, quoted_program);
    return text;
}

static char *script_name(uint64_t id)
{
    return g_strdup_printf("gpudse-%016" G_GINT64_MODIFIER "x.sh", id);
}

JobArray *array_create(const char *study, const JobArray *array, GError **error)
{
    uint64_t id = (uint64_t)g_random_int() << 32 | g_random_int();
    g_autofree char *spool = spool_path(study), *name = script_name(id);
    g_autofree char *folder = g_strdup_printf("%s/%016" G_GINT64_MODIFIER "x", spool, id);
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    if (!spool || g_mkdir_with_parents(folder, 0777) != 0) {
        error_fail(error, "cannot create %s.jobs: %s", study, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) job = job_text(array), script = script_text(program, folder);
    g_autofree char *job_path = g_build_filename(folder, "job", NULL);
    g_autofree char *script_path = g_build_filename(folder, name, NULL);
    return spool_write(script_path, script, error) && spool_write(job_path, job, error)
               ? array_load(folder, error)
               : NULL;
}

JobArray *array_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "job", NULL);
    g_auto(Inbox) inbox = {0};
    if (!spool_read(path, &inbox, error))
        return NULL;
    g_autoptr(Message) job = inbox_next(&inbox);
    if (!job) {
        error_fail(error, "%s is damaged", path);
        return NULL;
    }
    g_autoptr(JobArray) array = g_new0(JobArray, 1);
    if (!(array->space = message_space(job, error)))
        return NULL;
    g_autofree char *name = g_path_get_basename(folder);
    array->folder = g_strdup(folder);
    array->id = g_ascii_strtoull(name, NULL, 16);
    array->script = script_name(array->id);
    BackendOptions options;
    message_options(job, &options);
    array->counters = g_strdup(options.counters);
    array->seed = options.seed;
    array->cluster = g_strdup(message_text(job));
    array->revision = (int)message_number(job);
    array->fingerprint = g_strdup(message_text(job));
    size_t width = array->space->n_parameters;
    array->proven = message_number(job) ? message_point(job, width) : NULL;
    array->points = points_new(width);
    for (size_t count = (size_t)message_number(job); array->points->count < count;) {
        g_autofree Value *point = message_point(job, width);
        points_append(array->points, point);
    }
    return g_steal_pointer(&array);
}

void array_free(JobArray *array)
{
    if (!array)
        return;
    g_free(array->folder);
    g_free(array->script);
    space_free(array->space);
    g_free(array->counters);
    g_free(array->cluster);
    g_free(array->fingerprint);
    g_free(array->proven);
    points_free(array->points);
    g_free(array);
}

void array_remove(const JobArray *array)
{
    /* Without its job it is no array, however far the rest gets. */
    g_autofree char *job = g_build_filename(array->folder, "job", NULL);
    g_autofree char *spool = g_path_get_dirname(array->folder);
    g_unlink(job);
    folder_remove(array->folder);
    g_rmdir(spool);
}

GPtrArray *spool_arrays(const char *study)
{
    GPtrArray *arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_free);
    g_autofree char *spool = spool_path(study);
    g_autoptr(GDir) listing = spool ? g_dir_open(spool, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *folder = g_build_filename(spool, name, NULL);
        g_autoptr(GError) error = NULL;
        JobArray *array = array_load(folder, &error);
        if (array)
            g_ptr_array_add(arrays, array);
        else if (error->domain != G_FILE_ERROR)
            notice("passing over the job array %s: %s", folder, error->message);
    }
    return arrays;
}

char *array_file(const JobArray *array, size_t task, const char *kind)
{
    return g_strdup_printf("%s/%zu.%s", array->folder, task, kind);
}

TaskState *array_states(const JobArray *array)
{
    TaskState *states = g_new0(TaskState, array->points->count + 1);
    g_autoptr(GDir) listing = g_dir_open(array->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        char *kind;
        size_t task = g_ascii_strtoull(name, &kind, 10);
        if (task < array->points->count && g_str_equal(kind, ".result"))
            states[task] = TASK_ANSWERED;
        else if (task < array->points->count && g_str_equal(kind, ".done") && !states[task])
            states[task] = TASK_DONE;
    }
    return states;
}

bool array_mark_done(const JobArray *array, size_t task, GError **error)
{
    g_autofree char *done = array_file(array, task, "done");
    return g_file_set_contents_full(done, "", 0, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

char *fingerprint_on_device(const char *fingerprint, const char *device)
{
    return g_strconcat("device: ", device, strchrnul(fingerprint, '\n'), NULL);
}
