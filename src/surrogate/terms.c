#include "surrogate/terms.h"

#include "models/stepwise.h"
#include "space/level_order.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum {
    MOST_DEGREE = 4,        /* of a stepwise term */
    MOST_CANDIDATES = 700,  /* columns in a round of selection */
    MOST_TERM_WIDTH = 100,  /* columns in one of its terms */
    MOST_SELECTING = 10000, /* runs; more would choose much the same terms */
    ROUNDS = 4,
    HINGED = 6, /* parameters */
    KNOTS = 4,  /* for each of those, and for each product and ratio of two */
    MOST_HINGE_ATOMS = HINGED * HINGED * KNOTS
};

/* A formula being made, with what is known of each of its atoms. */
typedef struct {
    Formula *formula;
    unsigned *highest_power; /* that its levels can support */
    size_t *width;           /* of its main effect, in columns */
    size_t total_width;      /* of the terms so far */
    unsigned n_plain;        /* the atoms before the hinges */
} Draft;

/* Whether ascending LEVELS are more evenly spaced as logarithms. */
static bool spaced_by_ratio(const Points *levels)
{
    const Value *level = levels->values;
    double low = level[0], high = level[levels->count - 1], plain = 0, logarithmic = 0;
    for (size_t i = 0; low > 0 && i < levels->count; i++) {
        double even = (double)i / (double)(levels->count - 1);
        plain += fabs((level[i] - low) / (high - low) - even);
        logarithmic += fabs(log(level[i] / low) / log(high / low) - even);
    }
    return logarithmic < plain;
}

static void add_atom(Draft *draft, size_t variable, const Points *seen)
{
    const Space *space = draft->formula->space;
    bool parameter = variable < space->n_parameters;
    size_t texts = 0;
    for (size_t i = 0; i < seen->count; i++)
        texts += value_is_text(seen->values[i]);
    bool categorical = parameter ? space->parameters[variable].categorical : texts > 0;
    if (seen->count < 2 || (!parameter && texts && texts < seen->count))
        return;
    /* The declared levels decide, so that every point of the space has a logarithm. */
    g_autoptr(Points) levels =
        levels_in_order(space, variable, parameter ? space->parameters[variable].levels : seen);
    bool logarithm = !categorical && spaced_by_ratio(levels);
    Term term =
        formula_add_variable(draft->formula, variable, logarithm ? transform_find("log2") : NULL);
    draft->highest_power[term.parts[0].atom] = categorical ? 1 : (unsigned)seen->count - 1;
    draft->width[term.parts[0].atom] = categorical ? seen->count - 1 : 1;
}

static bool is_positive(const Parameter *parameter)
{
    for (size_t i = 0; i < parameter->levels->count; i++)
        if (!(parameter->levels->values[i] > 0))
            return false;
    return true;
}

/* Add the expression TEXT, of PARAMETER above all, as an atom, under TRANSFORM unless that is NULL.
 */
static void add_expression(Draft *draft, size_t parameter, const char *text,
                           const Transform *transform, unsigned highest_power)
{
    Expr *expr = expr_compile(text, (const char *const *)draft->formula->space->names, NULL);
    if (!expr)
        return;
    Atom atom = {.name = g_strdup_printf("%s(%s)", transform ? transform->name : "I", text),
                 .variable = parameter,
                 .expr = expr,
                 .transform = transform};
    unsigned index = formula_add_atom(draft->formula, atom).parts[0].atom;
    draft->highest_power[index] = highest_power;
    draft->width[index] = 1;
}

/* Time is often inversely proportional to a resource, which no low power describes well. */
static void add_reciprocal(Draft *draft, size_t parameter)
{
    g_autofree char *name = formula_quote(draft->formula->space->names[parameter]);
    g_autofree char *text = g_strconcat("1/", name, NULL);
    add_expression(draft, parameter, text, NULL, 2);
}

static void add_atoms(Draft *draft, const Observed *observed, TermChoice choice)
{
    const Space *space = draft->formula->space;
    g_autoptr(GPtrArray) seen = observed_levels(space, observed);
    for (size_t v = 0; v < (choice == TERMS_STEPWISE ? space->n_variables : space->n_parameters);
         v++)
        if (seen->pdata[v])
            add_atom(draft, v, seen->pdata[v]);
    for (size_t p = 0; choice == TERMS_STEPWISE && p < space->n_parameters; p++)
        if (((Points *)seen->pdata[p])->count > 3 && is_positive(&space->parameters[p]))
            add_reciprocal(draft, p);
    draft->n_plain = draft->formula->atoms->len;
}

static size_t term_width(const Draft *draft, const Term *term)
{
    size_t width = 1;
    for (size_t p = 0; p < term->order; p++)
        width *= draft->width[term->parts[p].atom];
    return width;
}

/* Add TERM behind all the terms that divide it. */
static void add_family(Draft *draft, const Term *term)
{
    if (!term->order || terms_find(draft->formula->terms, term) >= 0)
        return;
    for (size_t p = term->order; p-- > 0;) {
        Term parent = *term;
        term_set_power(&parent, term->parts[p].atom, term->parts[p].power - 1);
        add_family(draft, &parent);
    }
    g_array_append_vals(draft->formula->terms, term, 1);
    draft->total_width += term_width(draft, term);
}

/* Add the product of each of the terms FROM with each plain atom, while the columns are fewer than
 * ROOM. No term gets more than WIDEST. */
static void add_products(Draft *draft, const GArray *from, size_t room, size_t widest)
{
    for (size_t t = 0; t < from->len; t++)
        for (unsigned a = 0; a < draft->n_plain && draft->total_width < room; a++) {
            Term term = g_array_index(from, Term, t);
            unsigned power = term_power(&term, a) + 1, degree = 1;
            for (size_t p = 0; p < term.order; p++)
                degree += term.parts[p].power;
            if (degree <= MOST_DEGREE && power <= draft->highest_power[a] &&
                term_set_power(&term, a, power) && term_width(draft, &term) <= widest)
                add_family(draft, &term);
        }
}

static void add_main_effects(Draft *draft, size_t room, size_t widest)
{
    g_autoptr(GArray) constant = g_array_new(false, true, sizeof(Term));
    add_products(draft, g_array_set_size(constant, 1), room, widest);
}

/* ---- Hinges, as in Friedman's adaptive regression splines ---- */

/* A resource stops helping once there is enough of it, and so does a product or a ratio of two. Add
 * log2(min(quantity, knot)) for some knots, where the quantity is A times B to the POWER. */
static void add_hinges_of(Draft *draft, const Observed *observed, size_t a, size_t b, int power)
{
    size_t count = observed->count;
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = observed_point(observed, i)[a] * pow(observed_point(observed, i)[b], power);
    gsl_sort(values, 1, count);
    char **names = draft->formula->space->names;
    g_autofree char *first = formula_quote(names[a]), *second = formula_quote(names[b]);
    for (size_t k = 1; k <= KNOTS; k++) {
        double knot = values[k * count / (KNOTS + 1)];
        g_autofree char *text = g_strdup_printf("min(%s%s%s,%.4g)", first,
                                                power > 0 ? "*"
                                                : power   ? "/"
                                                          : "",
                                                power ? second : "", knot);
        if (values[0] < knot && knot < values[count - 1])
            add_expression(draft, a, text, transform_find("log2"), 1);
    }
}

/* Of the positive parameters that the terms so far use most. */
static void add_hinges(Draft *draft, const Observed *observed)
{
    const Formula *formula = draft->formula;
    const Space *space = formula->space;
    g_autofree double *uses = g_new0(double, space->n_parameters);
    for (size_t t = 0; t < formula->terms->len; t++)
        for (size_t p = 0; p < formula_term(formula, t)->order; p++) {
            const Atom *atom = formula_atom(formula, formula_term(formula, t)->parts[p].atom);
            if (atom->variable < space->n_parameters)
                uses[atom->variable] += is_positive(&space->parameters[atom->variable]);
        }
    size_t chosen[HINGED], count = MIN(HINGED, space->n_parameters);
    gsl_sort_largest_index(chosen, count, uses, 1, space->n_parameters);
    for (size_t i = 0; i < count && uses[chosen[i]] > 0; i++) {
        add_hinges_of(draft, observed, chosen[i], chosen[i], 0);
        for (size_t k = 0; k < i; k++)
            for (int power = 1; power >= -1; power -= 2)
                add_hinges_of(draft, observed, MIN(chosen[i], chosen[k]), MAX(chosen[i], chosen[k]),
                              power);
    }
}

static void offer_hinges(Draft *draft)
{
    for (unsigned a = draft->n_plain; a < draft->formula->atoms->len; a++)
        add_family(draft, &(Term){1, {{a, 1}}});
}

/* ---- Stepwise selection ---- */

/* A row per distinct point, with its mean response: replicates are no evidence for more terms. */
static Sweep *sweep_of(const ModelMatrix *matrix, const Observed *observed)
{
    size_t width = matrix->width, n_groups;
    g_autofree size_t *group = observed_groups(observed, &n_groups);
    g_autofree double *runs = g_new0(double, n_groups), *row = g_new0(double, width);
    g_autofree long double *terms = g_new(long double, width);
    g_autoptr(Points) data = points_new(width);
    for (size_t i = 0; i < observed->count; i++) {
        if (group[i] == data->count) {
            model_matrix_row(matrix, observed_point(observed, i), terms);
            for (size_t j = 1; j < width; j++)
                row[j - 1] = (double)terms[j];
            points_append(data, row);
        }
        double *mean = &points_row(data, group[i])[width - 1];
        *mean += (formula_scale(matrix->formula, observed_response(observed, i)) - *mean) /
                 ++runs[group[i]];
    }
    return sweep_new(data);
}

/* Keep the best of the formula's terms, starting from the first KEPT. */
static bool select_terms(Draft *draft, size_t kept, const Observed *observed, GError **error)
{
    Formula *formula = draft->formula;
    g_autoptr(ModelMatrix) matrix = model_matrix_new(formula, observed, true, error);
    if (!matrix)
        return false;
    size_t count = formula->terms->len;
    g_autofree StepwiseTerm *terms = g_new(StepwiseTerm, count);
    g_autofree size_t *parents = g_new(size_t, count << MOST_DEGREE);
    for (size_t t = 0; t < count; t++) {
        terms[t] = (StepwiseTerm){.first = matrix->first[t] - 1,
                                  .width = matrix->first[t + 1] - matrix->first[t],
                                  .parents = parents + (t << MOST_DEGREE),
                                  .initial = t < kept};
        for (size_t p = 0; p < t; p++)
            if (term_divides(formula_term(formula, p), formula_term(formula, t)))
                terms[t].parents[terms[t].n_parents++] = p;
    }
    g_autoptr(Sweep) sweep = sweep_of(matrix, observed);
    g_autofree bool *chosen = stepwise_select(sweep, terms, count);
    for (size_t t = count; t-- > 0;)
        if (!chosen[t]) {
            draft->total_width -= term_width(draft, formula_term(formula, t));
            g_array_remove_index(formula->terms, (unsigned)t);
        }
    return true;
}

/* Each round offers the terms of the last, every main effect, and the products of both with every
 * variable. The first says which parameters get hinges, and the second starts afresh with those. */
static bool grow_terms(Draft *draft, const Observed *observed, GError **error)
{
    GArray *terms = draft->formula->terms;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GArray) before = g_array_copy(terms);
        if (round == 1)
            add_hinges(draft, observed);
        add_main_effects(draft, MOST_CANDIDATES, MOST_TERM_WIDTH);
        g_autoptr(GArray) offered = g_array_copy(terms);
        offer_hinges(draft);
        add_products(draft, offered, MOST_CANDIDATES, MOST_TERM_WIDTH);
        if (!select_terms(draft, round == 1 ? 0 : before->len, observed, error))
            return false;
        bool grew = false;
        for (size_t t = 0; t < terms->len; t++)
            grew |= terms_find(before, &g_array_index(terms, Term, t)) < 0;
        if (!grew)
            break;
    }
    return true;
}

static void sort_parts(Term *term, unsigned n_atoms)
{
    Term sorted = {0};
    for (unsigned atom = 0; atom < n_atoms; atom++)
        term_set_power(&sorted, atom, term_power(term, atom));
    *term = sorted;
}

/* Lower degrees first, then in the order of the variables. */
static int compare_terms(const void *a, const void *b)
{
    const Term *terms[] = {a, b};
    unsigned degree[2] = {0};
    for (size_t i = 0; i < 2; i++)
        for (size_t p = 0; p < terms[i]->order; p++)
            degree[i] += terms[i]->parts[p].power;
    if (degree[0] != degree[1])
        return degree[0] < degree[1] ? -1 : 1;
    if (terms[0]->order != terms[1]->order)
        return terms[0]->order < terms[1]->order ? -1 : 1;
    return (int)terms[0]->parts[0].atom - (int)terms[1]->parts[0].atom;
}

Formula *terms_choose(const Space *space, const Observed *observed, TermChoice choice,
                      const Transform *transform, GError **error)
{
    g_autoptr(Formula) formula = formula_new(space);
    g_autofree unsigned *highest_power = g_new(unsigned, 2 * space->n_variables + MOST_HINGE_ATOMS);
    g_autofree size_t *width = g_new(size_t, 2 * space->n_variables + MOST_HINGE_ATOMS);
    Draft draft = {formula, highest_power, width, 0, 0};
    formula->transform = transform;
    add_atoms(&draft, observed, choice);
    if (choice == TERMS_STEPWISE) {
        g_autoptr(Observed) some = observed_thin(observed, MOST_SELECTING);
        if (!grow_terms(&draft, some, error))
            return NULL;
        formula_drop_unused_atoms(formula);
    } else {
        add_main_effects(&draft, FORMULA_MOST_TERMS, SIZE_MAX);
        g_autoptr(GArray) mains = g_array_copy(formula->terms);
        if (choice == TERMS_QUADRATIC)
            add_products(&draft, mains, FORMULA_MOST_TERMS, SIZE_MAX);
    }
    for (size_t t = 0; t < formula->terms->len; t++)
        sort_parts(formula_term(formula, t), formula->atoms->len);
    g_array_sort(formula->terms, compare_terms);
    return g_steal_pointer(&formula);
}
