/* The optimum of each of a few problems: strategy_best searches them in turn, each for its
 * share of the budget and guided by what the others measured. */
#include "dataset/narrow.h"
#include "optimise/strategy.h"

#include <math.h>

/* The search of one problem. */
typedef struct {
    size_t problem;
    Space *space;
    Runs *others;
    void *inner;
} Turn;

typedef struct {
    Turn turn;
    Points *finished; /* problems that have no more points */
} State;

static void end_turn(Turn *turn)
{
    if (turn->inner)
        strategy_best.close(turn->inner);
    space_free(turn->space);
    runs_free(turn->others);
    *turn = (Turn){0};
}

static void *open_state(void)
{
    return g_new0(State, 1);
}

static void close_state(void *data)
{
    State *state = data;
    end_turn(&state->turn);
    points_free(state->finished);
    g_free(state);
}

static bool belongs(const Space *space, const Value *point, const Value *problem)
{
    for (size_t i = 0; i < space->n_problem; i++)
        if (!value_equal(point[i], problem[i]))
            return false;
    return true;
}

/* The runs of PROBLEM or, unless OWN, of the others. */
static Runs *select_runs(const Space *space, const Runs *runs, const Value *problem, bool own)
{
    Runs *selected = narrow_runs_new(space);
    for (size_t i = 0; i < runs->count; i++)
        if (belongs(space, points_row(runs->points, i), problem) == own)
            narrow_runs_copy(selected, runs, i);
    return selected;
}

static Points *select_points(const Space *space, const Points *points, const Value *problem)
{
    Points *selected = points_new(points->width);
    for (size_t i = 0; i < points->count; i++)
        if (belongs(space, points_row(points, i), problem))
            points_append(selected, points_row(points, i));
    return selected;
}

/* How many points the problem OWN ends with. Regret falls about as 1 / points, so the least
 * weighted regret has each problem's points in proportion to the root of its weight. */
static size_t fair_share(const State *state, const SearchContext *context, const Points *problems,
                         size_t own)
{
    g_autofree double *roots = g_new0(double, problems->count);
    double most = DBL_MIN;
    for (size_t p = 0; p < problems->count; p++)
        if (points_find(state->finished, points_row(problems, p)) < 0)
            most = fmax(most, roots[p] = sqrt(search_weight(context, points_row(problems, p))));
    g_autofree size_t *have = g_new0(size_t, problems->count);
    for (size_t i = 0; i < context->taken->count; i++) {
        ssize_t p = points_find(problems, points_row(context->taken, i));
        if (p >= 0)
            have[p]++;
    }
    size_t low = 0, high = MIN(context->budget, G_MAXINT);
    while (low < high) {
        size_t share = low + (high - low) / 2, total = context->taken->count;
        for (size_t p = 0; p < problems->count; p++)
            total += (size_t)fmax(ceil(share * (roots[p] / most)) - have[p], 0);
        if (total < context->budget)
            low = share + 1;
        else
            high = share;
    }
    return (size_t)ceil(low * (roots[own] / most));
}

static Points *propose_for(Turn *turn, const SearchContext *context, const Value *problem,
                           const Points *taken, size_t share, GError **error)
{
    const Space *space = context->space;
    if (!turn->inner) {
        if (!(turn->space = narrow_space(space, problem, error)))
            return NULL;
        turn->others = select_runs(space, context->runs, problem, false);
        turn->inner = strategy_best.open();
    }
    g_autoptr(Runs) runs = select_runs(space, context->runs, problem, true);
    SearchContext inner = *context;
    inner.space = turn->space;
    inner.runs = runs;
    inner.taken = taken;
    inner.focus = NULL;
    inner.budget = MIN(share, taken->count + context->budget - context->taken->count);
    if (!inner.prior_runs && turn->others->count) {
        inner.prior_space = space;
        inner.prior_runs = turn->others;
    }
    return strategy_best.propose(turn->inner, &inner, error);
}

static Points *propose(void *data, const SearchContext *context, GError **error)
{
    State *state = data;
    const Space *space = context->space;
    const Points *problems = context->focus;
    if (!state->finished)
        state->finished = points_new(space->n_problem);
    for (size_t tried = 0; tried < 2 * problems->count; tried++) {
        const Value *problem = points_row(problems, state->turn.problem);
        g_autoptr(Points) taken = select_points(space, context->taken, problem);
        size_t share = fair_share(state, context, problems, state->turn.problem);
        if (taken->count < share && points_find(state->finished, problem) < 0) {
            Points *proposed = propose_for(&state->turn, context, problem, taken, share, error);
            if (!proposed || proposed->count)
                return proposed;
            points_free(proposed);
            points_append(state->finished, problem);
        }
        size_t next = (state->turn.problem + 1) % problems->count;
        end_turn(&state->turn);
        state->turn.problem = next;
    }
    return points_new(space->n_parameters);
}

const Strategy strategy_each = {"table", open_state, propose, close_state};
