#include "optimise/table/candidates.h"

#include "optimise/search/neighbours.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { FEW = 64 }; /* so few of the best are found faster by insertion than by sorting all */

Candidates candidates_new(const Space *space, Scorer *scorer, const void *model, gsl_rng *rng)
{
    return (Candidates){space,
                        scorer,
                        model,
                        rng,
                        points_new(space->n_parameters),
                        g_array_new(false, false, sizeof(double))};
}

void candidates_clear(Candidates *candidates)
{
    points_free(candidates->points);
    g_array_unref(candidates->costs);
}

/* Score the points that are new, and return every cost. */
static double *score(Candidates *candidates)
{
    size_t first = candidates->costs->len, count = candidates->points->count;
    double *costs = (double *)g_array_set_size(candidates->costs, count)->data;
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

void candidates_climb(Candidates *candidates, size_t width, size_t steps, const Points *tabu)
{
    Points *points = candidates->points;
    g_autoptr(Points) visited = points_new(points->width), none = points_new(points->width);
    for (size_t step = 0, before = 0; step < steps && points->count > before; step++) {
        before = points->count;
        g_autofree size_t *best = lowest(score(candidates), before, MIN(width, before));
        for (size_t i = 0; i < MIN(width, before); i++)
            if (points_add(visited, points_row(points, best[i])))
                neighbours_add(candidates->space, points_row(points, best[i]), tabu ? tabu : none,
                               candidates->rng, points);
    }
}

Points *candidates_best(Candidates *candidates, size_t count, const Points *exclude, double *cost)
{
    const Points *points = candidates->points;
    g_autofree double *costs = g_memdup2(score(candidates), points->count * sizeof(double));
    size_t usable = 0;
    for (size_t i = 0; i < points->count; i++) {
        if (exclude && exclude->count && points_find(exclude, points_row(points, i)) >= 0)
            costs[i] = INFINITY;
        usable += costs[i] < INFINITY;
    }
    count = MIN(count, usable);
    g_autofree size_t *rows = lowest(costs, points->count, count);
    Points *best = points_new(points->width);
    for (size_t i = 0; i < count; i++) {
        points_append(best, points_row(points, rows[i]));
        if (cost)
            cost[i] = costs[rows[i]];
    }
    return best;
}
