/* Expressions with Python's meaning, compiled once and evaluated over an array of values. */
#pragma once

#include "base/error.h"
#include "base/points.h"

typedef struct Expr Expr;

/* NAMES is NULL-terminated; name i is read from values[i]. A name that is no identifier is written
 * in backquotes, unless it is all of TEXT. */
Expr *expr_compile(const char *text, const char *const *names, GError **error);
void expr_free(Expr *expr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expr, expr_free)

/* The result, or a plain NaN where Python would raise an exception. Thread-safe. */
Value expr_eval(const Expr *expr, const Value *values);

/* Whether the expression reads values[INDEX]. */
bool expr_uses(const Expr *expr, size_t index);

/* The texts (width 1) that are written in the expression. */
Points *expr_texts(const Expr *expr);

/* How many operands and operations it has. */
size_t expr_size(const Expr *expr);

typedef struct {
    double low, high;
} Bounds;

/* Bounds on the result, wherever it is defined, while values[i] stays within RANGES[i]. A text has
 * infinite bounds. */
Bounds expr_bounds(const Expr *expr, const Bounds *ranges);
Bounds value_bounds(Value value);

/* Whether the expression is a comparison, a logical operation or a single name. */
bool expr_is_condition(const Expr *expr);

/* It holds if LESSER is below GREATER or, unless it is STRICT, equal to it. */
typedef struct {
    double lesser, greater;
    bool strict;
} Inequality;

/* Write to OUT, unless it is NULL, the inequalities that must all hold for the condition to be
 * true, and return their number, which VALUES do not change. A part that orders nothing, such as
 * "a == b", becomes -1 <= 0 if it is true and 1 <= 0 if not. */
size_t expr_inequalities(const Expr *expr, const Value *values, Inequality *out);

/* Make the condition hold also wherever values[INDEX] is VALUE. */
void expr_allow(Expr *expr, size_t index, Value value);

/* NAME in backquotes. Free with g_free(). */
char *expr_quote(const char *name);

/* The distinct names that TEXT reads, in order, as a new NULL-terminated array. */
char **expr_names(const char *text, GError **error);

/* The items (width 1) of a list expression such as "[1] + [2**i for i in range(5)]". */
Points *expr_list(const char *text, GError **error);

/* Whether VALUE is true as a condition. What Python would raise an exception for is not. */
bool expr_true(Value value);

/* VALUE as a number: 1 or 0 for a text that YAML takes for a boolean, NaN for any other text. */
double expr_number(Value value);

/* TEXT as a value. "16" is the number, since no command or CSV file could tell the two apart;
 * "007" and "1.10" stay texts. */
Value expr_text(const char *text);

enum { MOST_LIST_ITEMS = 1 << 21 }; /* also the most levels of a parameter */
