#include "optimise/table/local_search.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum {
    MOST_LISTED = 50000, /* points scored outright, shared among the problems searched thoroughly */
    LEAST_LISTED = 2500, /* but so many in each, which is what drawing and climbing would cost */
    FEW_POINTS = 160,    /* a problem with so few is listed faster than it is climbed */
    DRAWS = 1000,        /* random starts in a problem too large to list */
    CLIMBS = 8,          /* the width of the beam that climbs from them */
    LEAST_SAMPLED = 32,  /* problems that are searched thoroughly */
    MOST_SAMPLED = 1000,
    MOST_WINNERS = 48, /* that are valid for a problem, and start its search */
};

struct LocalSearch {
    const Space *space;
    const Observations *observations;
    Scoring scoring;
    uint64_t seed;
    size_t limit;    /* a problem with more points is not listed */
    Points *winners; /* of the sampled problems; NULL if every search is thorough */
};

/* Add the configuration of SOURCE, if it is valid for PROBLEM. */
static void visit(Candidates *candidates, const Value *problem, const Value *source)
{
    const Space *space = candidates->space;
    Value point[space->n_parameters];
    for (size_t i = 0; i < space->n_parameters; i++)
        point[i] = i < space->n_problem ? problem[i] : source[i];
    if (points_find(candidates->points, point) < 0 && space_valid(space, point))
        points_append(candidates->points, point);
}

/* Start from the leaders measured for PROBLEM and for some others. */
static void visit_leaders(Candidates *candidates, const Observations *observations,
                          const Value *problem, size_t others)
{
    size_t first, own = observations_of_problem(observations, problem, &first);
    for (size_t i = 0; i < MIN(own, CLIMBS); i++)
        visit(candidates, problem, points_row(observations->points, first + i));
    for (size_t i = 0; i < MIN(observations->problems->count, others); i++)
        visit(candidates, problem,
              points_row(observations->points, observations->ranking->first[i]));
}

static void start_from(Candidates *candidates, Points *points)
{
    points_free(candidates->points);
    candidates->points = points;
    g_array_set_size(candidates->costs, 0);
}

static void search_thoroughly(const LocalSearch *search, Candidates *candidates,
                              const Value *problem, size_t count)
{
    const Space *space = candidates->space;
    Points *all = space_enumerate(space, problem, MAX(search->limit, count));
    start_from(candidates,
               all ? all : space_draw(space, problem, MAX(DRAWS, count), NULL, candidates->rng));
    if (all)
        return;
    visit_leaders(candidates, search->observations, problem, MOST_WINNERS);
    candidates_climb(candidates, CLIMBS, SIZE_MAX, NULL);
}

static void search_from_winners(const LocalSearch *search, Candidates *candidates,
                                const Value *problem)
{
    for (size_t i = 0; i < search->winners->count && candidates->points->count < MOST_WINNERS; i++)
        visit(candidates, problem, points_row(search->winners, i));
    visit_leaders(candidates, search->observations, problem, 0);
    if (!candidates->points->count)
        start_from(candidates,
                   space_draw(candidates->space, problem, MOST_WINNERS, NULL, candidates->rng));
    candidates_climb(candidates, 1, SIZE_MAX, NULL);
}

Points *local_search_best(const LocalSearch *search, const Value *problem, size_t count,
                          const Points *exclude, double *cost)
{
    /* An imported study lists its problems, but any other has the same configurations. */
    Space space = *search->space;
    if (space.listed && space.listed->width < space.n_parameters)
        space.listed = NULL;
    g_autoptr(gsl_rng) rng = random_new(search->seed, 1);
    g_auto(Candidates) candidates =
        candidates_new(&space, search->scoring.score, search->scoring.model, rng);
    candidates.penalty = search->scoring.penalty;
    if (search->winners) {
        search_from_winners(search, &candidates, problem);
        g_autoptr(Points) best = candidates_best(&candidates, count, exclude, cost);
        if (best->count == count)
            return g_steal_pointer(&best);
    }
    size_t first, own = observations_of_problem(search->observations, problem, &first);
    search_thoroughly(search, &candidates, problem, count + own);
    return candidates_best(&candidates, count, exclude, cost);
}

/* The configurations that won among COUNT of PROBLEMS, the most frequent first. */
static Points *elect_winners(const LocalSearch *search, const Points *problems, size_t count)
{
    const Space *space = search->space;
    g_autoptr(gsl_rng) rng = random_new(search->seed, 0);
    g_autofree size_t *sampled = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        sampled[i] = gsl_rng_uniform_int(rng, problems->count);
    g_autofree Points **best = g_new(Points *, count);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        best[i] = local_search_best(search, points_row(problems, sampled[i]), 1, NULL, NULL);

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

LocalSearch *local_search_new(const Space *space, const Observations *observations, Scoring scoring,
                              const Points *problems, uint64_t seed)
{
    size_t asked = problems ? problems->count : 1;
    size_t sampled = MIN(asked, MIN((size_t)(2 * sqrt(asked)) + LEAST_SAMPLED, MOST_SAMPLED));
    LocalSearch *search = g_new(LocalSearch, 1);
    *search = (LocalSearch){
        space, observations, scoring, seed, MAX(MOST_LISTED / MAX(sampled, 1), LEAST_LISTED), NULL};
    if (asked <= 2 * sampled)
        return search;
    g_autoptr(Points) few =
        space_enumerate(space, points_row(problems, problems->count / 2), FEW_POINTS);
    if (!few || !few->count)
        search->winners = elect_winners(search, problems, sampled);
    return search;
}

void local_search_free(LocalSearch *search)
{
    if (search)
        points_free(search->winners);
    g_free(search);
}
