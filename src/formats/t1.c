/* A T1 file's parameters and conditions. They are checked here, where errors can name the file's
 * own lines. */
#include "formats/t1.h"

const Node *t1_require(const Node *map, const char *key, NodeKind kind, GError **error)
{
    static const char *const kinds[] = {"a text or number", "a list", "an object"};
    const Node *node = node_get(map, key);
    if (node && node->kind == kind)
        return node;
    node_fail(node ? node : map, error, "expected '%s', as %s", key, kinds[kind]);
    return NULL;
}

/* A JSON value, as the same one in a list expression would be read. */
static Value read_value(const Node *node)
{
    double number;
    if (!node->quoted && yaml_boolean(node->text) >= 0)
        return yaml_boolean(node->text);
    return !node->quoted && number_parse(node->text, &number) ? number : expr_text(node->text);
}

/* Values is a list expression in a text, or else a JSON list. */
static Points *read_values(const Node *values, GError **error)
{
    if (values->kind == NODE_SCALAR)
        return expr_list(values->text, error);
    g_autoptr(Points) items = points_new(1);
    for (size_t i = 0; i < values->count; i++) {
        if (values->items[i]->kind != NODE_SCALAR) {
            error_fail(error, "each must be a number or a text");
            return NULL;
        }
        points_append(items, (Value[]){read_value(values->items[i])});
    }
    return g_steal_pointer(&items);
}

/* The Default of PARAMETER, which some files put in a list, if it is one of the LEVELS. */
static const Value *find_default(const Node *parameter, const char *name, const Points *levels)
{
    const Node *node = node_get(parameter, "Default");
    if (node && node->kind == NODE_LIST && node->count == 1)
        node = node->items[0];
    if (!node || (node->kind == NODE_SCALAR && !node->quoted && g_str_equal(node->text, "null")))
        return NULL;
    ssize_t row = node->kind == NODE_SCALAR ? points_find(levels, (Value[]){read_value(node)}) : -1;
    if (row < 0)
        notice("%s:%d: the Default of '%s' is not one of its Values, and is left out", node->file,
               node->line, name);
    return row < 0 ? NULL : points_row(levels, row);
}

static void append_levels(GString *yaml, const char *name, const Points *levels, const Value *usual)
{
    if (!usual) {
        yaml_append_levels(yaml, name, levels);
        return;
    }
    g_string_append(yaml, "  ");
    yaml_append_text(yaml, name);
    g_string_append(yaml, ":\n    default: ");
    yaml_append_text(yaml, VALUE_STR(*usual));
    g_string_append(yaml, "\n  ");
    yaml_append_levels(yaml, "levels", levels);
}

static bool append_parameter(GString *yaml, const Node *parameter, GPtrArray *names, GError **error)
{
    const Node *name = t1_require(parameter, "Name", NODE_SCALAR, error);
    const Node *values = node_get(parameter, "Values");
    bool listed = values && values->kind == NODE_LIST;
    if (!name || (!listed && !t1_require(parameter, "Values", NODE_SCALAR, error)))
        return false;
    if (!space_check_name(name->text, error))
        return node_locate(name, error);
    if (g_ptr_array_find_with_equal_func(names, name->text, g_str_equal, NULL))
        return node_fail(name, error, "the name '%s' is given twice", name->text);
    g_ptr_array_add(names, name->text);
    g_autoptr(Points) items = read_values(values, error);
    if (!items || (!items->count && !error_fail(error, "there are none"))) {
        g_prefix_error(error, "in the values of '%s': ", name->text);
        return node_locate(values, error);
    }
    g_autoptr(Points) levels = points_new(1);
    for (size_t i = 0; i < items->count; i++)
        points_add(levels, &items->values[i]);
    append_levels(yaml, name->text, levels, find_default(parameter, name->text, levels));
    return yaml->len <= MOST_SPACE_BYTES || node_fail(values, error, "too many values");
}

static bool append_condition(GString *yaml, const Node *condition, const char *const *names,
                             GError **error)
{
    const Node *text = t1_require(condition, "Expression", NODE_SCALAR, error);
    g_autoptr(Expr) expr = text ? node_compile(text, names, error) : NULL;
    if (!expr)
        return false;
    g_string_append(yaml, "  - ");
    yaml_append_text(yaml, text->text);
    g_string_append_c(yaml, '\n');
    return true;
}

static bool append_space(GString *yaml, const Node *root, GError **error)
{
    const Node *section = t1_require(root, "ConfigurationSpace", NODE_MAP, error);
    const Node *list = section ? t1_require(section, "TuningParameters", NODE_LIST, error) : NULL;
    if (!list)
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_string_append(yaml, "parameters:\n");
    for (size_t i = 0; i < list->count; i++)
        if (!append_parameter(yaml, list->items[i], names, error))
            return false;
    g_ptr_array_add(names, NULL);

    if (!node_check_keys(section, (const char *const[]){"TuningParameters", "Conditions", NULL},
                         error))
        return false;
    if (!node_get(section, "Conditions"))
        return true;
    list = t1_require(section, "Conditions", NODE_LIST, error);
    g_string_append(yaml, "constraints:\n");
    for (size_t i = 0; list && i < list->count; i++)
        if (!append_condition(yaml, list->items[i], (const char *const *)names->pdata, error))
            return false;
    return list != NULL;
}

char *t1_translate(const char *text, const char *path, const char *folder, GError **error)
{
    g_autoptr(Node) root = node_parse(text, path, error);
    g_autoptr(GString) yaml = g_string_new(NULL);
    if (!root || !append_space(yaml, root, error))
        return NULL;
    g_autoptr(Space) space = space_parse(yaml->str, path, folder, NULL, error);
    if (!space)
        return NULL;
    g_string_append(yaml, "objective: {minimize: time}\n");

    size_t length = yaml->len;
    g_autoptr(GError) cause = NULL;
    const Node *kernel = t1_require(root, "KernelSpecification", NODE_MAP, &cause);
    if (!kernel || !t1_append_kernel(yaml, kernel, space, &cause)) {
        notice("%s; the space can be counted and sampled, but not measured", cause->message);
        g_string_truncate(yaml, length);
    }
    return g_string_free(g_steal_pointer(&yaml), false);
}
