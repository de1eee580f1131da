/* The tree of a compiled expression, shared by the expr_*.c files. */
#pragma once

#include "space/expr.h"

typedef enum {
    OP_CONSTANT,
    OP_VARIABLE,
    /* Of the numbers a and b. */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_MODULO,
    OP_POWER,
    OP_MIN,
    OP_MAX,
    OP_GCD,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    /* Comparisons of a with b. In a chain, c is the next one, whose a is unused. */
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_IN,
    OP_NOT_IN,
    OP_AND,
    OP_OR,
    OP_NOT,
    OP_IF,       /* a if b else c */
    OP_FUNCTION, /* of the number a; all but fabs() never decrease */
    OP_INDEX,    /* a[b] */
    /* Lists. The last two are only allowed in expr_list(). */
    OP_LIST,          /* the item a, then the list b; empty if a is NULL */
    OP_RANGE,         /* range(a, b, c) */
    OP_JOIN,          /* a + b */
    OP_COMPREHENSION, /* the list a for each slot in b, if c */
} Op;

typedef struct ExprNode {
    Op op;
    int depth;
    union {
        Value constant;
        size_t slot;
        double (*function)(double);
    };
    struct ExprNode *a, *b, *c;
} ExprNode;

struct Expr {
    const ExprNode *root;
    GPtrArray *terms; /* owns them all */
};

enum { MOST_LOOPS = 16 }; /* comprehensions, and so slots, in a list expression */

static inline bool term_is_list(const ExprNode *term)
{
    return term->op >= OP_LIST;
}

Value term_eval(const ExprNode *term, const Value *values);

/* Compile TEXT, which has no variables but those of its comprehensions. */
Expr *expr_compile_list(const char *text, GError **error);

/* ---- Tokens ---- */

typedef enum { TOKEN_END, TOKEN_VALUE, TOKEN_WORD, TOKEN_NAME, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind; /* a word may be a keyword; a name was in backquotes */
    char *text;
    Value value;
} Token;

/* An array of Token that closes with TOKEN_END. */
GArray *expr_tokens(const char *text, GError **error);
