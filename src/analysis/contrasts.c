#include "analysis/contrasts.h"

#include <gsl/gsl_combination.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>

enum {
    MOST_KNOTS = 16,
    MOST_CATEGORIES = 200,        /* more are treated as if they had an order */
    MOST_CATEGORIES_CROSSED = 16, /* likewise in an interaction */
    MOST_INTERACTIONS = 800       /* columns of each order */
};

static const Factor *factor_of(const Contrasts *contrasts, Axis axis)
{
    return &contrasts->factors->factor[axis.factor];
}

static Factors *factors_seen(const Space *space, const Observed *observed)
{
    g_autoptr(GPtrArray) seen = observed_levels(space, observed);
    g_autofree bool *varied = g_new(bool, space->n_parameters);
    for (size_t i = 0; i < space->n_parameters; i++)
        varied[i] = ((Points *)seen->pdata[i])->count > 1;
    Factors *factors = factors_new(space, varied, NULL);
    for (Factor *factor = factors->factor; factor < factors->factor + factors->count; factor++) {
        points_free(factor->levels);
        factor->levels = levels_in_order(space, factor->parameter, seen->pdata[factor->parameter]);
    }
    return factors;
}

/* How many of the factors that have three levels are at the middle one. */
static size_t count_middles(const Factors *factors, const double *run)
{
    size_t middles = 0;
    for (size_t f = 0; f < factors->count; f++)
        middles += factors->factor[f].levels->count == 3 && run[f] == 1;
    return middles;
}

static void recognise_design(Contrasts *contrasts, const Observed *observed)
{
    const Factors *factors = contrasts->factors;
    size_t with_middle = 0, centres = 0;
    for (const Factor *f = factors->factor; f < factors->factor + factors->count; f++) {
        if (f->levels->count > (f->categorical ? 2 : 3))
            return;
        with_middle += f->levels->count == 3;
    }
    g_autofree double *run = g_new(double, factors->count);
    for (size_t i = 0; i < observed->count; i++) {
        factors_encode(factors, observed_point(observed, i), run);
        size_t middles = count_middles(factors, run);
        if (middles && middles < MAX(with_middle, 2))
            return;
        centres += middles > 0;
    }
    contrasts->two_level = true;
    contrasts->centred = centres > 0;
}

static double *mean_levels(const Factors *factors, const Observed *observed)
{
    double *mean = g_new0(double, factors->count);
    g_autofree double *run = g_new(double, factors->count);
    for (size_t i = 0; i < observed->count; i++) {
        factors_encode(factors, observed_point(observed, i), run);
        for (size_t f = 0; f < factors->count; f++)
            mean[f] += (2 * run[f] / (double)(factors->factor[f].levels->count - 1) - 1) /
                       (double)observed->count;
    }
    return mean;
}

/* The knots that the runs support for each of the factors among COUNT parameters from FIRST on. A
 * configuration counts once however many problems it ran on, and a problem likewise. */
static size_t knots_supported(const Factors *factors, const Observed *observed, size_t first,
                              size_t count)
{
    g_autoptr(Points) distinct = points_new(count);
    for (size_t i = 0; i < observed->count; i++)
        points_add(distinct, observed_point(observed, i) + first);
    size_t sharing = 0;
    for (size_t f = 0; f < factors->count; f++)
        sharing +=
            factors->factor[f].parameter >= first && factors->factor[f].parameter < first + count;
    double each = (double)distinct->count / (double)MAX(sharing, 1);
    return CLAMP(1 + (size_t)fmin(each / 1.5, sqrt(each) + 0.5), 2, MOST_KNOTS);
}

static void add_term(Contrasts *contrasts, Contrast term)
{
    term.first = contrasts->width;
    term.width = 1;
    for (size_t a = 0; a < term.order; a++)
        term.width *= term.axis[a].knots - 1;
    contrasts->width += term.width;
    g_array_append_val(contrasts->terms, term);
}

Contrasts *contrasts_new(const Space *space, const Observed *observed)
{
    Contrasts *contrasts = g_new(Contrasts, 1);
    *contrasts = (Contrasts){.factors = factors_seen(space, observed),
                             .terms = g_array_new(false, false, sizeof(Contrast)),
                             .width = 1};
    recognise_design(contrasts, observed);
    contrasts->mean_level = mean_levels(contrasts->factors, observed);
    size_t for_problems = knots_supported(contrasts->factors, observed, 0, space->n_problem);
    size_t for_others = knots_supported(contrasts->factors, observed, space->n_problem,
                                        space->n_parameters - space->n_problem);
    for (size_t f = 0; f < contrasts->factors->count; f++) {
        const Factor *factor = &contrasts->factors->factor[f];
        size_t knots = factor->parameter < space->n_problem ? for_problems : for_others;
        if (factor->categorical && factor->levels->count <= MOST_CATEGORIES)
            knots = factor->levels->count;
        knots = contrasts->two_level ? 2 : MIN(knots, factor->levels->count);
        add_term(contrasts, (Contrast){.order = 1, .axis = {{f, knots, 0}}});
    }
    return contrasts;
}

void contrasts_free(Contrasts *contrasts)
{
    if (!contrasts)
        return;
    factors_free(contrasts->factors);
    g_free(contrasts->mean_level);
    g_array_unref(contrasts->terms);
    g_free(contrasts);
}

/* In an interaction, a factor whose levels have an order is a straight line. Centring that on
 * the runs makes the other factor's main effect the one where the runs are, not at the middle of a
 * box that constraints or a search have left mostly empty. */
static Axis crossed_axis(const Contrasts *contrasts, size_t f)
{
    const Factor *factor = &contrasts->factors->factor[f];
    size_t levels = factor->levels->count;
    if (factor->categorical && levels <= MOST_CATEGORIES_CROSSED)
        return (Axis){f, levels, 0};
    return (Axis){f, 2, contrasts->two_level ? 0 : contrasts->mean_level[f]};
}

void contrasts_add_interactions(Contrasts *contrasts, size_t order, const size_t *priority)
{
    size_t n_factors = contrasts->factors->count, columns = 0, count = 0;
    g_autofree bool *crossed = g_new0(bool, n_factors);
    for (size_t i = 0; i < n_factors; i++) {
        columns += crossed_axis(contrasts, priority[i]).knots - 1;
        if (columns > order && gsl_sf_choose(columns, order) > MOST_INTERACTIONS)
            break;
        crossed[priority[i]] = true;
    }
    g_autofree Axis *axes = g_new(Axis, n_factors);
    for (size_t f = 0; f < n_factors; f++)
        if (crossed[f])
            axes[count++] = crossed_axis(contrasts, f);
    if (count < order)
        return;
    gsl_combination *subset = gsl_combination_calloc(count, order);
    do {
        Contrast term = {.order = order};
        for (size_t a = 0; a < order; a++)
            term.axis[a] = axes[subset->data[a]];
        add_term(contrasts, term);
    } while (gsl_combination_next(subset) == GSL_SUCCESS);
    gsl_combination_free(subset);
}

size_t contrasts_knot(const Contrasts *contrasts, Axis axis, size_t knot)
{
    size_t last = factor_of(contrasts, axis)->levels->count - 1, steps = axis.knots - 1;
    return (knot * last + steps / 2) / steps;
}

/* Column j is the weight of knot j + 1 in the broken line at LEVEL, less that of the first knot. */
static void axis_row(const Contrasts *contrasts, Axis axis, double level, double *row)
{
    size_t above = 1;
    while ((double)contrasts_knot(contrasts, axis, above) < level)
        above++;
    double low = (double)contrasts_knot(contrasts, axis, above - 1);
    double share = (level - low) / ((double)contrasts_knot(contrasts, axis, above) - low);
    for (size_t j = 0; j + 1 < axis.knots; j++)
        row[j] = (above == 1 ? share - 1 : 0) - axis.centre;
    row[above - 1] += share;
    if (above > 1)
        row[above - 2] += 1 - share;
}

void contrasts_term_row(const Contrasts *contrasts, const Contrast *term, const double *run,
                        double *row)
{
    size_t width = 1;
    row[0] = 1;
    for (const Axis *axis = term->axis; axis < term->axis + term->order; axis++) {
        double columns[MOST_CATEGORIES];
        axis_row(contrasts, *axis, run[axis->factor], columns);
        for (size_t j = axis->knots - 1; j-- > 0;)
            for (size_t i = 0; i < width; i++)
                row[j * width + i] = row[i] * columns[j];
        width *= axis->knots - 1;
    }
}

void contrasts_row(const Contrasts *contrasts, const double *run, double *row)
{
    row[0] = contrasts->centred && count_middles(contrasts->factors, run);
    for (size_t t = 0; t < contrasts->terms->len; t++) {
        const Contrast *term = contrasts_term(contrasts, t);
        contrasts_term_row(contrasts, term, run, row + term->first);
    }
}
