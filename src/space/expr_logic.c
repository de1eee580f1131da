/* Conditions: taking them apart into inequalities, and adding to them. */
#include "space/term.h"

#include <math.h>

static bool is_comparison(const ExprNode *term)
{
    return term->op >= OP_LESS && term->op <= OP_NOT_IN;
}

static bool is_ordering(const ExprNode *link)
{
    return !link || (link->op >= OP_LESS && link->op <= OP_GREATER_EQUAL && is_ordering(link->c));
}

bool expr_is_condition(const Expr *expr)
{
    const ExprNode *root = expr->root;
    return is_comparison(root) || (root->op >= OP_AND && root->op <= OP_IF) ||
           root->op == OP_VARIABLE;
}

static size_t split(const ExprNode *term, const Value *values, Inequality *out)
{
    if (term->op == OP_AND) {
        size_t first = split(term->a, values, out);
        return first + split(term->b, values, out ? out + first : NULL);
    }
    if (!is_ordering(term)) {
        Value result = out ? term_eval(term, values) : 0;
        bool undefined = isnan(result) && !value_is_text(result);
        if (out)
            *out = (Inequality){undefined ? NAN : expr_true(result) ? -1 : 1, 0, false};
        return 1;
    }
    size_t count = 0;
    for (const ExprNode *left = term->a, *link = term; link;
         left = link->b, link = link->c, count++) {
        if (!out)
            continue;
        double a = expr_number(term_eval(left, values)),
               b = expr_number(term_eval(link->b, values));
        bool less = link->op <= OP_LESS_EQUAL;
        out[count] =
            (Inequality){less ? a : b, less ? b : a, link->op == OP_LESS || link->op == OP_GREATER};
    }
    return count;
}

size_t expr_inequalities(const Expr *expr, const Value *values, Inequality *out)
{
    return split(expr->root, values, out);
}

static ExprNode *add_term(Expr *expr, ExprNode term)
{
    ExprNode *copy = g_memdup2(&term, sizeof term);
    g_ptr_array_add(expr->terms, copy);
    return copy;
}

void expr_allow(Expr *expr, size_t index, Value value)
{
    ExprNode *variable = add_term(expr, (ExprNode){.op = OP_VARIABLE, .slot = index});
    ExprNode *constant = add_term(expr, (ExprNode){.op = OP_CONSTANT, .constant = value});
    ExprNode *equal = add_term(expr, (ExprNode){.op = OP_EQUAL, .a = variable, .b = constant});
    expr->root = add_term(expr, (ExprNode){.op = OP_OR, .a = equal, .b = (ExprNode *)expr->root});
}
