/* Bayesian optimisation of a single problem: an initial design, then each time the point with the
 * greatest acquisition that a local search finds. */
#include "optimise/strategy_best.h"

#include "dataset/pareto.h"
#include "design/design_notes.h"
#include "optimise/search/bayes_opt.h"
#include "optimise/search/initial_design.h"
#include "optimise/search/neighbours.h"
#include "optimise/strategy.h"
#include "optimise/table/candidates.h"

#include <math.h>

enum {
    START = 6,   /* points of the initial design, or that a source chooses */
    DRAWN = 128, /* fresh candidates in a round */
    DRAWN_FEW = 16,
    KEPT = 32,    /* candidates that are carried to the next choice */
    LEADERS = 3,  /* measured points whose neighbours are candidates */
    CLIMBERS = 2, /* the same among the candidates, at each step of the climb */
    CLIMBS = 3,
    FINE_CLIMBS = 10, /* where a parameter has more levels than a step tries */
    FINE_LEVELS = 32,
    SINGLY = 200, /* beyond this many points, batches grow to a share of them */
    BATCH_DIVISOR = 32,
    FANTASIES_AT_ONCE = 3 /* beyond twice as many points, since each update refits the models */
};

/* How hard the acquisition is maximised. */
typedef enum {
    EFFORT_FEW,  /* over a few random points, where the models are not to be trusted */
    EFFORT_NEAR, /* from what the last choice found, for the rest of its batch */
    EFFORT_WIDE
} Effort;

typedef struct {
    SearchMethod method;
    Source *source;
    SearchPrior *prior;
    BayesOpt *bayes_opt;
    Points *kept; /* the last round's best candidates */
} Search;

/* One call of propose(). */
typedef struct {
    const SearchContext *context;
    Search *search;
    const Ranking *ranking;
    gsl_rng *rng;
    Points *taken; /* with the points chosen in this round */
} Round;

void *strategy_best_open(SearchMethod method)
{
    Search *search = g_new0(Search, 1);
    search->method = method;
    return search;
}

static void *best_open(void)
{
    return strategy_best_open(SEARCH_METHOD);
}

static void best_close(void *state)
{
    Search *search = state;
    points_free(search->kept);
    bayes_opt_free(search->bayes_opt);
    search_prior_free(search->prior);
    source_free(search->source);
    g_free(search);
}

/* The neighbours of the first standings or, with several objectives, of some on the front. */
static void add_leaders_neighbours(const Round *round, Points *out)
{
    const Space *space = round->context->space;
    const Ranking *ranking = round->ranking;
    g_autofree bool *front = pareto_front(space, ranking, ALL_OBJECTIVES);
    size_t size = 0, wanted = LEADERS;
    for (size_t i = 0; i < ranking->count; i++)
        size += front[i];
    bool several = size > LEADERS && space->n_objectives > 1;
    for (size_t i = 0; wanted && i < ranking->count; i++)
        if (!several || (front[i] && gsl_rng_uniform_int(round->rng, size--) < wanted)) {
            neighbours_add(space, ranking->standings[i].point, round->taken, round->rng, out);
            wanted--;
        }
}

static size_t climbs(const Space *space)
{
    for (size_t p = space->n_problem; p < space->n_parameters; p++)
        if (space->parameters[p].levels->count > FINE_LEVELS)
            return FINE_CLIMBS;
    return CLIMBS;
}

/* Keep the best candidates, and return the least cost. */
static double maximise_acquisition(const Round *round, Effort effort)
{
    const Space *space = round->context->space;
    Search *search = round->search;
    bool first = effort == EFFORT_WIDE;
    size_t drawn = effort == EFFORT_FEW ? DRAWN_FEW : first ? DRAWN : DRAWN / 4;
    g_auto(Candidates) candidates =
        candidates_new(space, bayes_opt_score, search->bayes_opt, round->rng);
    points_free(candidates.points);
    candidates.points = space_draw(space, NULL, drawn, round->taken, round->rng);
    if (effort != EFFORT_FEW) {
        for (size_t i = 0; i < search->kept->count; i++)
            if (points_find(round->taken, points_row(search->kept, i)) < 0)
                points_add(candidates.points, points_row(search->kept, i));
        if (first)
            add_leaders_neighbours(round, candidates.points);
        candidates_climb(&candidates, first ? CLIMBERS : 1, climbs(space), round->taken);
    }
    double costs[KEPT] = {0};
    points_free(search->kept);
    search->kept = candidates_best(&candidates, KEPT, NULL, costs);
    return costs[0];
}

static Points *pending_points(const SearchContext *context)
{
    Points *pending = points_new(context->taken->width);
    for (size_t i = 0; i < context->taken->count; i++)
        if (points_find(context->runs->points, points_row(context->taken, i)) < 0)
            points_append(pending, points_row(context->taken, i));
    return pending;
}

static bool on_plateau(const Space *space, const Ranking *ranking)
{
    const Standing *leader = ranking->standings;
    const Standing *other = leader + (size_t)(PLATEAU_SHARE * ranking->count);
    return space->n_objectives == 1 && other > leader && !other->excess &&
           fabs(other->median - leader->median) <= PLATEAU_TOLERANCE * fabs(leader->median);
}

/* Look for any gain at all, but keep to the present candidates unless one is likely. */
static void polish(const Round *round, Effort effort)
{
    Search *search = round->search;
    g_autoptr(Points) ambitious = points_new(search->kept->width);
    for (size_t i = 0; i < search->kept->count; i++)
        points_append(ambitious, points_row(search->kept, i));
    bayes_opt_prepare(search->bayes_opt, NULL, 0);
    maximise_acquisition(round, effort);
    if (search->kept->count && bayes_opt_expects_gain(search->bayes_opt, search->kept->values))
        return;
    points_free(search->kept);
    search->kept = g_steal_pointer(&ambitious);
}

/* Append a point to those taken, if there is one. */
static void choose_point(const Round *round, const Points *pending, Effort effort)
{
    Search *search = round->search;
    size_t turn = round->taken->count;
    bayes_opt_prepare(search->bayes_opt, pending, turn % 2 ? LOW_AMBITION : HIGH_AMBITION);
    bool hopeless = maximise_acquisition(round, effort) > HOPELESS;
    bool stuck = hopeless && on_plateau(round->context->space, round->ranking);
    if (stuck && turn % 4 == 0) {
        initial_design_add(search->prior, 1, false, round->taken, round->rng);
        return;
    }
    if (stuck && turn % 4 == 3) {
        maximise_acquisition(round, EFFORT_FEW);
    } else if (hopeless && turn % 2 && effort != EFFORT_FEW) {
        polish(round, effort);
    }
    if (search->kept->count)
        points_append(round->taken, search->kept->values);
}

static void choose_batch(const Round *round, size_t count)
{
    bayes_opt_learn(round->search->bayes_opt, round->context->runs, round->ranking);
    g_autoptr(Points) pending = pending_points(round->context);
    bool informed = bayes_opt_informed(round->search->bayes_opt);
    size_t have = round->taken->count;
    for (size_t i = 0; i < count; i++) {
        bool fantasised = i % (have < 2 * (size_t)SINGLY ? 1 : FANTASIES_AT_ONCE) == 0;
        choose_point(round, fantasised ? pending : NULL,
                     !informed ? EFFORT_FEW
                     : i       ? EFFORT_NEAR
                               : EFFORT_WIDE);
        if (round->taken->count == have + i)
            break;
        if (fantasised) {
            points_free(pending);
            pending = points_new(round->taken->width);
        }
        points_append(pending, points_row(round->taken, have + i));
    }
}

/* The source's favourites if there is one, then the initial design. */
static void choose_start(const Round *round, size_t count)
{
    const Search *search = round->search;
    size_t have = round->taken->count;
    if (search->source && have < START) {
        g_autoptr(Points) favourites =
            source_favourites(search->source, MIN(count, START - have), round->taken, round->rng);
        for (size_t i = 0; i < favourites->count; i++, count--)
            points_append(round->taken, points_row(favourites, i));
    }
    initial_design_add(search->prior, count, have < START, round->taken, round->rng);
}

static void prepare(Search *search, const SearchContext *context)
{
    g_autoptr(GError) error = NULL;
    if (context->prior_runs)
        search->source = source_new(context->space, context->prior_space, context->prior_runs,
                                    context->seed, &error);
    if (error && context->notes)
        add_note(context->notes, "searching without the earlier runs: %s", error->message);
    search->prior = search_prior_new(context->space, search->source, search->method);
    search->bayes_opt = bayes_opt_new(search->prior, context->timed);
    search->kept = points_new(context->space->n_parameters);
}

static Points *best_propose(void *state, const SearchContext *context, GError **error G_GNUC_UNUSED)
{
    Search *search = state;
    if (!search->prior)
        prepare(search, context);
    size_t have = context->taken->count, room = context->budget - MIN(have, context->budget);
    g_autoptr(gsl_rng) rng = random_new(context->seed, have);
    g_autoptr(Ranking) ranking = ranking_new(context->space, context->runs);
    g_autoptr(Points) taken = points_new(context->space->n_parameters);
    for (size_t i = 0; i < have; i++)
        points_append(taken, points_row(context->taken, i));
    Round round = {context, search, ranking, rng, taken};

    size_t wanted = have < START ? START - have : have < SINGLY ? 1 : have / BATCH_DIVISOR;
    size_t count = MIN(MAX(wanted, context->width), room);
    if (have < START || !ranking->count)
        choose_start(&round, count);
    else
        choose_batch(&round, count);
    Points *chosen = points_new(taken->width);
    for (size_t i = have; i < taken->count; i++)
        points_append(chosen, points_row(taken, i));
    return chosen;
}

const Strategy strategy_best = {
    .name = "best", .open = best_open, .propose = best_propose, .close = best_close};
