/* A regression formula over the variables of a space, such as "log(time) ~ a + b + a:b + a^2". */
#pragma once

#include "space/space.h"

enum { TERM_MOST_PARTS = 12, FORMULA_MOST_TERMS = 2000 };

typedef struct {
    const char *name;
    double (*forward)(double);
    double (*inverse)(double);
} Transform;

/* "log", "log2", "log10" or "sqrt"; otherwise NULL. */
const Transform *transform_find(const char *name);

/* What terms are made of: a variable or an expression, perhaps transformed. */
typedef struct {
    char *name;      /* as a formula spells it */
    size_t variable; /* unless there is an expression */
    Expr *expr;
    const Transform *transform; /* or NULL */
    bool categorical;           /* by factor(); an atom whose values are texts is so in any case */
} Atom;

/* A product of powers of different atoms. */
typedef struct {
    size_t order;
    struct {
        unsigned atom, power;
    } parts[TERM_MOST_PARTS];
} Term;

typedef struct {
    const Space *space;
    char *response;             /* a metric or an expression; NULL if the left side is empty */
    const Transform *transform; /* of the response, or NULL */
    bool intercept;
    GArray *atoms;
    GArray *terms;
} Formula;

/* With an intercept and nothing else. SPACE must outlive it. */
Formula *formula_new(const Space *space);
Formula *formula_parse(const Space *space, const char *text, GError **error);
void formula_free(Formula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)

#define formula_atom(formula, i) (&g_array_index((formula)->atoms, Atom, i))
#define formula_term(formula, i) (&g_array_index((formula)->terms, Term, i))

/* The term that is ATOM alone. The formula takes the atom, unless it has one of that name. */
Term formula_add_atom(Formula *formula, Atom atom);

/* The same for a variable, under TRANSFORM unless that is NULL. */
Term formula_add_variable(Formula *formula, size_t variable, const Transform *transform);

void formula_drop_unused_atoms(Formula *formula);

/* NAME as a formula spells it: between backquotes unless it is an identifier. Free with g_free().
 */
char *formula_quote(const char *name);

/* What formula_parse() reads back, given the RESPONSE as a formula spells it. Free with g_free().
 */
char *formula_text(const Formula *formula, const char *response);

/* RESPONSE under the formula's transform. */
double formula_scale(const Formula *formula, double response);

Value atom_value(const Atom *atom, const Value *variables);

/* The power of ATOM in TERM; 0 if it is not there. */
unsigned term_power(const Term *term, unsigned atom);

/* Set that power; 0 takes the atom out. False if the term has no room for it. */
bool term_set_power(Term *term, unsigned atom, unsigned power);

/* Whether WHOLE has every atom of PART, to as high a power. */
bool term_divides(const Term *part, const Term *whole);

/* The index of TERM in an array of terms, or -1. */
int terms_find(const GArray *terms, const Term *term);

/* Append TERM unless it is there. */
void terms_add(GArray *terms, const Term *term);
