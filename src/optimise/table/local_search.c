#include "optimise/table/local_search.h"

#include "optimise/search/neighbours.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum {
    MOST_LISTED = 50000, /* points scored outright, shared among the problems searched thoroughly */
    LEAST_LISTED = 2500, /* but so many in each, which is what drawing and climbing would cost */
    FEW_POINTS = 160,    /* a problem with so few is listed faster than it is climbed */
    DRAWS = 1000,        /* random starts in a problem too large to list */
    CLIMBS = 8,          /* from the best of them */
    LEAST_SAMPLED = 32,  /* problems that are searched thoroughly */
    MOST_SAMPLED = 1000,
    MOST_WINNERS = 48, /* that are valid for a problem, and start its search */
};

struct LocalSearch {
    const Space *space;
    const Observations *observations;
    Scorer *scorer;
    const void *model;
    uint64_t seed;
    size_t limit;    /* a problem with more points is not listed */
    Points *winners; /* of the sampled problems; NULL if every search is thorough */
};

/* The search of one problem. */
typedef struct {
    const LocalSearch *local_search;
    const Space *space;
    const Value *problem;
    Points *seen; /* valid points; those beyond the costs are still to be scored */
    GArray *costs;
    gsl_rng *rng;
} Search;

static double cost_of(const Search *search, size_t row)
{
    return g_array_index(search->costs, double, row);
}

/* Score the points that are new, and return the best row of them and BEST, which may be -1. */
static ssize_t score_new(Search *search, ssize_t best)
{
    size_t first = search->costs->len;
    Points fresh = {.width = search->seen->width, .count = search->seen->count - first};
    if (!fresh.count)
        return best;
    fresh.values = points_row(search->seen, first);
    double *costs = (double *)g_array_set_size(search->costs, search->seen->count)->data;
    search->local_search->scorer(search->local_search->model, &fresh, costs + first);
    for (size_t i = first; i < search->seen->count; i++) {
        costs[i] = isnan(costs[i]) ? INFINITY : costs[i];
        if (best < 0 || costs[i] < costs[best])
            best = (ssize_t)i;
    }
    return best;
}

/* Note the configuration of SOURCE, if it is valid for this problem. */
static void visit(Search *search, const Value *source)
{
    const Space *space = search->space;
    Value point[space->n_parameters];
    for (size_t i = 0; i < space->n_parameters; i++)
        point[i] = i < space->n_problem ? search->problem[i] : source[i];
    if (points_find(search->seen, point) < 0 && space_valid(space, point))
        points_append(search->seen, point);
}

/* Steepest descent from ROW. */
static void climb(Search *search, ssize_t row)
{
    g_autoptr(Points) none = points_new(search->seen->width);
    for (ssize_t from = -1; row != from;) {
        from = row;
        neighbours_add(search->space, points_row(search->seen, row), none, search->rng,
                       search->seen);
        row = score_new(search, row);
    }
}

/* The rows of the COUNT lowest costs, in order. */
static size_t *lowest(const Search *search, size_t count)
{
    size_t *rows = g_new(size_t, count + 1), all = search->costs->len;
    if (count <= 64) {
        gsl_sort_smallest_index(rows, count, (double *)search->costs->data, 1, all);
        return rows;
    }
    rows = g_renew(size_t, rows, all);
    gsl_sort_index(rows, (double *)search->costs->data, 1, all);
    return rows;
}

/* Start from the leaders measured for this problem and for some others. */
static void visit_leaders(Search *search, size_t others)
{
    const Observations *observations = search->local_search->observations;
    size_t first, own = observations_of_problem(observations, search->problem, &first);
    for (size_t i = 0; i < MIN(own, CLIMBS); i++)
        visit(search, points_row(observations->points, first + i));
    for (size_t i = 0; i < MIN(observations->problems->count, others); i++)
        visit(search, points_row(observations->points, observations->ranking->first[i]));
}

static void search_thoroughly(Search *search, size_t count)
{
    const LocalSearch *local_search = search->local_search;
    Points *all = space_enumerate(search->space, search->problem, MAX(local_search->limit, count));
    points_free(search->seen);
    search->seen =
        all ? all
            : space_draw(search->space, search->problem, MAX(DRAWS, count), NULL, search->rng);
    g_array_set_size(search->costs, 0);
    if (!all)
        visit_leaders(search, MOST_WINNERS);
    score_new(search, -1);
    size_t climbs = all ? 0 : MIN(CLIMBS, search->seen->count);
    g_autofree size_t *starts = lowest(search, climbs);
    for (size_t i = 0; i < climbs; i++)
        climb(search, (ssize_t)starts[i]);
}

static void search_from_winners(Search *search)
{
    for (size_t i = 0;
         i < search->local_search->winners->count && search->seen->count < MOST_WINNERS; i++)
        visit(search, points_row(search->local_search->winners, i));
    visit_leaders(search, 0);
    if (!search->seen->count) {
        points_free(search->seen);
        search->seen = space_draw(search->space, search->problem, MOST_WINNERS, NULL, search->rng);
    }
    ssize_t best = score_new(search, -1);
    if (best >= 0)
        climb(search, best);
}

static Points *collect(const Search *search, size_t count, const Points *exclude, double *cost)
{
    size_t usable = 0;
    for (size_t i = 0; i < search->seen->count; i++) {
        if (exclude && exclude->count && points_find(exclude, points_row(search->seen, i)) >= 0)
            g_array_index(search->costs, double, i) = INFINITY;
        usable += cost_of(search, i) < INFINITY;
    }
    g_autofree size_t *rows = lowest(search, MIN(count, usable));
    Points *best = points_new(search->seen->width);
    for (size_t i = 0; i < MIN(count, usable); i++) {
        points_append(best, points_row(search->seen, rows[i]));
        if (cost)
            cost[i] = cost_of(search, rows[i]);
    }
    return best;
}

Points *local_search_best(const LocalSearch *local_search, const Value *problem, size_t count,
                          const Points *exclude, double *cost)
{
    /* An imported study lists its problems, but any other has the same configurations. */
    Space space = *local_search->space;
    if (space.listed && space.listed->width < space.n_parameters)
        space.listed = NULL;
    g_autoptr(gsl_rng) rng = random_new(local_search->seed, 1);
    g_autoptr(GArray) costs = g_array_new(false, false, sizeof(double));
    Search search = {local_search, &space, problem, points_new(space.n_parameters), costs, rng};
    Points *best = NULL;
    if (local_search->winners) {
        search_from_winners(&search);
        best = collect(&search, count, exclude, cost);
    }
    if (!best || best->count < count) {
        points_free(best);
        size_t first, own = observations_of_problem(local_search->observations, problem, &first);
        search_thoroughly(&search, count + own);
        best = collect(&search, count, exclude, cost);
    }
    points_free(search.seen);
    return best;
}

/* The configurations that won among COUNT of PROBLEMS, the most frequent first. */
static Points *elect_winners(const LocalSearch *local_search, const Points *problems, size_t count)
{
    const Space *space = local_search->space;
    g_autoptr(gsl_rng) rng = random_new(local_search->seed, 0);
    g_autofree size_t *sampled = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        sampled[i] = gsl_rng_uniform_int(rng, problems->count);
    g_autofree Points **best = g_new(Points *, count);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        best[i] = local_search_best(local_search, points_row(problems, sampled[i]), 1, NULL, NULL);

    g_autoptr(Points) distinct = points_new(space->n_parameters);
    g_autofree double *votes = g_new0(double, count);
    for (size_t i = 0; i < count; i++) {
        if (best[i]->count) {
            memset(best[i]->values, 0, space->n_problem * sizeof(Value));
            votes[points_intern(distinct, best[i]->values)]++;
        }
        points_free(best[i]);
    }
    g_autofree size_t *rows = g_new(size_t, count);
    gsl_sort_largest_index(rows, distinct->count, votes, 1, distinct->count);
    Points *winners = points_new(space->n_parameters);
    for (size_t i = 0; i < distinct->count; i++)
        points_append(winners, points_row(distinct, rows[i]));
    return winners;
}

LocalSearch *local_search_new(const Space *space, const Observations *observations, Scorer *scorer,
                              const void *model, const Points *problems, uint64_t seed)
{
    size_t asked = problems ? problems->count : 1;
    size_t sampled = MIN(asked, MIN((size_t)(2 * sqrt(asked)) + LEAST_SAMPLED, MOST_SAMPLED));
    LocalSearch *local_search = g_new(LocalSearch, 1);
    *local_search = (LocalSearch){
        space, observations, scorer, model, seed, MAX(MOST_LISTED / MAX(sampled, 1), LEAST_LISTED),
        NULL};
    for (size_t p = 0; p < space->n_parameters; p++) /* index them before threads search */
        points_find(space->parameters[p].levels, &(Value){0});
    if (asked <= 2 * sampled)
        return local_search;
    g_autoptr(Points) few =
        space_enumerate(space, points_row(problems, problems->count / 2), FEW_POINTS);
    if (!few || !few->count)
        local_search->winners = elect_winners(local_search, problems, sampled);
    return local_search;
}

void local_search_free(LocalSearch *local_search)
{
    if (local_search)
        points_free(local_search->winners);
    g_free(local_search);
}
