#include "backends/opencl/precompiler.h"

#include "backends/opencl/compiler.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each message is a line with the text form of a GVariant. A request has the source, the options,
 * the kernel's name, the grid, the block, and for each argument whether it is a buffer, its size
 * and a scalar's bytes. The reply has why the build failed, if it did, and the log. */
#define REQUEST "(^ay^ay^ay(uuu)(uuu)a(btay))"
#define REPLY "(^ay^ay)"

/* PoCL has other code for a grid with this many threads along some dimension. */
enum { WIDE_GRID = 65535 };

/* A launch on zeros may never end. */
#define LAUNCH_PATIENCE (G_TIME_SPAN_SECOND / 2)
#define POLL_INTERVAL G_TIME_SPAN_MILLISECOND

typedef struct {
    GPid pid;
    FILE *channel; /* a socket */
} Child;

struct Precompiler {
    char number[16];
    GAsyncQueue *idle;
};

/* Takes MESSAGE. */
static bool send_message(int socket, GVariant *message)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(message);
    g_autoptr(GString) line = g_string_append_c(g_variant_print_string(owned, NULL, true), '\n');
    return send(socket, line->str, line->len, MSG_NOSIGNAL) == (ssize_t)line->len;
}

static GVariant *receive_message(FILE *channel)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    return getline(&line, &room, channel) > 0 ? g_variant_parse(NULL, line, NULL, NULL, NULL)
                                              : NULL;
}

static void child_free(void *data)
{
    Child *child = data;
    fclose(child->channel);
    kill(child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
    g_free(child);
}

static Child *child_start(Precompiler *precompiler)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    char *words[] = {"/proc/self/exe", "gpudse", "precompiler", precompiler->number, NULL};
    Child child = {.channel = fdopen(ends[0], "r")};
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO |
                        G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    bool started = g_spawn_async_with_fds(NULL, words, NULL, flags, NULL, NULL, &child.pid, ends[1],
                                          -1, -1, NULL);
    close(ends[1]);
    if (started)
        return g_memdup2(&child, sizeof child);
    fclose(child.channel);
    return NULL;
}

Precompiler *precompiler_new(const OpenclQueue *queue)
{
    if (!queue->info.pocl || !(queue->info.type & CL_DEVICE_TYPE_CPU) ||
        g_strcmp0(g_getenv("POCL_KERNEL_CACHE"), "0") == 0)
        return NULL;
    Precompiler *precompiler = g_new(Precompiler, 1);
    g_snprintf(precompiler->number, sizeof precompiler->number, "%u", queue->number);
    precompiler->idle = g_async_queue_new_full(child_free);
    return precompiler;
}

void precompiler_free(Precompiler *precompiler)
{
    if (!precompiler)
        return;
    g_async_queue_unref(precompiler->idle);
    g_free(precompiler);
}

static GVariant *make_request(const KernelSection *section, const Launch *launch,
                              const char *source, const char *options)
{
    GVariantBuilder arguments;
    g_variant_builder_init(&arguments, G_VARIANT_TYPE("a(btay)"));
    for (size_t i = 0; i < section->n_arguments; i++) {
        const Argument *argument = &section->arguments[i];
        const ArgumentValue *value = &launch->values[i];
        g_variant_builder_add(&arguments, "(bt@ay)", argument_is_buffer(argument),
                              (guint64)value->bytes,
                              g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, value->scalar,
                                                        argument->value ? value->bytes : 0, 1));
    }
    /* The fewest work-groups that need the same code as the whole grid. */
    const unsigned *block = launch->block;
    unsigned grid[3] = {1, 1, 1};
    for (size_t i = 0; i < 3; i++)
        if ((size_t)launch->grid[i] * block[i] >= WIDE_GRID) {
            grid[i] = (WIDE_GRID + block[i] - 1) / block[i];
            break;
        }
    return g_variant_new(REQUEST, source, options, section->kernel ? section->kernel : "", grid[0],
                         grid[1], grid[2], block[0], block[1], block[2], &arguments);
}

bool precompiler_run(Precompiler *precompiler, const KernelSection *section, const Launch *launch,
                     const char *source, const char *options, GString *log, GError **error)
{
    Child *child = g_async_queue_try_pop(precompiler->idle);
    if (!child && !(child = child_start(precompiler)))
        return true;
    g_autoptr(GVariant) reply =
        send_message(fileno(child->channel), make_request(section, launch, source, options))
            ? receive_message(child->channel)
            : NULL;
    if (!reply) {
        child_free(child);
        return true;
    }
    g_async_queue_push(precompiler->idle, child);
    g_autofree char *why = NULL, *messages = NULL;
    g_variant_get(reply, REPLY, &why, &messages);
    if (!*why)
        return true;
    g_string_append(log, messages);
    return point_fail(error, RUN_BUILD_FAILED, "%s", why);
}

static void release_buffer(void *buffer)
{
    opencl.clReleaseMemObject(buffer);
}

/* Whether KERNEL has all its ARGUMENTS, each of the kind that it takes. */
static bool bind_zeros(const OpenclQueue *queue, cl_kernel kernel, GVariantIter *arguments,
                       GPtrArray *buffers)
{
    cl_uint count = 0;
    opencl.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; i < count; i++) {
        gboolean is_buffer;
        guint64 bytes;
        g_autoptr(GVariant) scalar = NULL;
        if (!g_variant_iter_next(arguments, "(bt@ay)", &is_buffer, &bytes, &scalar))
            return false;
        const void *value = g_variant_get_size(scalar) ? g_variant_get_data(scalar) : NULL;
        cl_mem buffer = is_buffer ? opencl_allocate(queue, bytes + getpagesize(), NULL) : NULL;
        if (buffer)
            g_ptr_array_add(buffers, buffer);
        if ((is_buffer && !buffer) ||
            opencl.clSetKernelArg(kernel, i, buffer ? sizeof buffer : bytes,
                                  buffer ? (const void *)&buffer : value) != CL_SUCCESS)
            return false;
    }
    return true;
}

/* A launch is running once its code is made. One that goes on for long ends this process. */
static void await_launch(cl_event event)
{
    int64_t deadline = INT64_MAX;
    for (;; g_usleep(POLL_INTERVAL)) {
        cl_int status = CL_COMPLETE;
        opencl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                              NULL);
        if (status <= CL_COMPLETE)
            break;
        if (status == CL_RUNNING)
            deadline = MIN(deadline, g_get_monotonic_time() + LAUNCH_PATIENCE);
        if (g_get_monotonic_time() > deadline)
            _exit(ERROR_FAILED);
    }
    opencl.clReleaseEvent(event);
}

static GVariant *answer(const OpenclQueue *queue, GVariant *request)
{
    g_autofree char *source = NULL, *options = NULL, *name = NULL;
    g_autoptr(GVariantIter) arguments = NULL;
    unsigned grid[3], block[3];
    g_variant_get(request, REQUEST, &source, &options, &name, &grid[0], &grid[1], &grid[2],
                  &block[0], &block[1], &block[2], &arguments);
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    cl_kernel kernel = opencl_compile(queue, source, options, name, log, &error);
    if (!kernel)
        return g_variant_new(REPLY, error->domain == POINT_ERROR ? error->message : "", log->str);

    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(release_buffer);
    cl_event event;
    if (bind_zeros(queue, kernel, arguments, buffers) &&
        opencl_enqueue(queue, kernel, grid, block, &event, NULL)) {
        opencl.clFlush(queue->queue);
        await_launch(event);
    }
    opencl.clReleaseKernel(kernel);
    return g_variant_new(REPLY, "", "");
}

bool precompiler_serve(const char *number, GError **error)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "gpudse"); /* for top, in place of "exe" */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    OpenclQueue queue;
    bool open = opencl_queue_open(&queue, number, error);
    for (GVariant *request; open && (request = receive_message(stdin)); g_variant_unref(request))
        send_message(STDIN_FILENO, answer(&queue, request));
    opencl_queue_close(&queue);
    return open;
}
