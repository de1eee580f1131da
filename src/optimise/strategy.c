#include "optimise/strategy.h"

const Strategy *strategy_for_optimum(const Space *space)
{
    g_autoptr(Points) only = space_problems(space, 1);
    return only ? &strategy_best : space->aggregate ? &strategy_aggregate : &strategy_table;
}
