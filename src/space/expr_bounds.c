/* Interval arithmetic: what an expression can come to while some of its variables are open.
 * Rounding is monotonic, so bounds computed in the same precision hold for the rounded results too.
 */
#include "space/term.h"

#include <math.h>

static const Bounds ANY = {-INFINITY, INFINITY};

Bounds value_bounds(Value value)
{
    return isnan(value) ? ANY : (Bounds){value, value};
}

static Bounds hull(Bounds a, Bounds b)
{
    return (Bounds){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static bool has_zero(Bounds x)
{
    return x.low <= 0 && x.high >= 0;
}

static bool only_zero(Bounds x)
{
    return x.low == 0 && x.high == 0;
}

static Bounds at(Op op, double a, double b)
{
    ExprNode left = {.op = OP_CONSTANT, .constant = a}, right = {.op = OP_CONSTANT, .constant = b};
    return value_bounds(term_eval(&(ExprNode){.op = op, .a = &left, .b = &right}, NULL));
}

/* For an operation that is monotonic in each operand. */
static Bounds corners(Op op, Bounds a, Bounds b)
{
    if (op == OP_MULTIPLY && a.low > 0 && b.low > 0)
        return (Bounds){a.low * b.low, a.high * b.high};
    return hull(hull(at(op, a.low, b.low), at(op, a.low, b.high)),
                hull(at(op, a.high, b.low), at(op, a.high, b.high)));
}

static Bounds arithmetic(Op op, Bounds a, Bounds b)
{
    switch (op) {
    case OP_ADD:
        return hull(value_bounds(a.low + b.low), value_bounds(a.high + b.high));
    case OP_SUBTRACT:
        return hull(value_bounds(a.low - b.high), value_bounds(a.high - b.low));
    case OP_MULTIPLY:
    case OP_MIN:
    case OP_MAX:
        return corners(op, a, b);
    case OP_DIVIDE:
    case OP_FLOOR_DIVIDE:
        return has_zero(b) ? ANY : corners(op, a, b);
    case OP_POWER:
        return a.low > 0 ? corners(op, a, b) : ANY;
    default:
        if (a.low == a.high && b.low == b.high)
            return at(op, a.low, b.low);
        if (op == OP_MODULO && a.low >= 0 && a.high < b.low)
            return a;
        return op == OP_MODULO && b.low > 0 ? (Bounds){0, b.high} : ANY;
    }
}

/* LOW is whether it must hold, HIGH whether it may. */
static Bounds compare(Op op, Bounds a, Bounds b)
{
    if (op == OP_GREATER || op == OP_GREATER_EQUAL)
        return compare(op == OP_GREATER ? OP_LESS : OP_LESS_EQUAL, b, a);
    if (op == OP_LESS)
        return (Bounds){a.high < b.low, a.low < b.high};
    if (op == OP_LESS_EQUAL)
        return (Bounds){a.high <= b.low, a.low <= b.high};
    bool must = a.low == b.high && a.high == b.low, may = a.low <= b.high && b.low <= a.high;
    return op == OP_EQUAL ? (Bounds){must, may} : (Bounds){!may, !must};
}

static Bounds bounds(const ExprNode *term, const Bounds *ranges);

static Bounds chain(const ExprNode *link, const Bounds *ranges)
{
    Bounds all = {1, 1};
    for (Bounds left = bounds(link->a, ranges); link; link = link->c) {
        if (link->op >= OP_IN)
            return (Bounds){0, all.high};
        Bounds right = bounds(link->b, ranges), one = compare(link->op, left, right);
        all = (Bounds){MIN(all.low, one.low), MIN(all.high, one.high)};
        left = right;
    }
    return all;
}

static Bounds function(const ExprNode *term, Bounds x)
{
    if (term->function == fabs && x.low < 0)
        return (Bounds){MAX(-x.high, 0), MAX(-x.low, x.high)};
    return hull(value_bounds(term->function(x.low)), value_bounds(term->function(x.high)));
}

/* CHOSEN where CONDITION is true, OTHERWISE where it is false. */
static Bounds choose(Bounds condition, Bounds chosen, Bounds otherwise)
{
    return only_zero(condition)  ? otherwise
           : has_zero(condition) ? hull(chosen, otherwise)
                                 : chosen;
}

static Bounds bounds(const ExprNode *term, const Bounds *ranges)
{
    if (term->op == OP_CONSTANT)
        return value_bounds(term->constant);
    if (term->op == OP_VARIABLE)
        return ranges[term->slot];
    if (term->op == OP_INDEX)
        return ANY;
    if (term->op >= OP_LESS && term->op <= OP_NOT_IN)
        return chain(term, ranges);
    Bounds a = bounds(term->a, ranges), b = term->b ? bounds(term->b, ranges) : ANY;
    switch (term->op) {
    case OP_AND: /* what is false may be a text */
        return choose(a, b, isinf(a.low) && isinf(a.high) ? ANY : value_bounds(0));
    case OP_OR:
        return choose(a, a, b);
    case OP_NOT:
        return (Bounds){only_zero(a), has_zero(a)};
    case OP_IF:
        return choose(b, a, bounds(term->c, ranges));
    case OP_FUNCTION:
        return function(term, a);
    default:
        return arithmetic(term->op, a, b);
    }
}

Bounds expr_bounds(const Expr *expr, const Bounds *ranges)
{
    return bounds(expr->root, ranges);
}
