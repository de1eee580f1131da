/* Batch Bayesian optimisation over many problems: each round fits the networks and spends its runs
 * where they are expected to gain the most over what the table would choose now. */
#include "models/priors.h"
#include "optimise/search/transfer.h"
#include "optimise/table/contenders.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

enum {
    MOST_LISTED = 2000000, /* problems; more are only ever drawn */
    START_EACH = 3,        /* random points in each problem of the start */
    MOST_START = 160,
    LEAST_ROUND = 12,
    FEW_PROBLEMS = 3,   /* have too little to teach each other: each gets a search of its own */
    SOME_PROBLEMS = 15, /* get one with the second half of the budget, if that is */
    OWN_SEARCH = 12,    /* at least this many points each */
};

typedef struct {
    bool prepared;
    Points *problems; /* NULL if there are too many */
    Runs *prior_runs;
    size_t prior_points; /* that succeeded */
    void *each;
} State;

static void *open_state(void)
{
    State *state = g_new0(State, 1);
    state->each = strategy_each.open();
    return state;
}

static void close_state(void *data)
{
    State *state = data;
    points_free(state->problems);
    runs_free(state->prior_runs);
    strategy_each.close(state->each);
    g_free(state);
}

/* COUNT of PROBLEMS in random order, or all if they are fewer. NULL stands for the space's. The
 * order is weighted sampling without replacement, by exponential keys. */
static Points *draw_problems(const SearchContext *context, const Points *problems, size_t count,
                             gsl_rng *rng)
{
    const Space *space = context->space;
    Points *drawn = points_new(space->n_problem);
    if (!problems) {
        g_autoptr(Points) points = space_draw(space, NULL, count, NULL, rng);
        for (size_t i = 0; i < points->count; i++)
            points_add(drawn, points_row(points, i));
        return drawn;
    }
    g_autofree size_t *order = g_new(size_t, problems->count);
    g_autofree double *keys = g_new(double, problems->count);
    for (size_t i = 0; i < problems->count; i++)
        keys[i] = gsl_ran_exponential(rng, 1) / search_weight(context, points_row(problems, i));
    gsl_sort_index(order, keys, 1, problems->count);
    for (size_t i = 0; i < MIN(count, problems->count); i++)
        points_append(drawn, points_row(problems, order[i]));
    return drawn;
}

/* Bring CHOSEN up to COUNT with random points, a few in each problem, as far as there are any. */
static void add_random(const SearchContext *context, const Points *problems, size_t count,
                       Points *chosen, gsl_rng *rng)
{
    const Space *space = context->space;
    if (chosen->count >= count)
        return;
    g_autoptr(Points) used = points_new(space->n_parameters);
    for (size_t i = 0; i < context->taken->count; i++)
        points_append(used, points_row(context->taken, i));
    for (size_t i = 0; i < chosen->count; i++)
        points_append(used, points_row(chosen, i));

    g_autoptr(Points) order = draw_problems(context, problems, problems ? SIZE_MAX : count, rng);
    /* Each problem in focus is owed a run, if the budget has one for it. */
    size_t owed = context->focus ? context->budget / MAX(order->count, 1) : SIZE_MAX;
    size_t each = MAX(CLAMP(owed, 1, START_EACH), (count - chosen->count) / MAX(order->count, 1));
    for (size_t before = SIZE_MAX; chosen->count != before;) {
        before = chosen->count;
        for (size_t p = 0; p < order->count && chosen->count < count; p++) {
            g_autoptr(Points) drawn = space_draw(space, points_row(order, p),
                                                 MIN(each, count - chosen->count), used, rng);
            for (size_t i = 0; i < drawn->count; i++) {
                points_append(used, points_row(drawn, i));
                points_append(chosen, points_row(drawn, i));
            }
        }
    }
}

/* Rounds grow with the study, so that fitting stays a small share of the work, and shrink again at
 * the end, so that the last runs can answer the ones before. */
static size_t round_size(const SearchContext *context)
{
    size_t taken = context->taken->count, left = context->budget - taken;
    size_t size = MIN(taken / 4, MAX(left / 3, taken / 25));
    return MIN(left, MAX(size, MAX(context->width, LEAST_ROUND)));
}

static void add_contenders(const State *state, const SearchContext *context,
                           const Observations *observations, const Points *problems, size_t count,
                           Points *chosen)
{
    /* Until a run succeeds, the prior ones stand in. */
    bool own = observations->ranking->count;
    ModelSpec spec = {NETWORK_MODEL, .prior = own && state->prior_points ? state->prior_runs : NULL,
                      .seed = context->seed + context->taken->count};
    g_autoptr(Surrogate) model =
        surrogate_fit(context->space, own ? context->runs : state->prior_runs, &spec, NULL);
    g_autoptr(LimitModel) limits =
        own ? limit_model_new(context->space, context->runs, NULL, spec.seed) : NULL;
    g_autoptr(Ranker) ranker = ranker_new(observations, model, limits);
    ranker->limit_penalty = TRIAL_PENALTY;
    contenders_choose(context, ranker, problems, count, chosen);
}

static Points *propose_jointly(const State *state, const SearchContext *context,
                               const Points *problems)
{
    const Space *space = context->space;
    size_t taken = context->taken->count, count = round_size(context);
    g_autoptr(gsl_rng) rng = random_new(context->seed, taken);
    g_autoptr(Observations) observations = observations_new(space, context->runs);
    size_t known = observations->ranking->count + state->prior_points;
    size_t start = CLAMP(context->budget / 8, LEAST_ROUND, MOST_START);
    Points *chosen = points_new(space->n_parameters);
    if (known >= start / 2) {
        /* Problems that the budget cannot all reach are measured for what they teach the model,
         * and then a fresh sample serves as well as all of them. */
        bool all = problems && problems->count <= context->budget;
        g_autoptr(Points) pool = draw_problems(context, problems, all ? SIZE_MAX : 2 * count, rng);
        add_contenders(state, context, observations, pool, count, chosen);
    } else if (start > taken) {
        count = MAX(count, MIN(start, context->budget) - taken);
    }
    add_random(context, problems, count, chosen, rng);
    return chosen;
}

static bool searched_singly(const SearchContext *context, size_t problems)
{
    size_t half = context->budget / 2;
    return problems <= FEW_PROBLEMS ||
           (problems <= SOME_PROBLEMS && half >= OWN_SEARCH * problems &&
            context->taken->count >= half);
}

static Points *propose(void *data, const SearchContext *context, GError **error)
{
    State *state = data;
    const Space *space = context->space;
    if (context->taken->count >= context->budget)
        return points_new(space->n_parameters);
    if (!state->prepared) {
        state->problems = space_problems(space, MOST_LISTED);
        state->prior_runs = context->prior_runs
                                ? transfer_runs(context->prior_space, context->prior_runs, space)
                                : NULL;
        for (size_t i = 0; state->prior_runs && i < state->prior_runs->count; i++)
            state->prior_points += state->prior_runs->status[i] == RUN_OK;
        state->prepared = true;
    }
    SearchContext listed = *context;
    listed.focus = context->focus ? context->focus : state->problems;
    if (listed.focus && searched_singly(context, listed.focus->count))
        return strategy_each.propose(state->each, &listed, error);
    return propose_jointly(state, context, listed.focus);
}

const Strategy strategy_table = {"table", open_state, propose, close_state};
