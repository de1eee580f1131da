#include "optimise/table/candidates.h"

#include "optimise/search/neighbours.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum {
    FEW = 64, /* so few of the best are found faster by insertion than by sorting all */
    /* With so many, a point has so many neighbours that the beam narrows, forgets, and stops. */
    MANY_PARAMETERS = 32,
    MOST_JOINT_STEPS = 12
};

Candidates candidates_new(const Space *space, Scorer *scorer, const void *model, gsl_rng *rng)
{
    return (Candidates){space,
                        scorer,
                        model,
                        rng,
                        points_new(space->n_parameters),
                        g_array_new(false, false, sizeof(double)),
                        NULL,
                        g_array_new(false, true, sizeof(bool))};
}

void candidates_clear(Candidates *candidates)
{
    points_free(candidates->points);
    g_array_unref(candidates->costs);
    g_array_unref(candidates->penalised);
}

/* Score the points that are new, and return every cost. */
static double *score(Candidates *candidates)
{
    size_t first = candidates->costs->len, count = candidates->points->count;
    double *costs = (double *)g_array_set_size(candidates->costs, count)->data;
    g_array_set_size(g_array_set_size(candidates->penalised, first), count);
    if (count > first)
        candidates->scorer(candidates->model,
                           &(Points){.width = candidates->points->width,
                                     .count = count - first,
                                     .values = points_row(candidates->points, first)},
                           costs + first);
    for (size_t i = first; i < count; i++)
        costs[i] = isnan(costs[i]) ? INFINITY : costs[i];
    return costs;
}

/* The rows of the COUNT lowest of ALL COSTS, in order. */
static size_t *lowest(const double *costs, size_t all, size_t count)
{
    size_t *rows = g_new(size_t, (count <= FEW ? count : all) + 1);
    if (count > FEW)
        gsl_sort_index(rows, costs, 1, all);
    else if (count)
        gsl_sort_smallest_index(rows, count, costs, 1, all);
    return rows;
}

/* Penalise those of the COUNT ROWS that have not been. */
static void penalise(Candidates *candidates, const size_t *rows, size_t count)
{
    double *costs = (double *)candidates->costs->data;
    bool *penalised = (bool *)candidates->penalised->data;
    g_autoptr(Points) points = points_new(candidates->points->width);
    g_autofree double *own = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        if (!penalised[rows[i]])
            own[points_append(points, points_row(candidates->points, rows[i]))] = costs[rows[i]];
    candidates->penalty(candidates->model, points, own);
    for (size_t i = 0, next = 0; i < count; i++)
        if (!penalised[rows[i]]) {
            costs[rows[i]] = own[next++];
            penalised[rows[i]] = true;
        }
}

/* The rows of the COUNT best, in order. Ever more of the best are penalised, until those that are
 * best after that all have been. */
static size_t *best_rows(Candidates *candidates, size_t count)
{
    const double *costs = score(candidates);
    size_t all = candidates->points->count;
    for (size_t looked = count;; looked = MIN(2 * looked, all)) {
        g_autofree size_t *rows = lowest(costs, all, looked);
        bool settled = true;
        for (size_t i = 0; candidates->penalty && i < count; i++)
            settled &= g_array_index(candidates->penalised, bool, rows[i]);
        if (settled)
            return g_steal_pointer(&rows);
        penalise(candidates, rows, looked);
    }
}

/* Of the neighbours of ROW, which are the points from FIRST on, make the best change to each
 * parameter all at once. Among many parameters that saves most steps. */
static void add_joint_move(Candidates *candidates, size_t row, size_t first, const Points *tabu)
{
    Points *points = candidates->points;
    const double *costs = score(candidates);
    const Value *from = points_row(points, row);
    g_autofree Value *moved = g_memdup2(from, points->width * sizeof *from);
    g_autofree double *gains = g_new0(double, points->width);
    for (size_t i = first; i < points->count; i++)
        for (size_t p = 0; costs[i] < costs[row] && p < points->width; p++)
            if (!value_equal(points_row(points, i)[p], from[p]) &&
                costs[row] - costs[i] > gains[p]) {
                gains[p] = costs[row] - costs[i];
                moved[p] = points_row(points, i)[p];
            }
    if (space_valid(candidates->space, moved) && points_find(tabu, moved) < 0)
        points_add(points, moved);
}

/* Forget all but the COUNT best. */
static void prune(Candidates *candidates, size_t count)
{
    g_autofree size_t *rows = lowest(score(candidates), candidates->points->count, count);
    g_auto(Candidates) old = *candidates;
    *candidates = candidates_new(old.space, old.scorer, old.model, old.rng);
    candidates->penalty = old.penalty;
    for (size_t i = 0; i < count; i++) {
        points_append(candidates->points, points_row(old.points, rows[i]));
        g_array_append_val(candidates->costs, g_array_index(old.costs, double, rows[i]));
        g_array_append_val(candidates->penalised, g_array_index(old.penalised, bool, rows[i]));
    }
}

void candidates_climb(Candidates *candidates, size_t width, size_t steps, const Points *tabu)
{
    size_t parameters = candidates->points->width, start = candidates->points->count;
    bool many = parameters >= MANY_PARAMETERS;
    width = MIN(width, MAX(width * MANY_PARAMETERS / parameters, 1));
    steps = many ? MIN(steps, MOST_JOINT_STEPS) : steps;
    g_autoptr(Points) visited = points_new(parameters), none = points_new(parameters);
    tabu = tabu ? tabu : none;
    for (bool grown = true; grown && steps--;) {
        Points *points = candidates->points;
        size_t before = points->count, count = MIN(width, before);
        g_autofree size_t *best = best_rows(candidates, count);
        for (size_t i = 0; i < count; i++) {
            size_t first = points->count;
            if (!points_add(visited, points_row(points, best[i])))
                continue;
            neighbours_add(candidates->space, points_row(points, best[i]), tabu, candidates->rng,
                           points);
            if (many)
                add_joint_move(candidates, best[i], first, tabu);
        }
        grown = points->count > before;
        if (many && grown)
            prune(candidates, MIN(points->count, MAX(start, FEW)));
    }
}

Points *candidates_best(Candidates *candidates, size_t count, const Points *exclude, double *cost)
{
    const Points *points = candidates->points;
    double *costs = score(candidates);
    for (size_t i = 0; exclude && exclude->count && i < points->count; i++)
        if (points_find(exclude, points_row(points, i)) >= 0)
            costs[i] = INFINITY;
    g_autofree size_t *rows = best_rows(candidates, MIN(count, points->count));
    Points *best = points_new(points->width);
    for (size_t i = 0; i < MIN(count, points->count) && costs[rows[i]] < INFINITY; i++) {
        points_append(best, points_row(points, rows[i]));
        if (cost)
            cost[i] = costs[rows[i]];
    }
    return best;
}
