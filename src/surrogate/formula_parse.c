/* Wilkinson's notation, much as in R, except that a^2 is a square:
 *
 *   formula  = [response] "~" sum
 *   sum      = ["-"] crossing {("+" | "-") crossing}
 *   crossing = product {"*" product}
 *   product  = power {":" power}
 *   power    = primary ["^" number]
 *   primary  = "(" sum ")" | "." | "0" | "1" | name | name "(" expression ")"
 *
 * Each rule returns an array of terms, in which the intercept is the term of order 0. */
#include "surrogate/formula.h"

#include <stdlib.h>

enum { MOST_DEPTH = 32, MOST_POWER = 20, MOST_LENGTH = 100000 };

typedef struct {
    Formula *formula;
    const char *at;
    int depth;
    GError **error;
} Parser;

static GArray *parse_sum(Parser *parser);

static void *expected(Parser *parser, const char *what)
{
    if (*parser->at)
        error_usage(parser->error, "expected %s before '%.30s'", what, parser->at);
    else
        error_usage(parser->error, "expected %s at its end", what);
    return NULL;
}

static bool accept(Parser *parser, char symbol)
{
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    bool found = *parser->at == symbol;
    parser->at += found && symbol;
    return found;
}

/* The name at *AT, which moves past it, or NULL. */
static char *read_name(const char **at)
{
    const char *start = *at, *end = start;
    if (*start == '`') {
        g_autoptr(GString) name = g_string_new(NULL);
        for (end++; *end != '`'; end++) {
            end += *end == '\\';
            if (!*end)
                return NULL;
            g_string_append_c(name, *end);
        }
        *at = end + 1;
        return g_strdup(name->str);
    }
    while (g_ascii_isalnum(*end) || *end == '_' || (*end & 0x80) || (*end == '.' && end > start))
        end++;
    *at = end;
    return end > start ? g_strndup(start, end - start) : NULL;
}

/* The text between the parenthesis at *AT and its partner, which *AT moves past, or NULL. */
static char *read_argument(const char **at)
{
    int depth = 0;
    char quote = 0;
    for (const char *end = *at; *end; end++) {
        if (quote && *end == '\\' && end[1])
            end++;
        else if (quote || strchr("`\"'", *end))
            quote = !quote ? *end : quote == *end ? 0 : quote;
        else if (*end == '(')
            depth++;
        else if (*end == ')' && --depth == 0) {
            char *argument = g_strndup(*at + 1, end - *at - 1);
            *at = end + 1;
            return g_strstrip(argument);
        }
    }
    return NULL;
}

/* TEXT without its backquotes if it is one name, otherwise as it is. */
static char *unquote(const char *text)
{
    const char *rest = text;
    g_autofree char *name = read_name(&rest);
    return g_strdup(name && !*rest ? name : text);
}

static GArray *one_term(Term term)
{
    return g_array_append_val(g_array_new(false, false, sizeof term), term);
}

static GArray *parse_call(Parser *parser, const char *function)
{
    g_autofree char *argument = read_argument(&parser->at);
    if (!argument) {
        parser->at += strlen(parser->at);
        return expected(parser, "')'");
    }
    g_autofree char *call = g_strdup_printf("%s(%s)", function, argument);
    Atom atom = {.transform = transform_find(function),
                 .categorical = g_str_equal(function, "factor")};
    bool wraps = atom.transform || atom.categorical || g_str_equal(function, "I");
    g_autofree char *inside = wraps ? unquote(argument) : g_strdup(call);
    const Space *space = parser->formula->space;
    int variable = space_find(space, inside);
    if (variable >= 0)
        atom.variable = (size_t)variable;
    else if (!(atom.expr = expr_compile(inside, (const char *const *)space->names, parser->error)))
        return NULL;
    atom.name = g_steal_pointer(&call);
    return one_term(formula_add_atom(parser->formula, atom));
}

static GArray *every_parameter(Formula *formula)
{
    GArray *terms = g_array_new(false, false, sizeof(Term));
    for (size_t i = 0; i < formula->space->n_parameters; i++) {
        if (formula->space->parameters[i].levels->count < 2)
            continue;
        Term term = formula_add_variable(formula, i, NULL);
        g_array_append_val(terms, term);
    }
    return terms;
}

static GArray *parse_primary(Parser *parser)
{
    if (accept(parser, '(')) {
        g_autoptr(GArray) terms = parse_sum(parser);
        return !terms || accept(parser, ')') ? g_steal_pointer(&terms) : expected(parser, "')'");
    }
    if (accept(parser, '.'))
        return every_parameter(parser->formula);
    bool quoted = *parser->at == '`';
    g_autofree char *name = read_name(&parser->at);
    if (!name)
        return expected(parser, "a term");
    if (!quoted && g_str_equal(name, "1"))
        return one_term((Term){0});
    if (!quoted && g_str_equal(name, "0")) {
        parser->formula->intercept = false;
        return g_array_new(false, false, sizeof(Term));
    }
    if (*parser->at == '(')
        return parse_call(parser, name);
    const Space *space = parser->formula->space;
    int variable = space_find(space, name);
    if (variable >= 0)
        return one_term(formula_add_variable(parser->formula, (size_t)variable, NULL));
    g_autofree char *hint = suggestion(name, (const char *const *)space->names);
    error_usage(parser->error, "'%s' is not a parameter or a derived value%s", name, hint);
    return NULL;
}

static bool add_term(Parser *parser, GArray *terms, const Term *term)
{
    terms_add(terms, term);
    return terms->len <= FORMULA_MOST_TERMS ||
           error_usage(parser->error, "it has more than %d terms", FORMULA_MOST_TERMS);
}

static bool add_all(Parser *parser, GArray *terms, const GArray *more)
{
    for (unsigned i = 0; i < more->len; i++)
        if (!add_term(parser, terms, &g_array_index(more, Term, i)))
            return false;
    return true;
}

/* Add to TERMS the product of each of LEFT with each of RIGHT, where a:a is a. */
static bool add_products(Parser *parser, GArray *terms, const GArray *left, const GArray *right)
{
    for (unsigned i = 0; i < left->len; i++)
        for (unsigned j = 0; j < right->len; j++) {
            Term term = g_array_index(left, Term, i);
            const Term *other = &g_array_index(right, Term, j);
            for (size_t p = 0; p < other->order; p++) {
                unsigned atom = other->parts[p].atom;
                if (!term_set_power(&term, atom,
                                    MAX(term_power(&term, atom), other->parts[p].power)))
                    return error_usage(parser->error, "a term has more than %d factors",
                                       TERM_MOST_PARTS);
            }
            if (!add_term(parser, terms, &term))
                return false;
        }
    return true;
}

/* One term is raised to the power; a sum gets its interactions up to that order. */
static GArray *parse_power(Parser *parser)
{
    g_autoptr(GArray) base = parse_primary(parser);
    if (!base || !accept(parser, '^'))
        return g_steal_pointer(&base);
    char *end;
    long power = strtol(parser->at, &end, 10);
    if (power < 1 || power > MOST_POWER || *end == '.')
        return expected(parser, "a whole power from 1 to 20");
    parser->at = end;
    g_autoptr(GArray) terms = g_array_copy(base);
    if (base->len == 1) {
        Term *term = &g_array_index(terms, Term, 0);
        for (size_t p = 0; p < term->order; p++)
            if ((term->parts[p].power *= (unsigned)power) > MOST_POWER)
                return expected(parser, "a whole power from 1 to 20");
        return g_steal_pointer(&terms);
    }
    for (long order = 1; order < power; order++) {
        g_autoptr(GArray) lower = g_array_copy(terms);
        if (!add_products(parser, terms, lower, base))
            return NULL;
    }
    return g_steal_pointer(&terms);
}

static GArray *parse_product(Parser *parser)
{
    g_autoptr(GArray) terms = parse_power(parser);
    while (terms && accept(parser, ':')) {
        g_autoptr(GArray) left = terms, right = parse_power(parser);
        terms = g_array_new(false, false, sizeof(Term));
        if (!right || !add_products(parser, terms, left, right))
            return NULL;
    }
    return g_steal_pointer(&terms);
}

static GArray *parse_crossing(Parser *parser)
{
    g_autoptr(GArray) terms = parse_product(parser);
    while (terms && accept(parser, '*')) {
        g_autoptr(GArray) left = g_array_copy(terms), right = parse_product(parser);
        if (!right || !add_all(parser, terms, right) || !add_products(parser, terms, left, right))
            return NULL;
    }
    return g_steal_pointer(&terms);
}

static void remove_terms(Parser *parser, GArray *terms, const GArray *unwanted)
{
    for (unsigned i = 0; i < unwanted->len; i++) {
        const Term *term = &g_array_index(unwanted, Term, i);
        int index = terms_find(terms, term);
        if (index >= 0)
            g_array_remove_index(terms, (unsigned)index);
        if (!term->order)
            parser->formula->intercept = false;
    }
}

static GArray *parse_sum(Parser *parser)
{
    if (++parser->depth > MOST_DEPTH) {
        error_usage(parser->error, "it has more than %d levels of parentheses", MOST_DEPTH);
        return NULL;
    }
    g_autoptr(GArray) terms = g_array_new(false, false, sizeof(Term));
    bool minus = accept(parser, '-');
    do {
        g_autoptr(GArray) more = parse_crossing(parser);
        if (!more || (!minus && !add_all(parser, terms, more)))
            return NULL;
        if (minus)
            remove_terms(parser, terms, more);
    } while ((minus = accept(parser, '-')) || accept(parser, '+'));
    parser->depth--;
    return g_steal_pointer(&terms);
}

static void parse_response(Formula *formula, char *text)
{
    const char *at = g_strstrip(text);
    g_autofree char *function = read_name(&at);
    g_autofree char *argument = function && *at == '(' ? read_argument(&at) : NULL;
    if (argument && !*at)
        formula->transform = transform_find(function);
    if (*text)
        formula->response = unquote(formula->transform ? argument : text);
}

static bool parse_formula(Parser *parser)
{
    const char *tilde = strchr(parser->at, '~');
    if (strlen(parser->at) > MOST_LENGTH)
        return error_usage(parser->error, "it is longer than %d characters", MOST_LENGTH);
    if (!tilde)
        return error_usage(parser->error, "it has no '~', as in 'log(time) ~ a + b + a:b'");
    g_autofree char *left = g_strndup(parser->at, tilde - parser->at);
    parse_response(parser->formula, left);
    parser->at = tilde + 1;
    g_autoptr(GArray) terms = parse_sum(parser);
    if (!terms || (!accept(parser, '\0') && !expected(parser, "'+', '-', ':' or '*'")))
        return false;
    for (unsigned t = 0; t < terms->len; t++)
        if (g_array_index(terms, Term, t).order)
            g_array_append_val(parser->formula->terms, g_array_index(terms, Term, t));
    formula_drop_unused_atoms(parser->formula);
    return parser->formula->terms->len || parser->formula->intercept ||
           error_usage(parser->error, "it has no terms");
}

Formula *formula_parse(const Space *space, const char *text, GError **error)
{
    g_autoptr(Formula) formula = formula_new(space);
    if (parse_formula(&(Parser){formula, text, 0, error}))
        return g_steal_pointer(&formula);
    g_prefix_error(error, "in the formula: ");
    return NULL;
}
