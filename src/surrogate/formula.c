#include "surrogate/formula.h"

#include <math.h>

static double square(double x)
{
    return x > 0 ? x * x : 0;
}

const Transform *transform_find(const char *name)
{
    static const Transform transforms[] = {
        {"log", log, exp}, {"log2", log2, exp2}, {"log10", log10, exp10}, {"sqrt", sqrt, square}};
    for (size_t i = 0; i < G_N_ELEMENTS(transforms); i++)
        if (g_str_equal(transforms[i].name, name))
            return &transforms[i];
    return NULL;
}

static void clear_atom(void *data)
{
    Atom *atom = data;
    g_free(atom->name);
    expr_free(atom->expr);
}

Formula *formula_new(const Space *space)
{
    Formula *formula = g_new(Formula, 1);
    *formula = (Formula){.space = space,
                         .intercept = true,
                         .atoms = g_array_new(false, false, sizeof(Atom)),
                         .terms = g_array_new(false, false, sizeof(Term))};
    g_array_set_clear_func(formula->atoms, clear_atom);
    return formula;
}

void formula_free(Formula *formula)
{
    if (!formula)
        return;
    g_free(formula->response);
    g_array_unref(formula->atoms);
    g_array_unref(formula->terms);
    g_free(formula);
}

Term formula_add_atom(Formula *formula, Atom atom)
{
    unsigned index = 0;
    while (index < formula->atoms->len &&
           !g_str_equal(formula_atom(formula, index)->name, atom.name))
        index++;
    if (index == formula->atoms->len)
        g_array_append_val(formula->atoms, atom);
    else
        clear_atom(&atom);
    return (Term){1, {{index, 1}}};
}

Term formula_add_variable(Formula *formula, size_t variable, const Transform *transform)
{
    g_autofree char *quoted = formula_quote(formula->space->names[variable]);
    char *name = transform ? g_strdup_printf("%s(%s)", transform->name, quoted) : g_strdup(quoted);
    return formula_add_atom(formula, (Atom){name, variable, .transform = transform});
}

void formula_drop_unused_atoms(Formula *formula)
{
    for (unsigned a = formula->atoms->len; a-- > 0;) {
        bool used = false;
        for (size_t t = 0; t < formula->terms->len; t++)
            used |= term_power(formula_term(formula, t), a) > 0;
        if (used)
            continue;
        g_array_remove_index(formula->atoms, a);
        for (size_t t = 0; t < formula->terms->len; t++) {
            Term *term = formula_term(formula, t);
            for (size_t p = 0; p < term->order; p++)
                term->parts[p].atom -= term->parts[p].atom > a;
        }
    }
}

char *formula_quote(const char *name)
{
    bool plain =
        !g_ascii_isdigit(*name) && !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
    return plain ? g_strdup(name) : expr_quote(name);
}

char *formula_text(const Formula *formula, const char *response)
{
    GString *text = g_string_new(NULL);
    if (formula->transform)
        g_string_printf(text, "%s(%s) ~ ", formula->transform->name, response);
    else
        g_string_printf(text, "%s ~ ", response);
    for (size_t t = 0; t < formula->terms->len; t++) {
        const Term *term = formula_term(formula, t);
        for (size_t p = 0; p < term->order; p++) {
            g_string_append(text, p ? ":" : t ? " + " : "");
            g_string_append(text, formula_atom(formula, term->parts[p].atom)->name);
            if (term->parts[p].power > 1)
                g_string_append_printf(text, "^%u", term->parts[p].power);
        }
    }
    g_string_append(text, !formula->terms->len ? "1" : formula->intercept ? "" : " - 1");
    return g_string_free(text, false);
}

double formula_scale(const Formula *formula, double response)
{
    return formula->transform ? formula->transform->forward(response) : response;
}

Value atom_value(const Atom *atom, const Value *variables)
{
    Value value = atom->expr ? expr_eval(atom->expr, variables) : variables[atom->variable];
    if (!atom->transform)
        return value;
    return value_is_text(value) ? NAN : atom->transform->forward(value);
}

unsigned term_power(const Term *term, unsigned atom)
{
    for (size_t p = 0; p < term->order; p++)
        if (term->parts[p].atom == atom)
            return term->parts[p].power;
    return 0;
}

bool term_set_power(Term *term, unsigned atom, unsigned power)
{
    size_t p = 0;
    while (p < term->order && term->parts[p].atom != atom)
        p++;
    if (power) {
        if (p == TERM_MOST_PARTS)
            return false;
        term->order += p == term->order;
        term->parts[p].atom = atom;
        term->parts[p].power = power;
    } else if (p < term->order) {
        for (term->order--; p < term->order; p++)
            term->parts[p] = term->parts[p + 1];
    }
    return true;
}

bool term_divides(const Term *part, const Term *whole)
{
    for (size_t p = 0; p < part->order; p++)
        if (term_power(whole, part->parts[p].atom) < part->parts[p].power)
            return false;
    return true;
}

int terms_find(const GArray *terms, const Term *term)
{
    for (unsigned t = 0; t < terms->len; t++) {
        const Term *other = &g_array_index(terms, Term, t);
        if (other->order == term->order && term_divides(other, term) && term_divides(term, other))
            return (int)t;
    }
    return -1;
}

void terms_add(GArray *terms, const Term *term)
{
    if (terms_find(terms, term) < 0)
        g_array_append_vals(terms, term, 1);
}
