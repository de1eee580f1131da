#include "optimise/table/rows.h"

#include "base/meter.h"
#include "models/priors.h"
#include "optimise/table/aggregate.h"

#include <math.h>

enum {
    SPARE = 16, /* contenders beyond those listed, which a second look may move up */
    CHUNK = 64, /* problems that a thread takes at a time */
};

bool rows_incumbent(const Observations *observations, const Value *problem, Value *point)
{
    const Space *space = observations->space;
    return space->n_problem && space_has_default(space) &&
           !observations_of_problem(observations, problem, &(size_t){0}) &&
           space_default(space, problem, point);
}

/* Fill KEYS with what POINTS, which are of one problem, are ranked by: the measured cost, or else
 * the predicted one and a margin. Every predicted point gets the margin of the best, so that they
 * keep the model's order; but the first gets none if it is the INCUMBENT. */
static void rank(const RowChoice *choice, const Points *points, bool incumbent, double *keys)
{
    const Observations *observations = choice->observations;
    g_autoptr(Points) unknown = points_new(points->width);
    g_autofree size_t *places = g_new(size_t, points->count + 1);
    for (size_t i = 0; i < points->count; i++) {
        size_t row = points_find(observations->points, points_row(points, i));
        bool measured = row < observations->ranking->count;
        keys[i] = measured && !(observations->ranking->standings[row].excess > 0)
                      ? observations->cost[row]
                      : INFINITY;
        if (!measured && choice->ranker)
            places[points_append(unknown, points_row(points, i))] = i;
    }
    if (!unknown->count)
        return;
    g_autofree Prediction *predictions = g_new(Prediction, unknown->count);
    g_autofree double *cost = g_new(double, unknown->count);
    surrogate_predict(choice->ranker->surrogate, unknown, predictions);
    for (size_t i = 0; i < unknown->count; i++)
        cost[i] = observations_cost(observations, predictions[i].predicted);
    ranker_penalise(choice->ranker, unknown, cost);
    size_t best = 0, first, own = observations_of_problem(observations, points->values, &first);
    for (size_t i = 0; i < unknown->count; i++) {
        cost[i] = ranker_rules_out(cost[i]) ? INFINITY : cost[i];
        best = cost[i] < cost[best] ? i : best;
    }
    double reach = fabs(observations_cost(observations, predictions[best].upper) -
                        observations_cost(observations, predictions[best].predicted));
    double share = choice->many_problems ? fmin(MARGIN_PER_POINT * own, MOST_MARGIN) : MARGIN;
    double margin = incumbent         ? fmin(MARGIN * reach, MOST_DEFAULT_MARGIN)
                    : isfinite(reach) ? share * reach
                                      : 0;
    for (size_t i = 0; i < unknown->count; i++)
        keys[places[i]] = cost[i] + (incumbent && places[i] == 0 ? 0 : margin);
}

static int compare_keys(const void *left, const void *right, void *data)
{
    const double *keys = data;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return keys[a] != keys[b] ? (keys[a] > keys[b]) - (keys[a] < keys[b]) : (a > b) - (a < b);
}

size_t *rows_in_order(const double *keys, size_t count)
{
    size_t *order = g_new(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_keys, (void *)keys);
    return order;
}

/* Append the best of POINTS by their KEYS, leaving out those that are ruled out. */
static void append_best(const RowChoice *choice, const Points *points, const double *keys,
                        Points *rows)
{
    g_autofree size_t *order = rows_in_order(keys, points->count);
    for (size_t i = 0; i < MIN(points->count, choice->top) && keys[order[i]] < INFINITY; i++)
        points_append(rows, points_row(points, order[i]));
}

/* ---- A configuration for each problem ---- */

static void append_problem(const RowChoice *choice, const LocalSearch *search, const Value *problem,
                           Points *rows)
{
    const Observations *observations = choice->observations;
    size_t first, own = observations_of_problem(observations, problem, &first);
    g_autoptr(Points) points = points_new(choice->space->n_parameters);
    for (size_t i = 0; i < own && points->count < choice->top; i++)
        if (space_allows(choice->space, points_row(observations->points, first + i)))
            points_append(points, points_row(observations->points, first + i));
    Value usual[choice->space->n_parameters];
    bool incumbent = search && rows_incumbent(observations, problem, usual) &&
                     space_allows(choice->space, usual);
    if (incumbent)
        points_append(points, usual);
    if (search) {
        g_autoptr(Points) found = local_search_best(
            search, problem, choice->top + (own ? SPARE : 0), observations->points, NULL);
        for (size_t i = 0; i < found->count; i++)
            points_add(points, points_row(found, i));
    }
    g_autofree double *keys = g_new(double, points->count + 1);
    rank(choice, points, incumbent, keys);
    append_best(choice, points, keys, rows);
}

Points *rows_for_each(const RowChoice *choice, const Points *problems)
{
    g_auto(Meter) meter = meter_start("ranking", problems->count);
    g_autoptr(LocalSearch) search =
        choice->ranker ? local_search_new(choice->space, choice->observations,
                                          choice->ranker->scoring, problems, choice->seed)
                       : NULL;
    size_t size = CLAMP(problems->count / CHUNK, 1, CHUNK);
    size_t chunks = (problems->count + size - 1) / size;
    g_autofree Points **parts = g_new(Points *, chunks);
#pragma omp parallel for schedule(dynamic) if (chunks > 1)
    for (size_t c = 0; c < chunks; c++) {
        parts[c] = points_new(choice->space->n_parameters);
        for (size_t p = c * size; p < MIN((c + 1) * size, problems->count); p++)
            append_problem(choice, search, points_row(problems, p), parts[c]);
        meter_advance(&meter, size);
    }
    Points *rows = points_new(choice->space->n_parameters);
    for (size_t c = 0; c < chunks; c++) {
        for (size_t i = 0; i < parts[c]->count; i++)
            points_append(rows, points_row(parts[c], i));
        points_free(parts[c]);
    }
    return rows;
}

/* ---- One configuration for all problems ---- */

typedef struct {
    const RowChoice *choice;
    const Points *panel; /* the problems that stand for all in the search */
} Panel;

/* TOTAL, of the problems so far, with the COST in one more. It starts from minus infinity. */
static double add_problem(const RowChoice *choice, double total, double cost, const Value *problem)
{
    double weight = space_weight(choice->space, problem);
    if (choice->space->aggregate == AGGREGATE_WORST || cost == INFINITY)
        return weight > 0 || cost == INFINITY ? fmax(total, cost) : total;
    if (choice->space->aggregate == AGGREGATE_MEAN) {
        /* Back to the objective's units, signed like a cost. */
        ResponseTransform plain = {NAN, 1, choice->observations->transform.maximize};
        cost = transform_cost(&plain, observations_objective(choice->observations, cost));
    }
    return (total == -INFINITY ? 0 : total) + weight * cost;
}

static void score_on_panel(const void *data, const Points *points, double *total)
{
    const Panel *panel = data;
    const RowChoice *choice = panel->choice;
    g_autofree double *cost = g_new(double, points->count);
    for (size_t i = 0; i < points->count; i++)
        total[i] = aggregate_valid(choice->space, points_row(points, i), panel->panel) ? -INFINITY
                                                                                       : INFINITY;
    for (size_t p = 0; p < panel->panel->count; p++) {
        const Value *problem = points_row(panel->panel, p);
        g_autoptr(Points) moved = aggregate_move(choice->space, points, problem);
        choice->ranker->scoring.score(choice->ranker, moved, cost);
        ranker_penalise(choice->ranker, moved, cost);
        for (size_t i = 0; i < points->count; i++)
            total[i] = add_problem(choice, total[i], isnan(cost[i]) ? INFINITY : cost[i], problem);
    }
}

/* The configurations that may be the best for ALL problems. */
static Points *contending_configurations(const RowChoice *choice, const Points *all)
{
    const Space *space = choice->space;
    g_autoptr(Points) panel = aggregate_panel(all);
    g_autoptr(Runs) totals = aggregate_runs(choice->observations, panel);
    g_autoptr(Ranking) ranking = ranking_new(space, totals);
    Points *points = points_new(space->n_parameters);
    for (size_t i = 0; i < ranking->count && points->count < choice->top + SPARE; i++)
        if (space_allows(space, ranking->standings[i].point))
            points_append(points, ranking->standings[i].point);
    if (!choice->ranker)
        return points;
    g_autoptr(LocalSearch) search = local_search_new(
        space, choice->observations, (Scoring){score_on_panel, NULL, &(Panel){choice, panel}}, NULL,
        choice->seed);
    g_autoptr(Points) found =
        local_search_best(search, panel->values, choice->top + SPARE, NULL, NULL);
    for (size_t i = 0; i < found->count; i++)
        points_add(points, points_row(found, i));
    return points;
}

Points *rows_for_all(const RowChoice *choice, const Points *all, const Points *problems)
{
    const Space *space = choice->space;
    g_autoptr(Points) points = contending_configurations(choice, all);
    g_autofree double *totals = g_new(double, points->count + 1);
    g_autofree double *keys = g_new(double, points->count + 1);
    for (size_t i = 0; i < points->count; i++)
        totals[i] = -INFINITY;
    g_auto(Meter) meter = meter_start("ranking", all->count);
    for (size_t p = 0; p < all->count; p++) {
        g_autoptr(Points) moved = aggregate_move(space, points, points_row(all, p));
        rank(choice, moved, false, keys);
        for (size_t i = 0; i < moved->count; i++)
            totals[i] = add_problem(choice, totals[i],
                                    space_valid(space, points_row(moved, i)) ? keys[i] : INFINITY,
                                    points_row(all, p));
        meter_advance(&meter, 1);
    }
    Points *rows = points_new(space->n_parameters);
    for (size_t p = 0; p < problems->count; p++) {
        g_autoptr(Points) moved = aggregate_move(space, points, points_row(problems, p));
        for (size_t i = 0; i < moved->count; i++)
            keys[i] = space_allows(space, points_row(moved, i)) ? totals[i] : INFINITY;
        append_best(choice, moved, keys, rows);
    }
    return rows;
}
