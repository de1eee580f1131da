/* The optimum of a single problem: a designed start, then the most promising point each time. */
#include "design/design.h"
#include "optimise/search/bayes_opt.h"
#include "optimise/search/neighbours.h"
#include "optimise/strategy.h"

#include <gsl/gsl_sort_double.h>

enum {
    LEAST_START = 4,
    MOST_START = 8,
    SOURCE_START = 6, /* points of the start that a source chooses */
    DRAWN = 256,      /* fresh candidates in a round */
    DRAWN_BLIND = 16, /* the same while hardly any point has worked */
    KEPT = 128,       /* candidates that are carried to the next choice */
    LEADERS = 3,      /* measured points whose neighbours are candidates */
    CLIMBERS = 3,     /* the same among the candidates, at each step of the climb */
    CLIMBS = 8,
    SINGLY = 200, /* beyond this many points, batches grow to a share of them */
    BATCH_DIVISOR = 32
};

typedef struct {
    Source *source;
    BayesOpt *bayes_opt;
    Points *kept; /* the last round's most promising candidates */
} Search;

/* One call of propose(). */
typedef struct {
    const SearchContext *context;
    Search *search;
    gsl_rng *rng;
    Points *taken; /* with the points chosen in this round */
} Round;

static void *best_open(void)
{
    return g_new0(Search, 1);
}

static void best_close(void *state)
{
    Search *search = state;
    points_free(search->kept);
    bayes_opt_free(search->bayes_opt);
    source_free(search->source);
    g_free(search);
}

static void add_untaken(const Round *round, const Points *points, Points *out)
{
    for (size_t i = 0; i < points->count; i++)
        if (points_find(round->taken, points_row(points, i)) < 0)
            points_add(out, points_row(points, i));
}

/* Give the CANDIDATES that have none yet their PROMISE, and return the best, at most COUNT. */
static Points *shortlist(const Round *round, const Points *candidates, GArray *acquisition,
                         size_t count)
{
    size_t scored = acquisition->len;
    double *values = (double *)g_array_set_size(acquisition, candidates->count)->data;
    g_autoptr(Points) fresh = points_new(candidates->width);
    for (size_t i = scored; i < candidates->count; i++)
        points_append(fresh, points_row(candidates, i));
    if (fresh->count)
        bayes_opt_acquisition(round->search->bayes_opt, fresh, values + scored);
    count = MIN(count, candidates->count);
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_largest_index(order, count, values, 1, candidates->count);
    Points *best = points_new(candidates->width);
    for (size_t i = 0; i < count; i++)
        points_append(best, points_row(candidates, order[i]));
    return best;
}

/* Add the neighbours of the best CANDIDATES until the best stay the same, and return the best. */
static Points *climb(const Round *round, Points *candidates, size_t climbers)
{
    g_autoptr(GArray) acquisition = g_array_new(false, false, sizeof(double));
    g_autoptr(Points) visited = points_new(candidates->width);
    for (int step = 0; step < CLIMBS; step++) {
        g_autoptr(Points) best = shortlist(round, candidates, acquisition, climbers);
        size_t before = candidates->count;
        for (size_t i = 0; i < best->count; i++)
            if (points_add(visited, points_row(best, i)))
                neighbours_add(round->context->space, points_row(best, i), round->taken, round->rng,
                               candidates);
        if (candidates->count == before)
            break;
    }
    return shortlist(round, candidates, acquisition, KEPT);
}

/* Candidates, best first. The first choice of a round searches widely; the rest of its batch starts
 * from what that found. */
static Points *find_candidates(const Round *round, const Ranking *ranking, bool first)
{
    const Space *space = round->context->space;
    const Search *search = round->search;
    if (!bayes_opt_informed(search->bayes_opt)) {
        g_autoptr(Points) few = space_draw(space, NULL, DRAWN_BLIND, round->taken, round->rng);
        return climb(round, few, 0);
    }
    size_t fresh = first ? DRAWN : DRAWN / 8;
    g_autoptr(Points) candidates = space_draw(space, NULL, fresh, round->taken, round->rng);
    add_untaken(round, search->kept, candidates);
    for (size_t i = 0; first && i < MIN(ranking->count, LEADERS); i++)
        neighbours_add(space, ranking->standings[i].point, round->taken, round->rng, candidates);
    return climb(round, candidates, first ? CLIMBERS : 1);
}

static Points *pending_points(const SearchContext *context)
{
    Points *pending = points_new(context->taken->width);
    for (size_t i = 0; i < context->taken->count; i++)
        if (points_find(context->runs->points, points_row(context->taken, i)) < 0)
            points_append(pending, points_row(context->taken, i));
    return pending;
}

static Points *choose_batch(const Round *round, size_t count)
{
    const SearchContext *context = round->context;
    Search *search = round->search;
    g_autoptr(Ranking) ranking = ranking_new(context->space, context->runs);
    bayes_opt_learn(search->bayes_opt, context->runs, ranking);
    g_autoptr(Points) assumed = pending_points(context);
    Points *batch = points_new(round->taken->width);
    while (batch->count < count) {
        bayes_opt_fantasise(search->bayes_opt, assumed);
        Points *best = find_candidates(round, ranking, batch->count == 0);
        points_free(search->kept);
        search->kept = best;
        if (!best->count)
            break;
        points_append(batch, best->values);
        points_append(round->taken, best->values);
        points_free(assumed);
        points_append(assumed = points_new(batch->width), best->values);
    }
    return batch;
}

/* The source's favourites if there is one, then a D-optimal design. */
static Points *choose_start(const Round *round, size_t count)
{
    const Space *space = round->context->space;
    const Source *source = round->search->source;
    size_t favoured =
        source ? MIN(count, SOURCE_START - MIN(round->taken->count, SOURCE_START)) : 0;
    Points *start = favoured ? source_favourites(source, favoured, round->taken, round->rng)
                             : points_new(space->n_parameters);
    for (size_t i = 0; i < start->count; i++)
        points_append(round->taken, points_row(start, i));
    g_autoptr(Points) design =
        design_optimal(space, NULL, count - start->count, round->taken, round->rng);
    add_untaken(round, design, start);
    return start;
}

/* Not quite a run for each parameter: the process learns more from the points that it picks. */
static size_t start_size(const Space *space)
{
    size_t varied = 0;
    for (size_t p = 0; p < space->n_parameters; p++)
        varied += space->parameters[p].levels->count > 1;
    return CLAMP(varied, LEAST_START + 1, MOST_START + 1) - 1;
}

static Points *best_propose(void *state, const SearchContext *context, GError **error G_GNUC_UNUSED)
{
    Search *search = state;
    const Space *space = context->space;
    if (!search->bayes_opt) {
        if (context->prior_runs)
            search->source =
                source_new(space, context->prior_space, context->prior_runs, context->seed);
        search->bayes_opt = bayes_opt_new(space, search->source);
        search->kept = points_new(space->n_parameters);
    }
    size_t have = context->taken->count, room = context->budget - MIN(have, context->budget);
    g_autoptr(gsl_rng) rng = random_new(context->seed, have);
    g_autoptr(Points) taken = points_new(space->n_parameters);
    for (size_t i = 0; i < have; i++)
        points_append(taken, points_row(context->taken, i));
    Round round = {context, search, rng, taken};

    size_t start = search->source ? SOURCE_START : start_size(space);
    size_t wanted = have < start ? start - have : have < SINGLY ? 1 : have / BATCH_DIVISOR;
    size_t count = MIN(MAX(wanted, context->width), room);
    return have < start || !context->runs->count ? choose_start(&round, count)
                                                 : choose_batch(&round, count);
}

const Strategy strategy_best = {
    .name = "best", .open = best_open, .propose = best_propose, .close = best_close};
