#include "backends/kernel/argument.h"

#include "backends/kernel/settings.h"

#define LARGEST_BUFFER 1e12 /* elements */

#define BUFFER_KEYS CONTENTS_KEYS, "output", "expect", "restore"

bool node_read_expr(const Node *node, const char *const *names, Expr **expr, GError **error)
{
    return !node || (*expr = node_compile(node, names, error)) != NULL;
}

/* The name in element_type_names of what C or OpenCL C calls TEXT. */
static const char *resolve_type(const char *text)
{
    static const char *const others[][2] = {
        {"char", "int8"},   {"short", "int16"},  {"int", "int32"},
        {"long", "int64"},  {"uchar", "uint8"},  {"ushort", "uint16"},
        {"uint", "uint32"}, {"ulong", "uint64"}, {"unsigned", "uint32"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (g_str_equal(text, others[i][0]))
            return others[i][1];
    return text;
}

static bool read_type(const Node *node, Argument *argument, GError **error)
{
    const char *text = NULL;
    if (!node_read_text(node, "type", &text, error))
        return false;
    if (!text)
        return node_fail(node, error, "argument '%s' needs a type", argument->name);
    text = resolve_type(text);

    static const char *const widths[] = {"", "2", "3", "4", "8", "16", NULL};
    for (ElementType type = 0; element_type_names[type]; type++) {
        if (!g_str_has_prefix(text, element_type_names[type]))
            continue;
        const char *width = text + strlen(element_type_names[type]);
        if (*width && !(element_is_real(type) && g_strv_contains(widths, width)))
            continue;
        argument->type = type;
        argument->lanes = *width ? (int)g_ascii_strtoll(width, NULL, 10) : 1;
        return true;
    }
    g_autofree char *hint = suggestion(text, element_type_names);
    return node_fail(node_get(node, "type"), error, "unknown type '%s'%s", text, hint);
}

static bool read_memory(const Node *node, Argument *argument, GError **error)
{
    static const char *const kinds[] = {"global", "constant", "both", "local", NULL};
    const char *memory = kinds[MEMORY_GLOBAL];
    if (!node_read_text(node, "memory", &memory, error))
        return false;
    for (argument->memory = 0; kinds[argument->memory]; argument->memory++)
        if (g_str_equal(memory, kinds[argument->memory]))
            return true;
    g_autofree char *hint = suggestion(memory, kinds);
    return node_fail(node_get(node, "memory"), error, "unknown memory '%s'%s", memory, hint);
}

static bool refuse_keys(const Node *node, const char *const *keys, const Argument *argument,
                        const char *reason, GError **error)
{
    for (; *keys; keys++)
        if (node_get(node, *keys))
            return node_fail(node_get(node, *keys), error, "'%s' %s and takes no %s",
                             argument->name, reason, *keys);
    return true;
}

static bool read_buffer(const Node *node, const char *const *names, Argument *argument,
                        GError **error)
{
    if (!node_get(node, "count") && !node_get(node, "file"))
        return node_fail(node, error,
                         "argument '%s' needs a value, or a count or a file if it is a buffer",
                         argument->name);
    const Node *expect = node_get(node, "expect");
    argument->restore = true;
    if (!node_read_expr(node_get(node, "count"), names, &argument->count, error) ||
        !node_read_bool(node, "output", &argument->output, error) ||
        !node_read_bool(node, "restore", &argument->restore, error) ||
        !contents_read(node, argument->type, &argument->fill, error) ||
        (expect && !contents_read_expected(expect, argument->type, &argument->expect, error)))
        return false;
    argument->output |= expect != NULL;
    return argument->memory != MEMORY_CONSTANT || !argument->output ||
           node_fail(node, error, "'%s' is constant, so it cannot be an output", argument->name);
}

bool argument_read(const Node *node, const char *const *names, Argument *argument, GError **error)
{
    static const char *const keys[] = {"name",  "type",      "memory", "value",
                                       "count", BUFFER_KEYS, NULL};
    static const char *const no_scalar[] = {"count", BUFFER_KEYS, NULL};
    static const char *const no_local[] = {"value", BUFFER_KEYS, NULL};
    if (!node_check_keys(node, keys, error) ||
        !node_read_text(node, "name", &argument->name, error))
        return false;
    if (!argument->name)
        return node_fail(node, error, "an argument needs a name");
    if (!read_type(node, argument, error) || !read_memory(node, argument, error))
        return false;
    if (argument->memory == MEMORY_LOCAL &&
        !refuse_keys(node, no_local, argument, "is local memory", error))
        return false;
    if (!node_get(node, "value"))
        return read_buffer(node, names, argument, error);
    const char *value = node_get(node, "value")->text;
    if (!g_strcmp0(value, "random") && !g_strv_contains(names, value))
        return node_fail(node, error, "only a buffer can be random; give '%s' a count, as in %s[n]",
                         argument->name, argument->name);
    return refuse_keys(node, no_scalar, argument, "has a value, so it is a scalar", error) &&
           node_read_expr(node_get(node, "value"), names, &argument->value, error);
}

void argument_clear(Argument *argument)
{
    g_clear_pointer(&argument->value, expr_free);
    g_clear_pointer(&argument->count, expr_free);
    contents_clear(&argument->fill);
    contents_clear(&argument->expect);
}

static bool evaluate_scalar(const Argument *argument, const Value *variables, ArgumentValue *value,
                            GError **error)
{
    double number = expr_number(expr_eval(argument->value, variables));
    if (!element_check(argument->type, number, argument->name, error))
        return false;
    for (int lane = 0; lane < argument->lanes; lane++)
        element_put(argument->type, value->scalar, lane, element_encode(argument->type, number));
    return true;
}

static bool check_file_size(const Argument *argument, const Contents *contents, size_t bytes,
                            GError **error)
{
    if (!contents->bytes || g_bytes_get_size(contents->bytes) >= bytes)
        return true;
    return error_fail(error, "'%s' has %zu bytes, but %s has only %zu", argument->name, bytes,
                      contents->file->text, g_bytes_get_size(contents->bytes));
}

bool argument_evaluate(const Argument *argument, const Value *variables, ArgumentValue *value,
                       GError **error)
{
    size_t item = (size_t)argument->lanes * element_size(argument->type);
    int64_t count = 1;
    if (argument->value) {
        if (!evaluate_scalar(argument, variables, value, error))
            return false;
    } else if (argument->count) {
        g_autofree char *what = g_strdup_printf("the count of '%s'", argument->name);
        if (!value_read_whole(expr_eval(argument->count, variables), what, 0, LARGEST_BUFFER,
                              &count, error))
            return false;
    } else {
        count = (int64_t)(g_bytes_get_size(argument->fill.bytes) / item);
    }
    value->elements = count * argument->lanes;
    value->bytes = count * item;
    return check_file_size(argument, &argument->fill, value->bytes, error) &&
           check_file_size(argument, &argument->expect, value->bytes, error);
}
