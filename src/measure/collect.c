#include "measure/collect.h"

#include "measure/file_states.h"
#include "measure/progress.h"
#include "study/fingerprint_lines.h"

#include <glib/gstdio.h>

typedef struct {
    size_t runs[RUN_STATUS_COUNT], elsewhere, refused;
    char *failure, *refusal; /* the first of each */
} Tally;

void outcome_describe_run(const Outcome *outcome, NewRun *run)
{
    run->status = outcome->status;
    run->n_metrics = outcome->names->len;
    run->names = (const char *const *)outcome->names->pdata;
    run->metrics = (const double *)outcome->metrics->data;
    run->note = outcome->note->str;
    run->log = outcome->log->str;
    run->output = outcome->output->str;
    run->nothing_new = outcome->exhausted;
}

bool array_point(const JobArray *array, size_t task, const Space *space, Value *point)
{
    size_t found = 0;
    for (size_t i = 0; i < space->n_parameters; i++) {
        int old = space_find(array->space, space->names[i]);
        bool had = old >= 0 && (size_t)old < array->points->width;
        point[i] = had ? points_row(array->points, task)[old] : space->parameters[i].default_level;
        found += had;
    }
    return found == array->points->width;
}

static bool continues(const char *before, const char *after)
{
    g_autofree char *change = fingerprint_change(before, after, false);
    return !*change;
}

bool array_is_current(const JobArray *array, const Study *study)
{
    g_autofree char *device = fingerprint_device(study_fingerprint(study));
    g_autofree char *there = fingerprint_on_device(array->fingerprint, device ? device : "");
    return array->revision == study_revision(study) || continues(study_fingerprint(study), there);
}

static bool has_runs(Study *study, bool *has, GError **error)
{
    g_autoptr(Runs) runs = study_runs(study, RUNS_REVISION, error);
    *has = runs && runs->count;
    return runs != NULL;
}

/* The nodes may have another device than the submitting host assumed. The study then follows them,
 * unless it has moved on, or another process is measuring it. */
static bool follow_device(Study *study, const JobArray *array, const char *device, GError **error)
{
    g_autofree char *moved = fingerprint_on_device(study_fingerprint(study), device);
    bool measured;
    if (g_str_equal(moved, study_fingerprint(study)) ||
        !continues(study_fingerprint(study), array->fingerprint) || !study_claim(study, NULL))
        return true;
    return has_runs(study, &measured, error) &&
           (measured ? study_set_revision(study, moved, error)
                     : study_amend_revision(study, study_revision(study), moved, error));
}

/* The revision of a result with FINGERPRINT, which learns of the result's files; 0 on failure. */
static int settle_revision(Study *study, const char *fingerprint, GError **error)
{
    int revision = study_find_revision(study, fingerprint, error);
    g_autofree char *stored = revision ? study_fingerprint_of(study, revision) : NULL;
    if (!stored)
        return 0;
    g_autoptr(FileStates) files = file_states_new(stored);
    if (!file_states_merge(files, fingerprint, NULL) || !file_states_take_news(files))
        return revision;
    g_autofree char *amended = file_states_apply(files, stored);
    return study_amend_revision(study, revision, amended, error) ? revision : 0;
}

static bool store(Study *study, const JobArray *array, size_t task, const char *fingerprint,
                  Message *result, Tally *tally, GError **error)
{
    const Space *space = study_space(study);
    g_autofree Value *point = g_new(Value, space->n_parameters);
    g_autofree char *device = fingerprint_device(fingerprint);
    NewRun run = {.point = point, .uid = array->id + task, .device = device};
    bool stored;
    if (!study_has_run(study, run.uid, &stored, error))
        return false;
    if (stored)
        return true;
    if (!device || !array_point(array, task, space, point))
        return error_fail(error, "%s belongs to another study; remove it", array->folder);
    run.finished = (int64_t)message_number(result);
    run.seconds = message_number(result);
    run.driver = message_text(result);
    g_autoptr(Outcome) outcome = message_outcome(result);
    outcome_describe_run(outcome, &run);
    if (!follow_device(study, array, device, error) ||
        !(run.revision = settle_revision(study, fingerprint, error)) ||
        !study_add_run(study, &run, error))
        return false;
    RunStatus status = study_last_fault(study) ? RUN_NO_RESULT : run.status;
    tally->runs[status]++;
    tally->elsewhere += run.revision != study_revision(study);
    if (status != RUN_OK && status != RUN_INVALID && !tally->failure)
        tally->failure = g_strdup_printf(
            "%s: %s; see 'gpudse status %s --run=%" G_GINT64_FORMAT "'", run_status_name(status),
            study_last_fault(study) ? study_last_fault(study) : run.note, study_path(study),
            study_last_run(study));
    return true;
}

static bool collect_task(Study *study, const JobArray *array, size_t task, Tally *tally,
                         GError **error)
{
    g_autofree char *path = array_file(array, task, "result");
    g_auto(Inbox) inbox = {0};
    g_autoptr(GError) cause = NULL;
    if (!spool_read(path, &inbox, &cause)) /* another command may have taken it */
        return g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
               error_fail(error, "%s", cause->message);
    g_autoptr(Message) head = inbox_next(&inbox), result = inbox_next(&inbox);
    const char *text = head ? message_text(head) : NULL;
    if (text && result && result->kind == MESSAGE_RESULT)
        return store(study, array, task, text, result, tally, error);
    if (!tally->refused++)
        tally->refusal =
            g_strdup(text && head->kind == MESSAGE_REFUSED ? text : "its file is incomplete");
    return true;
}

/* A result is removed only once its run is committed, and its identity keeps it from being stored
 * again if we end in between. */
static bool collect_array(Study *study, const JobArray *array, Tally *tally, GError **error)
{
    g_autofree TaskState *states = array_states(array);
    size_t count = array->points->count, out = 0, answered = 0;
    for (size_t task = 0; task < count; task++) {
        out += states[task] == TASK_OUT;
        answered += states[task] == TASK_ANSWERED;
    }
    if (answered && !study_begin(study, error))
        return false;
    for (size_t task = 0; task < count; task++)
        if (states[task] == TASK_ANSWERED && !collect_task(study, array, task, tally, error))
            return false;
    if (answered && !study_commit(study, error))
        return false;
    if (!out) {
        array_remove(array);
        return true;
    }
    for (size_t task = 0; task < count; task++) {
        g_autofree char *path = array_file(array, task, "result");
        if (states[task] == TASK_ANSWERED && array_mark_done(array, task, NULL))
            g_unlink(path);
    }
    return true;
}

static void mention(const Tally *tally)
{
    Progress progress = {0};
    memcpy(progress.runs, tally->runs, sizeof progress.runs);
    size_t count = progress_done(&progress);
    g_autofree char *statuses = progress_statuses(&progress);
    if (count)
        notice("collected %zu run%s from job arrays: %s", count, count == 1 ? "" : "s", statuses);
    if (tally->failure)
        notice("%s", tally->failure);
    if (tally->elsewhere)
        notice("%zu of them belong to another revision than the current one", tally->elsewhere);
    if (tally->refused)
        notice("%zu task%s gave no result, which leaves a point pending: %s", tally->refused,
               tally->refused == 1 ? "" : "s", tally->refusal);
}

bool collect_arrays(Study *study, const GPtrArray *arrays, GError **error)
{
    Tally tally = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < arrays->len; i++)
        ok = collect_array(study, arrays->pdata[i], &tally, error);
    if (ok)
        mention(&tally);
    g_free(tally.failure);
    g_free(tally.refusal);
    return ok;
}

void collect_study(const char *path)
{
    g_autoptr(GPtrArray) arrays = spool_arrays(path);
    if (!arrays->len)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(Study) study = study_open(path, STUDY_WRITE, &error);
    if (!study || !collect_arrays(study, arrays, &error))
        notice("the results of job arrays wait to be collected: %s", error->message);
}
