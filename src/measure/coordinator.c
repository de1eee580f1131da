#include "measure/measure.h"

#include "measure/collect.h"
#include "measure/progress.h"
#include "measure/reread.h"
#include "measure/submit.h"
#include "study/fingerprint_lines.h"

#include <gsl/gsl_randist.h>
#include <math.h>

enum { USUAL_ROUND = 16 }; /* of points submitted at a time */

struct Coordinator {
    Study *study;
    const Space *space;
    const MeasureOptions *options;
    MeasureOptions pool_options;
    WorkerPool *pool;
    Sink sink;
    size_t earlier;      /* runs that the revision had at the start */
    Points *known;       /* points with a good run, kept only if none is to be run twice */
    Points *outstanding; /* a row for each task of a job array that is still out */
    bool queue_is_full;
    Progress progress;
    bool uncommitted;
    bool broken; /* a change to the study has failed */
};

static bool begin_change(Coordinator *coordinator, GError **error)
{
    if (!coordinator->uncommitted)
        coordinator->uncommitted = study_begin(coordinator->study, error);
    return coordinator->uncommitted;
}

/* What the workers have learned goes into the same transaction as the runs that showed it. */
static bool store_files(Coordinator *coordinator, GError **error)
{
    Study *study = coordinator->study;
    FileStates *files = pool_files(coordinator->pool);
    if (!file_states_take_news(files))
        return true;
    g_autofree char *fingerprint = file_states_apply(files, study_fingerprint(study));
    return study_amend_revision(study, study_revision(study), fingerprint, error);
}

static bool store(Coordinator *coordinator, const NewRun *run, GError **error)
{
    coordinator->broken = !begin_change(coordinator, error) || !store_files(coordinator, error) ||
                          !study_add_run(coordinator->study, run, error);
    RunStatus status = study_last_fault(coordinator->study) ? RUN_NO_RESULT : run->status;
    coordinator->progress.runs[status] += !coordinator->broken && !run->nothing_new;
    return !coordinator->broken;
}

/* The first failure of each kind is worth a line: often it is a slip in the space file. */
static void mention_failure(const Coordinator *coordinator, const Result *result, int64_t id)
{
    const char *fault = study_last_fault(coordinator->study);
    const char *note = fault ? fault : result->outcome->note->str;
    RunStatus status = fault ? RUN_NO_RESULT : result->outcome->status;
    if (status == RUN_OK || status == RUN_INVALID || !*note ||
        coordinator->progress.runs[status] > 1)
        return;
    g_autofree char *point =
        space_format_point(coordinator->space, result->point, coordinator->space->n_parameters);
    progress_hide();
    notice("%s at %s: %s; see 'gpudse status %s --run=%" G_GINT64_FORMAT "'",
           run_status_name(status), point, note, study_path(coordinator->study), id);
}

static int64_t add_result(void *data, const Result *result, GError **error)
{
    Coordinator *coordinator = data;
    NewRun run = {.point = result->point,
                  .seconds = result->seconds,
                  .device = result->info->device,
                  .driver = result->info->driver};
    outcome_describe_run(result->outcome, &run);
    if (!store(coordinator, &run, error))
        return 0;
    if (coordinator->known && run.status == RUN_OK && !study_last_fault(coordinator->study))
        points_add(coordinator->known, run.point);
    int64_t id = study_last_run(coordinator->study);
    mention_failure(coordinator, result, id);
    return id;
}

static bool withdraw_result(void *data, int64_t id, RunStatus status, GError **error)
{
    Coordinator *coordinator = data;
    coordinator->progress.runs[status]--;
    coordinator->broken =
        !begin_change(coordinator, error) || !study_drop_run(coordinator->study, id, error);
    return !coordinator->broken;
}

static bool commit(void *data, GError **error)
{
    Coordinator *coordinator = data;
    if (coordinator->broken ||
        (coordinator->uncommitted && !study_commit(coordinator->study, error)))
        return false;
    coordinator->uncommitted = false;
    progress_update(&coordinator->progress);
    return true;
}

static bool recall_runs(Coordinator *coordinator, GError **error)
{
    g_autoptr(Runs) runs = study_runs(coordinator->study, RUNS_CURRENT, error);
    if (!runs)
        return false;
    coordinator->earlier = runs->count;
    g_clear_pointer(&coordinator->known, points_free);
    g_clear_pointer(&coordinator->outstanding, points_free);
    coordinator->outstanding = submit_outstanding(coordinator->study);
    if (coordinator_deterministic(coordinator))
        coordinator->known = points_new(coordinator->space->n_parameters);
    for (size_t i = 0; i < runs->count; i++) {
        const Value *point = points_row(runs->points, i);
        pool_recall(coordinator->pool, point, runs->status[i], runs->seconds[i]);
        if (coordinator->known && runs->status[i] == RUN_OK)
            points_add(coordinator->known, point);
    }
    return true;
}

static bool settle_revision(Coordinator *coordinator, GError **error)
{
    Study *study = coordinator->study;
    g_autofree char *before = g_strdup(study_fingerprint(study));
    g_autofree char *found = file_states_apply(pool_files(coordinator->pool), "");
    /* Tasks run on other devices than this host's, most likely on that of the earlier ones. */
    const BackendInfo *info = pool_info(coordinator->pool);
    g_autofree char *device =
        coordinator->options->submit && !info->deterministic ? fingerprint_device(before) : NULL;
    g_autofree char *fingerprint =
        device ? fingerprint_on_device(info->fingerprint, device) : g_strdup(info->fingerprint);
    if (!study_begin(study, error) || !reread_forget_patterns(study, fingerprint, error) ||
        !file_states_set_revision(study, fingerprint, found, error) ||
        !reread_metrics(study, before, error))
        return false;
    pool_set_files(coordinator->pool, study_fingerprint(study));
    return study_commit(study, error);
}

static bool check_options(const Space *space, const MeasureOptions *options, GError **error)
{
    if (options->submit && space->recorded)
        return error_usage(error, "a recorded table is only looked up, so leave out --submit");
    if (options->submit && options->devices)
        return error_usage(error, "with --submit, Slurm chooses the devices: ask for them as in "
                                  "--submit='sbatch --gpus=1'");
    if (options->submit && !options->submit[strspn(options->submit, " ")])
        return error_usage(error, "--submit takes a command, such as 'sbatch --time=8:00:00'");
    return true;
}

Coordinator *coordinator_start(Study *study, const MeasureOptions *options, GError **error)
{
    if (!check_options(study_space(study), options, error) || !study_claim(study, error) ||
        !submit_catch_up(study, error))
        return NULL;
    g_autoptr(Coordinator) coordinator = g_new0(Coordinator, 1);
    coordinator->study = study;
    coordinator->space = study_space(study);
    coordinator->options = options;
    coordinator->pool_options = *options;
    if (options->submit) /* one worker is enough to find the fingerprint */
        coordinator->pool_options.workers = 0;
    coordinator->sink = (Sink){add_result, withdraw_result, commit, coordinator};
    coordinator->pool = pool_start(coordinator->space, &coordinator->pool_options, error);
    if (!coordinator->pool || !settle_revision(coordinator, error) ||
        !recall_runs(coordinator, error))
        return NULL;
    coordinator->progress = (Progress){.started = g_get_monotonic_time(), .deadline = INT64_MAX};
    return g_steal_pointer(&coordinator);
}

void coordinator_stop(Coordinator *coordinator)
{
    if (!coordinator)
        return;
    pool_stop(coordinator->pool);
    if (!coordinator->uncommitted)
        progress_summarise(&coordinator->progress);
    points_free(coordinator->known);
    points_free(coordinator->outstanding);
    g_free(coordinator);
}

/* Give each of POINTS a copy of its latest run, which is all that another run could give. */
static bool copy_runs(Coordinator *coordinator, const Points *points, GError **error)
{
    g_autoptr(Runs) runs = study_runs(coordinator->study, RUNS_CURRENT, error);
    if (!runs)
        return false;
    g_autofree size_t *latest = g_new(size_t, runs->count); /* at each point's first run */
    for (size_t i = 0; i < runs->count; i++)
        latest[points_find(runs->points, points_row(runs->points, i))] = i;
    for (size_t i = 0; i < points->count; i++) {
        ssize_t first = points_find(runs->points, points_row(points, i));
        if (first < 0)
            continue; /* the deadline came first */
        NewRun run = {.point = points_row(points, i),
                      .status = runs->status[latest[first]],
                      .n_metrics = runs->metrics->width,
                      .names = (const char *const *)runs->names,
                      .metrics = points_row(runs->metrics, latest[first]),
                      .seconds = NAN,
                      .device = pool_info(coordinator->pool)->device,
                      .note = "a copy of the point's earlier run",
                      .nothing_new = coordinator->space->recorded};
        if (!store(coordinator, &run, error))
            return false;
    }
    return commit(coordinator, error);
}

/* A command such as "sbatch --wait" returns with the results there. */
static bool submit(Coordinator *coordinator, const Points *points, GError **error)
{
    if (!points->count || g_get_monotonic_time() >= coordinator->progress.deadline)
        return true;
    size_t accepted, earlier = coordinator->earlier;
    if (!submit_points(coordinator->study, coordinator->options, coordinator->pool, points,
                       &accepted, error) ||
        !submit_catch_up(coordinator->study, error) || !recall_runs(coordinator, error))
        return false;
    coordinator->queue_is_full = accepted < points->count;
    return coordinator_waiting(coordinator) || coordinator->earlier != earlier ||
           error_fail(error, "no task gave a result, and the points stay pending");
}

bool coordinator_measure(Coordinator *coordinator, const Points *points, GError **error)
{
    g_autoptr(Points) fresh = points_new(points->width);
    g_autoptr(Points) repeats = points_new(points->width);
    g_autoptr(Points) order = points_new(points->width);
    const Points *outstanding = coordinator->outstanding;
    g_autofree size_t *out = g_new0(size_t, outstanding->count); /* at each point's first row */
    for (size_t i = 0; i < outstanding->count; i++)
        out[points_find(outstanding, points_row(outstanding, i))]++;
    for (size_t i = 0; i < points->count; i++) {
        const Value *point = points_row(points, i);
        ssize_t row = points_find(outstanding, point);
        if (row >= 0 && (out[row] || coordinator->known)) {
            out[row] -= out[row] > 0;
            continue;
        }
        bool repeat = coordinator->known &&
                      (points_find(coordinator->known, point) >= 0 || !points_add(fresh, point));
        points_append(repeat ? repeats : order, point);
    }

    /* In a design's own order, a drifting machine would look like the effect of a parameter. */
    size_t done = progress_done(&coordinator->progress);
    g_autoptr(gsl_rng) rng = random_new(coordinator->options->seed, coordinator->earlier + done);
    if (order->count)
        gsl_ran_shuffle(rng, order->values, order->count, order->width * sizeof(Value));

    coordinator->progress.expected = MAX(coordinator->progress.expected, done + points->count);
    bool ok = (coordinator->options->submit
                   ? submit(coordinator, order, error)
                   : pool_measure(coordinator->pool, order, coordinator->progress.deadline,
                                  &coordinator->sink, error)) &&
              (!repeats->count || copy_runs(coordinator, repeats, error));
    progress_hide();
    return ok;
}

bool coordinator_waiting(const Coordinator *coordinator)
{
    return coordinator->outstanding->count || coordinator->queue_is_full;
}

bool coordinator_finish(const Coordinator *coordinator, GError **error)
{
    size_t out = coordinator->outstanding->count;
    if (out)
        notice("%zu point%s with Slurm; any later command collects the results, and this one goes "
               "on from there",
               out, out == 1 ? " is" : "s are");
    return pool_finish(coordinator->pool, error);
}

void coordinator_set_deadline(Coordinator *coordinator, int64_t deadline)
{
    coordinator->progress.deadline = deadline;
}

void coordinator_expect(Coordinator *coordinator, size_t runs)
{
    size_t done = progress_done(&coordinator->progress);
    coordinator->progress.expected = done + MIN(runs, SIZE_MAX - done);
}

size_t coordinator_width(const Coordinator *coordinator)
{
    const MeasureOptions *options = coordinator->options;
    if (options->submit)
        return options->workers ? (size_t)options->workers : USUAL_ROUND;
    return pool_width(coordinator->pool);
}

bool coordinator_deterministic(const Coordinator *coordinator)
{
    return pool_info(coordinator->pool)->deterministic;
}
