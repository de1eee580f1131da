/* One configuration for all problems: strategy_best searches the configurations, and each that it
 * proposes is measured on a panel of the problems. */
#include "dataset/narrow.h"
#include "optimise/strategy.h"
#include "optimise/table/aggregate.h"
#include "optimise/table/table.h"

#include <math.h>

enum { MOST_REFUSALS = 256 }; /* proposals in a row that some problem rules out */

typedef struct {
    void *inner;
    Points *problems, *panel;
    Space *first;    /* the space, with only the panel's first problem */
    Points *refused; /* configurations that are not valid in every problem */
} State;

static void *open_state(void)
{
    State *state = g_new0(State, 1);
    state->inner = strategy_best.open();
    return state;
}

static void close_state(void *data)
{
    State *state = data;
    strategy_best.close(state->inner);
    points_free(state->problems);
    points_free(state->panel);
    space_free(state->first);
    points_free(state->refused);
    g_free(state);
}

static bool prepare(State *state, const SearchContext *context, GError **error)
{
    if (!(state->problems = table_problems(context->space, error)))
        return false;
    state->panel = aggregate_panel(context->focus ? context->focus : state->problems);
    state->refused = points_new(context->space->n_parameters);
    state->first = narrow_space(context->space, state->panel->values, error);
    return state->first != NULL;
}

/* What strategy_best proposes, which is told of the refused configurations as failures. */
static Points *propose_configurations(State *state, const SearchContext *context,
                                      const Observations *observations, GError **error)
{
    g_autoptr(Runs) runs = aggregate_runs(observations, state->panel);
    for (size_t i = 0; i < state->refused->count; i++)
        narrow_runs_add(runs, points_row(state->refused, i), RUN_INVALID, NAN);
    size_t panel = state->panel->count;
    SearchContext inner = *context;
    inner.space = state->first;
    inner.runs = runs;
    inner.taken = runs->points;
    inner.focus = NULL;
    inner.budget = runs->count + (context->budget - context->taken->count) / panel;
    inner.width = (context->width + panel - 1) / panel;
    return strategy_best.propose(state->inner, &inner, error);
}

/* Add the points of CONFIGURATION that are not taken; false if that is none. */
static bool add_configuration(const State *state, const SearchContext *context,
                              const Value *configuration, Points *chosen)
{
    const Space *space = context->space;
    size_t before = chosen->count;
    g_autofree Value *point = g_memdup2(configuration, space->n_parameters * sizeof *point);
    for (size_t p = 0; p < state->panel->count; p++) {
        memcpy(point, points_row(state->panel, p), space->n_problem * sizeof *point);
        if (points_find(context->taken, point) < 0)
            points_append(chosen, point);
    }
    return chosen->count > before;
}

static Points *propose(void *data, const SearchContext *context, GError **error)
{
    State *state = data;
    const Space *space = context->space;
    if (!state->panel && !prepare(state, context, error))
        return NULL;
    g_autoptr(Points) chosen = points_new(space->n_parameters);
    if (context->budget < state->panel->count && !context->taken->count) {
        error_fail(error, "each configuration takes %zu runs, more than the budget",
                   state->panel->count);
        return NULL;
    }
    if (context->budget < context->taken->count + state->panel->count)
        return g_steal_pointer(&chosen);
    g_autoptr(Observations) observations = observations_new(space, context->runs);
    for (size_t tries = 0; !chosen->count && tries < MOST_REFUSALS; tries++) {
        g_autoptr(Points) proposed = propose_configurations(state, context, observations, error);
        if (!proposed || !proposed->count)
            return g_steal_pointer(&proposed);
        for (size_t i = 0; i < proposed->count; i++)
            if (!aggregate_valid(space, points_row(proposed, i), state->problems) ||
                !add_configuration(state, context, points_row(proposed, i), chosen))
                points_append(state->refused, points_row(proposed, i));
    }
    return g_steal_pointer(&chosen);
}

const Strategy strategy_aggregate = {"aggregate", open_state, propose, close_state};
