#include "design/design_notes.h"

#include "design/placement.h"
#include "doe/two_level.h"

void add_note(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static const char *factor_name(const Factors *factors, size_t f)
{
    return factors->space->names[factors->factor[f].parameter];
}

/* Terms whose columns are equal or opposite. */
typedef struct {
    GString *text;
    size_t length;
    double sign; /* of the first term's first run */
} Chain;

/* Enter the product of factors A and B, or A alone if they are the same. */
static void add_to_chain(const Factors *factors, const Points *design, size_t a, size_t b,
                         Points *columns, GArray *chains)
{
    enum { MOST_SHOWN = 17 }; /* whole chains up to 32 factors */
    double column[2 * FRACTION_MOST_RUNS], sign = 0;
    for (size_t i = 0; i < design->count; i++) {
        const double *run = points_row(design, i);
        double product = a == b ? run[a] : run[a] * run[b];
        sign = i ? sign : product;
        column[i] = product * sign;
    }
    size_t index = points_intern(columns, column);
    if (index == chains->len)
        g_array_append_vals(chains, &(Chain){g_string_new(NULL), 0, sign}, 1);
    Chain *chain = &g_array_index(chains, Chain, index);
    if (chain->length < MOST_SHOWN)
        g_string_append_printf(chain->text, "%s%s%s%s%s", chain->length ? " = " : "",
                               sign == chain->sign ? "" : "-", factor_name(factors, a),
                               a == b ? "" : ":", a == b ? "" : factor_name(factors, b));
    else if (chain->length == MOST_SHOWN)
        g_string_append(chain->text, " = ...");
    chain->length++;
}

/* A line for each set of main effects and two-factor interactions that are aliased. */
static char *alias_chains(const Factors *factors, const Points *design)
{
    g_autoptr(Points) columns = points_new(design->count);
    g_autoptr(GArray) chains = g_array_new(false, false, sizeof(Chain));
    for (size_t a = 0; a < factors->count; a++)
        add_to_chain(factors, design, a, a, columns, chains);
    for (size_t a = 0; a < factors->count; a++)
        for (size_t b = a + 1; b < factors->count; b++)
            add_to_chain(factors, design, a, b, columns, chains);
    GString *lines = g_string_new(NULL);
    for (size_t c = 0; c < chains->len; c++) {
        Chain *chain = &g_array_index(chains, Chain, c);
        if (chain->length > 1)
            g_string_append_printf(lines, "\n  %s", chain->text->str);
        g_string_free(chain->text, true);
    }
    return g_string_free(lines, false);
}

void design_describe(GPtrArray *notes, const Factors *factors, const Points *design)
{
    size_t resolution = doe_resolution(design);
    if (resolution == SIZE_MAX) {
        add_note(notes, "%zu runs for %zu factors: the full factorial, with nothing aliased",
                 design->count, factors->count);
        return;
    }
    add_note(notes, "%zu runs for %zu factors, resolution %s", design->count, factors->count,
             doe_numeral(resolution));
    g_autofree char *chains = alias_chains(factors, design);
    if (*chains)
        add_note(notes, "aliases among main effects and two-factor interactions:%s", chains);
    else if (resolution == 3)
        add_note(
            notes,
            "main effects are partly aliased with two-factor interactions; --foldover frees them");
    else if (resolution == 4)
        add_note(notes, "two-factor interactions are partly aliased with each other");
    else
        add_note(notes, "main effects and two-factor interactions are all clear of each other");
}

void design_describe_generators(GPtrArray *notes, const Factors *factors, size_t runs)
{
    g_autofree unsigned *columns = doe_fraction_columns(factors->count, runs);
    g_autoptr(GString) text = g_string_new(NULL);
    size_t base = g_bit_storage(runs) - 1;
    for (size_t f = base; f < factors->count; f++) {
        g_string_append_printf(text, "\n  %s = ", factor_name(factors, f));
        for (size_t b = 0; b < base; b++)
            if (columns[f] >> b & 1)
                g_string_append_printf(text, "%s%s", factor_name(factors, b),
                                       columns[f] >> b > 1 ? ":" : "");
    }
    if (text->len)
        add_note(notes, "generators:%s", text->str);
}

void design_describe_held(GPtrArray *notes, const Factors *factors, size_t first)
{
    const Space *space = factors->space;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = first, f = 0; i < space->n_parameters; i++)
        if (f < factors->count && factors->factor[f].parameter == i)
            f++;
        else if (space->parameters[i].levels->count > 1)
            g_string_append_printf(text, " %s=%s", space->names[i], VALUE_STR(factors->held[i]));
    if (text->len)
        add_note(notes, "holding%s", text->str);
}

void design_describe_damage(GPtrArray *notes, const Factors *factors, const Points *points,
                            size_t wanted, size_t replaced)
{
    if (replaced)
        add_note(notes,
                 "%zu of the %zu runs were not valid, and are replaced by the nearest that are",
                 replaced, wanted);
    if (points->count < wanted)
        add_note(notes,
                 "%zu of the %zu runs were not valid, and no valid point is left to replace them",
                 wanted - points->count, wanted);
    if (!replaced && points->count == wanted)
        return;
    g_autoptr(Points) runs = runs_of_points(factors, points);
    size_t pair[2];
    double correlation = runs->count ? doe_largest_correlation(runs, pair) : 0;
    if (correlation > 1e-9)
        add_note(
            notes,
            "the design is no longer orthogonal: the largest correlation is %.2f, of %s with %s",
            correlation, factor_name(factors, pair[0]), factor_name(factors, pair[1]));
    else
        add_note(notes,
                 "the design is no longer sure to be balanced, nor its interactions orthogonal");
}
