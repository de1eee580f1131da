/* Worker health. A failed point and a failed machine look alike at first. So failures are stored as
 * they come, and after a few in a row the worker runs a point that worked before. If that fails
 * too, they are withdrawn and a new worker tries; if it works, they stand and the next check comes
 * later.
 *
 * A point that finds the disk full may have filled it. It is postponed and run again alone, and
 * only then is its failure stored, and checked at once. */
#include "measure/health.h"

#include "measure/progress.h"

#include <omp.h>
#include <signal.h>

enum {
    FIRST_PATIENCE = 3,
    MOST_PATIENCE = 24,
    MOST_ALARMS = 3,
    MOST_DEATHS = 8,
    MOST_FULL_DISKS = 24
};

#define LONGEST_SILENCE (12 * ALIVE_INTERVAL)

/* Workers on this host share its cores; a launched one counts its own. */
static int jobs_of_worker(const WorkerPool *pool)
{
    const MeasureOptions *options = pool->options;
    if (options->launcher)
        return options->jobs;
    return MAX((options->jobs ? options->jobs : omp_get_num_procs()) / (int)pool->n_workers, 1);
}

bool health_launch(WorkerPool *pool, Worker *worker, GError **error)
{
    const MeasureOptions *options = pool->options;
    worker->link = link_start(options->launcher, worker->number, error);
    if (!worker->link)
        return false;
    worker->patience = MAX(worker->patience, FIRST_PATIENCE);
    GString *out = worker->link->outbox;
    wire_begin(out, MESSAGE_OPEN);
    wire_space(out, pool->space);
    wire_options(out, &(BackendOptions){worker->device, options->counters, options->seed,
                                        jobs_of_worker(pool), options->verbose, worker->setbacks});
    wire_end(out);
    link_flush(worker->link);
    return true;
}

/* Its oldest point goes last of all, so that one that kills workers holds up no other. */
static Ending dismiss(WorkerPool *pool, Worker *worker)
{
    for (Task *task; (task = g_queue_pop_tail(&worker->tasks));)
        if (task->check)
            g_free(task);
        else
            g_queue_push_tail(&pool->waiting, task);
    g_array_set_size(worker->answers, 0);
    g_clear_pointer(&worker->will, message_free);
    worker->ready = worker->retiring = worker->checking = false;
    progress_hide();
    return worker->link ? link_stop(g_steal_pointer(&worker->link)) : (Ending){0};
}

static bool withdraw_failures(WorkerPool *pool, Worker *worker, GError **error)
{
    for (Task *task; (task = g_queue_pop_tail(&worker->failures));) {
        g_queue_push_head(&pool->waiting, task);
        if (!pool->sink->withdraw(pool->sink->data, task->id, task->status, error))
            return false;
    }
    return true;
}

bool health_give_up(WorkerPool *pool, Worker *worker, const char *why, GError **error)
{
    if (!withdraw_failures(pool, worker, error))
        return false;
    dismiss(pool, worker);
    bool others = false;
    for (size_t i = 0; i < pool->n_workers; i++)
        others |= pool->workers[i].link != NULL;
    /* A local worker that cannot even start is a mistake in the options. */
    if (!pool->sink && !(others && pool->options->launcher))
        return error_fail(error, "%s", why);
    if (!others)
        return error_fail(error, "stopped, and the unfinished points stay pending: %s", why);
    notice("going on without worker %d: %s", worker->number, why);
    return true;
}

/* The first line of ONE that OTHER lacks, or NULL. */
static char *line_missing(const char *one, const char *other)
{
    g_auto(GStrv) lines = g_strsplit(one, "\n", -1);
    g_auto(GStrv) others = g_strsplit(other, "\n", -1);
    for (char **line = lines; *line; line++)
        if (!g_strv_contains((const char *const *)others, *line))
            return g_strdup(*line);
    return NULL;
}

static char *describe_difference(const char *ours, const char *theirs)
{
    g_autofree char *had = line_missing(ours, theirs), *has = line_missing(theirs, ours);
    return g_strdup_printf("a worker found '%s' where the others, or earlier ones, had '%s'; "
                           "such results are never mixed",
                           has ? has : "", had ? had : "");
}

bool health_admit(WorkerPool *pool, Worker *worker, Message *ready, GError **error)
{
    if (worker->ready)
        return error_fail(error, "the launcher started several copies of a worker; have it start "
                                 "one, as 'srun -n1' does, and ask for more with --workers");
    BackendInfo *info = &worker->info;
    backend_info_clear(info);
    worker->jobs = (int)message_number(ready);
    message_info(ready, info);
    if (!pool->info.fingerprint) {
        pool->info = (BackendInfo){.device = g_strdup(info->device),
                                   .driver = g_strdup(info->driver),
                                   .fingerprint = g_strdup(info->fingerprint),
                                   .deterministic = info->deterministic};
        pool->width = MAX(info->parallel, info->no_build ? 1 : worker->jobs);
    }
    worker->ready = g_str_equal(info->fingerprint, pool->info.fingerprint);
    g_autoptr(GError) conflict = NULL;
    if (worker->ready && file_states_merge(pool->files, info->files, &conflict))
        return true;
    g_autofree char *why = conflict
                               ? g_strdup(conflict->message)
                               : describe_difference(pool->info.fingerprint, info->fingerprint);
    return health_give_up(pool, worker, why, error);
}

static bool is_crash(Ending ending)
{
    int signal = ending.signal ? ending.signal : ending.status - SIGNAL_BASE;
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP;
}

/* The waiting task that a dismissed worker's WILL is about, which stops waiting; or NULL. */
static Task *take_heir(WorkerPool *pool, Message *will)
{
    double id = message_number(will);
    for (GList *item = pool->waiting.head; item; item = item->next) {
        Task *task = item->data;
        if (task->id == id) {
            g_queue_delete_link(&pool->waiting, item);
            return task;
        }
    }
    return NULL;
}

static bool execute_will(WorkerPool *pool, Worker *worker, Task *task, Message *will,
                         GError **error)
{
    double seconds = message_number(will);
    g_autoptr(Outcome) outcome = message_outcome(will);
    if (!health_judge(pool, worker, task, &(Result){task->point, outcome, seconds, &worker->info},
                      error))
        return false;
    worker->retiring = false;
    return outcome->lost || health_launch(pool, worker, error); /* an alarm has seen to that */
}

bool health_attend(WorkerPool *pool, Worker *worker, GError **error)
{
    const Link *link = worker->link;
    bool awaited = worker->tasks.length || worker->retiring;
    bool silent = awaited && g_get_monotonic_time() - link->heard > LONGEST_SILENCE;
    bool garbled = link->inbox.damaged;
    if (!link->ended && !silent && !garbled)
        return true;

    bool expected = worker->retiring;
    g_autoptr(Message) will = g_steal_pointer(&worker->will);
    Ending ending = dismiss(pool, worker);
    Task *heir = will && !expected && is_crash(ending) ? take_heir(pool, will) : NULL;
    if (heir)
        return execute_will(pool, worker, heir, will, error);
    g_autofree char *how = ending_describe(ending);
    const char *cause = silent    ? "it fell silent"
                        : garbled ? "other output got into its messages"
                                  : how;
    bool never_started = !worker->info.fingerprint && !ending.signal;
    if (never_started || ++worker->deaths == MOST_DEATHS) {
        g_autofree char *why = g_strdup_printf(
            "%s (%s)",
            never_started ? "a worker did not start" : "workers keep ending without a result",
            cause);
        return health_give_up(pool, worker, why, error);
    }
    if (!expected)
        notice("worker %d was lost (%s); its points will be measured again", worker->number, cause);
    return health_launch(pool, worker, error);
}

/* Something says that the machine has failed, and not the points. */
static bool raise_alarm(WorkerPool *pool, Worker *worker, const char *why, GError **error)
{
    if (!withdraw_failures(pool, worker, error))
        return false;
    if (++worker->alarms == MOST_ALARMS)
        return health_give_up(pool, worker, why, error);
    dismiss(pool, worker);
    if (worker->alarms == 1)
        notice("worker %d starts afresh: %s", worker->number, why);
    return health_launch(pool, worker, error);
}

static bool judge_check(WorkerPool *pool, Worker *worker, const Result *result, GError **error)
{
    worker->checking = false;
    const Outcome *outcome = result->outcome;
    worker->suspect = outcome->status != RUN_OK;
    if (!worker->suspect) {
        worker->full_disks = 0;
        if (worker->failures.length)
            worker->patience = MIN(2 * worker->patience, MOST_PATIENCE);
        g_queue_clear_full(&worker->failures, g_free);
        return true;
    }
    g_autofree char *point =
        space_format_point(pool->space, result->point, pool->space->n_parameters);
    g_autofree char *why =
        g_strdup_printf("%s, since %s worked before and now fails (%s: %s)",
                        outcome->no_room ? "the disk is full" : "the device seems to be gone",
                        point, run_status_name(outcome->status), outcome->note->str);
    return raise_alarm(pool, worker, why, error);
}

/* Takes TASK. */
static bool postpone(WorkerPool *pool, Worker *worker, Task *task, const char *note, GError **error)
{
    if (!pool->no_room) {
        progress_hide();
        notice("a point found the disk full, and stays pending for now: %s", note);
    }
    g_free(pool->no_room);
    pool->no_room = g_strdup_printf("the disk is full; make room, or set TMPDIR (%s)", note);
    task->postponed = true;
    g_queue_push_tail(&pool->postponed, task);
    worker->full_disks++;
    worker->suspect |= pool->proven && worker->full_disks >= FIRST_PATIENCE;
    return pool->proven || worker->full_disks < MOST_FULL_DISKS ||
           health_give_up(pool, worker, pool->no_room, error);
}

bool health_judge(WorkerPool *pool, Worker *worker, Task *task, const Result *result,
                  GError **error)
{
    g_autofree Task *owned = task;
    const Outcome *outcome = result->outcome;
    g_autoptr(GError) conflict = NULL;
    if (!file_states_merge(pool->files, outcome->files->str, &conflict)) {
        g_queue_push_tail(&worker->tasks, g_steal_pointer(&owned));
        return health_give_up(pool, worker, conflict->message, error);
    }
    if (outcome->lost) {
        worker->setbacks += outcome->restart;
        g_queue_push_tail(&worker->tasks, g_steal_pointer(&owned));
        return raise_alarm(pool, worker, outcome->note->str, error);
    }
    worker->deaths = 0;
    worker->has_worked |= outcome->status == RUN_OK;
    if (task->check)
        return judge_check(pool, worker, result, error);

    worker->retiring |= outcome->restart;
    if (outcome->no_room && !task->postponed)
        return postpone(pool, worker, g_steal_pointer(&owned), outcome->note->str, error);
    worker->suspect |= outcome->no_room;
    task->status = outcome->status;
    task->id = pool->sink->add(pool->sink->data, result, error);
    if (!task->id)
        return false;
    if (task->status == RUN_OK) {
        health_remember(pool, task->point, result->seconds);
        g_queue_clear_full(&worker->failures, g_free);
        worker->alarms = worker->full_disks = 0;
    } else if (outcome->no_room || (task->status != RUN_INVALID && !pool->info.deterministic)) {
        g_queue_push_tail(&worker->failures, g_steal_pointer(&owned));
    }
    return true;
}

bool health_needs_check(const WorkerPool *pool, const Worker *worker)
{
    bool last_chance = !worker->tasks.length && !pool->waiting.length;
    bool untried = pool->n_workers > 1 && !worker->has_worked; /* it may be a bad node */
    size_t enough = untried ? 1 : last_chance ? FIRST_PATIENCE : worker->patience;
    return pool->proven && !worker->checking &&
           (worker->suspect || worker->failures.length >= enough);
}

void health_remember(WorkerPool *pool, const Value *point, double seconds)
{
    if (pool->proven && !(seconds < pool->proven_seconds))
        return;
    g_free(pool->proven);
    pool->proven = g_memdup2(point, pool->space->n_parameters * sizeof *point);
    pool->proven_seconds = seconds;
}
