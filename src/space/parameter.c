/* A parameter's declaration: its levels or orders, its default and its weights. */
#include "space/internals.h"

enum { MOST_PERMUTED = 8 }; /* items: 40,320 orders */

/* Append every order of the COUNT ITEMS that leaves those before FIRST in place. */
static void append_orders(char **items, size_t first, size_t count, Points *levels)
{
    if (first == count) {
        g_autofree char *order = g_strjoinv(" ", items);
        points_append(levels, &(Value){expr_text(order)});
    }
    for (size_t i = first; i < count; i++) {
        char *moved[MOST_PERMUTED + 1];
        memcpy(moved, items, (count + 1) * sizeof *items);
        memmove(moved + first + 1, items + first, (i - first) * sizeof *items);
        moved[first] = items[i];
        append_orders(moved, first + 1, count, levels);
    }
}

static bool read_permutations(Parameter *parameter, const Node *map, GError **error)
{
    const Node *list = node_get(map, "permutations");
    g_auto(GStrv) items = NULL;
    if (list->kind != NODE_LIST || list->count < 2)
        return node_fail(list, error, "'permutations' takes two items or more, as in [i, j, k]");
    if (list->count > MOST_PERMUTED)
        return node_fail(list, error,
                         "'%s' orders %zu items, and the limit is %d; split it into two orders",
                         parameter->name, list->count, MOST_PERMUTED);
    if (!node_read_texts(map, "permutations", &items, error))
        return false;
    for (size_t i = 0; items[i]; i++) {
        if (!*items[i] || strpbrk(items[i], " \t\r\n"))
            return node_fail(list, error, "an item of an order is one word, not '%s'", items[i]);
        if (g_strv_contains((const char *const *)items + i + 1, items[i]))
            return node_fail(list, error, "'%s' has the item '%s' twice", parameter->name,
                             items[i]);
    }
    append_orders(items, 0, list->count, parameter->levels);
    parameter->categorical = true;
    return true;
}

bool parameter_positions(const Parameter *parameter, Value value, size_t *positions)
{
    g_auto(GStrv) items = g_strsplit(VALUE_STR(parameter->levels->values[0]), " ", -1);
    g_auto(GStrv) words = g_strsplit(VALUE_STR(value), " ", -1);
    size_t count = g_strv_length(words);
    for (size_t i = 0; count == parameter->n_items && i < count; i++) {
        for (positions[i] = 0; !g_str_equal(words[positions[i]], items[i]);)
            if (++positions[i] == count)
                return false;
        for (size_t before = 0; before < i; before++)
            if (positions[before] == positions[i])
                return false;
    }
    return count == parameter->n_items;
}

/* Levels that all have the same words are orders, also where they were listed or recorded. */
static void recognise_orders(Parameter *parameter)
{
    const Points *levels = parameter->levels;
    g_auto(GStrv) items = g_strsplit(VALUE_STR(levels->values[0]), " ", -1);
    size_t count = g_strv_length(items);
    g_autofree size_t *positions = g_new(size_t, count + 1);
    parameter->n_items = count > 1 && count <= 8 * MOST_PERMUTED && levels->count > 1 ? count : 0;
    for (size_t i = 0; parameter->n_items && i < levels->count; i++)
        if (!parameter_positions(parameter, levels->values[i], positions))
            parameter->n_items = 0;
}

bool parameter_contains(const Parameter *parameter, Value value)
{
    return points_find(parameter->levels, &value) >= 0 ||
           (value >= parameter->span.low && value <= parameter->span.high &&
            (!parameter->whole || value == (double)(int64_t)value));
}

/* A default between two steps of a fine grid becomes a level. */
static void insert_level(Parameter *parameter, Value value)
{
    g_autoptr(Points) old = parameter->levels;
    parameter->levels = points_new(1);
    for (size_t i = 0; i < old->count; i++) {
        if (i && old->values[i - 1] < value && value < old->values[i])
            points_add(parameter->levels, &value);
        points_append(parameter->levels, &old->values[i]);
    }
}

static bool read_default(Parameter *parameter, const Node *map, GError **error)
{
    const char *text = NULL;
    if (!node_read_text(map, "default", &text, error))
        return false;
    if (!text)
        return true;
    Value value = parameter_parse(parameter, text);
    g_autoptr(GError) misspelt = NULL;
    if (!parameter_contains(parameter, value))
        return parameter_check(parameter, value, &misspelt)
                   ? node_fail(node_get(map, "default"), error,
                               "the default %s is not a level of '%s'; add it to the levels", text,
                               parameter->name)
                   : node_fail(node_get(map, "default"), error, "%s", misspelt->message);
    if (points_find(parameter->levels, &value) < 0)
        insert_level(parameter, value);
    parameter->default_level = value;
    parameter->has_default = true;
    return true;
}

static bool read_weights(Parameter *parameter, const Node *list, GError **error)
{
    if (list->kind != NODE_LIST || list->count != parameter->levels->count)
        return node_fail(list, error, "'weights' takes a list of %zu numbers, one for each level",
                         parameter->levels->count);
    parameter->weights = g_new(double, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const char *text = list->items[i]->text ?: "";
        double *weight = &parameter->weights[i];
        if (!number_parse(text, weight) || *weight < 1e-30 || *weight > 1e30)
            return node_fail(list->items[i], error,
                             "a weight is a positive number, not '%s'; to leave a level out, "
                             "remove it",
                             text);
    }
    return true;
}

static bool read_declaration(Parameter *parameter, const Node *map, bool of_problem,
                             GString *warnings, GError **error)
{
    static const char *const keys[] = {"levels", "permutations", "default", "if", "weights", NULL};
    if (!node_check_keys(map, keys, error))
        return false;
    const Node *levels = node_get(map, "levels"), *weights = node_get(map, "weights");
    if (!levels == !node_get(map, "permutations"))
        return node_fail(map, error, "'%s' needs either 'levels' or 'permutations'", map->key);
    if (weights && !of_problem)
        return node_fail(weights, error, "only a parameter under 'problem' has weights");
    parameter->conditional = node_get(map, "if") != NULL;
    return (levels ? levels_read(parameter, levels, warnings, error)
                   : read_permutations(parameter, map, error)) &&
           read_default(parameter, map, error) &&
           (!weights || read_weights(parameter, weights, error));
}

bool parameter_read(Parameter *parameter, const Node *node, bool of_problem, GString *warnings,
                    GError **error)
{
    parameter->name = g_strdup(node->key);
    parameter->levels = points_new(1);
    parameter->span = (Bounds){1, 0};
    if (node->kind == NODE_MAP ? !read_declaration(parameter, node, of_problem, warnings, error)
                               : !levels_read(parameter, node, warnings, error))
        return false;
    if (!parameter->has_default)
        parameter->default_level = parameter->levels->values[0];
    recognise_orders(parameter);
    return true;
}

Value parameter_parse(const Parameter *parameter, const char *text)
{
    if (!parameter->categorical)
        return value_parse(text);
    Value label = value_from_text(text);
    return points_find(parameter->levels, &label) >= 0 ? label : value_parse(text);
}

bool parameter_check(const Parameter *parameter, Value value, GError **error)
{
    if (points_find(parameter->levels, &value) >= 0 ||
        (!parameter->categorical && !value_is_text(value)))
        return true;
    bool numbers = false;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < parameter->levels->count; i++) {
        Value level = parameter->levels->values[i];
        numbers |= !value_is_text(level);
        if (parameter->categorical)
            g_ptr_array_add(texts, g_strdup(VALUE_STR(level)));
    }
    if (numbers && !value_is_text(value))
        return true;
    g_ptr_array_add(texts, NULL);
    g_autofree char *hint = suggestion(VALUE_STR(value), (const char *const *)texts->pdata);
    return error_usage(error, "'%s' is not a %s for '%s'%s", VALUE_STR(value),
                       parameter->categorical ? "level" : "number", parameter->name, hint);
}
