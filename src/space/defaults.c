/* Defaults: the point in use today, and the values of parameters that do not apply. */
#include "space/internals.h"

static bool applies(const Space *space, const Value *variables, size_t parameter)
{
    const Expr *condition = space->internals->conditions[parameter];
    return !condition || expr_true(expr_eval(condition, variables));
}

bool space_applies(const Space *space, const Value *point, size_t parameter)
{
    if (!space->internals->conditions[parameter])
        return true;
    Value variables[MOST_VARIABLES];
    space_variables(space, point, variables);
    return applies(space, variables, parameter);
}

void space_settle(const Space *space, Value *point)
{
    /* One parameter's change may switch another off. Each changes at most once. */
    for (size_t p = 0; p < space->n_parameters; p++) {
        Value held = space->parameters[p].default_level;
        if (!value_equal(point[p], held) && !space_applies(space, point, p)) {
            point[p] = held;
            p = SIZE_MAX;
        }
    }
}

static bool declares_default(const Space *space)
{
    bool any = false;
    for (size_t p = space->n_problem; p < space->n_parameters; p++)
        any |= space->parameters[p].has_default;
    return any;
}

bool space_has_default(const Space *space)
{
    const SpaceRules *rules = space->internals->rules;
    return declares_default(space) || (rules && rules->fill_default);
}

static bool ask_back_end(const Space *space, Value *point)
{
    space->internals->rules->fill_default(space->internals->rules, point);
    for (size_t p = space->n_problem; p < space->n_parameters; p++)
        if (!parameter_contains(&space->parameters[p], point[p]))
            return false;
    return space_valid(space, point);
}

bool space_default(const Space *space, const Value *problem, Value *point)
{
    bool declared[MOST_VARIABLES], all = true;
    for (size_t p = 0; p < space->n_parameters; p++) {
        const Parameter *parameter = &space->parameters[p];
        point[p] = p < space->n_problem ? problem[p] : parameter->default_level;
        declared[p] = parameter->has_default;
        all &= p < space->n_problem || declared[p];
    }
    if (!declares_default(space))
        return space_has_default(space) && ask_back_end(space, point);
    if (all || space_valid(space, point))
        return space_valid(space, point);
    /* The first levels that stand in for missing defaults may not go with the declared ones. */
    g_autoptr(Space) held = space_hold(space, point, declared, NULL);
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autoptr(Points) found = held ? space_enumerate(held, problem, 1 << 12) : NULL;
    if (held && !found)
        found = space_draw(held, problem, 1, NULL, rng);
    if (!found || !found->count)
        return false;
    memcpy(point, found->values, space->n_parameters * sizeof *point);
    return true;
}
