/* Python's grammar for expressions, by recursive descent. After the first error every token reads
 * as the end and every term as a constant, so the rules need not check for failure. */
#include "space/term.h"

#include <math.h>

enum { MOST_NESTING = 100, MOST_DEPTH = 1000 };

typedef struct {
    const Token *token; /* the next one */
    GPtrArray *terms;
    GPtrArray *names; /* borrowed texts, by slot; NULL for a loop's variable out of scope */
    bool any_name;    /* an unknown name is added */
    bool loops;       /* comprehensions and joined lists are allowed */
    int nesting;
    GError *error;
} Parser;

typedef struct {
    const char *text;
    Op op;
    int level; /* of precedence */
} Operator;

enum { LEVEL_OR, LEVEL_AND, LEVEL_NOT, LEVEL_COMPARE, LEVEL_BITS, LEVEL_UNARY = LEVEL_BITS + 6 };

static const Operator operators[] = {
    {"or", OP_OR, LEVEL_OR},
    {"and", OP_AND, LEVEL_AND},
    {"<", OP_LESS, LEVEL_COMPARE},
    {"<=", OP_LESS_EQUAL, LEVEL_COMPARE},
    {">", OP_GREATER, LEVEL_COMPARE},
    {">=", OP_GREATER_EQUAL, LEVEL_COMPARE},
    {"==", OP_EQUAL, LEVEL_COMPARE},
    {"!=", OP_NOT_EQUAL, LEVEL_COMPARE},
    {"in", OP_IN, LEVEL_COMPARE},
    {"not", OP_NOT_IN, LEVEL_COMPARE},
    {"|", OP_BIT_OR, LEVEL_BITS},
    {"^", OP_BIT_XOR, LEVEL_BITS + 1},
    {"&", OP_BIT_AND, LEVEL_BITS + 2},
    {"<<", OP_SHIFT_LEFT, LEVEL_BITS + 3},
    {">>", OP_SHIFT_RIGHT, LEVEL_BITS + 3},
    {"+", OP_ADD, LEVEL_BITS + 4},
    {"-", OP_SUBTRACT, LEVEL_BITS + 4},
    {"*", OP_MULTIPLY, LEVEL_BITS + 5},
    {"/", OP_DIVIDE, LEVEL_BITS + 5},
    {"//", OP_FLOOR_DIVIDE, LEVEL_BITS + 5},
    {"%", OP_MODULO, LEVEL_BITS + 5},
};

static double same(double x)
{
    return x;
}

static const struct {
    const char *name;
    Op op;
    guint least, most; /* arguments */
    double (*function)(double);
} functions[] = {
    {"min", OP_MIN, 1, G_MAXUINT, NULL}, {"max", OP_MAX, 1, G_MAXUINT, NULL},
    {"abs", OP_FUNCTION, 1, 1, fabs},    {"ceil", OP_FUNCTION, 1, 1, ceil},
    {"floor", OP_FUNCTION, 1, 1, floor}, {"round", OP_FUNCTION, 1, 1, nearbyint},
    {"int", OP_FUNCTION, 1, 1, trunc},   {"float", OP_FUNCTION, 1, 1, same},
    {"sqrt", OP_FUNCTION, 1, 1, sqrt},   {"log2", OP_FUNCTION, 1, 1, log2},
    {"log", OP_FUNCTION, 1, 1, log},     {"log10", OP_FUNCTION, 1, 1, log10},
    {"exp", OP_FUNCTION, 1, 1, exp},     {"pow", OP_POWER, 2, 2, NULL},
    {"gcd", OP_GCD, 2, G_MAXUINT, NULL}, {"range", OP_RANGE, 1, 3, NULL},
    {"list", OP_LIST, 1, 1, NULL},
};

static ExprNode *new_term(Parser *parser, Op op)
{
    ExprNode *term = g_new0(ExprNode, 1);
    term->op = op;
    g_ptr_array_add(parser->terms, term);
    return term;
}

static ExprNode *constant(Parser *parser, Value value)
{
    ExprNode *term = new_term(parser, OP_CONSTANT);
    term->constant = value;
    return term;
}

static G_GNUC_PRINTF(2, 3) ExprNode *fail(Parser *parser, const char *format, ...)
{
    static const Token end = {TOKEN_END, NULL, 0};
    va_list arguments;
    va_start(arguments, format);
    if (!parser->error)
        parser->error = g_error_new_valist(GPUDSE_ERROR, ERROR_FAILED, format, arguments);
    va_end(arguments);
    parser->token = &end;
    return constant(parser, NAN);
}

static ExprNode *unexpected(Parser *parser)
{
    if (parser->token->kind == TOKEN_END)
        return fail(parser, "the expression ends too soon");
    return fail(parser, "unexpected '%s'", parser->token->text);
}

static ExprNode *node(Parser *parser, Op op, ExprNode *a, ExprNode *b, ExprNode *c)
{
    ExprNode *term = new_term(parser, op);
    *term = (ExprNode){.op = op, .a = a, .b = b, .c = c};
    term->depth = 1 + MAX(a ? a->depth : 0, MAX(b ? b->depth : 0, c ? c->depth : 0));
    return term->depth > MOST_DEPTH ? fail(parser, "more than %d operations in a row", MOST_DEPTH)
                                    : term;
}

static ExprNode *scalar(Parser *parser, ExprNode *term)
{
    return term && term_is_list(term) ? fail(parser, "a list stands where one value should") : term;
}

static ExprNode *list(Parser *parser, ExprNode *term)
{
    return term_is_list(term) ? term : fail(parser, "expected a list, such as [1, 2] or range(4)");
}

/* An operation on single values. */
static ExprNode *apply(Parser *parser, Op op, ExprNode *a, ExprNode *b, ExprNode *c)
{
    return node(parser, op, scalar(parser, a), scalar(parser, b), scalar(parser, c));
}

static bool token_is(const Token *token, const char *text)
{
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) &&
           g_str_equal(token->text, text);
}

static bool accept(Parser *parser, const char *text)
{
    bool found = token_is(parser->token, text);
    parser->token += found;
    return found;
}

static void expect(Parser *parser, const char *text)
{
    if (parser->token->kind == TOKEN_END)
        fail(parser, "'%s' is missing", text);
    else if (!accept(parser, text))
        fail(parser, "expected '%s' before '%s'", text, parser->token->text);
}

static ExprNode *parse_expression(Parser *parser);
static ExprNode *parse_level(Parser *parser, int level);

/* Comma-separated items up to CLOSER, as a list. */
static ExprNode *parse_items(Parser *parser, const char *closer)
{
    ExprNode *head = new_term(parser, OP_LIST), *tail = head;
    while (parser->token->kind != TOKEN_END && !token_is(parser->token, closer)) {
        tail->a = scalar(parser, parse_expression(parser));
        head->depth = MAX(head->depth, tail->a->depth + 1);
        tail = tail->b = new_term(parser, OP_LIST);
        if (!accept(parser, ","))
            break;
    }
    expect(parser, closer);
    return head;
}

/* The first TEXT from TOKEN on that is outside further brackets, before the enclosing one ends. */
static const Token *find_ahead(const Token *token, const char *text)
{
    for (int open = 0; token->kind != TOKEN_END && open >= 0; token++) {
        if (open == 0 && token_is(token, text))
            return token;
        open += token_is(token, "(") + token_is(token, "[");
        open -= token_is(token, ")") + token_is(token, "]");
    }
    return NULL;
}

/* The loops are read first, since they name the variables of the ITEM before them. */
static ExprNode *parse_loops(Parser *parser, const Token *item)
{
    if (!accept(parser, "for")) {
        const Token *rest = parser->token;
        parser->token = parser->error ? rest : item;
        ExprNode *value = scalar(parser, parse_expression(parser));
        expect(parser, "for");
        parser->token = parser->error ? parser->token : rest;
        return node(parser, OP_LIST, value, new_term(parser, OP_LIST), NULL);
    }
    if (parser->token->kind != TOKEN_WORD)
        return unexpected(parser);
    char *name = parser->token++->text;
    expect(parser, "in");
    ExprNode *source = list(parser, parse_level(parser, LEVEL_OR)),
             *condition = constant(parser, 1);
    size_t slot = parser->names->len;
    if (slot == MOST_LOOPS)
        return fail(parser, "more than %d loops", MOST_LOOPS);
    g_ptr_array_add(parser->names, name);
    while (accept(parser, "if"))
        condition = apply(parser, OP_AND, condition, parse_level(parser, LEVEL_OR), NULL);
    ExprNode *loop = node(parser, OP_COMPREHENSION, parse_loops(parser, item), source, condition);
    loop->slot = slot;
    parser->names->pdata[slot] = NULL;
    return loop;
}

/* What follows an opening bracket: a comprehension, a list, a tuple or one expression. */
static ExprNode *parse_bracketed(Parser *parser, const char *closer)
{
    const Token *item = parser->token, *loop = parser->loops ? find_ahead(item, "for") : NULL;
    if (!loop && (*closer == ']' || find_ahead(item, ",")))
        return parse_items(parser, closer);
    parser->token = loop ? loop : item;
    ExprNode *term = loop ? parse_loops(parser, item) : parse_expression(parser);
    expect(parser, closer);
    return term;
}

static ExprNode *parse_call(Parser *parser, const char *name)
{
    const char *names[G_N_ELEMENTS(functions) + 1] = {NULL};
    size_t f = 0;
    name += g_str_has_prefix(name, "math.") ? strlen("math.") : 0;
    for (; f < G_N_ELEMENTS(functions) && !g_str_equal(name, functions[f].name); f++)
        names[f] = functions[f].name;
    if (f == G_N_ELEMENTS(functions)) {
        g_autofree char *hint = suggestion(name, names);
        return fail(parser, "unknown function '%s'%s", name, hint);
    }

    Op op = functions[f].op;
    ExprNode *given = parse_bracketed(parser, ")");
    if (op == OP_LIST)
        return list(parser, given);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    if (given->op != OP_LIST)
        g_ptr_array_add(arguments, given);
    for (; given->op == OP_LIST && given->a; given = given->b)
        g_ptr_array_add(arguments, given->a);
    guint count = arguments->len;
    if (count < functions[f].least || count > functions[f].most)
        return fail(parser, "%s() cannot take %u arguments", name, count);

    ExprNode **argument = (ExprNode **)arguments->pdata, *term = scalar(parser, argument[0]);
    if (op == OP_RANGE)
        return apply(parser, op, count > 1 ? term : constant(parser, 0), argument[count > 1],
                     count > 2 ? argument[2] : constant(parser, 1));
    if (op == OP_FUNCTION) {
        term = apply(parser, op, term, NULL, NULL);
        term->function = functions[f].function;
    }
    for (guint i = 1; i < count; i++)
        term = apply(parser, op, term, argument[i], NULL);
    return term;
}

static ExprNode *parse_name(Parser *parser, char *name)
{
    GPtrArray *names = parser->names;
    size_t slot = names->len;
    for (size_t i = 0; i < names->len; i++) /* an inner loop hides an outer one */
        if (g_strcmp0(name, names->pdata[i]) == 0 && (parser->loops || slot == names->len))
            slot = i;
    if (slot == names->len) {
        if (!g_ascii_strcasecmp(name, "true") || !g_ascii_strcasecmp(name, "false"))
            return constant(parser, g_ascii_tolower(*name) == 't');
        g_ptr_array_add(names, parser->any_name ? name : NULL);
        if (!parser->any_name) {
            g_autofree char *hint = suggestion(name, (const char *const *)names->pdata);
            return fail(parser, "unknown name '%s'%s", name, hint);
        }
    }
    ExprNode *term = new_term(parser, OP_VARIABLE);
    term->slot = slot;
    return term;
}

static ExprNode *parse_atom(Parser *parser)
{
    const Token *token = parser->token;
    if (accept(parser, "(") || accept(parser, "["))
        return parse_bracketed(parser, *token->text == '(' ? ")" : "]");
    if (token->kind == TOKEN_END || token->kind == TOKEN_SYMBOL)
        return unexpected(parser);
    parser->token++;
    if (token->kind == TOKEN_VALUE)
        return constant(parser, token->value);
    return accept(parser, "(") ? parse_call(parser, token->text) : parse_name(parser, token->text);
}

static ExprNode *parse_unary(Parser *parser)
{
    if (accept(parser, "-"))
        return apply(parser, OP_SUBTRACT, constant(parser, 0), parse_level(parser, LEVEL_UNARY),
                     NULL);
    if (accept(parser, "+"))
        return apply(parser, OP_ADD, constant(parser, 0), parse_level(parser, LEVEL_UNARY), NULL);
    if (accept(parser, "~"))
        return apply(parser, OP_BIT_XOR, constant(parser, -1), parse_level(parser, LEVEL_UNARY),
                     NULL);
    ExprNode *term = parse_atom(parser);
    if (accept(parser, "[")) {
        if (term->op != OP_LIST)
            return fail(parser, "only a list that is written out can be indexed");
        term = node(parser, OP_INDEX, term, scalar(parser, parse_expression(parser)), NULL);
        expect(parser, "]");
    }
    if (accept(parser, "**"))
        return apply(parser, OP_POWER, term, parse_level(parser, LEVEL_UNARY), NULL);
    return term;
}

/* Take the next token if it is an operator of a level from LEAST to MOST. */
static const Operator *accept_operator(Parser *parser, int least, int most)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (operators[i].level >= least && operators[i].level <= most &&
            accept(parser, operators[i].text))
            return &operators[i];
    return NULL;
}

/* LEFT has been read, and the first comparison's OP. */
static ExprNode *parse_chain(Parser *parser, ExprNode *left, Op op)
{
    if (op == OP_NOT_IN)
        expect(parser, "in");
    ExprNode *right = parse_level(parser, LEVEL_BITS);
    if (op == OP_IN || op == OP_NOT_IN) {
        if (right->op != OP_LIST && right->op != OP_RANGE)
            return fail(parser, "'in' needs a list that is written out, or a range()");
        return node(parser, op, scalar(parser, left), right, NULL);
    }
    const Operator *next = accept_operator(parser, LEVEL_COMPARE, LEVEL_COMPARE);
    ExprNode *rest = NULL;
    if (next && ++parser->nesting > MOST_NESTING)
        return fail(parser, "nested more than %d deep", MOST_NESTING);
    if (next) {
        rest = parse_chain(parser, NULL, next->op);
        parser->nesting--;
    }
    return apply(parser, op, left, right, rest);
}

static ExprNode *combine(Parser *parser, ExprNode *left, const Operator *sign)
{
    if (sign->level == LEVEL_COMPARE)
        return parse_chain(parser, left, sign->op);
    ExprNode *right = parse_level(parser, sign->level + 1);
    if (sign->op == OP_ADD && parser->loops && term_is_list(left))
        return node(parser, OP_JOIN, left, list(parser, right), NULL);
    return apply(parser, sign->op, left, right, NULL);
}

/* An expression whose operators all have at least the precedence LEVEL. */
static ExprNode *parse_level(Parser *parser, int level)
{
    if (++parser->nesting > MOST_NESTING)
        return fail(parser, "nested more than %d deep", MOST_NESTING);
    ExprNode *term = level <= LEVEL_NOT && accept(parser, "not")
                         ? apply(parser, OP_NOT, parse_level(parser, LEVEL_NOT), NULL, NULL)
                         : parse_unary(parser);
    int most = LEVEL_UNARY;
    for (const Operator *sign; (sign = accept_operator(parser, level, most));) {
        term = combine(parser, term, sign);
        most = sign->level - (sign->level == LEVEL_COMPARE);
    }
    parser->nesting--;
    return term;
}

static ExprNode *parse_expression(Parser *parser)
{
    ExprNode *term = parse_level(parser, LEVEL_OR);
    if (!accept(parser, "if"))
        return term;
    ExprNode *condition = parse_level(parser, LEVEL_OR);
    expect(parser, "else");
    parser->nesting++;
    ExprNode *otherwise = parse_expression(parser);
    parser->nesting--;
    return apply(parser, OP_IF, term, condition, otherwise);
}

static Expr *parse(Parser *parser, const GArray *tokens, GError **error)
{
    g_autoptr(Expr) expr = g_new0(Expr, 1);
    expr->terms = parser->terms = g_ptr_array_new_with_free_func(g_free);
    parser->token = (const Token *)tokens->data;
    ExprNode *root = parse_expression(parser);
    if (parser->token->kind != TOKEN_END)
        unexpected(parser);
    expr->root = parser->loops ? list(parser, root) : scalar(parser, root);
    if (!parser->error)
        return g_steal_pointer(&expr);
    g_propagate_error(error, parser->error);
    return NULL;
}

Expr *expr_compile(const char *text, const char *const *names, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; names[i]; i++)
        g_ptr_array_add(known, (char *)names[i]);
    g_autofree char *quoted = g_strv_contains(names, text) ? expr_quote(text) : NULL;
    g_autoptr(GArray) tokens = expr_tokens(quoted ? quoted : text, error);
    return tokens ? parse(&(Parser){.names = known}, tokens, error) : NULL;
}

Expr *expr_compile_list(const char *text, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) tokens = expr_tokens(text, error);
    return tokens ? parse(&(Parser){.names = names, .loops = true}, tokens, error) : NULL;
}

char **expr_names(const char *text, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) tokens = expr_tokens(text, error);
    g_autoptr(Expr) expr =
        tokens ? parse(&(Parser){.names = names, .any_name = true}, tokens, error) : NULL;
    g_ptr_array_add(names, NULL);
    return expr ? g_strdupv((char **)names->pdata) : NULL;
}

void expr_free(Expr *expr)
{
    if (expr)
        g_ptr_array_unref(expr->terms);
    g_free(expr);
}
