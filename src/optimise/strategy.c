/* The table of strategies. */
#include "optimise/strategy.h"

#include "optimise/strategy_two_tier.h"

static bool has_one_problem(const Space *space)
{
    g_autoptr(Points) only = space_problems(space, 1);
    return only != NULL;
}

static bool has_aggregate(const Space *space)
{
    return space->aggregate != AGGREGATE_NONE;
}

static const StrategyRow rows[] = {
    {"best", "auto", has_one_problem, &strategy_best, true, NULL},
    {"best", "auto", has_aggregate, &strategy_aggregate, true, NULL},
    {"best", "auto", NULL, &strategy_table, true, NULL},
    {"model", "auto", NULL, &strategy_model, false, NULL},
    {NULL, "two-tier", NULL, &strategy_two_tier, false, two_tier_regression},
};

const StrategyRow *strategy_find(const Space *space, const char *goal, const char *method)
{
    for (const StrategyRow *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        if ((!row->goal || g_str_equal(row->goal, goal ?: rows->goal)) &&
            g_str_equal(row->method, method ?: rows->method) &&
            (!space || !row->suits || row->suits(space)))
            return row;
    return NULL;
}

static const char **distinct_names(bool of_goals)
{
    const char **names = g_new0(const char *, G_N_ELEMENTS(rows) + 1);
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(rows); i++) {
        const char *name = of_goals ? rows[i].goal : rows[i].method;
        if (name && !g_strv_contains(names, name))
            names[count++] = name;
    }
    return names;
}

const char **strategy_goals(void)
{
    return distinct_names(true);
}

const char **strategy_methods(void)
{
    return distinct_names(false);
}

const Strategy *strategy_for_optimum(const Space *space)
{
    return strategy_find(space, NULL, NULL)->strategy;
}
