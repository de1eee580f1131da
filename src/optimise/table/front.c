#include "optimise/table/front.h"

#include "base/meter.h"
#include "dataset/pareto.h"
#include "optimise/table/aggregate.h"

#include <math.h>

enum {
    PREDICTIONS = 200000, /* in a table, shared by its problems, each of which gets between */
    FEWEST_CANDIDATES = 32,
    MOST_CANDIDATES = 2000
};

/* Points with a row of objectives each. */
typedef struct {
    Points *points, *objectives;
} Entrants;

static Entrants entrants_new(const Space *space)
{
    return (Entrants){points_new(space->n_parameters), points_new(space->n_objectives)};
}

static void entrants_clear(Entrants *entrants)
{
    points_free(entrants->points);
    points_free(entrants->objectives);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entrants, entrants_clear)

static void enter(Entrants *entrants, const Value *point, const double *objectives)
{
    points_append(entrants->points, point);
    points_append(entrants->objectives, objectives);
}

static void enter_measured(const RowChoice *choice, const Standing *standings, size_t count,
                           Entrants *entrants)
{
    for (const Standing *s = standings; s < standings + count; s++)
        if (!s->excess && space_allows(choice->space, s->point))
            enter(entrants, s->point, s->objectives);
}

static void enter_predicted(const RowChoice *choice, Surrogate *const *models, const Value *problem,
                            size_t count, Entrants *entrants)
{
    const Space *space = choice->space;
    g_autoptr(gsl_rng) rng = random_new(choice->seed, 0);
    g_autoptr(Points) points = space_draw(space, problem, count, choice->observations->points, rng);
    count = points->count;
    g_autofree double *values = g_new(double, space->n_objectives *count + 1);
    g_autofree double *penalty = g_new0(double, count + 1);
    for (size_t j = 0; j < space->n_objectives && count; j++)
        surrogate_mean(models[j], points, values + j * count);
    if (count)
        ranker_penalise(choice->ranker, points, penalty);
    for (size_t i = 0; i < count; i++) {
        double objectives[MOST_OBJECTIVES], sum = 0;
        for (size_t j = 0; j < space->n_objectives; j++)
            sum += objectives[j] = values[j * count + i];
        if (isfinite(sum) && !ranker_rules_out(penalty[i]))
            enter(entrants, points_row(points, i), objectives);
    }
}

static void append_front(const RowChoice *choice, const Entrants *entrants, Points *rows)
{
    size_t count = entrants->points->count, size = 0;
    g_autofree bool *front = g_new(bool, count + 1);
    g_autofree double *keys = g_new(double, count + 1);
    pareto_mark(choice->space, entrants->objectives->values, count, ALL_OBJECTIVES, front);
    for (size_t i = 0; i < count; i++) {
        double first = *points_row(entrants->objectives, i);
        keys[i] = front[i] ? observations_cost(choice->observations, first) : INFINITY;
        size += front[i];
    }
    g_autofree size_t *order = rows_in_order(keys, count);
    size_t shown = MIN(size, choice->top);
    for (size_t i = 0; i < shown; i++)
        points_append(rows,
                      points_row(entrants->points, order[i ? i * (size - 1) / (shown - 1) : 0]));
}

Points *front_for_each(const RowChoice *choice, Surrogate *const *models, const Points *problems)
{
    const Observations *observations = choice->observations;
    g_autoptr(Points) only = space_problems(choice->space, 1);
    size_t candidates = CLAMP(PREDICTIONS / problems->count, FEWEST_CANDIDATES, MOST_CANDIDATES);
    g_auto(Meter) meter = meter_start("ranking", problems->count);
    Points *rows = points_new(choice->space->n_parameters);
    for (size_t p = 0; p < problems->count; p++) {
        size_t first, own = observations_of_problem(observations, points_row(problems, p), &first);
        g_auto(Entrants) entrants = entrants_new(choice->space);
        enter_measured(choice, observations->ranking->standings + first, own, &entrants);
        if (choice->ranker && (!only || !entrants.points->count))
            enter_predicted(choice, models, points_row(problems, p), candidates, &entrants);
        append_front(choice, &entrants, rows);
        meter_advance(&meter, 1);
    }
    return rows;
}

/* CONFIGURATIONS in each of PROBLEMS. */
static Points *spread(const Space *space, const Points *configurations, const Points *problems)
{
    Points *rows = points_new(space->n_parameters);
    for (size_t p = 0; p < problems->count; p++) {
        g_autoptr(Points) moved = aggregate_move(space, configurations, points_row(problems, p));
        for (size_t i = 0; i < moved->count; i++)
            points_append(rows, points_row(moved, i));
    }
    return rows;
}

Points *front_for_all(const RowChoice *choice, const Points *all, const Points *problems)
{
    g_autoptr(Points) panel = aggregate_panel(all);
    g_autoptr(Runs) totals = aggregate_runs(choice->observations, panel);
    g_autoptr(Ranking) ranking = ranking_new(choice->space, totals);
    g_auto(Entrants) entrants = entrants_new(choice->space);
    for (size_t i = 0; i < ranking->count; i++)
        if (aggregate_valid(choice->space, ranking->standings[i].point, all))
            enter_measured(choice, &ranking->standings[i], 1, &entrants);
    g_autoptr(Points) front = points_new(choice->space->n_parameters);
    append_front(choice, &entrants, front);
    return spread(choice->space, front, problems);
}

static void append_first_allowed(const RowChoice *choice, const Standing *standings, size_t count,
                                 Points *rows)
{
    size_t before = rows->count;
    for (size_t i = 0; i < count && rows->count == before; i++)
        if (standings[i].excess > 0 && space_allows(choice->space, standings[i].point))
            points_append(rows, standings[i].point);
}

Points *rows_nearest(const RowChoice *choice, const Points *all, const Points *problems)
{
    const Observations *observations = choice->observations;
    g_autoptr(Points) rows = points_new(choice->space->n_parameters);
    if (all) {
        g_autoptr(Points) panel = aggregate_panel(all);
        g_autoptr(Runs) totals = aggregate_runs(observations, panel);
        g_autoptr(Ranking) ranking = ranking_new(choice->space, totals);
        append_first_allowed(choice, ranking->standings, ranking->count, rows);
        return spread(choice->space, rows, problems);
    }
    for (size_t p = 0; p < problems->count; p++) {
        size_t first, own = observations_of_problem(observations, points_row(problems, p), &first);
        append_first_allowed(choice, observations->ranking->standings + first, own, rows);
    }
    return g_steal_pointer(&rows);
}
