/* A parameter's levels, as a space file spells them. */
#include "space/internals.h"

#include <math.h>

#define DIGITS "0123456789"

static bool add_level(Parameter *parameter, Value level, const Node *node, GError **error)
{
    if (parameter->levels->count == MOST_LIST_ITEMS)
        return node_fail(node, error, "'%s' has more than %d levels", parameter->name,
                         MOST_LIST_ITEMS);
    parameter->categorical |= value_is_text(level);
    return points_add(parameter->levels, &level) ||
           node_fail(node, error, "'%s' has the level %s twice", parameter->name, VALUE_STR(level));
}

static bool add_range(Parameter *parameter, const Range *range, const Node *node, GError **error)
{
    g_autoptr(Points) levels = range_levels(range, node, error);
    if (!levels)
        return false;
    if ((range->continuous || range->logarithmic) && levels->count > 1) {
        if (parameter->continuous)
            return node_fail(node, error, "'%s' can have one continuous range; give '%s' a step",
                             parameter->name, node->text);
        parameter->continuous = true;
        parameter->logarithmic = range->logarithmic;
        parameter->whole = !range->continuous;
        parameter->span = (Bounds){range->from, range->to};
    }
    for (size_t i = 0; i < levels->count; i++)
        if (!add_level(parameter, levels->values[i], node, error))
            return false;
    return true;
}

/* A command is given a number's shortest spelling, which may not be what the file has. */
static bool add_number(Parameter *parameter, double number, const Node *node, GString *warnings,
                       GError **error)
{
    const char *digits = node->text + strspn(node->text, "+-");
    size_t whole = strspn(digits, DIGITS), length = strlen(digits);
    if ((whole > 1 && digits[0] == '0') ||
        (whole == length && whole > 15 && !g_str_equal(digits, VALUE_STR(fabs(number)))))
        return node_fail(node, error, "write the level %s as %s if it is a number, or as \"%s\"",
                         node->text, VALUE_STR(number), node->text);
    if (digits[whole] == '.' && length > whole + 2 && digits[length - 1] == '0' &&
        !strpbrk(digits, "eE") && number >= 1 && number != floor(number))
        g_string_append_printf(warnings,
                               "%s:%d: the level %s is the number %s; write \"%s\" for the text\n",
                               node->file, node->line, node->text, VALUE_STR(number), node->text);
    return add_level(parameter, number, node, error);
}

static bool starts_with_number(const char *text)
{
    return g_ascii_isdigit(text[*text == '-']);
}

/* Whether a list's item is one like "1 2 4", "1...8" or "2**4", which is seldom a category. */
static bool is_slip(const char *text)
{
    return starts_with_number(text) &&
           (strstr(text, "..") ||
            (strpbrk(text, " \t;*^") && !text[strspn(text, DIGITS " \t.;*^+-")]));
}

static bool add_item(Parameter *parameter, const Node *node, GString *warnings, GError **error)
{
    double number;
    Range range;
    if (node->kind != NODE_SCALAR)
        return node_fail(node, error, "a level of '%s' must be a number, a range or a text",
                         parameter->name);
    const char *text = node->text;
    if (node->quoted)
        return add_level(parameter, expr_text(text), node, error);
    if (!*text)
        return node_fail(node, error, "'%s' has no levels", parameter->name);
    if (number_parse(text, &number))
        return add_number(parameter, number, node, warnings, error);
    if (range_split(text, &range))
        return add_range(parameter, &range, node, error);
    if (strpbrk(text, "()") || (strstr(text, " for ") && strstr(text, " in ")))
        return node_fail(node, error,
                         "put quotes around a text with parentheses, or around a whole list "
                         "expression with its brackets");
    if (!node->key && !is_slip(text))
        return add_level(parameter, value_from_text(text), node, error);
    if (strchr(text, ','))
        return node_fail(node, error, "put the levels in brackets: [%s]", text);
    if (starts_with_number(text))
        return node_fail(node, error,
                         "cannot read '%s' as levels; write [1, 2, 4], 1..8, 2..16 step 2, "
                         "0.5..2.0 or 1e-6..0.1 log, or "
                         "put a text in quotes",
                         text);
    return add_level(parameter, value_from_text(text), node, error);
}

/* A list expression may give an item twice, which counts once. */
static bool add_expression(Parameter *parameter, const Node *node, GError **error)
{
    g_autoptr(Points) items = expr_list(node->text, error);
    if (!items) {
        g_prefix_error(error, "in the levels of '%s': ", parameter->name);
        return node_locate(node, error);
    }
    for (size_t i = 0; i < items->count; i++)
        if (points_find(parameter->levels, &items->values[i]) < 0 &&
            !add_level(parameter, items->values[i], node, error))
            return false;
    return true;
}

bool levels_read(Parameter *parameter, const Node *node, GString *warnings, GError **error)
{
    if (node->kind == NODE_LIST) {
        for (size_t i = 0; i < node->count; i++)
            if (!add_item(parameter, node->items[i], warnings, error))
                return false;
    } else if (node->kind == NODE_SCALAR && strpbrk(node->text, "([")) {
        if (!add_expression(parameter, node, error))
            return false;
    } else if (!add_item(parameter, node, warnings, error)) {
        return false;
    }
    return parameter->levels->count ||
           node_fail(node, error, "'%s' has no levels", parameter->name);
}
