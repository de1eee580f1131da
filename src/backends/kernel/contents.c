#include "backends/kernel/contents.h"

#include "backends/kernel/failure.h"
#include "backends/kernel/settings.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

const char *const element_type_names[] = {"int8",  "int16",  "int32",  "int64",  "bool",
                                          "uint8", "uint16", "uint32", "uint64", "half",
                                          "float", "double", NULL};

#define LARGEST_EXACT 9007199254740992.0 /* 2^53 */

bool element_check(ElementType type, Value value, const char *what, GError **error)
{
    if (element_is_real(type))
        return (isfinite(value) && isfinite(element_decode(type, element_encode(type, value)))) ||
               error_fail(error, "%s is %s, which is no finite %s", what, VALUE_STR(value),
                          element_type_names[type]);
    bool is_signed = type < ELEMENT_BOOL;
    double end = type == ELEMENT_BOOL ? 2 : ldexp(1, 8 * element_size(type) - is_signed);
    int64_t whole;
    return value_read_whole(value, what, is_signed ? -fmin(end, LARGEST_EXACT) : 0,
                            fmin(end - 1, LARGEST_EXACT), &whole, error);
}

bool element_refuse(ElementType type, const char *name, size_t index, ElementBits got,
                    ElementBits wanted, GError **error)
{
    int digits = element_size(type) < 8 ? 10 : 17;
    return point_fail(error, RUN_WRONG_RESULT, "%s[%zu] is %.*g, not %.*g", name, index, digits,
                      element_decode(type, got), digits, element_decode(type, wanted));
}

static bool read_element(const Node *node, ElementType type, const char *what, double *number,
                         GError **error)
{
    if (node->kind != NODE_SCALAR || !number_parse(node->text, number))
        return node_fail(node, error, "%s must be a number", what);
    return element_check(type, *number, what, error) || node_locate(node, error);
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

static bool read_formula(const Node *fill, Contents *contents, GError **error)
{
    static const char *const names[] = {"i", NULL}, *const words[] = {"random", "normal", NULL};
    g_autoptr(GError) cause = NULL;
    if ((contents->formula = expr_compile(fill->text, names, &cause)))
        return true;
    bool word = g_regex_match_simple("^\\w+$", fill->text, 0, 0);
    g_autofree char *hint =
        word ? suggestion(fill->text, words) : g_strconcat(": ", cause->message, NULL);
    return node_fail(fill, error,
                     "fill takes a number, 'random', 'normal' or an expression of the index i, not "
                     "'%s'%s",
                     fill->text, hint);
}

bool contents_read(const Node *map, ElementType type, Contents *contents, GError **error)
{
    const Node *fill = node_get(map, "fill"), *range = node_get(map, "range");
    const char *text = "0", *path = NULL;
    if (!node_read_text(map, "fill", &text, error) || !node_read_text(map, "file", &path, error))
        return false;
    *contents = (Contents){.given = true, .file = node_get(map, "file")};
    if (path && fill)
        return node_fail(fill, error, "give either a fill or a file");
    if (g_str_equal(text, "random"))
        return read_random(range, type, contents, error);
    if (range)
        return node_fail(range, error, "range goes with 'fill: random'");
    if ((contents->normal = g_str_equal(text, "normal")))
        return element_is_real(type) ||
               node_fail(fill, error, "'fill: normal' is for half, float and double");
    if (!number_parse(text, &contents->low))
        return read_formula(fill, contents, error);
    return !fill || read_element(fill, type, "fill", &contents->low, error);
}

bool contents_read_expected(const Node *node, ElementType type, Contents *contents, GError **error)
{
    if (node->kind != NODE_SCALAR)
        return node_check_keys(node, (const char *const[]){CONTENTS_KEYS, NULL}, error) &&
               contents_read(node, type, contents, error);
    *contents = (Contents){.given = true};
    if (!*node->text || number_parse(node->text, &contents->low))
        return read_element(node, type, "expect", &contents->low, error);
    contents->file = node;
    return true;
}

void contents_clear(Contents *contents)
{
    g_clear_pointer(&contents->formula, expr_free);
    g_clear_pointer(&contents->bytes, g_bytes_unref);
}

/* As in C, an integer drops the fraction. */
static bool evaluate(const Expr *formula, ElementType type, size_t index, double *value,
                     GError **error)
{
    *value = expr_number(expr_eval(formula, &(Value){(double)index}));
    if (!element_is_real(type))
        *value = trunc(*value);
    if (element_check(type, *value, "its value", error))
        return true;
    g_prefix_error(error, "at i=%zu ", index);
    *value = 0;
    return false;
}

bool contents_generate(const Contents *contents, ElementType type, uint64_t seed, void *elements,
                       size_t count, size_t used, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        double value;
        if (contents->normal)
            value = gsl_cdf_ugaussian_Pinv(fmax(element_uniform(seed, i), 1 / LARGEST_EXACT));
        else if (!contents->formula)
            value = element_draw(type, contents->low, contents->width, seed, i);
        else if (!evaluate(contents->formula, type, i, &value, i < used ? error : NULL) && i < used)
            return false;
        element_put(type, elements, i, element_encode(type, value));
    }
    return true;
}
