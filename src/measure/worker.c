#include "measure/worker.h"

#include "measure/pipeline.h"
#include "measure/uplink.h"

#include <omp.h>
#include <poll.h>
#include <stdatomic.h>

enum { WATCH_INTERVAL_MS = 200 };

typedef struct {
    int in;
    Inbox inbox;
    Pipeline *_Atomic pipeline; /* NULL while the back end opens */
} Worker;

/* Wait up to TIMEOUT_MS for input, and read it. False once there can be no more. */
static bool await_input(Worker *worker, int timeout_ms)
{
    struct pollfd fds[] = {{worker->in, POLLIN, 0}, {uplink_stop_fd(), POLLIN, 0}};
    poll(fds, G_N_ELEMENTS(fds), timeout_ms);
    if (fds[1].revents)
        uplink_exit(NULL);
    return !worker->inbox.damaged && (!fds[0].revents || inbox_read(&worker->inbox, worker->in));
}

static void say_alive(int64_t *last)
{
    if (g_get_monotonic_time() - *last < ALIVE_INTERVAL)
        return;
    *last = g_get_monotonic_time();
    g_autoptr(GString) message = g_string_new(NULL);
    wire_begin(message, MESSAGE_ALIVE);
    wire_end(message);
    uplink_send(message);
}

/* The one thread that is never stuck in a back end, so it is the one that ends the worker. */
static void *listen_to_coordinator(void *data)
{
    Worker *worker = data;
    int64_t last_alive = g_get_monotonic_time();
    for (bool busy = false; await_input(worker, busy ? WATCH_INTERVAL_MS : -1);) {
        if (!worker->pipeline)
            continue;
        pipeline_receive(worker->pipeline, &worker->inbox);
        busy = pipeline_watch(worker->pipeline);
        say_alive(&last_alive);
    }
    if (!worker->pipeline || !pipeline_finish(worker->pipeline))
        uplink_exit(NULL);
    return NULL;
}

G_NORETURN static void refuse(const GError *error)
{
    GString *message = g_string_new(NULL);
    wire_begin(message, MESSAGE_REFUSED);
    wire_number(message, error->domain == GPUDSE_ERROR ? error->code : ERROR_FAILED);
    wire_text(message, error->message);
    wire_end(message);
    uplink_exit(message);
}

static void say_ready(const BackendOptions *options, const BackendInfo *info)
{
    g_autoptr(GString) message = g_string_new(NULL);
    wire_begin(message, MESSAGE_READY);
    wire_number(message, options->jobs);
    wire_info(message, info);
    wire_end(message);
    uplink_send(message);
}

static void serve(Worker *worker, Message *open)
{
    GThread *listener = g_thread_new("listen", listen_to_coordinator, worker);
    g_autoptr(GError) error = NULL;
    g_autoptr(Space) space = message_space(open, &error);
    const Backend *backend = space ? backend_find(space, &error) : NULL;
    BackendOptions options;
    message_options(open, &options);
    if (!options.jobs)
        options.jobs = omp_get_num_procs();
    g_auto(BackendInfo) info = {0};
    void *state = backend ? backend_open(backend, space, &options, &info, &error) : NULL;
    if (!state)
        refuse(error);

    worker->pipeline = pipeline_new(space, backend, state, &info, options.jobs);
    say_ready(&options, &info);
    pipeline_work(worker->pipeline);
    g_thread_join(listener);
    pipeline_free(worker->pipeline);
    backend->close(state);
}

bool worker_serve(GError **error)
{
    Worker worker = {.in = uplink_open(error)};
    if (worker.in < 0)
        return false;
    g_autoptr(Message) open = NULL;
    while (!open && await_input(&worker, -1))
        open = inbox_next(&worker.inbox);
    if (open)
        serve(&worker, open);
    inbox_clear(&worker.inbox);
    return true;
}
