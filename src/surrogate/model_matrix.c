#include "surrogate/model_matrix.h"

#include "space/level_order.h"

#include <math.h>

/* A term, with a level number for each of its parts that is a category. */
typedef struct {
    Term term;
    unsigned level[TERM_MOST_PARTS];
} Column;

/* What an atom is among the runs. */
typedef struct {
    Points *levels; /* only of a category */
    double low, high;
} Survey;

static bool is_categorical(const Space *space, const Atom *atom, Value value)
{
    bool parameter = !atom->expr && !atom->transform && atom->variable < space->n_parameters;
    return atom->categorical || value_is_text(value) ||
           (parameter && space->parameters[atom->variable].categorical);
}

static bool survey_atoms(const Formula *formula, const Observed *observed, Survey *surveys,
                         GError **error)
{
    const Space *space = formula->space;
    g_autofree Value *variables = g_new(Value, space->n_variables);
    for (size_t i = 0; i < observed->count; i++) {
        space_variables(space, observed_point(observed, i), variables);
        for (size_t a = 0; a < formula->atoms->len; a++) {
            const Atom *atom = formula_atom(formula, a);
            Survey *survey = &surveys[a];
            Value value = atom_value(atom, variables);
            if (!i)
                *survey = (Survey){is_categorical(space, atom, value) ? points_new(1) : NULL, value,
                                   value};
            if (!isfinite(value) && !(survey->levels && value_is_text(value))) {
                g_autofree char *point = space_format_point(space, variables, space->n_parameters);
                return error_fail(error, "%s is not a finite number at %s", atom->name, point);
            }
            if (survey->levels)
                points_add(survey->levels, &value);
            survey->low = MIN(survey->low, value);
            survey->high = MAX(survey->high, value);
        }
    }
    return true;
}

static bool code_atoms(ModelMatrix *matrix, const Observed *observed, bool centred, GError **error)
{
    const Formula *formula = matrix->formula;
    g_autofree Survey *surveys = g_new0(Survey, formula->atoms->len);
    bool finite = survey_atoms(formula, observed, surveys, error);
    for (size_t a = 0; a < formula->atoms->len; a++) {
        const Atom *atom = formula_atom(formula, a);
        g_autoptr(Points) seen = surveys[a].levels;
        double low = surveys[a].low / 2, high = surveys[a].high / 2;
        AtomCoding *coding = &matrix->coding[a];
        *coding = (AtomCoding){NULL, 0, 1};
        if (seen)
            coding->levels =
                levels_in_order(formula->space, atom->expr ? SIZE_MAX : atom->variable, seen);
        else if (centred && high > low)
            *coding = (AtomCoding){NULL, low + high, 1 / (high - low)};
    }
    return finite;
}

/* Append a column for each combination of levels of the categories from part P on. CONSTANT says
 * whether earlier columns add up to a constant. */
static bool add_columns(ModelMatrix *matrix, Column column, size_t p, bool constant, GError **error)
{
    if (p == column.term.order) {
        g_array_append_val(matrix->columns, column);
        return matrix->columns->len <= FORMULA_MOST_TERMS ||
               error_fail(error,
                          "with a column for each level of its categories, the model has "
                          "more than %d terms",
                          FORMULA_MOST_TERMS);
    }
    unsigned atom = column.term.parts[p].atom;
    const Points *levels = matrix->coding[atom].levels;
    if (!levels)
        return add_columns(matrix, column, p + 1, constant, error);
    if (column.term.parts[p].power > 1)
        return error_usage(error, "%s is a category, which has no powers",
                           formula_atom(matrix->formula, atom)->name);
    Term rest = column.term;
    term_set_power(&rest, atom, 0);
    bool has_rest = rest.order ? terms_find(matrix->formula->terms, &rest) >= 0 : constant;
    /* A category with one level keeps a column, so that the user sees it aliased. */
    for (column.level[p] = has_rest && levels->count > 1; column.level[p] < levels->count;
         column.level[p]++)
        if (!add_columns(matrix, column, p + 1, constant, error))
            return false;
    return true;
}

ModelMatrix *model_matrix_new(const Formula *formula, const Observed *observed, bool centred,
                              GError **error)
{
    size_t n_terms = formula->terms->len;
    g_autoptr(ModelMatrix) matrix = g_new(ModelMatrix, 1);
    *matrix = (ModelMatrix){.formula = formula,
                            .coding = g_new(AtomCoding, formula->atoms->len),
                            .first = g_new(size_t, n_terms + 1),
                            .columns = g_array_new(false, true, sizeof(Column))};
    if (!code_atoms(matrix, observed, centred, error))
        return NULL;
    bool constant = formula->intercept;
    g_array_set_size(matrix->columns, constant);
    for (size_t t = 0; t < n_terms; t++) {
        const Term *term = formula_term(formula, t);
        matrix->first[t] = matrix->columns->len;
        if (!add_columns(matrix, (Column){.term = *term}, 0, constant, error))
            return NULL;
        constant |= term->order == 1 && matrix->coding[term->parts[0].atom].levels;
    }
    matrix->width = matrix->first[n_terms] = matrix->columns->len;
    return g_steal_pointer(&matrix);
}

void model_matrix_free(ModelMatrix *matrix)
{
    if (!matrix)
        return;
    for (size_t a = 0; a < matrix->formula->atoms->len; a++)
        points_free(matrix->coding[a].levels);
    g_free(matrix->coding);
    g_free(matrix->first);
    g_array_unref(matrix->columns);
    g_free(matrix);
}

bool model_matrix_row(const ModelMatrix *matrix, const Value *point, long double *row)
{
    const Formula *formula = matrix->formula;
    Value variables[formula->space->n_variables];
    double coded[formula->atoms->len + 1];
    bool known = true;
    space_variables(formula->space, point, variables);
    for (size_t a = 0; a < formula->atoms->len; a++) {
        const AtomCoding *coding = &matrix->coding[a];
        Value value = atom_value(formula_atom(formula, a), variables);
        coded[a] = coding->levels ? (double)points_find(coding->levels, &value)
                                  : (value - coding->shift) * coding->scale;
        known &= !coding->levels || coded[a] >= 0;
    }
    for (size_t j = 0; j < matrix->width; j++) {
        const Column *column = &g_array_index(matrix->columns, Column, j);
        long double product = 1;
        for (size_t p = 0; p < column->term.order; p++) {
            unsigned atom = column->term.parts[p].atom;
            double base =
                matrix->coding[atom].levels ? coded[atom] == column->level[p] : coded[atom];
            for (unsigned k = 0; k < column->term.parts[p].power; k++)
                product *= base;
        }
        row[j] = product;
    }
    return known;
}

char *model_matrix_name(const ModelMatrix *matrix, size_t index)
{
    const Column *column = &g_array_index(matrix->columns, Column, index);
    GString *name = g_string_new(column->term.order ? "" : "intercept");
    for (size_t p = 0; p < column->term.order; p++) {
        unsigned atom = column->term.parts[p].atom, power = column->term.parts[p].power;
        const Points *levels = matrix->coding[atom].levels;
        g_string_append_printf(name, "%s%s", p ? ":" : "",
                               formula_atom(matrix->formula, atom)->name);
        if (levels)
            g_string_append_printf(name, "[%s]", VALUE_STR(levels->values[column->level[p]]));
        else if (power > 1)
            g_string_append_printf(name, "^%u", power);
    }
    return g_string_free(name, false);
}
