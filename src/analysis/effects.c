/* Effects come from one regression on contrasts. Where the runs are orthogonal or plentiful, it has
 * every term. Otherwise it has the terms that stepwise selection keeps, and each of the others is
 * estimated as if it alone were added. */
#include "analysis/effects.h"

#include "analysis/contrasts.h"
#include "models/stepwise.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MOST_RUNS = 100000,
    MOST_CELLS = 10000000,        /* runs times columns */
    MOST_RUNS_HIGH_ORDER = 512,   /* beyond, interactions of three factors count as noise */
    PLENTIFUL = 3,                /* runs for each column */
    FEWEST_DEGREES_OF_FREEDOM = 3 /* with fewer, Lenth's estimate of the noise is better */
};

/* How much other terms may inflate the variance of an interaction: one that selection passed over,
 * one that is offered to it, and one in a model of them all. */
static const double MOST_PASSED_OVER = 4, MOST_OFFERED = 10, MOST_IN_WHOLE = 50;

/* Relative errors of rounding: in a number, and in a residual sum of squares. */
static const double ROUNDING = 1e-9, EXACT_FIT = 1e-12;

typedef struct {
    const Contrasts *contrasts;
    Sweep *sweep;
    bool logarithmic;
    Effect *effect; /* one per term; its order is 0 once it is left out */
} Analysis;

static void effect_clear(Effect *effect)
{
    g_free(effect->name);
    g_strfreev(effect->aliases);
    g_free(effect->levels);
    g_free(effect->means);
    *effect = (Effect){0};
}

static Sweep *sweep_of(const Contrasts *contrasts, const Observed *observed, bool logarithmic)
{
    size_t width = contrasts->width;
    g_autoptr(Observed) some = observed_thin(observed, MOST_CELLS / width);
    g_autoptr(Points) data = points_new(width + 1);
    g_autofree double *run = g_new(double, contrasts->factors->count);
    g_autofree double *row = g_new(double, width + 1);
    for (size_t i = 0; i < some->count; i++) {
        factors_encode(contrasts->factors, observed_point(some, i), run);
        contrasts_row(contrasts, run, row);
        row[width] = logarithmic ? log(observed_response(some, i)) : observed_response(some, i);
        points_append(data, row);
    }
    return sweep_new(data);
}

static Effect name_effect(const Contrasts *contrasts, const Contrast *term)
{
    const Factors *factors = contrasts->factors;
    Effect effect = {.order = term->order, .aliases = g_new0(char *, 1)};
    GString *name = g_string_new(NULL);
    for (size_t a = 0; a < term->order; a++) {
        size_t parameter = factors->factor[term->axis[a].factor].parameter;
        g_string_append_printf(name, "%s%s", a ? ":" : "", factors->space->names[parameter]);
        if (a < G_N_ELEMENTS(effect.parameters))
            effect.parameters[a] = parameter;
    }
    effect.name = g_string_free(name, false);
    return effect;
}

/* Leave out term T if it is constant, or the same as an earlier term, which then bears its name. */
static void merge_alias(Analysis *analysis, size_t t)
{
    const Contrast *term = contrasts_term(analysis->contrasts, t);
    Effect *effect = &analysis->effect[t];
    if (term->width == 1 && analysis->sweep->squares[term->first] == 0)
        effect_clear(effect);
    for (size_t e = 0; e < t && effect->order && term->width == 1; e++) {
        const Contrast *earlier = contrasts_term(analysis->contrasts, e);
        Effect *keeper = &analysis->effect[e];
        if (!keeper->order || earlier->width > 1)
            continue;
        double correlation = sweep_correlation(analysis->sweep, earlier->first, term->first);
        if (fabs(correlation) < 1 - ROUNDING)
            continue;
        if (term->order <= 2) {
            size_t count = g_strv_length(keeper->aliases);
            keeper->aliases = g_renew(char *, keeper->aliases, count + 2);
            keeper->aliases[count] = g_strconcat(correlation < 0 ? "-" : "", effect->name, NULL);
            keeper->aliases[count + 1] = NULL;
        }
        effect_clear(effect);
    }
}

/* ---- Choosing the model ---- */

static double inflation(const Sweep *sweep, size_t column)
{
    return fabs(sweep_variance(sweep, column)) * sweep->squares[column];
}

static bool is_inflated(const Sweep *sweep, const Contrast *term, double most)
{
    for (size_t j = term->first; j < term->first + term->width; j++)
        if (inflation(sweep, j) > most)
            return true;
    return false;
}

static bool is_orthogonal(const Sweep *sweep, size_t column)
{
    return fabs(inflation(sweep, column) - 1) < ROUNDING;
}

/* Put in all the terms of ORDER if they are orthogonal or the model has RUNS_EACH runs a column.
 * Otherwise return false, with only some of them in. */
static bool admit_all(Analysis *analysis, size_t order, double runs_each)
{
    Sweep *sweep = analysis->sweep;
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(size_t));
    for (size_t t = 0; t < analysis->contrasts->terms->len; t++) {
        const Contrast *term = contrasts_term(analysis->contrasts, t);
        for (size_t j = term->first; j < term->first + term->width; j++)
            if (analysis->effect[t].order == order)
                g_array_append_val(columns, j);
    }
    size_t total = 1 + sweep->rank + columns->len;
    bool plentiful = (double)sweep->observations >= runs_each * (double)total;
    for (size_t i = 0; i < columns->len; i++) {
        size_t j = g_array_index(columns, size_t, i);
        if (plentiful ? order > 1 && inflation(sweep, j) > MOST_IN_WHOLE : !is_orthogonal(sweep, j))
            return false;
        sweep_add(sweep, j);
    }
    return true;
}

/* Select afresh among the terms up to ORDER. A pair needs its two main effects. */
static void admit_some(Analysis *analysis, size_t order)
{
    const Contrasts *contrasts = analysis->contrasts;
    size_t count = 0;
    g_autofree StepwiseTerm *terms = g_new(StepwiseTerm, contrasts->terms->len);
    g_autofree size_t *parents = g_new(size_t, 2 * contrasts->terms->len);
    for (size_t t = 0; t < contrasts->terms->len; t++) {
        const Contrast *term = contrasts_term(contrasts, t);
        if (term->order > order || (term->order > 1 && !analysis->effect[t].order))
            continue;
        parents[2 * t] = term->axis[0].factor;
        parents[2 * t + 1] = term->axis[1].factor;
        terms[count++] = (StepwiseTerm){.first = term->first,
                                        .width = analysis->effect[t].order ? term->width : 0,
                                        .n_parents = term->order > 1 ? 2 : 0,
                                        .parents = parents + 2 * t};
    }
    for (size_t j = 1; j < contrasts->width; j++)
        sweep_remove(analysis->sweep, j);
    g_free(stepwise_select(analysis->sweep, terms, count));
}

/* ---- Reading the model ---- */

static double p_value(const Sweep *sweep, Contribution term, bool in, double *variance)
{
    size_t freedom = sweep->observations - 1 - sweep->rank - (in ? 0 : term.freedom);
    double squares = sweep_residual_squares(sweep) - (in ? 0 : term.squares);
    bool noisy = freedom && squares > EXACT_FIT * sweep->squares[sweep->width];
    *variance = noisy ? squares / (double)freedom : NAN;
    if (!noisy || freedom < FEWEST_DEGREES_OF_FREEDOM)
        return NAN;
    double ratio = term.squares / (double)term.freedom / *variance;
    return gsl_cdf_fdist_Q(ratio, (double)term.freedom, (double)freedom);
}

/* What TERM adds to the mean response in each cell of the grid of its knots. */
static double *cell_values(const Analysis *analysis, const Contrast *term, const double *estimates,
                           size_t *n_cells)
{
    const Contrasts *contrasts = analysis->contrasts;
    *n_cells = 1;
    for (size_t a = 0; a < term->order; a++)
        *n_cells *= term->axis[a].knots;
    double *values = g_new0(double, *n_cells);
    g_autofree double *run = g_new(double, contrasts->factors->count);
    g_autofree double *row = g_new(double, term->width);
    for (size_t cell = 0; cell < *n_cells; cell++) {
        for (size_t a = 0, rest = cell; a < term->order; rest /= term->axis[a++].knots) {
            Axis axis = term->axis[a];
            run[axis.factor] = (double)contrasts_knot(contrasts, axis, rest % axis.knots);
        }
        contrasts_term_row(contrasts, term, run, row);
        for (size_t j = 0; j < term->width; j++)
            values[cell] += estimates[j] * (row[j] - analysis->sweep->mean[term->first + j]);
    }
    return values;
}

static void set_means(const Analysis *analysis, Axis axis, const double *values, Effect *effect)
{
    const Points *levels = analysis->contrasts->factors->factor[axis.factor].levels;
    effect->n_levels = axis.knots;
    effect->levels = g_renew(Value, effect->levels, axis.knots);
    effect->means = g_renew(double, effect->means, axis.knots);
    for (size_t knot = 0; knot < axis.knots; knot++) {
        double mean = analysis->sweep->mean[analysis->sweep->width] + values[knot];
        effect->levels[knot] = levels->values[contrasts_knot(analysis->contrasts, axis, knot)];
        effect->means[knot] = analysis->logarithmic ? exp(mean) : mean;
    }
}

static void estimate(Analysis *analysis, size_t t)
{
    const Contrast *term = contrasts_term(analysis->contrasts, t);
    const Sweep *sweep = analysis->sweep;
    Effect *effect = &analysis->effect[t];
    g_autofree size_t *columns = g_new(size_t, term->width);
    g_autofree double *estimates = g_new(double, term->width);
    bool in = false;
    for (size_t j = 0; j < term->width; j++) {
        columns[j] = term->first + j;
        in |= sweep->in[columns[j]];
    }
    Contribution contribution = sweep_contribution(sweep, columns, term->width, in, estimates);
    bool blurred = term->order > 1 && is_inflated(sweep, term, MOST_PASSED_OVER);
    if (!contribution.freedom || (!in && (blurred || term->order > 2))) {
        effect_clear(effect);
        return;
    }
    if (contribution.squares <= ROUNDING * ROUNDING * sweep->squares[sweep->width])
        memset(estimates, 0, term->width * sizeof *estimates);
    size_t n_cells, lowest, highest;
    g_autofree double *values = cell_values(analysis, term, estimates, &n_cells);
    gsl_stats_minmax_index(&lowest, &highest, values, 1, n_cells);
    double range = values[highest] - values[lowest], variance;
    effect->effect = term->width == 1                       ? 2 * estimates[0]
                     : term->order == 1 && lowest > highest ? -range
                                                            : range;
    effect->p_value = p_value(sweep, contribution, in, &variance);
    effect->std_error =
        term->width == 1 ? 2 * sqrt(variance * sweep_variance(sweep, term->first)) : NAN;
    if (term->order == 1)
        set_means(analysis, term->axis[0], values, effect);
}

static void estimate_from(Analysis *analysis, size_t first, size_t end)
{
    for (size_t t = first; t < end; t++)
        if (analysis->effect[t].order)
            estimate(analysis, t);
}

static void estimate_curvature(const Sweep *sweep, Effects *effects)
{
    size_t column = 0;
    double centre, variance;
    Contribution contribution = sweep_contribution(sweep, &column, 1, true, &centre);
    effects->curvature = contribution.freedom ? -centre : NAN;
    effects->curvature_p_value =
        contribution.freedom ? p_value(sweep, contribution, true, &variance) : NAN;
}

/* Replace the effects by those of CONTRASTS, one per term. */
static void analyse(Effects *effects, const Contrasts *contrasts, const Observed *observed)
{
    size_t count = contrasts->terms->len, mains = contrasts->factors->count;
    g_autoptr(Sweep) sweep = sweep_of(contrasts, observed, effects->logarithmic);
    for (size_t t = 0; t < effects->count; t++)
        effect_clear(&effects->effect[t]);
    effects->effect = g_renew(Effect, effects->effect, count);
    effects->count = count;
    effects->runs = sweep->observations;
    Analysis analysis = {contrasts, sweep, effects->logarithmic, effects->effect};
    for (size_t t = 0; t < count; t++) {
        effects->effect[t] = name_effect(contrasts, contrasts_term(contrasts, t));
        merge_alias(&analysis, t);
    }
    sweep_add(sweep, 0);
    if (!admit_all(&analysis, 1, contrasts->two_level ? 1 : 1.5))
        admit_some(&analysis, 1);
    estimate_from(&analysis, 0, mains);
    for (size_t t = mains; t < count; t++)
        if (is_inflated(sweep, contrasts_term(contrasts, t), MOST_OFFERED))
            effect_clear(&effects->effect[t]);
    bool whole = admit_all(&analysis, 2, PLENTIFUL);
    if (!whole)
        admit_some(&analysis, 2);
    for (size_t t = mains; whole && t < count; t++)
        if (effects->effect[t].order > 2 &&
            is_orthogonal(sweep, contrasts_term(contrasts, t)->first))
            sweep_add(sweep, contrasts_term(contrasts, t)->first);
    /* A screening design's main effects stay the plain differences that it was made for. */
    estimate_from(&analysis, contrasts->two_level && !whole ? mains : 0, count);
    estimate_curvature(sweep, effects);
}

/* ---- Ranking ---- */

static int compare_effects(const void *a, const void *b)
{
    double first = fabs(((const Effect *)a)->effect), second = fabs(((const Effect *)b)->effect);
    return fabs(first - second) <= ROUNDING * first ? 0 : first > second ? -1 : 1;
}

static void rank_effects(Effects *effects)
{
    GArray *kept = g_array_new(false, false, sizeof(Effect));
    for (size_t t = 0; t < effects->count; t++)
        if (effects->effect[t].order)
            g_array_append_val(kept, effects->effect[t]);
    g_array_sort(kept, compare_effects);
    size_t count = effects->count = kept->len;
    g_free(effects->effect);
    effects->effect = (Effect *)g_array_free(kept, false);
    g_autofree double *sizes = g_new(double, count);
    for (size_t rank = 0; rank < count; rank++)
        sizes[rank] = effects->effect[rank].effect;
    Lenth lenth = effects->lenth = lenth_margins(sizes, count);
    for (size_t rank = 0; rank < count; rank++) {
        Effect *effect = &effects->effect[rank];
        effect->half_normal = half_normal_quantile(rank, count);
        if (isnan(effect->p_value) && lenth.pse > 0)
            effect->p_value = 2 * gsl_cdf_tdist_Q(fabs(effect->effect) / lenth.pse, lenth.freedom);
    }
}

Effects *effects_estimate(const Space *space, const Runs *runs, const double *response,
                          const Value *problem)
{
    Effects *effects = g_new(Effects, 1);
    *effects =
        (Effects){.lenth = lenth_margins(NULL, 0), .curvature = NAN, .curvature_p_value = NAN};
    g_autoptr(Observed) all = observed_new(space, runs->points, response, problem);
    g_autoptr(Observed) observed = observed_thin(all, MOST_RUNS);
    g_autoptr(Contrasts) contrasts = contrasts_new(space, observed);
    size_t n_factors = contrasts->factors->count;
    effects->runs = observed->count;
    if (!n_factors)
        return effects;
    effects->two_level = contrasts->two_level;
    effects->logarithmic =
        observed_positive(observed) && (!contrasts->two_level || space->n_problem);

    /* The main effects alone say whose interactions matter most. */
    analyse(effects, contrasts, observed);
    g_autofree double *weakness = g_new(double, n_factors);
    g_autofree size_t *priority = g_new(size_t, n_factors);
    for (size_t f = 0; f < n_factors; f++)
        weakness[f] = -fabs(effects->effect[f].effect);
    gsl_sort_index(priority, weakness, 1, n_factors);
    bool small = contrasts->two_level && observed->count <= MOST_RUNS_HIGH_ORDER;
    size_t highest = !small ? 2 : n_factors <= CONTRAST_MOST_ORDER ? n_factors : 3;
    for (size_t order = 2; order <= highest; order++)
        contrasts_add_interactions(contrasts, order, priority);
    analyse(effects, contrasts, observed);
    rank_effects(effects);
    return effects;
}

void effects_free(Effects *effects)
{
    if (!effects)
        return;
    for (size_t t = 0; t < effects->count; t++)
        effect_clear(&effects->effect[t]);
    g_free(effects->effect);
    g_free(effects);
}
