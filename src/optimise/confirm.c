#include "optimise/confirm.h"

#include "base/error.h"
#include "optimise/table/aggregate.h"
#include "optimise/table/table.h"

#include <math.h>

enum {
    CONTENDERS = 4,        /* of each problem, the leader included */
    SHARED_CONTENDERS = 2, /* where each takes a run in every problem */
    CLEAR_RUNS = 3,        /* the fewest whose median survives one outlier */
    CLOSE_RUNS = 7,        /* for contenders that still tie */
    LEAST_REPEATS = 30     /* are allowed however small the study */
};
#define REPEAT_SHARE 0.2

static size_t repeats_left(const Runs *runs)
{
    g_autoptr(Points) distinct = points_new(runs->points->width);
    for (size_t i = 0; i < runs->count; i++)
        points_add(distinct, points_row(runs->points, i));
    size_t allowed = MAX(LEAST_REPEATS, (size_t)(REPEAT_SHARE * distinct->count));
    return allowed - MIN(allowed, runs->count - distinct->count);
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
                    ranking->standings[ranking->first[p] + place].runs == had)
                    points_add(again, ranking->standings[ranking->first[p] + place].point);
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
            if (observations->ranking->standings[row].runs < CLEAR_RUNS)
                points_append(again, points_row(moved, i));
        }
    }
}

Points *confirm_next(const Space *space, const Runs *runs, const Points *focus)
{
    g_autoptr(Observations) observations = observations_new(space, runs);
    const Ranking *ranking = observations->ranking;
    Points *again = points_new(space->n_parameters);
    if (space->aggregate && ranking->count) {
        add_shared_contenders(observations, focus, repeats_left(runs), again);
        return again;
    }
    for (size_t p = 0; p < ranking->problems->count; p++) {
        const Standing *leader = &ranking->standings[ranking->first[p]];
        bool vital = ranking->problems->count == 1 ||
                     (focus && points_find(focus, points_row(ranking->problems, p)) >= 0);
        if (vital && leader->runs < CLEAR_RUNS)
            points_append(again, leader->point);
    }
    add_contenders(ranking, repeats_left(runs), again);
    return again;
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
    if (tied == 1)
        return g_strdup("no other point ties with the best");
    return g_strdup_printf("%zu points tie for the lead and cannot be told apart", tied);
}

void confirm_announce(const Space *space, const Runs *runs)
{
    g_autoptr(Observations) observations = observations_new(space, runs);
    const Ranking *ranking = observations->ranking;
    if (!ranking->count)
        return;
    if (isnan(ranking->noise)) {
        notice("no point has run twice, so the lead may be luck");
        return;
    }
    g_autofree char *ties = describe_ties(observations);
    notice("runs of one point vary by %.3g%s; %s", ranking->noise * (ranking->relative ? 100 : 1),
           ranking->relative ? "%" : "", ties);
}
