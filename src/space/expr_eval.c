/* Evaluating an expression. Texts and failures are both NaNs, so one test of a result keeps them
 * off the path that numbers take. */
#include "space/node.h"
#include "space/term.h"

#include <math.h>

#define EXACT_LIMIT 0x1p53

static inline bool failed(Value value)
{
    return isnan(value) && !value_is_text(value);
}

static inline bool whole(double x)
{
    return fabs(x) <= EXACT_LIMIT && x == (double)(int64_t)x;
}

double expr_number(Value value)
{
    if (!value_is_text(value))
        return value;
    int truth = yaml_boolean(VALUE_STR(value));
    return truth < 0 ? NAN : (double)truth;
}

static inline bool truth(Value value)
{
    if (G_LIKELY(!isnan(value)))
        return value != 0;
    return value_is_text(value) && *VALUE_STR(value) && expr_number(value) != 0;
}

bool expr_true(Value value)
{
    return truth(value);
}

static inline Value operand(const ExprNode *term, const Value *values)
{
    return term->op == OP_VARIABLE   ? values[term->slot]
           : term->op == OP_CONSTANT ? term->constant
                                     : term_eval(term, values);
}

static inline double number(const ExprNode *term, const Value *values)
{
    Value value = operand(term, values);
    return G_LIKELY(!isnan(value)) ? value : expr_number(value);
}

static inline double finite_or_nan(double x)
{
    return isfinite(x) ? x : NAN;
}

/* The remainder has the sign of B. */
static inline double modulo(double a, double b)
{
    if (a >= 0 && b >= 1 && a <= UINT32_MAX && b <= UINT32_MAX && a == (uint32_t)a &&
        b == (uint32_t)b)
        return (uint32_t)a % (uint32_t)b;
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest + 0.0;
}

static double bitwise(Op op, double a, double b)
{
    if (!whole(a) || !whole(b))
        return NAN;
    int64_t x = (int64_t)a, y = (int64_t)b;
    switch (op) {
    case OP_BIT_AND:
        return (double)(x & y);
    case OP_BIT_OR:
        return (double)(x | y);
    case OP_BIT_XOR:
        return (double)(x ^ y);
    case OP_SHIFT_LEFT:
        return y < 0 ? NAN : finite_or_nan(ldexp(a, (int)MIN(y, 2048)));
    case OP_SHIFT_RIGHT:
        return y < 0 ? NAN : floor(ldexp(a, -(int)MIN(y, 64)));
    default: /* OP_GCD */
        while (y) {
            int64_t rest = x % y;
            x = y;
            y = rest;
        }
        return fabs((double)x);
    }
}

static inline double arithmetic(Op op, double a, double b)
{
    switch (op) {
    case OP_DIVIDE:
        return finite_or_nan(a / b);
    case OP_FLOOR_DIVIDE:
        return finite_or_nan(nearbyint((a - modulo(a, b)) / b));
    case OP_MODULO:
        return modulo(a, b);
    case OP_POWER:
        return isunordered(a, b) ? NAN : finite_or_nan(pow(a, b));
    case OP_MIN:
        return isunordered(a, b) ? NAN : MIN(a, b);
    case OP_MAX:
        return isunordered(a, b) ? NAN : MAX(a, b);
    default:
        return bitwise(op, a, b);
    }
}

static inline bool compare_numbers(Op op, double a, double b)
{
    /* For each comparison in turn, a bit for less, equal and greater. */
    static const unsigned char holds[] = {1, 3, 4, 6, 2, 5};
    return holds[op - OP_LESS] >> ((a >= b) + (a > b)) & 1;
}

static double compare_others(Op op, Value a, Value b)
{
    if (failed(a) || failed(b))
        return NAN;
    bool equality = op == OP_EQUAL || op == OP_NOT_EQUAL;
    if (value_is_text(a) && value_is_text(b))
        return compare_numbers(op, equality ? !value_equal(a, b) : value_compare(a, b), 0);
    a = expr_number(a);
    b = expr_number(b);
    if (!isunordered(a, b))
        return compare_numbers(op, a, b);
    return equality ? (double)(op == OP_NOT_EQUAL) : NAN;
}

static inline double compare(Op op, Value a, Value b)
{
    return G_LIKELY(!isunordered(a, b)) ? compare_numbers(op, a, b) : compare_others(op, a, b);
}

/* Read the bounds and the step of RANGE; false unless Python would take them. */
static bool read_range(const ExprNode *range, const Value *values, double limits[3])
{
    limits[0] = number(range->a, values);
    limits[1] = number(range->b, values);
    limits[2] = number(range->c, values);
    return whole(limits[0]) && whole(limits[1]) && whole(limits[2]) && limits[2] != 0;
}

static double contains(const ExprNode *list, Value value, const Value *values)
{
    if (list->op == OP_RANGE) {
        double limits[3], x = expr_number(value);
        if (failed(value) || !read_range(list, values, limits))
            return NAN;
        return (limits[2] > 0 ? x >= limits[0] && x < limits[1]
                              : x <= limits[0] && x > limits[1]) &&
               modulo(x - limits[0], limits[2]) == 0;
    }
    double matches = failed(value) ? NAN : 0;
    for (; list->a; list = list->b)
        matches += compare(OP_EQUAL, value, operand(list->a, values));
    return matches > 1 ? 1 : matches;
}

static double evaluate_chain(const ExprNode *link, const Value *values)
{
    for (Value left = operand(link->a, values);; link = link->c) {
        if (link->op >= OP_IN) {
            double found = contains(link->b, left, values);
            return link->op == OP_IN ? found : 1 - found;
        }
        Value right = operand(link->b, values);
        double result = compare(link->op, left, right);
        if (!link->c || result != 1)
            return result;
        left = right;
    }
}

static Value item_at(const ExprNode *list, double index, const Value *values)
{
    for (const ExprNode *cell = index < 0 ? list : NULL; cell && cell->a; cell = cell->b)
        index++;
    for (; list->a; list = list->b)
        if (index-- == 0)
            return operand(list->a, values);
    return NAN;
}

static Value evaluate_logic(const ExprNode *term, const Value *values)
{
    Value first = operand(term->op == OP_IF ? term->b : term->a, values);
    if (failed(first))
        return NAN;
    if (term->op == OP_NOT)
        return !truth(first);
    if (term->op == OP_IF)
        return operand(truth(first) ? term->a : term->c, values);
    return truth(first) == (term->op == OP_AND) ? operand(term->b, values) : first;
}

Value term_eval(const ExprNode *term, const Value *values)
{
    switch (term->op) {
    case OP_CONSTANT:
        return term->constant;
    case OP_VARIABLE:
        return values[term->slot];
    case OP_ADD:
        return number(term->a, values) + number(term->b, values);
    case OP_SUBTRACT:
        return number(term->a, values) - number(term->b, values);
    case OP_MULTIPLY:
        return number(term->a, values) * number(term->b, values);
    case OP_FUNCTION:
        return finite_or_nan(term->function(number(term->a, values)));
    case OP_INDEX:
        return item_at(term->a, number(term->b, values), values);
    default:
        if (term->op < OP_LESS)
            return arithmetic(term->op, number(term->a, values), number(term->b, values));
        return term->op < OP_AND ? evaluate_chain(term, values) : evaluate_logic(term, values);
    }
}

Value expr_eval(const Expr *expr, const Value *values)
{
    return term_eval(expr->root, values);
}

bool expr_uses(const Expr *expr, size_t index)
{
    for (guint i = 0; i < expr->terms->len; i++) {
        const ExprNode *term = expr->terms->pdata[i];
        if (term->op == OP_VARIABLE && term->slot == index)
            return true;
    }
    return false;
}

Points *expr_texts(const Expr *expr)
{
    Points *texts = points_new(1);
    for (guint i = 0; i < expr->terms->len; i++) {
        const ExprNode *term = expr->terms->pdata[i];
        if (term->op == OP_CONSTANT && value_is_text(term->constant))
            points_add(texts, &term->constant);
    }
    return texts;
}

size_t expr_size(const Expr *expr)
{
    return expr->terms->len;
}

/* ---- Lists ---- */

typedef struct {
    Value slots[MOST_LOOPS];
    size_t item_cost; /* a bound: the number of terms */
    size_t cost;
    size_t items;
    GError **error;
} ListWalk;

enum { MOST_LIST_COST = 1 << 27 };

static bool charge(ListWalk *walk, size_t cost)
{
    walk->cost += cost;
    return (walk->cost <= MOST_LIST_COST && ++walk->items <= MOST_LIST_ITEMS) ||
           error_fail(walk->error, "the list is too long");
}

static bool append_item(ListWalk *walk, Points *items, Value value)
{
    if (failed(value) || isinf(value))
        return error_fail(walk->error, "an item of the list is undefined");
    points_append(items, &value);
    return charge(walk, 1);
}

static bool append_list(ListWalk *walk, const ExprNode *list, Points *items);

static bool append_comprehension(ListWalk *walk, const ExprNode *loop, Points *items)
{
    g_autoptr(Points) source = points_new(1);
    if (!append_list(walk, loop->b, source))
        return false;
    for (size_t i = 0; i < source->count; i++) {
        walk->slots[loop->slot] = source->values[i];
        if (!charge(walk, walk->item_cost))
            return false;
        Value wanted = term_eval(loop->c, walk->slots);
        if (failed(wanted))
            return error_fail(walk->error, "the condition of the list is undefined");
        if (truth(wanted) && !append_list(walk, loop->a, items))
            return false;
    }
    return true;
}

static bool append_range(ListWalk *walk, const ExprNode *range, Points *items)
{
    double limits[3];
    if (!read_range(range, walk->slots, limits))
        return error_fail(walk->error, "range() takes whole numbers, and a step other than 0");
    int64_t end = (int64_t)limits[1], step = (int64_t)limits[2];
    for (int64_t x = (int64_t)limits[0]; step > 0 ? x < end : x > end; x += step)
        if (!append_item(walk, items, (double)x))
            return false;
    return true;
}

static bool append_list(ListWalk *walk, const ExprNode *list, Points *items)
{
    if (list->op == OP_JOIN)
        return append_list(walk, list->a, items) && append_list(walk, list->b, items);
    if (list->op == OP_COMPREHENSION)
        return append_comprehension(walk, list, items);
    if (list->op == OP_RANGE)
        return append_range(walk, list, items);
    for (; list->a; list = list->b)
        if (!append_item(walk, items, term_eval(list->a, walk->slots)))
            return false;
    return true;
}

Points *expr_list(const char *text, GError **error)
{
    g_autoptr(Expr) expr = expr_compile_list(text, error);
    if (!expr)
        return NULL;
    ListWalk walk = {.item_cost = expr->terms->len, .error = error};
    g_autoptr(Points) items = points_new(1);
    return append_list(&walk, expr->root, items) ? g_steal_pointer(&items) : NULL;
}
