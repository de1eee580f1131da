#include "measure/backend.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Long enough for a worker that was just stopped to let go of its device. */
enum { DEVICE_WAIT_MS = 5000, DEVICE_RETRY_MS = 50 };

Outcome *outcome_new(void)
{
    Outcome *outcome = g_new0(Outcome, 1);
    outcome->names = g_ptr_array_new_with_free_func(g_free);
    outcome->metrics = g_array_new(false, false, sizeof(double));
    outcome->note = g_string_new(NULL);
    outcome->log = g_string_new(NULL);
    outcome->output = g_string_new(NULL);
    outcome->files = g_string_new(NULL);
    return outcome;
}

void outcome_free(Outcome *outcome)
{
    if (!outcome)
        return;
    g_ptr_array_unref(outcome->names);
    g_array_unref(outcome->metrics);
    g_string_free(outcome->note, true);
    g_string_free(outcome->log, true);
    g_string_free(outcome->output, true);
    g_string_free(outcome->files, true);
    g_free(outcome);
}

void outcome_add_metric(Outcome *outcome, const char *name, double value)
{
    g_ptr_array_add(outcome->names, g_strdup(name));
    g_array_append_val(outcome->metrics, value);
}

void outcome_fail(Outcome *outcome, RunStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    outcome->status = status;
    g_string_assign(outcome->note, g_strdelimit(note, "\r\n", ' '));
}

void backend_info_clear(BackendInfo *info)
{
    g_free(info->device);
    g_free(info->driver);
    g_free(info->device_id);
    g_free(info->fingerprint);
    g_free(info->files);
    *info = (BackendInfo){0};
}

static const Backend *built_in(const Space *space)
{
    for (size_t i = 0; space->backend && backends[i]; i++)
        if (g_str_equal(backends[i]->name, space->backend))
            return backends[i];
    return NULL;
}

const Backend *backend_find(const Space *space, GError **error)
{
    const Backend *backend = built_in(space);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; !space->backend && backends[i]; i++)
        if (!backends[i]->recorded)
            g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", backends[i]->name);
    if (!space->backend)
        error_fail(error,
                   "%s does not say how to measure a point: give the space one of the sections %s, "
                   "or add results with 'gpudse import'",
                   space->file, names->str);
    else if (!backend)
        error_fail(error, "this gpudse was built without the '%s' back end", space->backend);
    return backend;
}

bool backend_check(const Space *space, GError **error)
{
    const Backend *backend = built_in(space);
    return !backend || !backend->check || backend->check(space, error);
}

/* A name in the abstract socket namespace is a lock that all users of a host share, that leaves no
 * file behind, and that the kernel releases however the process ends. Nothing listens on it. */
static bool claim_device(const BackendInfo *info, GError **error)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    g_snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "gpudse-device-%s", info->device_id);
    int lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (lock < 0)
        return error_fail(error, "cannot lock the device: %s", g_strerror(errno));
    for (int waited = 0; bind(lock, (struct sockaddr *)&name, sizeof name) != 0;) {
        if ((waited += DEVICE_RETRY_MS) > DEVICE_WAIT_MS) {
            close(lock);
            return error_fail(error,
                              "another gpudse is measuring on %s (%s); wait for it, or choose "
                              "another device with --devices",
                              info->device, info->device_id);
        }
        g_usleep(DEVICE_RETRY_MS * G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

void *backend_open(const Backend *backend, const Space *space, const BackendOptions *options,
                   BackendInfo *info, GError **error)
{
    void *state = backend->open(space, options, info, error);
    if (!state)
        return NULL;
    if (info->device_id && !claim_device(info, error)) {
        backend->close(state);
        return NULL;
    }
    g_autofree char *own = info->fingerprint;
    info->fingerprint = g_strconcat("device: ", info->device, "\n", own, NULL);
    info->parallel = MAX(info->parallel, 1);
    info->no_build |= !backend->build;
    return state;
}
