/* A space's life, and what it says about one point. */
#include "space/internals.h"

#include <math.h>

/* Put STEP among the checks, after the steps that it needs. */
static void require(GPtrArray *checks, GHashTable *present, Step *step)
{
    if (!g_hash_table_add(present, step))
        return;
    for (guint i = 0; i < step->needs->len; i++)
        require(checks, present, step->needs->pdata[i]);
    g_ptr_array_add(checks, step);
}

static void index_listed(Space *space)
{
    struct SpaceInternals *internals = space->internals;
    const Points *listed = space->listed;
    internals->problems = points_new(space->n_problem);
    internals->configurations = points_new(listed->width - space->n_problem);
    internals->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint row = 0; row < listed->count; row++) {
        size_t problem = points_intern(internals->problems, points_row(listed, row));
        if (problem == internals->rows->len)
            g_ptr_array_add(internals->rows, g_array_new(false, false, sizeof(guint)));
        g_array_append_val(internals->rows->pdata[problem], row);
        if (space->n_problem)
            points_add(internals->configurations, points_row(listed, row) + space->n_problem);
    }
}

static Bounds level_range(const Points *levels)
{
    Bounds range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < levels->count; i++) {
        Bounds level = value_bounds(levels->values[i]);
        range = (Bounds){MIN(range.low, level.low), MAX(range.high, level.high)};
    }
    return range;
}

/* Try the constraints on random points, so that the plans can check the strictest first. */
static void weigh_constraints(const Space *space, const GPtrArray *checks)
{
    enum { TRIALS = 128 };
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autofree int *kept = g_new0(int, checks->len);
    Value point[MOST_VARIABLES], variables[MOST_VARIABLES];
    for (int trial = 0; trial < TRIALS && checks->len > 1; trial++) {
        for (size_t p = 0; p < space->n_parameters; p++) {
            const Points *levels = space->parameters[p].levels;
            point[p] = levels->values[gsl_rng_uniform_int(rng, levels->count)];
        }
        space_variables(space, point, variables);
        for (guint i = 0; i < checks->len; i++) {
            const Step *step = checks->pdata[i];
            kept[i] += step->expr && expr_true(expr_eval(step->expr, variables));
        }
    }
    for (guint i = 0; i < checks->len; i++) {
        Step *step = checks->pdata[i];
        step->strength = step->target < 0 ? 1 + log((TRIALS + 1.0) / (kept[i] + 1)) : 0;
    }
}

void space_prepare(Space *space)
{
    struct SpaceInternals *internals = space->internals;
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    internals->checks = g_ptr_array_new();
    for (guint i = 0; i < internals->steps->len; i++) {
        Step *step = internals->steps->pdata[i];
        if (step->expr && step->target < 0)
            require(internals->checks, present, step);
    }
    if (internals->rules)
        require(internals->checks, present, internals->steps->pdata[0]);
    for (size_t p = 0; p < space->n_parameters; p++)
        internals->ranges[p] = level_range(space->parameters[p].levels);
    weigh_constraints(space, internals->checks);
    internals->plans[false] = plan_new(space, false);
    internals->plans[true] = plan_new(space, true);
    if (space_lists_points(space))
        index_listed(space);
}

void space_free(Space *space)
{
    if (!space)
        return;
    struct SpaceInternals *internals = space->internals;
    if (internals->rules)
        internals->rules->free(internals->rules);
    node_free(internals->root);
    g_free(internals->aim.text);
    g_ptr_array_unref(internals->steps);
    g_clear_pointer(&internals->checks, g_ptr_array_unref);
    plan_free(internals->plans[false]);
    plan_free(internals->plans[true]);
    g_string_free(internals->warnings, true);
    points_free(internals->problems);
    points_free(internals->configurations);
    g_clear_pointer(&internals->rows, g_ptr_array_unref);
    for (size_t i = 0; i < space->n_parameters; i++)
        expr_free(internals->conditions[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(internals->criteria); i++)
        expr_free(internals->criteria[i]);
    g_free(internals);
    for (size_t i = 0; i < space->n_parameters; i++) {
        g_free(space->parameters[i].name);
        points_free(space->parameters[i].levels);
        g_free(space->parameters[i].weights);
    }
    g_free(space->parameters);
    g_strfreev(space->names);
    g_strfreev(space->metrics);
    g_strfreev(space->limits);
    for (size_t i = 0; i < space->n_objectives; i++)
        g_free(space->objectives[i].text);
    points_free(space->listed);
    g_free(space->folder);
    g_free(space->file);
    g_free(space->text);
    g_free(space);
}

void space_warn(const Space *space)
{
    g_auto(GStrv) lines = g_strsplit(space->internals->warnings->str, "\n", -1);
    for (size_t i = 0; lines[i] && *lines[i]; i++)
        notice("%s", lines[i]);
}

int space_find(const Space *space, const char *name)
{
    for (size_t i = 0; i < space->n_variables; i++)
        if (g_str_equal(space->names[i], name))
            return (int)i;
    return -1;
}

bool steps_run(const Space *space, const GPtrArray *steps, Value *variables)
{
    const SpaceRules *rules = space->internals->rules;
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        if (!step->expr) { /* no step reads the rules' values if none comes after them */
            bool wanted = i + 1 < steps->len;
            if (!rules->evaluate(rules, variables, wanted ? variables + space->n_parameters : NULL))
                return false;
        } else if (step->target >= 0) {
            variables[step->target] = expr_eval(step->expr, variables);
        } else if (!expr_true(expr_eval(step->expr, variables))) {
            return false;
        }
    }
    return true;
}

void space_variables(const Space *space, const Value *point, Value *variables)
{
    const struct SpaceInternals *internals = space->internals;
    memmove(variables, point, space->n_parameters * sizeof *point);
    for (size_t i = space->n_parameters; i < space->n_variables; i++)
        variables[i] = NAN;
    if (internals->rules)
        internals->rules->evaluate(internals->rules, point, variables + space->n_parameters);
    for (guint i = 0; i < internals->steps->len; i++) {
        const Step *step = internals->steps->pdata[i];
        if (step->target >= 0)
            variables[step->target] = expr_eval(step->expr, variables);
    }
}

static bool has_held_values(const Space *space, const Value *point)
{
    for (size_t p = space->n_problem; p < space->n_parameters; p++) {
        const Points *levels = space->parameters[p].levels;
        if (levels->count == 1 && !value_equal(point[p], levels->values[0]))
            return false;
    }
    return true;
}

bool space_allows(const Space *space, const Value *point)
{
    if (space->internals->holds && !has_held_values(space, point))
        return false;
    if (!space->internals->checks->len)
        return true;
    Value variables[MOST_VARIABLES];
    memcpy(variables, point, space->n_parameters * sizeof *point);
    return steps_run(space, space->internals->checks, variables);
}

bool space_valid(const Space *space, const Value *point)
{
    return (!space->listed || points_find(space->listed, point) >= 0) && space_allows(space, point);
}

Points *space_problems(const Space *space, size_t limit)
{
    const Points *listed = space_lists_points(space) ? space->internals->problems : space->listed;
    double count = listed ? (double)listed->count : 1;
    for (size_t p = 0; !listed && p < space->n_problem; p++)
        count *= (double)space->parameters[p].levels->count;
    if (count > (double)limit)
        return NULL;
    Points *problems = points_new(space->n_problem);
    Value problem[MOST_VARIABLES];
    for (size_t i = 0; i < (size_t)count; i++) {
        for (size_t p = space->n_problem, rest = i; !listed && p-- > 0;) {
            const Points *levels = space->parameters[p].levels;
            problem[p] = levels->values[rest % levels->count];
            rest /= levels->count;
        }
        points_append(problems, listed ? points_row(listed, i) : problem);
    }
    return problems;
}

bool space_parse_point(const Space *space, const char *text, Value *point, bool *given,
                       GError **error)
{
    /* A comma that no "name=" follows belongs to a text level. */
    g_auto(GStrv) pairs = g_regex_split_simple(",(?=[^,=]*=)", text, G_REGEX_RAW, 0);
    bool seen[MOST_VARIABLES] = {false};
    for (size_t i = 0; pairs[i]; i++) {
        char *equals = strchr(pairs[i], '=');
        if (!equals)
            return error_usage(error, "expected name=value, not '%s'", pairs[i]);
        *equals = '\0';
        const char *name = g_strstrip(pairs[i]);
        int p = space_find(space, name);
        if (p >= (int)space->n_parameters)
            return error_usage(error, "'%s' is derived, so it cannot be set", name);
        if (p < 0) {
            g_autofree char *hint = suggestion(name, (const char *const *)space->names);
            return error_usage(error, "unknown parameter '%s'%s", name, hint);
        }
        if (seen[p])
            return error_usage(error, "'%s' is given twice", name);
        point[p] = parameter_parse(&space->parameters[p], g_strstrip(equals + 1));
        given[p] = seen[p] = true;
        if (!parameter_check(&space->parameters[p], point[p], error))
            return false;
    }
    return true;
}

char *space_format_point(const Space *space, const Value *point, size_t count)
{
    GString *text = g_string_new(NULL);
    for (size_t p = 0; p < count; p++)
        g_string_append_printf(text, "%s%s=%s", p ? "," : "", space->names[p], VALUE_STR(point[p]));
    return g_string_free(text, false);
}
