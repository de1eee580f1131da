/* From a space file's text to a Space. */
#include "space/internals.h"

/* A section with nothing under it is as good as none. */
static const Node *section(const Space *space, const char *name)
{
    const Node *node = node_get(space->internals->root, name);
    return node && node->kind == NODE_SCALAR && !*node->text ? NULL : node;
}

bool space_check_name(const char *name, GError **error)
{
    static const char *const columns[] = {"status", "source", "predicted", "lower", "upper", NULL};
    static const char *const keywords[] = {"not", "True", "False", NULL};
    for (size_t i = 0; columns[i]; i++)
        if (g_ascii_strcasecmp(name, columns[i]) == 0)
            return error_fail(error, "'%s' is the name of a column in gpudse's output; rename it",
                              name);
    if (g_strv_contains(keywords, name))
        return error_fail(error, "'%s' is a word of expressions; rename it", name);
    for (const char *c = name; *c; c++)
        if (g_ascii_iscntrl(*c) || *c == ',' || *c == '=')
            return error_fail(error, "the name '%s' cannot have ',', '=' or a line break in it",
                              name);
    return *name || error_fail(error, "a name cannot be empty");
}

static bool add_variable(Space *space, const char *name, const Node *node, GError **error)
{
    if (!space_check_name(name, error))
        return node_locate(node, error);
    if (space_find(space, name) >= 0)
        return node_fail(node, error, "the name '%s' is given twice", name);
    if (space->n_variables == MOST_VARIABLES)
        return node_fail(node, error, "more than %d parameters and derived values", MOST_VARIABLES);
    space->names[space->n_variables++] = g_strdup(name);
    return true;
}

static bool read_parameters(Space *space, const Node *map, bool of_problem, GError **error)
{
    if (!map)
        return true;
    if (map->kind != NODE_MAP)
        return node_fail(map, error, "'%s' takes lines such as 'tile: [1, 2, 4]', without a dash",
                         map->key);
    size_t levels = 0;
    for (size_t i = 0; i < map->count; i++) {
        if (!add_variable(space, map->items[i]->key, map->items[i], error))
            return false;
        Parameter *parameter = &space->parameters[space->n_parameters++];
        if (!parameter_read(parameter, map->items[i], of_problem, space->internals->warnings,
                            error))
            return false;
        if ((levels += parameter->levels->count) > 4 * (size_t)MOST_LIST_ITEMS)
            return node_fail(map, error, "more than %d levels in all", 4 * MOST_LIST_ITEMS);
    }
    return true;
}

static void step_free(void *data)
{
    Step *step = data;
    expr_free(step->expr);
    g_array_unref(step->reads);
    g_ptr_array_unref(step->needs);
    g_free(step);
}

/* Takes EXPR, which is NULL for the rules. */
static const Step *add_step(Space *space, Expr *expr, int target, const Node *node)
{
    GPtrArray *steps = space->internals->steps;
    Step *step = g_new(Step, 1);
    *step =
        (Step){expr, target, node, g_array_new(false, false, sizeof(guint)), g_ptr_array_new(), 0};
    bool reads[MOST_VARIABLES] = {false};
    for (size_t v = space->n_parameters; expr && v < space->n_variables; v++) {
        if (!expr_uses(expr, v))
            continue;
        Step *source = steps->pdata[0]; /* the rules, unless it is a derived value of the file's */
        for (guint i = 0; i < steps->len; i++)
            if (((Step *)steps->pdata[i])->target == (int)v)
                source = steps->pdata[i];
        g_ptr_array_add(step->needs, source);
        for (guint i = 0; i < source->reads->len; i++)
            reads[g_array_index(source->reads, guint, i)] = true;
    }
    for (guint p = 0; p < space->n_parameters; p++)
        if (!expr || reads[p] || expr_uses(expr, p))
            g_array_append_val(step->reads, p);
    g_ptr_array_add(steps, step);
    return step;
}

/* A comparison with a misspelt level would quietly never hold. */
static void check_texts(const Space *space, const Step *step)
{
    g_autoptr(Points) texts = expr_texts(step->expr);
    for (size_t t = 0; t < texts->count && !step->needs->len; t++) {
        bool known = false;
        for (guint i = 0; i < step->reads->len; i++) {
            const Parameter *parameter = &space->parameters[g_array_index(step->reads, guint, i)];
            known |= points_find(parameter->levels, &texts->values[t]) >= 0;
        }
        if (!known)
            g_string_append_printf(
                space->internals->warnings,
                "%s:%d: '%s' is not a level of any parameter in this constraint\n",
                step->node->file, step->node->line, VALUE_STR(texts->values[t]));
    }
}

static bool read_step(Space *space, const Node *node, int target, GError **error)
{
    Expr *expr = node_compile(node, (const char *const *)space->names, error);
    if (!expr)
        return false;
    const Step *step = add_step(space, expr, target, node);
    if (target < 0)
        check_texts(space, step);
    return true;
}

bool space_read_constraint(Space *space, const Node *node, GError **error)
{
    return read_step(space, node, -1, error);
}

/* A parameter that does not apply is held at its default, by a constraint like any other. */
static bool read_condition(Space *space, size_t p, const Node *node, GError **error)
{
    const char *const *names = (const char *const *)space->names;
    Expr *condition = space->internals->conditions[p] = node_compile(node, names, error);
    if (!condition)
        return false;
    const Step *alone = add_step(space, node_compile(node, names, NULL), -1, node);
    check_texts(space, alone);
    const char *fault = NULL;
    for (guint i = 0; i < alone->reads->len; i++) {
        guint read = g_array_index(alone->reads, guint, i);
        fault = read == p                                          ? "itself"
                : p < space->n_problem && read >= space->n_problem ? "a parameter that is chosen"
                                                                   : fault;
    }
    if (fault)
        return node_fail(node, error, "whether '%s' applies cannot depend on %s", names[p], fault);
    g_ptr_array_remove(space->internals->steps, (Step *)alone);
    Expr *constraint = node_compile(node, names, NULL);
    expr_allow(constraint, p, space->parameters[p].default_level);
    add_step(space, constraint, -1, node);
    return true;
}

static bool read_conditions(Space *space, GError **error)
{
    for (size_t p = 0; p < space->n_parameters; p++) {
        const Node *map = section(space, p < space->n_problem ? "problem" : "parameters");
        const Node *node = node_get(node_get(map, space->names[p]), "if");
        if (node && !read_condition(space, p, node, error))
            return false;
    }
    return true;
}

static bool read_rules(Space *space, GError **error)
{
    struct SpaceInternals *internals = space->internals;
    if (!internals->hooks.rules)
        return true;
    const SpaceRules *rules = internals->rules = internals->hooks.rules(space, error);
    if (!rules)
        return false;
    add_step(space, NULL, -1, space->settings);
    for (size_t i = 0; rules->names[i]; i++)
        if (!add_variable(space, rules->names[i], space->settings, error))
            return false;
    return true;
}

static bool read_derived(Space *space, GError **error)
{
    const Node *map = section(space, "derived");
    if (map && map->kind != NODE_MAP)
        return node_fail(map, error,
                         "'derived' takes lines such as 'threads: x * y', without a dash");
    for (size_t i = 0; map && i < map->count; i++)
        if (!read_step(space, map->items[i], (int)space->n_variables, error) ||
            !add_variable(space, map->items[i]->key, map->items[i], error))
            return false;
    return true;
}

static bool read_constraints(Space *space, GError **error)
{
    const Node *list = section(space, "constraints");
    if (!list || list->kind == NODE_SCALAR)
        return !list || read_step(space, list, -1, error);
    if (list->count > MOST_CONSTRAINTS)
        return node_fail(list, error, "more than %d constraints", MOST_CONSTRAINTS);
    for (size_t i = 0; i < list->count; i++)
        if (!read_step(space, list->items[i], -1, error))
            return false;
    return true;
}

/* Check the top-level keys, and find the back end's among them. */
static bool read_sections(Space *space, GError **error)
{
    static const char *const own[] = {"parameters",  "problem",   "derived",
                                      "constraints", "objective", "units"};
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        g_ptr_array_add(keys, (char *)own[i]);
    Section found;
    for (size_t i = 0; section_at(i, &found); i++) {
        g_ptr_array_add(keys, (char *)found.name);
        const Node *node = node_get(space->internals->root, found.name);
        if (!node)
            continue;
        if (space->backend)
            return node_fail(node, error, "a space is measured one way: drop '%s' or '%s'",
                             space->backend, found.name);
        space->backend = found.name;
        space->settings = node;
        space->recorded = space->deterministic = found.recorded;
        space->internals->hooks = found.hooks ? *found.hooks : (SectionHooks){0};
        node_read_bool(node, "deterministic", &space->deterministic, NULL);
    }
    g_ptr_array_add(keys, NULL);
    return node_check_keys(space->internals->root, (const char *const *)keys->pdata, error);
}

static bool check_units(const Node *map, GError **error)
{
    if (map && map->kind != NODE_MAP)
        return node_fail(map, error, "'units' takes lines such as 'time: ms'");
    for (size_t i = 0; map && i < map->count; i++)
        if (!node_read_text(map, map->items[i]->key, &(const char *){NULL}, error))
            return false;
    return true;
}

static bool read_space(Space *space, GError **error)
{
    const Node *root = space->internals->root;
    if (!read_sections(space, error) ||
        !read_parameters(space, section(space, "problem"), true, error))
        return false;
    space->n_problem = space->n_parameters;
    if (!read_parameters(space, section(space, "parameters"), false, error))
        return false;
    if (space->n_parameters == space->n_problem)
        return node_fail(root, error, "a space needs 'parameters', such as 'tile: [1, 2, 4]'");
    size_t width = space->listed ? space->listed->width : space->n_problem;
    if (width != space->n_problem && width != space->n_parameters)
        return node_fail(root, error, "the listed points do not fit the parameters");
    return read_rules(space, error) && read_derived(space, error) &&
           read_conditions(space, error) && read_constraints(space, error) &&
           criteria_read(space, section(space, "objective"), error) &&
           check_units(section(space, "units"), error);
}

/* As space_parse(), but not yet ready to be searched. */
static Space *read_text(const char *text, const char *file, const char *folder, Points *listed,
                        Criterion aim, GError **error)
{
    g_autoptr(Space) space = g_new0(Space, 1);
    space->text = g_strdup(text);
    space->file = g_strdup(file);
    space->folder = g_strdup(folder);
    space->listed = listed;
    space->parameters = g_new0(Parameter, MOST_VARIABLES);
    space->names = g_new0(char *, MOST_VARIABLES + 1);
    space->internals = g_new0(struct SpaceInternals, 1);
    space->internals->steps = g_ptr_array_new_with_free_func(step_free);
    space->internals->warnings = g_string_new(NULL);
    space->internals->aim = (Criterion){g_strdup(aim.text), aim.maximize};
    space->internals->root = node_parse(text, file, error);
    if (!space->internals->root || !read_space(space, error))
        return NULL;
    return g_steal_pointer(&space);
}

Space *space_parse(const char *text, const char *file, const char *folder, Points *listed,
                   GError **error)
{
    Space *space = read_text(text, file, folder, listed, (Criterion){0}, error);
    if (space)
        space_prepare(space);
    return space;
}

static Space *read_again(const Space *whole, Criterion aim, GError **error)
{
    Points *listed = whole->listed ? points_new(whole->listed->width) : NULL;
    for (size_t i = 0; listed && i < whole->listed->count; i++)
        points_append(listed, points_row(whole->listed, i));
    return read_text(whole->text, whole->file, whole->folder, listed, aim, error);
}

Space *space_aim(const Space *whole, Criterion aim, GError **error)
{
    Space *space = read_again(whole, aim, error);
    if (space)
        space_prepare(space);
    return space;
}

Space *space_hold(const Space *whole, const Value *point, const bool *held, GError **error)
{
    Space *space = read_again(whole, whole->internals->aim, error);
    if (!space)
        return NULL;
    for (size_t p = space->n_problem; p < space->n_parameters; p++)
        if (held[p]) {
            points_free(space->parameters[p].levels);
            space->parameters[p].levels = points_new(1);
            points_append(space->parameters[p].levels, &point[p]);
        }
    space->internals->holds = true;
    space_prepare(space);
    return space;
}
