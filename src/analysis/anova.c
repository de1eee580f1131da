/* Terms enter order by order, each if it is orthogonal to those before it. */
#include "analysis/anova.h"

#include "analysis/f_test.h"
#include "analysis/hidden_pair.h"
#include "space/level_order.h"

#include <gsl/gsl_combination.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

enum {
    MOST_RUNS_HIGH_ORDER = 512, /* beyond, interactions of three factors count as noise */
    MOST_INTERACTIONS = 800,    /* of each order */
    MOST_WORK = 50000000        /* rows times interactions */
};

/* Sums of squares that are only rounding: of the probe, and as a share of the response's. */
static const double NO_OVERLAP = 1e-14, EXACT_FIT = 1e-12;

typedef struct {
    const Experiment *experiment;
    Effects *effects;
    Projector *projector;
    double mean;           /* of the response */
    GArray *signatures;    /* of each effect with one column, the probe's part along it */
    double *total_squares; /* of the terms that each factor is in */
} Anova;

/* The same for two terms of one column exactly if they are aliased, but for its sign. */
static double signature_of(const Projection *p)
{
    return p->freedom > 1 ? NAN
                          : copysign(sqrt(projection_squares(p, PROBE)),
                                     p->coefficient[p->n_cells - 1][PROBE]);
}

/* ---- Terms ---- */

static void set_levels(const Anova *anova, const AnovaTerm *term, const Projection *p,
                       Effect *effect)
{
    const Points *seen = experiment_levels(anova->experiment, term->factor[0]);
    g_autoptr(Points) levels = points_new(1);
    g_autofree double *means = g_new(double, seen->count);
    for (size_t l = 0; l < seen->count; l += anova->effects->two_level ? seen->count - 1 : 1)
        means[points_append(levels, &seen->values[l])] =
            anova->mean + (anova->effects->two_level ? 0 : p->coefficient[l][RESPONSE]);
    if (anova->effects->two_level) {
        size_t lowest, highest;
        gsl_stats_minmax_index(&lowest, &highest, anova->projector->weight, 1,
                               anova->projector->rows);
        means[0] += anova->projector->weight[lowest] * p->coefficient[0][RESPONSE];
        means[1] += anova->projector->weight[highest] * p->coefficient[0][RESPONSE];
    }
    effect_set_levels(effect, anova->effects, anova->experiment, levels, means, NULL);
}

/* The size of an effect, and for now its standard error in units of the noise's. */
static void set_size(const Anova *anova, const Projection *p, Effect *effect)
{
    if (anova->effects->two_level) {
        effect->effect = 2 * p->coefficient[0][RESPONSE];
        effect->std_error = 2 / sqrt(p->size[0]);
    } else if (effect->order == 1) {
        effect->std_error = sqrt(1 / p->size[effect->best] + 1 / p->size[effect->worst]);
    } else {
        double low, high;
        gsl_stats_minmax(&low, &high, &p->coefficient[0][RESPONSE], VECTORS, p->n_cells);
        effect->effect =
            p->freedom > 1 ? high - low : copysign(high - low, p->coefficient[0][RESPONSE]);
        effect->std_error = p->freedom > 1 ? NAN : 2 / sqrt((double)anova->projector->rows);
    }
}

/* Name ALIAS beside the effect that has its column; false if none has. */
static bool merge_alias(Anova *anova, const Effect *alias, double signature)
{
    for (size_t e = 0; e < anova->signatures->len; e++) {
        double other = g_array_index(anova->signatures, double, e);
        if (!(fabs(fabs(other) - fabs(signature)) < ROUNDING))
            continue;
        Effect *keeper = &anova->effects->effect[e];
        size_t count = g_strv_length(keeper->aliases);
        if (alias->order <= 2) {
            keeper->aliases = g_renew(char *, keeper->aliases, count + 2);
            keeper->aliases[count] =
                g_strconcat(other * signature < 0 ? "-" : "", alias->name, NULL);
            keeper->aliases[count + 1] = NULL;
        }
        return true;
    }
    return false;
}

static void truncate_effects(Effects *effects, size_t count)
{
    while (effects->count > count)
        effect_clear(&effects->effect[--effects->count]);
}

/* Add TERM, or name it as an alias. False if it is partly confounded with earlier terms. */
static bool add_term(Anova *anova, const AnovaTerm *term)
{
    Effects *effects = anova->effects;
    g_auto(Projection) p = project_term(anova->projector, term);
    if (projection_squares(&p, PROBE) < NO_OVERLAP) /* a word of the defining relation */
        return true;
    size_t parameters[MOST_ORDER];
    for (size_t a = 0; a < term->order; a++)
        parameters[a] = anova->experiment->factors[term->factor[a]];
    Effect *effect = effects_append(effects, anova->experiment->space, parameters, term->order);
    double signature = signature_of(&p);
    if (!(projection_squares(&p, PROBE_FITTED) < NO_OVERLAP)) {
        bool aliased = merge_alias(anova, effect, signature);
        truncate_effects(effects, effects->count - 1);
        return aliased;
    }
    projector_admit(anova->projector, &p);
    g_array_append_val(anova->signatures, signature);
    for (size_t c = 0;
         projection_squares(&p, RESPONSE) <= gsl_pow_2(ROUNDING) * effects->total_squares &&
         c < p.n_cells;
         c++)
        p.coefficient[c][RESPONSE] = 0;
    effect->freedom = p.freedom;
    effect->squares = projection_squares(&p, RESPONSE);
    if (term->order == 1)
        set_levels(anova, term, &p, effect);
    set_size(anova, &p, effect);
    for (size_t a = 0; a < term->order; a++)
        anova->total_squares[term->factor[a]] += effect->squares;
    return true;
}

/* The strongest factors, in their own order, as many as can be crossed ORDER at a time. */
static size_t factors_to_cross(const Anova *anova, size_t order, size_t *chosen)
{
    size_t all = anova->experiment->n_factors, count = all;
    double most = fmin(MOST_INTERACTIONS, MOST_WORK / (double)anova->projector->rows);
    while (count > order && gsl_sf_choose(count, order) > most)
        count--;
    g_autofree size_t *strongest = g_new(size_t, count);
    gsl_sort_largest_index(strongest, count, anova->total_squares, 1, all);
    for (size_t f = 0, n = 0; f < all; f++)
        for (size_t i = 0; i < count; i++)
            if (strongest[i] == f)
                chosen[n++] = f;
    return count;
}

/* Add the interactions of ORDER that have a problem parameter, or those that have none. Pairs go in
 * all together or, if some are partly confounded, not at all: then the result is false. */
static bool add_interactions(Anova *anova, size_t order, bool with_problem)
{
    const Experiment *experiment = anova->experiment;
    size_t before = anova->effects->count;
    g_autofree size_t *factors = g_new(size_t, experiment->n_factors);
    size_t count = factors_to_cross(anova, order, factors),
           bytes = anova->projector->rows * sizeof *anova->projector->vector;
    g_autofree void *vectors = g_memdup2(anova->projector->vector, bytes);
    g_autofree double *totals =
        g_memdup2(anova->total_squares, experiment->n_factors * sizeof *totals);
    gsl_combination *subset = gsl_combination_calloc(count, order);
    bool sound = true;
    do {
        AnovaTerm term = {.order = order};
        for (size_t a = 0; a < order; a++)
            term.factor[a] = factors[subset->data[a]];
        if (with_problem == (experiment->factors[term.factor[0]] < experiment->space->n_problem))
            sound = add_term(anova, &term) || order > 2;
    } while (sound && gsl_combination_next(subset) == GSL_SUCCESS);
    gsl_combination_free(subset);
    if (!sound) {
        truncate_effects(anova->effects, before);
        g_array_set_size(anova->signatures, before);
        memcpy(anova->projector->vector, vectors, bytes);
        memcpy(anova->total_squares, totals, experiment->n_factors * sizeof *totals);
    }
    return sound;
}

/* False if the pairs are partly confounded. */
static bool add_all_interactions(Anova *anova)
{
    size_t factors = anova->experiment->n_factors;
    bool small = anova->effects->two_level && anova->projector->rows <= MOST_RUNS_HIGH_ORDER,
         sound = true;
    size_t highest = MIN(factors, !small ? 2 : factors <= MOST_ORDER ? MOST_ORDER : 3);
    for (size_t order = 2; order <= highest && sound; order++) {
        sound = add_interactions(anova, order, false);
        sound &= add_interactions(anova, order, true);
    }
    return sound;
}

/* ---- The whole ---- */

/* Whether each point is a centre point; NULL unless the others are corners of a box. */
static bool *centre_points(const Experiment *experiment)
{
    size_t with_middle = 0;
    for (size_t f = 0; f < experiment->n_factors; f++) {
        const Points *levels = experiment_levels(experiment, f);
        if (levels->count > 3 || (levels->count == 3 && !levels_are_ordinal(levels)))
            return NULL;
        with_middle += levels->count == 3;
    }
    g_autofree bool *centre = g_new(bool, experiment->points->count);
    for (size_t i = 0; i < experiment->points->count; i++) {
        const Value *point = points_row(experiment->points, i);
        size_t middles = 0;
        for (size_t f = 0; f < experiment->n_factors; f++)
            middles += experiment_levels(experiment, f)->count == 3 &&
                       value_equal(point[experiment->factors[f]],
                                   experiment_levels(experiment, f)->values[1]);
        if (middles && middles < MAX(with_middle, 2))
            return NULL;
        centre[i] = middles;
    }
    return g_steal_pointer(&centre);
}

/* Which runs make the rows. Centre points and uneven repeats may spoil a design's balance, and are
 * then used only for the curvature and the noise. */
typedef enum { ALL_RUNS, CORNER_RUNS, CORNER_MEDIANS } Rows;

static size_t gather_rows(const Experiment *experiment, const Effects *effects, const bool *centre,
                          Rows which, size_t *points, double *responses)
{
    bool medians = which == CORNER_MEDIANS;
    size_t rows = 0;
    for (size_t i = 0; i < (medians ? experiment->points->count : experiment->observed->count);
         i++) {
        size_t point = medians ? i : experiment->point_of[i];
        if (which != ALL_RUNS && centre && centre[point])
            continue;
        points[rows] = point;
        responses[rows++] = effects_scale(
            effects, medians ? experiment->median[i] : observed_response(experiment->observed, i));
    }
    return rows;
}

/* Set the curvature and return its sum of squares; NaN without centre points. */
static double find_curvature(const Experiment *experiment, Effects *effects, const bool *centre)
{
    double sum[2] = {0}, runs[2] = {0};
    for (size_t i = 0; centre && i < experiment->observed->count; i++) {
        sum[centre[experiment->point_of[i]]] +=
            effects_scale(effects, observed_response(experiment->observed, i));
        runs[centre[experiment->point_of[i]]]++;
    }
    effects->curvature = runs[1] ? sum[0] / runs[0] - sum[1] / runs[1] : NAN;
    return gsl_pow_2(effects->curvature) * runs[0] * runs[1] / (runs[0] + runs[1]);
}

static void conclude(const Anova *anova, const bool *centre, Rows which, double curvature_squares)
{
    Effects *effects = anova->effects;
    bool centred = which == ALL_RUNS && !isnan(curvature_squares);
    effects->residual_freedom = anova->projector->rows - 1 - centred;
    effects->residual_squares = effects->total_squares - (centred ? curvature_squares : 0);
    for (size_t e = 0; e < effects->count; e++) {
        effects->residual_freedom -= effects->effect[e].freedom;
        effects->residual_squares -= effects->effect[e].squares;
    }
    if (which != ALL_RUNS) { /* the repeats that are no rows */
        size_t freedom;
        double squares = experiment_pure_error(anova->experiment, effects,
                                               which == CORNER_RUNS ? centre : NULL, &freedom);
        effects->residual_freedom += freedom;
        effects->residual_squares += squares;
        effects->total_squares += squares;
    }
    if (effects->residual_squares <= EXACT_FIT * effects->total_squares)
        effects->residual_squares = 0;
    double variance = f_test_effects(effects, !experiment_is_complete(anova->experiment));
    if (curvature_squares <= EXACT_FIT * effects->total_squares)
        curvature_squares = 0;
    if (!isnan(curvature_squares) && effects->residual_freedom)
        effects->curvature_p_value =
            f_test(curvature_squares, 1, variance, effects->residual_freedom);
    for (size_t f = 0, e = 0; f < anova->experiment->n_factors && e < effects->count; f++)
        if (effects->effect[e].order == 1 &&
            effects->effect[e].parameters[0] == anova->experiment->factors[f])
            effects->effect[e++].total_share =
                effects->total_squares > 0 ? anova->total_squares[f] / effects->total_squares : 0;
}

static bool analyse(const Experiment *experiment, Effects *effects, const bool *centre, Rows which,
                    double curvature_squares)
{
    g_autofree size_t *points = g_new(size_t, experiment->observed->count);
    g_autofree double *responses = g_new(double, experiment->observed->count);
    size_t rows = gather_rows(experiment, effects, centre, which, points, responses);
    if (rows < 2)
        return false;
    g_autoptr(Projector) projector =
        projector_new(experiment, effects->two_level, points, responses, rows);
    g_autoptr(GArray) signatures = g_array_new(false, false, sizeof(double));
    g_autofree double *total_squares = g_new0(double, experiment->n_factors);
    Anova anova = {experiment, effects,      projector, gsl_stats_mean(responses, 1, rows),
                   signatures, total_squares};
    effects->total_squares = gsl_stats_tss_m(responses, 1, rows, anova.mean);
    if (which == ALL_RUNS && !isnan(curvature_squares))
        projector_admit_centre(projector, centre);
    for (size_t f = 0; f < experiment->n_factors; f++)
        if (!add_term(&anova, &(AnovaTerm){1, {f}})) {
            truncate_effects(effects, 0);
            return false;
        }
    bool clear = add_all_interactions(&anova);
    conclude(&anova, centre, which, curvature_squares);
    if (!clear && effects->two_level && which == ALL_RUNS)
        add_hidden_pair(projector, effects);
    return true;
}

bool anova_estimate(const Experiment *experiment, Effects *effects)
{
    g_autofree bool *centre = centre_points(experiment);
    Effects trial = *effects;
    trial.method = EFFECTS_ANOVA;
    trial.two_level = centre;
    trial.logarithmic &= !centre || experiment->space->n_problem;
    double curvature_squares = find_curvature(experiment, &trial, centre);
    bool repeated = experiment->points->count < experiment->observed->count;
    bool done =
        analyse(experiment, &trial, centre, ALL_RUNS, curvature_squares) ||
        (!isnan(curvature_squares) &&
         analyse(experiment, &trial, centre, CORNER_RUNS, curvature_squares)) ||
        (repeated && analyse(experiment, &trial, centre, CORNER_MEDIANS, curvature_squares));
    if (done)
        *effects = trial;
    else
        g_free(trial.effect);
    return done;
}
