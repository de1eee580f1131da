/* The objective section: what is optimised, within which limits, and over which problems. */
#include "space/internals.h"

#include <math.h>

/* An expression of the section, as it is compiled. */
typedef struct {
    const Node *node;
    char *source;
} Formula;

typedef struct {
    Space *space;
    GPtrArray *metrics, *limits;
    Formula formulas[MOST_OBJECTIVES + MOST_LIMITS];
    size_t count;
} Criteria;

static size_t item_count(const Node *node)
{
    return !node ? 0 : node->kind == NODE_LIST ? node->count : 1;
}

static const Node *item_at(const Node *node, size_t i, GError **error)
{
    const Node *item = node->kind == NODE_LIST ? node->items[i] : node;
    if (item->kind == NODE_SCALAR && *item->text)
        return item;
    node_fail(item, error,
              item->kind == NODE_SCALAR
                  ? "'%s' has no value"
                  : "'%s' takes plain values; put quotes around one that has ': ' in it or starts "
                    "with a bracket",
              node->key);
    return NULL;
}

/* Note the metrics that SOURCE reads; the number of those, or -1. */
static int note_metrics(Criteria *criteria, const char *source, const char *what, const Node *node,
                        GError **error)
{
    g_auto(GStrv) names = expr_names(source, error);
    if (!names) {
        g_prefix_error(error, "in the %s '%.100s': ", what, source);
        node_locate(node, error);
        return -1;
    }
    int count = 0;
    for (size_t i = 0; names[i]; i++) {
        if (space_find(criteria->space, names[i]) >= 0)
            continue;
        count++;
        if (!g_ptr_array_find_with_equal_func(criteria->metrics, names[i], g_str_equal, NULL))
            g_ptr_array_add(criteria->metrics, g_strdup(names[i]));
    }
    return count;
}

static bool add_objective(Criteria *criteria, const char *text, bool maximize, const Node *node,
                          GError **error)
{
    Space *space = criteria->space;
    if (space->n_objectives == MOST_OBJECTIVES)
        return node_fail(node, error,
                         "more than %d objectives; make the others limits, with 'subject_to'",
                         MOST_OBJECTIVES);
    const Node *declared = node_get(node_get(space->settings, "metrics"), text);
    bool is_name = (declared && g_str_equal(declared->key, text)) || space_find(space, text) >= 0;
    char *source = is_name ? expr_quote(text) : g_strdup(text);
    criteria->formulas[criteria->count++] = (Formula){node, source};
    if (note_metrics(criteria, source, "objective", node, error) < 0)
        return false;
    g_auto(GStrv) names = expr_names(source, NULL);
    g_autofree char *alone = names[0] ? expr_quote(names[0]) : NULL;
    const char *name = g_strcmp0(source, alone) == 0 ? names[0] : text;
    for (size_t i = 0; i < space->n_objectives; i++)
        if (g_str_equal(space->objectives[i].text, name))
            return node_fail(node, error, "the objective '%s' is given twice", name);
    space->objectives[space->n_objectives++] = (Criterion){g_strdup(name), maximize};
    return true;
}

static bool read_objectives(Criteria *criteria, const Node *map, GError **error)
{
    for (size_t k = 0; k < map->count; k++) {
        const Node *list = map->items[k];
        bool maximize = list == node_get(map, "maximize");
        for (size_t i = 0; (maximize || list == node_get(map, "minimize")) && i < item_count(list);
             i++) {
            const Node *item = item_at(list, i, error);
            if (!item || !add_objective(criteria, item->text, maximize, item, error))
                return false;
        }
    }
    return true;
}

/* A limit that reads no metric can be checked without a run, so it is a constraint. */
static bool read_limits(Criteria *criteria, const Node *list, GError **error)
{
    for (size_t i = 0; i < item_count(list); i++) {
        const Node *item = item_at(list, i, error);
        int metrics = item ? note_metrics(criteria, item->text, "limit", item, error) : -1;
        if (metrics < 0 || (!metrics && !space_read_constraint(criteria->space, item, error)))
            return false;
        if (!metrics)
            continue;
        if (criteria->limits->len == MOST_LIMITS)
            return node_fail(item, error, "more than %d limits on metrics", MOST_LIMITS);
        g_ptr_array_add(criteria->limits, g_strdup(item->text));
        criteria->formulas[criteria->count++] = (Formula){item, g_strdup(item->text)};
    }
    return true;
}

static bool read_aggregate(Space *space, const Node *map, GError **error)
{
    static const char *const names[] = {"geomean", "mean", "worst", NULL};
    const char *text = NULL;
    if (!node_read_text(map, "aggregate", &text, error))
        return false;
    for (int i = 0; text && names[i]; i++)
        if (g_ascii_strcasecmp(text, names[i]) == 0)
            space->aggregate = (Aggregate)(AGGREGATE_GEOMEAN + i);
    if (text && !space->aggregate)
        return node_fail(node_get(map, "aggregate"), error,
                         "'aggregate' is 'geomean', 'mean' or 'worst', not '%s'", text);
    return !text || space->n_problem ||
           node_fail(node_get(map, "aggregate"), error,
                     "'aggregate' needs 'problem' parameters to aggregate over");
}

/* Time, unless the back end declares metrics and that is not among them. */
static const char *usual_objective(const Space *space)
{
    const Node *metrics = node_get(space->settings, "metrics");
    if (!metrics || metrics->kind != NODE_MAP || !metrics->count)
        return "time";
    const Node *time = node_get(metrics, "time");
    return time ? time->key : metrics->count == 1 ? metrics->items[0]->key : "time";
}

static bool read_section(Criteria *criteria, const Node *map, GError **error)
{
    static const char *const keys[] = {"minimize", "maximize", "subject_to", "aggregate", NULL};
    Space *space = criteria->space;
    const Node *where = map ?: node_get(space->internals->root, "parameters");
    const Criterion *aim = &space->internals->aim;
    if (aim->text
            ? !add_objective(criteria, aim->text, aim->maximize, where, error)
            : map && (!node_check_keys(map, keys, error) || !read_objectives(criteria, map, error)))
        return false;
    if (map && !space->n_objectives)
        return node_fail(map, error, "the objective needs 'minimize' or 'maximize'");
    if (!space->n_objectives &&
        !add_objective(criteria, usual_objective(space), false, where, error))
        return false;
    if (!read_limits(criteria, node_get(map, "subject_to"), error))
        return false;
    if (!criteria->metrics->len)
        return node_fail(where, error,
                         "the objective '%s' reads no metric; a metric needs a name that no "
                         "parameter or derived value has, as in 'objective: {minimize: seconds}'",
                         space->objectives[0].text);
    if (space->n_variables + criteria->metrics->len > 2 * (size_t)MOST_VARIABLES)
        return node_fail(where, error, "the objective reads more than %d metrics", MOST_VARIABLES);
    return read_aggregate(space, map, error);
}

/* Over the variables, then the metrics. */
static bool compile(const Criteria *criteria, GError **error)
{
    Space *space = criteria->space;
    size_t n_metrics = g_strv_length(space->metrics);
    g_autofree const char **names = g_new(const char *, space->n_variables + n_metrics + 1);
    memcpy(names, space->names, space->n_variables * sizeof *names);
    memcpy(names + space->n_variables, space->metrics, (n_metrics + 1) * sizeof *names);
    for (size_t i = 0; i < criteria->count; i++) {
        const Formula *formula = &criteria->formulas[i];
        Expr *expr = space->internals->criteria[i] = expr_compile(formula->source, names, error);
        if (!expr) {
            g_prefix_error(error, "in '%.100s': ", formula->source);
            return node_locate(formula->node, error);
        }
        if (i < space->n_objectives)
            continue;
        if (!expr_is_condition(expr))
            return node_fail(formula->node, error, "a limit is a comparison, such as '%s < 100'",
                             formula->source);
        if ((space->n_inequalities += expr_inequalities(expr, NULL, NULL)) > MOST_LIMITS)
            return node_fail(formula->node, error, "more than %d limits on metrics", MOST_LIMITS);
    }
    return true;
}

static char **finish_list(GPtrArray *list)
{
    g_ptr_array_add(list, NULL);
    return (char **)g_ptr_array_free(list, false);
}

bool criteria_read(Space *space, const Node *map, GError **error)
{
    Criteria criteria = {.space = space, .metrics = g_ptr_array_new(), .limits = g_ptr_array_new()};
    space->objective_stated = map != NULL;
    bool ok = read_section(&criteria, map, error);
    space->metrics = finish_list(criteria.metrics);
    space->limits = finish_list(criteria.limits);
    space->objective = space->objectives[0].text;
    space->maximize = space->objectives[0].maximize;
    ok = ok && compile(&criteria, error);
    for (size_t i = 0; i < criteria.count; i++)
        g_free(criteria.formulas[i].source);
    return ok;
}

void space_evaluate(const Space *space, const Value *point, const double *metrics,
                    double *objectives, Inequality *inequalities)
{
    Value values[2 * MOST_VARIABLES];
    space_variables(space, point, values);
    for (size_t i = 0; space->metrics[i]; i++)
        values[space->n_variables + i] = metrics[i];
    Expr *const *expr = space->internals->criteria;
    for (size_t i = 0; i < space->n_objectives; i++) {
        double value = expr_eval(*expr++, values);
        objectives[i] = isfinite(value) ? value : NAN;
    }
    for (size_t i = 0; inequalities && space->limits[i]; i++)
        inequalities += expr_inequalities(*expr++, values, inequalities);
}

const char *aggregate_name(Aggregate aggregate)
{
    static const char *const names[] = {"", "geometric mean", "arithmetic mean", "worst case"};
    return names[aggregate];
}

char *space_describe_goal(const Space *space)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < space->n_objectives; i++) {
        const Criterion *objective = &space->objectives[i];
        if (i)
            g_string_append(text, " and ");
        if (!i || objective->maximize != objective[-1].maximize)
            g_string_append(text, objective->maximize ? "maximize " : "minimize ");
        if (space->aggregate)
            g_string_append_printf(text, "the %s of ", aggregate_name(space->aggregate));
        g_string_append(text, objective->text);
    }
    for (size_t i = 0; space->limits[i]; i++)
        g_string_append_printf(text, "%s %s", i ? " and" : ", subject to", space->limits[i]);
    return g_string_free(text, false);
}

double space_weight(const Space *space, const Value *problem)
{
    double weight = 1;
    for (size_t p = 0; p < space->n_problem; p++) {
        const Parameter *parameter = &space->parameters[p];
        ssize_t level = parameter->weights ? points_find(parameter->levels, &problem[p]) : -1;
        weight *= level < 0 ? 1 : parameter->weights[level];
    }
    return weight;
}

const char *space_unit(const Space *space, const char *name)
{
    const Node *unit = node_get(node_get(space->internals->root, "units"), name);
    const SectionHooks *hooks = &space->internals->hooks;
    return unit && g_str_equal(unit->key, name) ? unit->text
           : hooks->unit                        ? hooks->unit(name)
                                                : NULL;
}
