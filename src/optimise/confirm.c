#include "optimise/confirm.h"

#include "dataset/observations.h"
#include "dataset/pareto.h"
#include "optimise/disturbance.h"
#include "optimise/table/aggregate.h"
#include "optimise/table/table.h"

#include <math.h>

enum {
    CONTENDERS = 4,        /* of each problem, the leader included */
    SHARED_CONTENDERS = 2, /* where each takes a run in every problem */
    CLEAR_RUNS = 3,        /* the fewest whose median survives one outlier */
    CLOSE_RUNS = 7,        /* for contenders that still tie */
    MOST_RUNS = 12,        /* of one point, disturbed ones included */
    KEPT_FOR_END = 16,     /* repeats that the search leaves to the leaders */
    LEAST_REPEATS = 30     /* are allowed however small the study */
};
#define REPEAT_SHARE 0.2 /* of the points */
#define BUSY_SHARE 0.8   /* once the machine has drifted or disturbed a run */

static bool is_busy(const Ranking *ranking)
{
    return ranking->disturbed || ranking->drift.uncertain;
}

/* PLANNED points will have been measured by the end. */
static size_t repeats_left(const Runs *runs, const Ranking *ranking, size_t planned)
{
    g_autoptr(Groups) groups = groups_new(runs);
    size_t points = MAX(groups->count, MIN(planned, 2 * groups->count));
    double share = is_busy(ranking) ? BUSY_SHARE : REPEAT_SHARE;
    size_t allowed = MAX(LEAST_REPEATS, (size_t)(share * (double)points));
    return allowed - MIN(allowed, runs->count - groups->count);
}

static bool lacks(const Standing *standing, size_t runs)
{
    return standing->counted < runs && standing->runs < MOST_RUNS;
}

/* How many runs the standing at PLACE of PROBLEM deserves. */
static size_t runs_deserved(const Ranking *ranking, size_t problem, size_t place)
{
    size_t at = ranking->first[problem] + place, end = ranking->first[problem + 1];
    if (at >= end)
        return 0;
    if (isnan(ranking->noise) || ranking->noise == 0)
        return place == 0 || isnan(ranking->noise) ? CLEAR_RUNS : 0;
    size_t rival = place ? at : at + 1;
    if (rival < end && ranking->standings[rival].tied)
        return CLOSE_RUNS;
    return place == 0 ? CLEAR_RUNS : 0;
}

/* Add the contenders with the fewest runs, up to MOST points in all. */
static void add_contenders(const Ranking *ranking, size_t most, Points *again)
{
    size_t before = again->count;
    for (size_t had = 1; had < CLOSE_RUNS && again->count == before; had++)
        for (size_t place = 0; place < CONTENDERS; place++)
            for (size_t p = 0; p < ranking->problems->count && again->count < most; p++)
                if (runs_deserved(ranking, p, place) > had &&
                    lacks(&ranking->standings[ranking->first[p] + place], had + 1))
                    points_add(again, ranking->standings[ranking->first[p] + place].point);
}

/* Add, up to MOST points in all, those that might lead but for the machine: they tie only as far as
 * the drift at their time is known, or one of their runs beat the leader. */
static void add_unsettled(const Ranking *ranking, size_t most, Points *again)
{
    for (size_t p = 0; p < ranking->problems->count; p++) {
        const Standing *leader = ranking->standings + ranking->first[p];
        const Standing *end = leader + ranking_feasible(ranking, p);
        double lead = ranking_cost(ranking, leader->median);
        size_t limit = MIN(most, again->count + CONTENDERS);
        for (const Standing *s = leader; s < end && again->count < limit; s++) {
            bool stale = s->tied && s->drift_error > ranking->noise && s->runs < MOST_RUNS;
            double best = ranking_cost(ranking, s->best);
            bool shone = ranking->disturbed && s->runs < CLOSE_RUNS - 1 && best < lead &&
                         ranking_cost(ranking, s->median) - best > ranking->tolerance;
            if (stale || shone)
                points_add(again, s->point);
        }
    }
}

/* With several objectives, every point of a front is a leader. */
static void add_front(const Space *space, const Ranking *ranking, size_t most, Points *again)
{
    g_autofree bool *front = pareto_front(space, ranking, ALL_OBJECTIVES);
    size_t before = again->count;
    for (size_t had = 1; had < CLEAR_RUNS && again->count == before && ranking->varies; had++)
        for (size_t i = 0; i < ranking->count && again->count < most; i++)
            if (front[i] && ranking->standings[i].runs == had)
                points_add(again, ranking->standings[i].point);
}

/* The leader of a single problem and of each in FOCUS, and the default that it is compared with. */
static void add_vital(const Observations *observations, const Points *focus, Points *again)
{
    const Ranking *ranking = observations->ranking;
    g_autofree Value *usual = g_new(Value, observations->points->width);
    for (size_t p = 0; p < ranking->problems->count; p++) {
        const Standing *leader = &ranking->standings[ranking->first[p]];
        if (ranking->problems->count > 1 && !(focus && points_find(focus, leader->point) >= 0))
            continue;
        if (lacks(leader, CLEAR_RUNS))
            points_add(again, leader->point);
        size_t row = ranking->varies && space_default(observations->space, leader->point, usual)
                         ? (size_t)points_find(observations->points, usual)
                         : SIZE_MAX;
        if (row < ranking->count && lacks(&ranking->standings[row], CLEAR_RUNS))
            points_add(again, usual);
    }
}

/* Where one configuration serves all problems, the leaders are those of their geometric mean. */
static void add_shared_contenders(const Observations *observations, const Points *focus,
                                  size_t most, Points *again)
{
    const Space *space = observations->space;
    g_autoptr(Points) problems = table_problems(space, NULL);
    if (!problems)
        return;
    g_autoptr(Points) panel = aggregate_panel(focus ? focus : problems);
    g_autoptr(Runs) totals = aggregate_runs(observations, panel);
    g_autoptr(Ranking) ranking = ranking_new(space, totals);
    size_t contenders = most >= 2 * panel->count ? SHARED_CONTENDERS : 1;
    g_autoptr(Points) leaders = points_new(space->n_parameters);
    for (size_t i = 0; i < MIN(ranking->count, contenders); i++)
        points_append(leaders, ranking->standings[i].point);
    for (size_t p = 0; p < panel->count; p++) {
        g_autoptr(Points) moved = aggregate_move(space, leaders, points_row(panel, p));
        for (size_t i = 0; i < moved->count; i++) {
            ssize_t row = points_find(observations->points, points_row(moved, i));
            if (lacks(&observations->ranking->standings[row], CLEAR_RUNS))
                points_append(again, points_row(moved, i));
        }
    }
}

Points *confirm_during(const Space *space, const Runs *runs, size_t planned, size_t *due)
{
    g_autoptr(Ranking) ranking = ranking_new(space, runs);
    Points *again = points_new(space->n_parameters);
    reference_add(runs, ranking, false, again);
    size_t left = repeats_left(runs, ranking, planned);
    if (!again->count && (ranking->disturbed || ranking->drift.last + 1 == runs->count))
        suspects_add(space, ranking, false, left - MIN(left, KEPT_FOR_END), again);
    *due = reference_due(runs, ranking) ?: SIZE_MAX;
    return again;
}

Points *confirm_next(const Space *space, const Runs *runs, const Points *focus)
{
    g_autoptr(Observations) observations = observations_new(space, runs);
    const Ranking *ranking = observations->ranking;
    Points *again = points_new(space->n_parameters);
    size_t left = repeats_left(runs, ranking, 0);
    if (!space->recorded)
        reference_add(runs, ranking, true, again);
    if (!again->count && !space->recorded)
        suspects_add(space, ranking, true, MIN(left, CONTENDERS * ranking->problems->count), again);
    if (!again->count)
        add_unsettled(ranking, left, again);
    if (again->count || !ranking->count)
        return again;
    if (space->aggregate) {
        add_shared_contenders(observations, focus, left, again);
        return again;
    }
    add_vital(observations, focus, again);
    if (space->n_objectives > 1)
        add_front(space, ranking, left, again);
    else
        add_contenders(ranking, left, again);
    return again;
}

/* Whether runs that were never made again might hide a better point. */
static bool may_hide_winner(const Space *space, const Ranking *ranking)
{
    g_autoptr(Points) open = points_new(space->n_parameters);
    if (ranking->disturbed)
        suspects_add(space, ranking, true, 1, open);
    add_unsettled(ranking, 1, open);
    return open->count || ranking->drift.unconfirmed;
}

static char *describe_ties(const Observations *observations)
{
    const Space *space = observations->space;
    const Ranking *ranking = observations->ranking;
    size_t problems = ranking->problems->count, tied = 0;
    if (problems > 1 && !space->aggregate) {
        for (size_t p = 0; p < problems; p++)
            tied += ranking_ties(ranking, p) > 1;
        return g_strdup_printf("the lead is a tie in %zu of the %zu measured problems", tied,
                               problems);
    }
    tied = space->aggregate ? aggregate_ties(observations) : ranking_ties(ranking, 0);
    if (!tied)
        return g_strdup("leaders that differ by less cannot be told apart");
    if (tied == 1 && may_hide_winner(space, ranking))
        return g_strdup(
            "the lead is not certain, since runs of other points may have been disturbed");
    if (tied == 1 && !space->aggregate && !ranking->standings->agreed)
        return g_strdup("the lead rests on one run, and may be luck");
    if (tied == 1)
        return g_strdup("no other point ties with the best");
    return g_strdup_printf("%zu points tie for the lead and cannot be told apart", tied);
}

char *confirm_describe(const Space *space, const Runs *runs)
{
    g_autoptr(Observations) observations = observations_new(space, runs);
    const Ranking *ranking = observations->ranking;
    if (isnan(ranking->noise) || !ranking->count)
        return g_strdup("no point has run twice, so the lead may be luck");
    GString *text = g_string_new(NULL);
    double drift = ranking->drift.size;
    const char *unit = ranking->relative ? "%" : "";
    if (drift > 0)
        g_string_append_printf(
            text, "the machine drifted by %.3g%s, so results are corrected to its best state; ",
            ranking->relative ? 100 * expm1(drift) : drift, unit);
    if (ranking->disturbed)
        g_string_append_printf(text, "%zu disturbed run%s set aside; ", ranking->disturbed,
                               ranking->disturbed == 1 ? " is" : "s are");
    g_string_append_printf(text, "runs of one point vary by %.3g%s",
                           ranking->noise * (*unit ? 100 : 1), unit);
    if (space->n_objectives > 1) {
        g_string_append_printf(text, " in %s", space->objective);
    } else if (ranking->problems->count > 1 || ranking_feasible(ranking, 0)) {
        g_autofree char *ties = describe_ties(observations);
        g_string_append_printf(text, "; %s", ties);
    }
    return g_string_free(text, false);
}
