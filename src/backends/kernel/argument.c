#include "backends/kernel/argument.h"

#include "backends/kernel/settings.h"

#include <math.h>

/* In the order of ElementType. */
static const char *const type_names[] = {"int8",  "int16",  "int32",  "int64",  "bool",
                                         "uint8", "uint16", "uint32", "uint64", "half",
                                         "float", "double", NULL};

#define LARGEST_EXACT 9007199254740992.0 /* 2^53 */
#define LARGEST_BUFFER 1e12              /* elements */

bool node_read_expr(const Node *node, const char *const *names, Expr **expr, GError **error)
{
    return !node || (*expr = node_compile(node, names, error)) != NULL;
}

/* Whether TYPE can hold VALUE. */
static bool check_range(ElementType type, Value value, const char *what, GError **error)
{
    if (element_is_real(type))
        return (isfinite(value) && isfinite(element_decode(type, element_encode(type, value)))) ||
               error_fail(error, "%s is %s, which is no finite %s", what, VALUE_STR(value),
                          type_names[type]);
    bool is_signed = type < ELEMENT_BOOL;
    double end = type == ELEMENT_BOOL ? 2 : ldexp(1, 8 * element_size(type) - is_signed);
    int64_t whole;
    return value_read_whole(value, what, is_signed ? -fmin(end, LARGEST_EXACT) : 0,
                            fmin(end - 1, LARGEST_EXACT), &whole, error);
}

static bool read_type(const Node *node, Argument *argument, GError **error)
{
    const char *text = NULL;
    if (!node_read_text(node, "type", &text, error))
        return false;
    if (!text)
        return node_fail(node, error, "argument '%s' needs a type", argument->name);
    if (g_str_equal(text, "int"))
        text = type_names[ELEMENT_INT32];

    static const char *const widths[] = {"", "2", "3", "4", "8", "16", NULL};
    for (ElementType type = 0; type_names[type]; type++) {
        if (!g_str_has_prefix(text, type_names[type]))
            continue;
        const char *width = text + strlen(type_names[type]);
        if (*width && !(element_is_real(type) && g_strv_contains(widths, width)))
            continue;
        argument->type = type;
        argument->lanes = *width ? (int)g_ascii_strtoll(width, NULL, 10) : 1;
        return true;
    }
    g_autofree char *hint = suggestion(text, type_names);
    return node_fail(node_get(node, "type"), error, "unknown type '%s'%s", text, hint);
}

static bool read_element(const Node *node, ElementType type, const char *what, double *number,
                         GError **error)
{
    if (node->kind != NODE_SCALAR || !number_parse(node->text, number))
        return node_fail(node, error, "%s must be a number", what);
    return check_range(type, *number, what, error) || node_locate(node, error);
}

static bool read_random(const Node *range, ElementType type, Contents *fill, GError **error)
{
    bool real = element_is_real(type);
    double high = real || type == ELEMENT_BOOL ? 1 : 99;
    if (range && (range->kind != NODE_LIST || range->count != 2))
        return node_fail(range, error, "range must be [LOWEST, HIGHEST]");
    if (range && (!read_element(range->items[0], type, "each end of range", &fill->low, error) ||
                  !read_element(range->items[1], type, "each end of range", &high, error)))
        return false;
    fill->width = high - fill->low + !real;
    return high >= fill->low || node_fail(range, error, "range must be [LOWEST, HIGHEST]");
}

static bool read_fill(const Node *node, Argument *argument, GError **error)
{
    const Node *fill = node_get(node, "fill"), *range = node_get(node, "range");
    const char *text = "0", *path = NULL;
    if (!node_read_text(node, "fill", &text, error) || !node_read_text(node, "file", &path, error))
        return false;
    argument->fill = (Contents){.given = true, .file = node_get(node, "file")};
    if (path && fill)
        return node_fail(fill, error, "argument '%s' has both a fill and a file", argument->name);
    if (g_str_equal(text, "random"))
        return read_random(range, argument->type, &argument->fill, error);
    if (range)
        return node_fail(range, error, "range goes with 'fill: random'");
    return !fill || read_element(fill, argument->type, "a fill other than 'random'",
                                 &argument->fill.low, error);
}

static bool read_expect(const Node *node, Argument *argument, GError **error)
{
    const char *text = NULL;
    if (!node_read_text(node, "expect", &text, error))
        return false;
    if (!text)
        return true;
    const Node *expect = node_get(node, "expect");
    argument->output = argument->expect.given = true;
    if (number_parse(text, &argument->expect.low))
        return read_element(expect, argument->type, "expect", &argument->expect.low, error);
    argument->expect.file = expect;
    return true;
}

static bool read_memory(const Node *node, Argument *argument, GError **error)
{
    const char *memory = "global";
    if (!node_read_text(node, "memory", &memory, error))
        return false;
    bool both = g_str_equal(memory, "both");
    argument->passed = both || g_str_equal(memory, "global");
    argument->symbol = both || g_str_equal(memory, "constant");
    return argument->passed || argument->symbol ||
           node_fail(node_get(node, "memory"), error,
                     "memory must be global, constant or both, not '%s'", memory);
}

static bool read_buffer(const Node *node, const char *const *names, Argument *argument,
                        GError **error)
{
    if (!node_get(node, "count") && !node_get(node, "file"))
        return node_fail(node, error,
                         "argument '%s' needs a value, or a count or a file if it is a buffer",
                         argument->name);
    argument->restore = true;
    if (!node_read_expr(node_get(node, "count"), names, &argument->count, error) ||
        !node_read_bool(node, "output", &argument->output, error) ||
        !node_read_bool(node, "restore", &argument->restore, error) ||
        !read_fill(node, argument, error) || !read_expect(node, argument, error))
        return false;
    return argument->passed || !argument->output ||
           node_fail(node, error, "'%s' is constant, so it cannot be an output", argument->name);
}

bool argument_read(const Node *node, const char *const *names, Argument *argument, GError **error)
{
    static const char *const keys[] = {"name",  "type", "memory", "value",  "count",   "fill",
                                       "range", "file", "output", "expect", "restore", NULL};
    static const char *const *const buffer_keys = keys + 4;
    if (!node_check_keys(node, keys, error) ||
        !node_read_text(node, "name", &argument->name, error))
        return false;
    if (!argument->name)
        return node_fail(node, error, "an argument needs a name");
    if (!read_type(node, argument, error) || !read_memory(node, argument, error))
        return false;
    if (!node_get(node, "value"))
        return read_buffer(node, names, argument, error);

    for (size_t i = 0; buffer_keys[i]; i++)
        if (node_get(node, buffer_keys[i]))
            return node_fail(node_get(node, buffer_keys[i]), error,
                             "'%s' has a value, so it is a scalar and takes no %s", argument->name,
                             buffer_keys[i]);
    return node_read_expr(node_get(node, "value"), names, &argument->value, error);
}

void argument_clear(Argument *argument)
{
    g_clear_pointer(&argument->value, expr_free);
    g_clear_pointer(&argument->count, expr_free);
    g_clear_pointer(&argument->fill.bytes, g_bytes_unref);
    g_clear_pointer(&argument->expect.bytes, g_bytes_unref);
}

static bool evaluate_scalar(const Argument *argument, const Value *variables, ArgumentValue *value,
                            GError **error)
{
    double number = expr_number(expr_eval(argument->value, variables));
    if (!check_range(argument->type, number, argument->name, error))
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
