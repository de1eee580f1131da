#include "measure/pipeline.h"

#include "measure/uplink.h"

#include <math.h>

/* Runs go on while the coordinator stores earlier ones, but no more than this many seconds of them
 * are ever at risk of being lost with it. */
#define MOST_UNSTORED 0.05

typedef enum { WAITING, BUILDING, BUILT, RUNNING, SENT, STAGES } Stage;

typedef struct {
    double id;
    Value *point;
    bool urgent;
    double start_by; /* in seconds of the monotonic clock, as is the next */
    double entered;  /* its stage */
    Stage stage;
    bool preparing; /* the first part of RUNNING */
    void *built;
    Outcome *outcome;
    double seconds;
    double at_risk;
} Job;

struct Pipeline {
    const Space *space;
    const Backend *backend;
    void *state;
    const BackendInfo *info;
    int builders;
    GMutex lock;
    GCond can_build, can_run;
    GQueue jobs;
    size_t count[STAGES];
    bool finished;
};

static double now(void)
{
    return (double)g_get_monotonic_time() / G_TIME_SPAN_SECOND;
}

Pipeline *pipeline_new(const Space *space, const Backend *backend, void *state,
                       const BackendInfo *info, int jobs)
{
    Pipeline *pipeline = g_new(Pipeline, 1);
    *pipeline = (Pipeline){.space = space, .backend = backend, .state = state, .info = info};
    pipeline->builders = info->no_build ? 0 : jobs;
    g_mutex_init(&pipeline->lock);
    g_cond_init(&pipeline->can_build);
    g_cond_init(&pipeline->can_run);
    return pipeline;
}

static void job_free(void *data)
{
    Job *job = data;
    outcome_free(job->outcome);
    g_free(job->point);
    g_free(job);
}

void pipeline_free(Pipeline *pipeline)
{
    g_queue_clear_full(&pipeline->jobs, job_free);
    g_mutex_clear(&pipeline->lock);
    g_cond_clear(&pipeline->can_build);
    g_cond_clear(&pipeline->can_run);
    g_free(pipeline);
}

/* Where runs are timed on the host, builds and runs take turns in batches. */
static Job *next_to_build(const Pipeline *pipeline)
{
    for (GList *item = pipeline->jobs.head; item; item = item->next) {
        Job *job = item->data;
        if (job->stage != WAITING)
            continue;
        bool our_turn = pipeline->count[BUILDING] || !pipeline->count[BUILT] || job->urgent;
        return !pipeline->info->times_host || (!pipeline->count[RUNNING] && our_turn) ? job : NULL;
    }
    return NULL;
}

static Job *next_to_run(const Pipeline *pipeline)
{
    if (pipeline->info->times_host && pipeline->count[BUILDING])
        return NULL;
    Job *next = NULL;
    double at_risk = 0;
    for (GList *item = pipeline->jobs.head; item; item = item->next) {
        Job *job = item->data;
        if (job->urgent && job->stage < BUILT)
            return NULL;
        if (job->stage == BUILT && !next)
            next = job;
        at_risk += job->at_risk;
    }
    return at_risk < MOST_UNSTORED ? next : NULL;
}

/* One thread of each kind is enough: when it takes its job, it wakes the next. */
static void wake(Pipeline *pipeline)
{
    if (next_to_build(pipeline))
        g_cond_signal(&pipeline->can_build);
    if (next_to_run(pipeline))
        g_cond_signal(&pipeline->can_run);
}

static void enter(Pipeline *pipeline, Job *job, Stage stage)
{
    pipeline->count[job->stage]--;
    pipeline->count[stage]++;
    job->stage = stage;
    job->entered = now();
    wake(pipeline);
}

static GString *job_message(MessageKind kind, const Job *job, double seconds,
                            const Outcome *outcome)
{
    GString *message = g_string_new(NULL);
    wire_begin(message, kind);
    wire_number(message, job->id);
    wire_number(message, seconds);
    if (outcome)
        wire_outcome(message, outcome);
    wire_end(message);
    return message;
}

/* The result of a job whose present call never returns, for the reason WHY. */
static GString *abandon_message(MessageKind kind, const Job *job, RunStatus status, const char *why)
{
    g_autoptr(Outcome) outcome = outcome_new();
    outcome->restart = true;
    outcome->lost = job->preparing;
    if (job->stage == BUILDING)
        outcome_fail(outcome, RUN_BUILD_FAILED, "the build %s", why);
    else if (job->preparing)
        outcome_fail(outcome, status, "the reference point %s; name another under 'verify'", why);
    else
        outcome_fail(outcome, status, "the run %s", why);
    return job_message(kind, job, job->seconds + now() - job->entered, outcome);
}

/* Call the back end for JOB's stage, without the lock. */
static void call_backend(Pipeline *pipeline, Job *job)
{
    static const char crashed[] = "crashed the worker";
    const Backend *backend = pipeline->backend;
    if (job->stage == RUNNING && pipeline->info->faults_anywhere) {
        g_autoptr(GString) will = abandon_message(MESSAGE_WILL, job, RUN_CRASHED, crashed);
        uplink_send(will);
    }
    g_autoptr(GString) on_fault = abandon_message(MESSAGE_RESULT, job, RUN_CRASHED, crashed);
    uplink_on_fault(on_fault);
    if (job->stage == BUILDING)
        job->built = backend->build(pipeline->state, job->point, job->outcome);
    else if (job->preparing)
        backend->prepare(pipeline->state, job->built, job->outcome);
    else
        backend->run(pipeline->state, job->point, job->built, job->outcome);
    uplink_on_fault(NULL);
}

/* Returns false if the job was too late. */
static bool perform(Pipeline *pipeline, Job *job)
{
    if (now() >= job->start_by)
        return false;
    call_backend(pipeline, job);
    if (job->preparing && job->outcome->status == RUN_OK) {
        g_mutex_lock(&pipeline->lock);
        job->preparing = false;
        job->entered = now();
        g_mutex_unlock(&pipeline->lock);
        call_backend(pipeline, job);
    }
    return true;
}

/* Take JOB through the stage DOING. The lock is held on entry and on return. */
static void advance(Pipeline *pipeline, Job *job, Stage doing)
{
    job->preparing = doing == RUNNING && pipeline->backend->prepare;
    enter(pipeline, job, doing);
    g_mutex_unlock(&pipeline->lock);
    bool in_time = perform(pipeline, job);
    const Outcome *outcome = job->outcome;
    bool fatal = outcome->lost || outcome->restart;
    if (doing == RUNNING && job->built && !fatal)
        pipeline->backend->release(pipeline->state, job->built);
    g_mutex_lock(&pipeline->lock);

    double seconds = now() - job->entered;
    job->seconds += seconds;
    if (doing == BUILDING && in_time && outcome->status == RUN_OK && !fatal) {
        enter(pipeline, job, BUILT);
        return;
    }
    /* After a failure the coordinator may want to check the device before anything else runs. */
    bool failed = outcome->status != RUN_OK && outcome->status != RUN_INVALID;
    job->at_risk = doing == BUILDING ? 0 : failed ? INFINITY : seconds;
    g_autoptr(GString) message = job_message(in_time ? MESSAGE_RESULT : MESSAGE_LATE, job,
                                             job->seconds, in_time ? outcome : NULL);
    if (fatal)
        uplink_exit(message);
    enter(pipeline, job, SENT);
    g_mutex_unlock(&pipeline->lock);
    uplink_send(message);
    g_mutex_lock(&pipeline->lock);
}

static void *serve(Pipeline *pipeline, Job *(*next)(const Pipeline *), GCond *can, Stage doing)
{
    g_mutex_lock(&pipeline->lock);
    while (!pipeline->finished) {
        Job *job = next(pipeline);
        if (job)
            advance(pipeline, job, doing);
        else
            g_cond_wait(can, &pipeline->lock);
    }
    g_mutex_unlock(&pipeline->lock);
    return NULL;
}

static void *build_jobs(void *data)
{
    Pipeline *pipeline = data;
    return serve(pipeline, next_to_build, &pipeline->can_build, BUILDING);
}

static void *run_jobs(void *data)
{
    Pipeline *pipeline = data;
    return serve(pipeline, next_to_run, &pipeline->can_run, RUNNING);
}

void pipeline_work(Pipeline *pipeline)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (int i = 0; i < pipeline->builders; i++)
        g_ptr_array_add(threads, g_thread_new("build", build_jobs, pipeline));
    for (int i = 1; i < pipeline->info->parallel; i++)
        g_ptr_array_add(threads, g_thread_new("run", run_jobs, pipeline));
    run_jobs(pipeline);
    for (size_t i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}

static void add_job(Pipeline *pipeline, Message *message)
{
    Job *job = g_new0(Job, 1);
    job->id = message_number(message);
    job->urgent = message_number(message);
    job->start_by = now() + message_number(message);
    job->point = message_point(message, pipeline->space->n_parameters);
    job->outcome = outcome_new();
    job->stage = pipeline->builders ? WAITING : BUILT;
    pipeline->count[job->stage]++;
    g_queue_push_nth(&pipeline->jobs, job, job->urgent ? 0 : -1);
}

static void forget_job(Pipeline *pipeline, double id)
{
    for (GList *item = pipeline->jobs.head; item; item = item->next) {
        Job *job = item->data;
        if (job->id == id && job->stage == SENT) {
            pipeline->count[SENT]--;
            g_queue_delete_link(&pipeline->jobs, item);
            job_free(job);
            return;
        }
    }
}

void pipeline_receive(Pipeline *pipeline, Inbox *inbox)
{
    g_mutex_lock(&pipeline->lock);
    for (Message *message; (message = inbox_next(inbox)); message_free(message))
        if (message->kind == MESSAGE_JOB)
            add_job(pipeline, message);
        else if (message->kind == MESSAGE_STORED)
            forget_job(pipeline, message_number(message));
    wake(pipeline);
    g_mutex_unlock(&pipeline->lock);
}

bool pipeline_watch(Pipeline *pipeline)
{
    const double limits[STAGES] = {
        [BUILDING] = pipeline->info->build_timeout, [RUNNING] = pipeline->info->run_timeout};
    g_mutex_lock(&pipeline->lock);
    for (GList *item = pipeline->jobs.head; item; item = item->next) {
        const Job *job = item->data;
        double limit = limits[job->stage];
        if (limit > 0 && now() - job->entered > limit)
            uplink_exit(abandon_message(MESSAGE_RESULT, job, RUN_TIMEOUT,
                                        g_strdup_printf("passed its limit of %g s", limit)));
    }
    bool busy = pipeline->jobs.length > pipeline->count[SENT];
    g_mutex_unlock(&pipeline->lock);
    return busy;
}

bool pipeline_finish(Pipeline *pipeline)
{
    g_mutex_lock(&pipeline->lock);
    bool idle = pipeline->finished = pipeline->jobs.length == pipeline->count[SENT];
    g_cond_broadcast(&pipeline->can_build);
    g_cond_broadcast(&pipeline->can_run);
    g_mutex_unlock(&pipeline->lock);
    return idle;
}
