#include "optimise/tune.h"

#include "base/error.h"
#include "dataset/repeats.h"
#include "optimise/confirm.h"
#include "optimise/search/transfer.h"
#include "optimise/strategy.h"
#include "optimise/study_model.h"
#include "optimise/table/aggregate.h"
#include "optimise/table/table.h"

enum { DEFAULT_BUDGET = 200, RUNS_PER_PROBLEM = 10, RUNS_PER_FOCUS = 50, LARGE_BUDGET = 2000 };
#define CONFIRMING_SHARE 0.1 /* of a time limit, kept for measuring the leaders again */

typedef struct {
    Study *study;
    const TuneOptions *options;
    Coordinator *coordinator;
    bool deterministic;
    const StrategyRow *plan;
    SearchContext context;
    size_t budget;           /* SIZE_MAX if only time limits it */
    int64_t start, deadline; /* of the search */
    size_t due;              /* new points that may be measured before the machine is checked */
    size_t proposed;         /* since the start */
} Tuner;

/* Nothing more is decided while job arrays have results to come. */
static bool may_go_on(const Tuner *tuner, int64_t deadline)
{
    return g_get_monotonic_time() < deadline && !coordinator_waiting(tuner->coordinator);
}

static size_t default_budget(const Space *space, const Points *focus)
{
    g_autoptr(Points) problems = space_problems(space, LARGE_BUDGET / RUNS_PER_PROBLEM);
    size_t budget = problems ? RUNS_PER_PROBLEM * problems->count : LARGE_BUDGET;
    return MAX(budget, DEFAULT_BUDGET) + (focus ? RUNS_PER_FOCUS * focus->count : 0);
}

/* The budget that the strategy should plan for. Under a time limit that is what the pace so far
 * will reach, and always another batch. */
static size_t planned_budget(const Tuner *tuner, size_t taken)
{
    if (!tuner->options->deadline)
        return tuner->budget;
    const SearchContext *context = &tuner->context;
    if (!tuner->proposed)
        return MIN(tuner->budget, taken + default_budget(context->space, context->focus));
    int64_t now = g_get_monotonic_time();
    double more = (double)tuner->proposed * (tuner->deadline - now) / (now - tuner->start + 1);
    return MIN(tuner->budget, taken + (size_t)CLAMP(more, context->width, G_MAXINT));
}

/* Make the repeats that show whether the machine is steady. A model of the whole space takes every
 * run as it comes, so only a search for the optimum has them; job arrays and recordings have no one
 * machine. */
static bool check_machine(Tuner *tuner, GError **error)
{
    tuner->due = SIZE_MAX;
    bool wanted = !tuner->deterministic && tuner->plan->searches &&
                  !tuner->context.space->recorded && !tuner->options->measure->submit;
    while (wanted && may_go_on(tuner, tuner->deadline)) {
        g_autoptr(Runs) runs = study_runs(tuner->study, RUNS_CURRENT, error);
        if (!runs)
            return false;
        g_autoptr(Points) again =
            confirm_during(tuner->context.space, runs, tuner->budget, &tuner->due);
        wanted = again->count > 0;
        if (wanted && !coordinator_measure(tuner->coordinator, again, error))
            return false;
    }
    return true;
}

/* Measure POINTS in parts, with checks of the machine between them. */
static bool measure_checked(Tuner *tuner, const Points *points, GError **error)
{
    for (size_t done = 0; done < points->count;) {
        g_autoptr(Points) part = points_new(points->width);
        while (done < points->count && part->count < MAX(tuner->due, 4 * tuner->context.width))
            points_append(part, points_row(points, done++));
        if (!coordinator_measure(tuner->coordinator, part, error) || !check_machine(tuner, error))
            return false;
    }
    return true;
}

/* The configuration in use today comes first: in every problem of a few, or in a sample of them. */
static bool measure_defaults(Tuner *tuner, GError **error)
{
    const Space *space = tuner->context.space;
    if (!space_has_default(space))
        return true;
    g_autoptr(Points) problems = table_problems(space, NULL);
    if (!problems)
        return true;
    g_autoptr(Points) panel = aggregate_panel(tuner->context.focus ?: problems);
    g_autoptr(Runs) runs = study_runs(tuner->study, RUNS_CURRENT, error);
    if (!runs)
        return false;
    g_autoptr(Groups) measured = groups_new(runs);
    size_t room = tuner->budget - MIN(tuner->budget, measured->count), valid = 0;
    room = space->aggregate ? room : MIN(room, tuner->budget / 4 + 1);
    g_autoptr(Points) defaults = points_new(space->n_parameters);
    g_autofree Value *point = g_new(Value, space->n_parameters);
    for (size_t p = 0; p < panel->count; p++)
        if (space_default(space, points_row(panel, p), point) && valid++ < room &&
            points_find(runs->points, point) < 0)
            points_append(defaults, point);
    if (!valid)
        notice("the default point is not valid, so no gain is stated against it");
    g_autoptr(Points) added = study_add_points(tuner->study, defaults, "default", error);
    return added && coordinator_measure(tuner->coordinator, defaults, error);
}

/* Measure what an earlier command left pending, oldest first, as far as the budget goes. */
static bool measure_pending(Tuner *tuner, GError **error)
{
    g_autoptr(Runs) runs = study_runs(tuner->study, RUNS_CURRENT, error);
    g_autoptr(Points) pending =
        runs ? study_pending(tuner->study, tuner->options->measure->retry, error) : NULL;
    if (!pending)
        return false;
    g_autoptr(Points) measured = points_new(pending->width);
    g_autoptr(Points) owed = points_new(pending->width);
    for (size_t i = 0; i < runs->count; i++)
        points_add(measured, points_row(runs->points, i));
    for (size_t i = 0; i < pending->count; i++) {
        const Value *point = points_row(pending, i);
        if (measured->count < tuner->budget)
            points_add(measured, point);
        if (points_find(measured, point) >= 0)
            points_append(owed, point);
    }
    if (owed->count < pending->count)
        notice("%zu sampled points stay pending, beyond the budget of %zu",
               pending->count - owed->count, tuner->budget);
    size_t planned = planned_budget(tuner, measured->count);
    coordinator_expect(tuner->coordinator, owed->count + planned - MIN(planned, measured->count));
    return measure_checked(tuner, owed, error);
}

/* Propose and measure one batch. *MORE says whether another may follow. */
static bool search_round(Tuner *tuner, void *state, bool *more, GError **error)
{
    g_autoptr(Runs) runs = study_runs(tuner->study, RUNS_CURRENT, error);
    g_autoptr(Points) taken = runs ? study_points(tuner->study, error) : NULL;
    if (!taken)
        return false;
    *more = taken->count < tuner->budget && may_go_on(tuner, tuner->deadline);
    if (!*more)
        return true;

    SearchContext context = tuner->context;
    context.runs = runs;
    context.taken = taken;
    context.budget = planned_budget(tuner, taken->count);
    g_autoptr(GPtrArray) notes = context.notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Points) proposed = tuner->plan->strategy->propose(state, &context, error);
    for (size_t i = 0; i < notes->len; i++)
        notice("%s", (char *)notes->pdata[i]);
    g_autoptr(Points) added =
        proposed ? study_add_points(tuner->study, proposed, tuner->plan->strategy->name, error)
                 : NULL;
    if (!added)
        return false;
    *more = added->count > 0;
    tuner->proposed += added->count;
    coordinator_expect(tuner->coordinator, *more ? context.budget - taken->count : 0);
    return measure_checked(tuner, added, error);
}

static bool search(Tuner *tuner, GError **error)
{
    coordinator_set_deadline(tuner->coordinator, tuner->deadline);
    if (!measure_defaults(tuner, error) || !check_machine(tuner, error) ||
        !measure_pending(tuner, error))
        return false;
    tuner->start = g_get_monotonic_time();
    void *state = tuner->plan->strategy->open();
    bool ok = true;
    for (bool more = true; ok && more;)
        ok = search_round(tuner, state, &more, error);
    tuner->plan->strategy->close(state);
    return ok;
}

static bool confirm_leaders(Tuner *tuner, GError **error)
{
    int64_t deadline = tuner->options->deadline ? tuner->options->deadline : INT64_MAX;
    coordinator_set_deadline(tuner->coordinator, deadline);
    for (size_t had = SIZE_MAX; !tuner->deterministic && may_go_on(tuner, deadline);) {
        g_autoptr(Runs) runs = study_runs(tuner->study, RUNS_CURRENT, error);
        if (!runs)
            return false;
        if (runs->count == had) /* a recording has no more rows for those points */
            break;
        had = runs->count;
        g_autoptr(Points) again = confirm_next(tuner->context.space, runs, tuner->options->focus);
        if (!again->count)
            break;
        coordinator_expect(tuner->coordinator, again->count);
        if (!coordinator_measure(tuner->coordinator, again, error))
            return false;
    }
    return true;
}

/* Say how far the study has come, and why it stops. It is an error if there is nothing to show. */
static bool summarise(const Tuner *tuner, bool out_of_time, GError **error)
{
    g_autoptr(Runs) runs = study_runs(tuner->study, RUNS_CURRENT, error);
    if (!runs)
        return false;
    g_autoptr(Points) measured = points_new(runs->points->width);
    g_autoptr(Points) worked = points_new(runs->points->width);
    for (size_t i = 0; i < runs->count; i++) {
        points_add(measured, points_row(runs->points, i));
        if (runs->status[i] == RUN_OK)
            points_add(worked, points_row(runs->points, i));
    }
    const char *path = study_path(tuner->study);
    double tries = space_blind_tries(tuner->context.space);
    if (!measured->count && tries)
        return error_fail(error,
                          "no valid point of %s was found among %.2g combinations tried at random; "
                          "write the constraints so that bounds can rule levels out",
                          path, tries);
    if (!measured->count)
        return error_fail(error, "no point of %s was measured: %s", path,
                          out_of_time ? "the time is up"
                                      : "the space has no valid point, or the budget is too small");
    if (!worked->count)
        return error_fail(error, "no run has succeeded; 'gpudse status %s' shows why", path);
    const char *reason = "the budget is spent; a larger --budget carries on";
    if (measured->count < tuner->budget) {
        bool exact = false;
        bool all = !out_of_time && space_count(tuner->context.space, &exact) <= measured->count;
        reason = out_of_time    ? "the time is up; the same command carries on"
                 : all && exact ? "the space has no more"
                                : "the method has finished";
    }
    notice("the study holds %zu measured point%s (%zu failed): %s", measured->count,
           measured->count == 1 ? "" : "s", measured->count - worked->count, reason);
    g_autofree char *lead =
        tuner->deterministic ? NULL : confirm_describe(tuner->context.space, runs);
    if (lead)
        notice("%s", lead);
    return true;
}

/* The runs that guide the search, which may be none. Earlier revisions are known only once the
 * coordinator has settled the current one. */
static Runs *read_guidance(Tuner *tuner, GError **error)
{
    Study *from = tuner->options->from;
    Runs *runs = transfer_read(tuner->study, from, error);
    if (runs && runs->count) {
        tuner->context.prior_space = study_space(from ? from : tuner->study);
        tuner->context.prior_runs = runs;
        g_autofree char *lacking =
            transfer_lacking(tuner->context.space, tuner->context.prior_space);
        if (lacking)
            notice("%s says nothing about %s", study_path(from), lacking);
    }
    return runs;
}

/* Each method's points suit its own kind of model, so that becomes the study's. */
static bool choose_model(const Tuner *tuner, GError **error)
{
    ModelSpec spec = {.seed = tuner->options->seed};
    if (tuner->plan->model) {
        g_autoptr(Runs) runs = study_runs(tuner->study, RUNS_CURRENT, error);
        if (!runs)
            return false;
        surrogate_free(tuner->plan->model(study_space(tuner->study), runs, &spec));
        if (g_str_equal(spec.model, "auto"))
            notice("no regression comes within 5%% of the runs, so the automatic model is used");
    } else if (tuner->proposed && surrogate_is_custom(tuner->study)) {
        notice("the automatic model replaces the study's regression; 'gpudse fit' chooses another");
    } else {
        return true;
    }
    return surrogate_store_spec(tuner->study, &spec, error);
}

bool tune_study(Study *study, const TuneOptions *options, bool *waiting, GError **error)
{
    const StrategyRow *plan = strategy_find(study_space(study), options->goal, options->method);
    if (!plan)
        return error_usage(error, "--method=%s cannot tune this space for that goal",
                           options->method);
    g_autoptr(Coordinator) coordinator = coordinator_start(study, options->measure, error);
    if (!coordinator)
        return false;
    const Space *space = study_space(study);
    Tuner tuner = {.study = study,
                   .options = options,
                   .coordinator = coordinator,
                   .deterministic = coordinator_deterministic(coordinator),
                   .plan = plan,
                   .context = {.space = space,
                               .focus = options->focus,
                               .weights = options->weights,
                               .width = coordinator_width(coordinator),
                               .timed = options->deadline != 0,
                               .seed = options->seed},
                   .budget = options->budget,
                   .deadline = options->deadline ? options->deadline : INT64_MAX};
    if (!tuner.budget)
        tuner.budget = options->deadline ? SIZE_MAX : default_budget(space, options->focus);
    if (options->deadline && !tuner.deterministic)
        tuner.deadline -= CONFIRMING_SHARE * MAX(options->deadline - g_get_monotonic_time(), 0);

    g_autoptr(Runs) guidance = read_guidance(&tuner, error);
    if (!guidance || !search(&tuner, error))
        return false;
    bool out_of_time = g_get_monotonic_time() >= tuner.deadline;
    if (!confirm_leaders(&tuner, error))
        return false;
    if (!coordinator_finish(coordinator, error))
        return false;
    *waiting = coordinator_waiting(coordinator);
    if (*waiting)
        return true;
    g_clear_pointer(&coordinator, coordinator_stop);
    return choose_model(&tuner, error) && summarise(&tuner, out_of_time, error);
}
