#include "measure/health.h"

#include <math.h>

enum { TICK_MS = 200, MOST_AHEAD = 256, BATCHES_AHEAD = 4 };

/* Quick runs are handed out this many seconds ahead, so that no commit leaves a worker idle. */
#define SECONDS_AHEAD 0.1

static Task *task_new(const WorkerPool *pool, const Value *point)
{
    size_t bytes = pool->space->n_parameters * sizeof *point;
    Task *task = g_malloc0(sizeof *task + bytes);
    memcpy(task->point, point, bytes);
    return task;
}

static void assign(WorkerPool *pool, Worker *worker, Task *task, int64_t deadline)
{
    Link *link = worker->link;
    if (!worker->tasks.length)
        link->heard = g_get_monotonic_time();
    task->id = ++pool->last_id;
    g_queue_push_tail(&worker->tasks, task);
    wire_begin(link->outbox, MESSAGE_JOB);
    wire_number(link->outbox, task->id);
    wire_number(link->outbox, task->check);
    wire_number(link->outbox, (double)(deadline - g_get_monotonic_time()) / G_TIME_SPAN_SECOND);
    wire_point(link->outbox, task->point, pool->space->n_parameters);
    wire_end(link->outbox);
}

static size_t unfinished(const WorkerPool *pool)
{
    /* Until some point has worked, nothing could tell whose fault a full disk is. */
    size_t count = pool->waiting.length + (pool->proven ? pool->postponed.length : 0);
    for (size_t i = 0; i < pool->n_workers; i++)
        count += pool->workers[i].tasks.length;
    return count;
}

/* How many tasks WORKER should hold: enough to stay busy, but near the end no more than SHARE. */
static size_t capacity(const WorkerPool *pool, const Worker *worker, size_t share)
{
    size_t parallel = worker->info.parallel;
    size_t building = worker->info.no_build ? 0 : BATCHES_AHEAD * worker->jobs;
    size_t quick = (size_t)fmin(parallel * SECONDS_AHEAD / pool->run_seconds, MOST_AHEAD);
    return MIN(parallel + MAX(building, quick), MAX(share, 1));
}

static void hand_out(WorkerPool *pool, int64_t deadline)
{
    size_t alive = 0;
    for (size_t i = 0; i < pool->n_workers; i++)
        alive += pool->workers[i].link != NULL;
    size_t share = (unfinished(pool) + alive - 1) / alive;
    for (Worker *worker = pool->workers; worker < pool->workers + pool->n_workers; worker++) {
        if (!worker->ready || worker->retiring)
            continue;
        if (health_needs_check(pool, worker)) {
            Task *task = task_new(pool, pool->proven);
            task->check = worker->checking = true;
            assign(pool, worker, task, INT64_MAX);
        }
        while (!worker->checking && pool->waiting.length &&
               worker->tasks.length < capacity(pool, worker, share))
            assign(pool, worker, g_queue_pop_head(&pool->waiting), deadline);
        if (!worker->tasks.length && pool->postponed.length && pool->proven)
            assign(pool, worker, g_queue_pop_head(&pool->postponed), deadline);
        link_flush(worker->link);
    }
}

static void acknowledge(Worker *worker)
{
    for (size_t i = 0; i < worker->answers->len; i++) {
        wire_begin(worker->link->outbox, MESSAGE_STORED);
        wire_number(worker->link->outbox, g_array_index(worker->answers, double, i));
        wire_end(worker->link->outbox);
    }
    g_array_set_size(worker->answers, 0);
    if (worker->link)
        link_flush(worker->link);
}

static Task *take_task(Worker *worker, double id)
{
    for (GList *item = worker->tasks.head; item; item = item->next) {
        Task *task = item->data;
        if (task->id == id) {
            g_queue_delete_link(&worker->tasks, item);
            g_array_append_val(worker->answers, id);
            return task;
        }
    }
    return NULL;
}

static bool take_result(WorkerPool *pool, Worker *worker, Message *message, GError **error)
{
    Task *task = take_task(worker, message_number(message));
    if (!task || message->kind == MESSAGE_LATE) {
        g_free(task);
        return true;
    }
    double seconds = message_number(message);
    g_autoptr(Outcome) outcome = message_outcome(message);
    if (outcome->status == RUN_OK)
        pool->run_seconds =
            isinf(pool->run_seconds) ? seconds : (7 * pool->run_seconds + seconds) / 8;
    return health_judge(pool, worker, task, &(Result){task->point, outcome, seconds, &worker->info},
                        error);
}

static bool take_refusal(WorkerPool *pool, Worker *worker, Message *message, GError **error)
{
    bool bad_usage = message_number(message) == ERROR_USAGE;
    const char *why = message_text(message);
    return bad_usage ? error_usage(error, "%s", why) : health_give_up(pool, worker, why, error);
}

static void keep_will(Worker *worker, Message *will)
{
    g_clear_pointer(&worker->will, message_free);
    worker->will = will;
}

static bool take_messages(WorkerPool *pool, Worker *worker, GError **error)
{
    while (worker->link) {
        g_autoptr(Message) message = inbox_next(&worker->link->inbox);
        if (!message)
            return health_attend(pool, worker, error);
        bool ok = true;
        if (message->kind == MESSAGE_READY)
            ok = health_admit(pool, worker, message, error);
        else if (message->kind == MESSAGE_REFUSED)
            ok = take_refusal(pool, worker, message, error);
        else if (message->kind == MESSAGE_WILL)
            keep_will(worker, g_steal_pointer(&message));
        else if (message->kind == MESSAGE_RESULT || message->kind == MESSAGE_LATE)
            ok = take_result(pool, worker, message, error);
        if (!ok)
            return false;
    }
    return true;
}

/* Wait a moment for the workers, and act on what they say. */
static bool listen_to_workers(WorkerPool *pool, GError **error)
{
    g_autofree struct pollfd *fds = g_new(struct pollfd, LINK_FDS * pool->n_workers);
    for (size_t i = 0; i < pool->n_workers; i++)
        link_prepare(pool->workers[i].link, fds + LINK_FDS * i);
    poll(fds, LINK_FDS * pool->n_workers, TICK_MS);
    for (size_t i = 0; i < pool->n_workers; i++)
        if (pool->workers[i].link)
            link_transfer(pool->workers[i].link, fds + LINK_FDS * i);
    for (size_t i = 0; i < pool->n_workers; i++)
        if (!take_messages(pool, &pool->workers[i], error))
            return false;
    return true;
}

/* Failures that still want a check keep the call going, so that they can be withdrawn. */
static bool has_work(const WorkerPool *pool)
{
    for (size_t i = 0; i < pool->n_workers; i++)
        if (pool->workers[i].ready && health_needs_check(pool, &pool->workers[i]))
            return true;
    return unfinished(pool) > 0;
}

static bool commit(const Sink *sink, GError **error)
{
    return !sink->commit || sink->commit(sink->data, error);
}

static bool look_up(WorkerPool *pool, const Points *points, GError **error)
{
    for (size_t i = 0; i < points->count; i++) {
        g_autoptr(Outcome) outcome = outcome_new();
        Result result = {points_row(points, i), outcome, NAN, &pool->info};
        pool->backend->run(pool->recording, result.point, NULL, outcome);
        if (!pool->sink->add(pool->sink->data, &result, error))
            return false;
    }
    return commit(pool->sink, error);
}

bool pool_measure(WorkerPool *pool, const Points *points, int64_t deadline, const Sink *sink,
                  GError **error)
{
    pool->sink = sink;
    if (g_get_monotonic_time() >= deadline)
        return true;
    if (pool->recording)
        return look_up(pool, points, error);
    for (size_t i = 0; i < points->count; i++)
        g_queue_push_tail(&pool->waiting, task_new(pool, points_row(points, i)));
    hand_out(pool, deadline);
    while (has_work(pool)) {
        bool ok = listen_to_workers(pool, error);
        if (g_get_monotonic_time() >= deadline) {
            g_queue_clear_full(&pool->waiting, g_free);
            g_queue_clear_full(&pool->postponed, g_free);
        }
        if (ok)
            hand_out(pool, deadline);
        if (!commit(sink, ok ? error : NULL) || !ok)
            return false;
        for (size_t i = 0; i < pool->n_workers; i++)
            acknowledge(&pool->workers[i]);
    }
    return true;
}

/* Launched workers may wait long in a queue, so the first is enough. */
static bool can_begin(const WorkerPool *pool)
{
    size_t ready = 0;
    for (size_t i = 0; i < pool->n_workers; i++)
        ready += pool->workers[i].ready;
    return ready >= (pool->options->launcher ? 1 : pool->n_workers);
}

static bool check_devices(const WorkerPool *pool, GError **error)
{
    const MeasureOptions *options = pool->options;
    size_t count = g_strv_length(pool->devices);
    for (char **device = pool->devices; *device; device++)
        if (!*g_strstrip(*device))
            count = 0;
    if (options->devices && !count)
        return error_usage(error, "--devices takes a list such as 0,1, not '%s'", options->devices);
    if (options->workers && (size_t)options->workers < count)
        return error_usage(error, "--workers=%d leaves some of the %zu devices idle",
                           options->workers, count);
    for (size_t i = 0; i < count && !options->launcher; i++)
        if ((size_t)options->workers > count ||
            g_strv_contains((const char *const *)pool->devices + i + 1, pool->devices[i]))
            return error_usage(error, "two workers cannot share device %s", pool->devices[i]);
    return true;
}

static bool start_workers(WorkerPool *pool, GError **error)
{
    const MeasureOptions *options = pool->options;
    pool->devices = g_strsplit(options->devices ? options->devices : "", ",", -1);
    if (!check_devices(pool, error))
        return false;
    size_t n_devices = g_strv_length(pool->devices);
    pool->n_workers = options->workers ? (size_t)options->workers : MAX(n_devices, 1);
    pool->workers = g_new0(Worker, pool->n_workers);
    for (size_t i = 0; i < pool->n_workers; i++)
        pool->workers[i] = (Worker){.number = (int)i,
                                    .device = n_devices ? pool->devices[i % n_devices] : NULL,
                                    .answers = g_array_new(false, false, sizeof(double))};
    for (size_t i = 0; i < pool->n_workers; i++)
        if (!health_launch(pool, &pool->workers[i], error))
            return false;
    while (!can_begin(pool))
        if (!listen_to_workers(pool, error))
            return false;
    return true;
}

WorkerPool *pool_start(const Space *space, const MeasureOptions *options, GError **error)
{
    g_autoptr(WorkerPool) pool = g_new(WorkerPool, 1);
    *pool = (WorkerPool){
        .space = space, .options = options, .run_seconds = INFINITY, .files = file_states_new("")};
    pool->backend = backend_find(space, error);
    if (!pool->backend || !backend_check(space, error))
        return NULL;
    if (!pool->backend->recorded)
        return start_workers(pool, error) ? g_steal_pointer(&pool) : NULL;
    pool->recording = backend_open(pool->backend, space, &(BackendOptions){0}, &pool->info, error);
    return pool->recording ? g_steal_pointer(&pool) : NULL;
}

void pool_stop(WorkerPool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < pool->n_workers; i++)
        if (pool->workers[i].link)
            link_hang_up(pool->workers[i].link);
    for (size_t i = 0; i < pool->n_workers; i++) {
        Worker *worker = &pool->workers[i];
        if (worker->link)
            link_stop(worker->link);
        backend_info_clear(&worker->info);
        keep_will(worker, NULL);
        g_array_unref(worker->answers);
        g_queue_clear_full(&worker->tasks, g_free);
        g_queue_clear_full(&worker->failures, g_free);
    }
    if (pool->recording)
        pool->backend->close(pool->recording);
    backend_info_clear(&pool->info);
    g_queue_clear_full(&pool->waiting, g_free);
    g_queue_clear_full(&pool->postponed, g_free);
    g_free(pool->no_room);
    file_states_free(pool->files);
    g_strfreev(pool->devices);
    g_free(pool->workers);
    g_free(pool->proven);
    g_free(pool);
}

const BackendInfo *pool_info(const WorkerPool *pool)
{
    return &pool->info;
}

FileStates *pool_files(const WorkerPool *pool)
{
    return pool->files;
}

void pool_set_files(WorkerPool *pool, const char *fingerprint)
{
    file_states_free(pool->files);
    pool->files = file_states_new(fingerprint);
}

const Value *pool_proven(const WorkerPool *pool)
{
    return pool->proven;
}

bool pool_finish(const WorkerPool *pool, GError **error)
{
    return !pool->postponed.length ||
           error_fail(error, "the unfinished points stay pending: %s", pool->no_room);
}

size_t pool_width(const WorkerPool *pool)
{
    return MAX(pool->width * pool->n_workers, 1);
}

void pool_recall(WorkerPool *pool, const Value *point, RunStatus status, double seconds)
{
    if (pool->recording && !pool->info.deterministic) {
        g_autoptr(Outcome) taken = outcome_new(); /* so that the next run gets the next row */
        pool->backend->run(pool->recording, point, NULL, taken);
    } else if (status == RUN_OK && !isnan(seconds)) {
        health_remember(pool, point, seconds);
    }
}
