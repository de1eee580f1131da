/* Each level is compared with the best one, on the lines that have both. Steps between neighbouring
 * levels would not do: each is averaged over other lines, so that their sum can put a level that
 * loses on every line first. */
#include "analysis/paired.h"

#include "analysis/interactions.h"
#include "analysis/local_test.h"
#include "base/meter.h"
#include "space/level_order.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_statistics_double.h>

enum {
    MOST_MODELLED_LEVELS = 64,
    MOST_MEASURED_LEVELS = 256,
    SPREAD_LEVELS = 17,      /* that stand for more than those, or for a continuous range */
    MEASURED_POINTS = 30000, /* for each parameter */
    FEWEST_LINES = 8,
    MOST_LINES = 160,
    COVARIANCE_POINTS = 128,
    FEWEST_SHARED = 3, /* lines behind a comparison's variance, where there are so many */
    MANY_FACTORS = 32,
    VARIANCE_POINTS = 512
};

static const double BEYOND_DOUBT = 1e-3; /* a p-value */

static const double FAINT = 0.5; /* a t statistic */

#define UNPLACED SIZE_MAX

/* The levels of one parameter, each tied to a parent by the lines that have both. */
typedef struct {
    Points *levels;
    Lines *lines;
    size_t *shared;     /* levels x levels: the lines that have both */
    double *difference; /* likewise: the mean of the first less the second */
    size_t *order;      /* the levels that have a place, each after its parent */
    size_t placed;
    size_t *parent;
    double *mean; /* NaN without a place */
} Comparison;

static void comparison_clear(Comparison *c)
{
    lines_free(c->lines);
    g_free(c->shared);
    g_free(c->difference);
    g_free(c->order);
    g_free(c->parent);
    g_free(c->mean);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

static double cost_sign(const Surface *surface)
{
    return surface->effects->maximize ? -1 : 1;
}

/* Every level if they are few, unless a screening design has used its own; else those that were
 * run; else some of those, and the winner's. */
static Points *levels_to_compare(const Surface *surface, size_t p)
{
    const Experiment *experiment = surface->experiment;
    const Parameter *parameter = &experiment->space->parameters[p];
    const Points *seen = experiment->seen[p];
    size_t most = surface->surrogate ? MOST_MODELLED_LEVELS : MOST_MEASURED_LEVELS;
    bool whole = surface->surrogate && seen->count > DESIGN_LEVELS &&
                 (parameter->continuous || parameter->levels->count <= most);
    const Points *from = whole ? parameter->levels : seen;
    size_t count = from->count <= most ? from->count : SPREAD_LEVELS, lowest, highest;
    g_autoptr(Points) levels = points_new(1);
    for (size_t i = 0; i < count; i++)
        points_add(levels, &from->values[i * (from->count - 1) / MAX(count - 1, 1)]);
    gsl_stats_minmax_index(&lowest, &highest, experiment->median, 1, experiment->points->count);
    points_add(levels,
               points_row(experiment->points, surface->effects->maximize ? highest : lowest) + p);
    for (size_t i = 0; levels->count < 2; i++)
        points_add(levels, &seen->values[i]);
    return levels_in_order(experiment->space, p, levels);
}

/* ---- The means ---- */

/* The level whose worst comparison is the least bad, among those on enough lines. */
static size_t reference_level(const Comparison *c, double sign)
{
    size_t n = c->levels->count, most = 0, best = 0;
    for (size_t l = 0; l < n; l++)
        most = MAX(most, c->shared[l * n + l]);
    double least = INFINITY;
    for (size_t l = 0; l < n; l++) {
        double worst = -INFINITY;
        for (size_t k = 0; k < n; k++)
            if (k != l && c->shared[l * n + k])
                worst = fmax(worst, sign * c->difference[l * n + k]);
        if (isfinite(worst) && worst < least && c->shared[l * n + l] >= MIN(FEWEST_SHARED, most)) {
            least = worst;
            best = l;
        }
    }
    return best;
}

static void place(Comparison *c, size_t level, size_t parent, double mean)
{
    c->parent[level] = parent;
    c->mean[level] = mean;
    c->order[c->placed++] = level;
}

/* Tie each level to the reference, or failing that to the level that it shares most lines with. */
static void place_levels(Comparison *c, size_t reference)
{
    size_t n = c->levels->count;
    double sum = 0;
    for (size_t line = 0; line < c->lines->count; line++)
        sum += isnan(lines_value(c->lines, line, reference))
                   ? 0
                   : lines_value(c->lines, line, reference);
    place(c, reference, reference, sum / (double)c->shared[reference * n + reference]);
    for (size_t before = 0; before < c->placed;) {
        before = c->placed;
        for (size_t l = 0; l < n; l++) {
            size_t parent = reference;
            for (size_t i = 1; i < before; i++)
                if (c->shared[l * n + c->order[i]] > c->shared[l * n + parent])
                    parent = c->order[i];
            if (c->parent[l] == UNPLACED && c->shared[l * n + parent])
                place(c, l, parent, c->mean[parent] + c->difference[l * n + parent]);
        }
    }
}

/* Takes LINES. */
static Comparison compare(const Surface *surface, Points *levels, Lines *lines)
{
    size_t n = levels->count;
    Comparison c = {levels,           lines, g_new0(size_t, n * n), g_new0(double, n *n),
                    g_new(size_t, n), 0,     g_new(size_t, n),      g_new(double, n)};
    for (size_t l = 0; l < n; l++) {
        c.parent[l] = UNPLACED;
        c.mean[l] = NAN;
        for (size_t line = 0; line < lines->count; line++)
            for (size_t k = 0; k < n; k++) {
                double step = lines_value(lines, line, l) - lines_value(lines, line, k);
                if (!isnan(step))
                    c.difference[l * n + k] +=
                        (step - c.difference[l * n + k]) / (double)++c.shared[l * n + k];
            }
    }
    place_levels(&c, reference_level(&c, cost_sign(surface)));
    return c;
}

/* ---- Their uncertainty ---- */

typedef struct {
    double within;   /* the mean variance along a line */
    double residual; /* the variance that the levels' means leave of it */
    double freedom;  /* of that */
} Scatter;

static Scatter scatter_of(const Comparison *c)
{
    size_t n = c->levels->count;
    g_autofree double *values = g_new(double, n), *residuals = g_new(double, n);
    double within = 0, squares = 0, freedom = 1 - (double)c->placed, points = 0;
    for (size_t line = 0; line < c->lines->count; line++) {
        size_t count = 0;
        for (size_t l = 0; l < n; l++) {
            values[count] = lines_value(c->lines, line, l);
            residuals[count] = values[count] - c->mean[l];
            count += !isnan(residuals[count]);
        }
        if (count < 2)
            continue;
        within += gsl_stats_tss(values, 1, count);
        squares += gsl_stats_tss(residuals, 1, count);
        freedom += (double)count - 1;
        points += (double)count;
    }
    return (Scatter){within / points, freedom > 0 ? squares / freedom : NAN, freedom};
}

/* From the differences between lines: noise, and the luck of which lines were looked at. */
static void add_sampling_covariance(const Comparison *c, double variance, double *covariance)
{
    size_t n = c->levels->count, most = 1;
    for (size_t i = 1; i < c->placed; i++)
        most = MAX(most, c->shared[c->order[i] * n + c->order[0]]);
    g_autofree double *own = g_new(double, n);
    own[c->order[0]] = -variance / (double)most;
    for (size_t i = 1; i < c->placed; i++) {
        size_t l = c->order[i];
        own[l] = own[c->parent[l]] + 2 * variance / (double)c->shared[l * n + c->parent[l]];
        covariance[l * n + l] += own[l];
    }
    covariance[c->order[0] * (n + 1)] += variance / (double)most;
}

static bool has_both(const Comparison *c, size_t line, size_t level)
{
    return !isnan(lines_value(c->lines, line, level) -
                  lines_value(c->lines, line, c->parent[level]));
}

/* From the model's posterior, on a few of the lines. That overstates it a little. */
static void add_model_covariance(const Surface *surface, const Comparison *c, double *covariance)
{
    size_t n = c->levels->count, count = c->lines->count, total = count * n;
    size_t common = MAX(COVARIANCE_POINTS / n, FEWEST_SHARED);
    g_autofree double *weights = g_new0(double, n *total);
    g_autofree size_t *chosen = g_new(size_t, count);
    for (size_t i = 1; i < c->placed; i++) {
        size_t l = c->order[i], parent = c->parent[l], found = 0;
        for (size_t line = 0; line < count && (line < common || found < FEWEST_SHARED); line++)
            if (has_both(c, line, l))
                chosen[found++] = line;
        memcpy(weights + l * total, weights + parent * total, total * sizeof *weights);
        for (size_t k = 0; k < found; k++) {
            weights[l * total + chosen[k] * n + l] += 1 / (double)found;
            weights[l * total + chosen[k] * n + parent] -= 1 / (double)found;
        }
    }
    lines_add_covariance(surface, c->lines, weights, n, covariance);
}

/* In place of the posterior: as if each level had the plain mean of its runs, with the model's
 * errors for their noise. */
static void add_error_covariance(const Surface *surface, const Effect *effect, const size_t *rows,
                                 size_t n, double *covariance)
{
    const Experiment *experiment = surface->experiment;
    double each = (double)experiment->points->count / (double)effect->n_levels;
    bool smooth = experiment->seen[effect->parameters[0]]->count > effect->n_levels;
    for (size_t l = 0; l < effect->n_levels; l++)
        covariance[rows[l] * (n + 1)] +=
            error_variance(surface) / fmax(smooth ? each : (double)effect->levels[l].runs, 1);
}

/* Of the difference between the levels L and K. */
static double deviation_of(const Surface *surface, const double *covariance, size_t n, size_t l,
                           size_t k)
{
    double variance = covariance[l * n + l] + covariance[k * n + k] - 2 * covariance[l * n + k];
    return l == k ? 0 : sqrt(fmax(variance, surface->least_variance));
}

/* How many independent pairs the COUNT levels in ROWS amount to, by Satterthwaite's rank of their
 * centred covariance. Many levels along a smooth curve are few. */
static double effective_pairs(const double *covariance, size_t n, const size_t *rows, size_t count)
{
    g_autofree double *means = g_new0(double, count);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < count; k++)
            means[i] += covariance[rows[i] * n + rows[k]] / (double)count;
    double mean = gsl_stats_mean(means, 1, count), trace = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < count; k++) {
            double centred = covariance[rows[i] * n + rows[k]] - means[i] - means[k] + mean;
            trace += i == k ? centred : 0;
            squares += centred * centred;
        }
    double rank = fmax(trace * trace / squares, 1);
    return rank * (rank + 1) / 2;
}

/* Tukey's test, with Sidak's correction: the largest t statistic of any two ELIGIBLE levels. Level
 * l of EFFECT is number ROWS[l] of the comparison. */
static void test_levels(const Surface *surface, const Comparison *c, Scatter scatter,
                        const size_t *rows, const bool *eligible, Effect *effect)
{
    size_t n = c->levels->count, count = 0;
    if (!surface->surrogate &&
        isnan(scatter.residual)) { /* one line: only repeats show the noise */
        size_t repeats;
        scatter.residual =
            experiment_pure_error(surface->experiment, surface->effects, NULL, &repeats) /
            (double)repeats;
        scatter.freedom = (double)MAX(repeats, 1);
    }
    if (!surface->surrogate && !c->lines->all && isnan(scatter.residual))
        return;
    g_autofree double *covariance = g_new0(double, n *n);
    if (!c->lines->all && !isnan(scatter.residual))
        add_sampling_covariance(c, scatter.residual, covariance);
    /* Among very many parameters, most have an effect too small to be worth the posterior. */
    bool posterior = surface->posterior && (surface->experiment->n_factors <= MANY_FACTORS ||
                                            gsl_pow_2(effect->effect) > surface->least_variance);
    if (posterior)
        add_model_covariance(surface, c, covariance);
    else if (surface->surrogate)
        add_error_covariance(surface, effect, rows, n, covariance);
    g_autofree size_t *tested = g_new(size_t, n);
    for (size_t l = 0; l < effect->n_levels; l++)
        if (eligible[l])
            tested[count++] = rows[l];
    double freedom = surface->surrogate ? model_freedom(surface) : scatter.freedom;
    double pairs = effective_pairs(covariance, n, tested, count);
    double reach = largest_t_quantile(pairs, freedom), largest = 0;
    effect->bound = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < i; k++) {
            double difference = fabs(c->mean[tested[i]] - c->mean[tested[k]]);
            double deviation = deviation_of(surface, covariance, n, tested[i], tested[k]);
            largest = fmax(largest, t_statistic(difference, deviation, c->mean[tested[i]]));
            effect->bound = fmax(effect->bound, difference + reach * deviation);
        }
    effect->p_value = largest_t_p_value(largest, pairs, freedom);
    if (posterior && !effect->confounded && largest > FAINT && effect->p_value > BEYOND_DOUBT)
        effect->p_value = fmin(effect->p_value,
                               largest_t_p_value(local_t_statistic(surface, effect), 1, freedom));
    for (size_t l = 0; l < effect->n_levels; l++)
        effect->levels[l].margin =
            reach * deviation_of(surface, covariance, n, rows[l], rows[effect->best]);
    effect->margin = effect->levels[effect->worst].margin;
    effect->std_error = effect->margin / reach;
}

/* ---- Main effects ---- */

/* Of the levels' means, each weighted by the lines that have it. */
static double variance_of_means(const Comparison *c)
{
    size_t n = c->levels->count;
    g_autofree double *weights = g_new(double, c->placed), *means = g_new(double, c->placed);
    for (size_t i = 0; i < c->placed; i++) {
        weights[i] = (double)c->shared[c->order[i] * (n + 1)];
        means[i] = c->mean[c->order[i]];
    }
    return gsl_stats_wvariance_with_fixed_mean(weights, 1, means, 1, c->placed,
                                               gsl_stats_wmean(weights, 1, means, 1, c->placed));
}

/* The two of LEVELS, in order, between which the response differs most on single lines. */
static Points *most_different(const Comparison *c, const Points *levels, const size_t *rows,
                              const bool *eligible)
{
    size_t ends[2] = {0, levels->count - 1};
    double most = 0;
    for (size_t l = 0; l < levels->count; l++)
        for (size_t k = 0; k < l && eligible[l]; k++) {
            double squares = 0;
            for (size_t line = 0; line < MIN(c->lines->count, MOST_LINES) && eligible[k]; line++)
                squares += fmax(gsl_pow_2(lines_value(c->lines, line, rows[l]) -
                                          lines_value(c->lines, line, rows[k])),
                                0);
            if (squares > most) {
                most = squares;
                ends[0] = k;
                ends[1] = l;
            }
        }
    Points *pair = points_new(1);
    points_append(pair, &levels->values[ends[0]]);
    points_append(pair, &levels->values[ends[1]]);
    return pair;
}

/* Its shares are variances for now. Returns the levels at which to look for its interactions. */
static Points *add_main_effect(const Surface *surface, const Comparison *c, size_t parameter,
                               Effects *effects)
{
    const Experiment *experiment = surface->experiment;
    size_t n = c->levels->count, measured = 0;
    g_autoptr(Points) levels = points_new(1);
    g_autofree double *means = g_new(double, n);
    g_autofree size_t *rows = g_new(size_t, n);
    g_autofree bool *eligible = g_new(bool, n);
    for (size_t l = 0; l < n; l++) {
        if (c->parent[l] == UNPLACED)
            continue;
        size_t row = points_append(levels, &c->levels->values[l]);
        means[row] = c->mean[l];
        rows[row] = l;
        measured += eligible[row] =
            points_find(experiment->seen[parameter], &c->levels->values[l]) >= 0;
    }
    /* A level that was never run is shown, but is not named the best or the worst. */
    if (measured < 2 || experiment->space->parameters[parameter].continuous)
        memset(eligible, true, n * sizeof *eligible);
    Effect *effect = effects_append(effects, experiment->space, &parameter, 1);
    effect->confounded = c->lines->unpaired;
    effect_set_levels(effect, effects, experiment, levels, means, eligible);
    Scatter scatter = scatter_of(c);
    test_levels(surface, c, scatter, rows, eligible, effect);
    effect->share = c->lines->applies * variance_of_means(c);
    effect->total_share =
        fmax(effect->confounded ? 0 : c->lines->applies * scatter.within, effect->share);
    return most_different(c, levels, rows, eligible);
}

static size_t levels_present(const Surface *surface, size_t parameter, const Points *levels)
{
    size_t count = 0;
    for (size_t l = 0; l < levels->count; l++)
        count += points_find(surface->experiment->seen[parameter], &levels->values[l]) >= 0;
    return count;
}

/* NULL if it adds no effect. */
static Points *estimate_parameter(const Surface *surface, size_t parameter, Points *levels,
                                  size_t lines, Effects *effects)
{
    lines = surface->surrogate ? lines : MEASURED_POINTS / levels->count;
    g_auto(Comparison) paired =
        compare(surface, levels,
                lines_through(surface, region_sample(surface->region), &parameter, levels, lines));
    if (paired.placed >= 2 && 2 * paired.placed > levels_present(surface, parameter, levels))
        return add_main_effect(surface, &paired, parameter, effects);
    g_auto(Comparison) plain =
        compare(surface, levels, lines_unpaired(surface, parameter, levels, lines));
    if (plain.placed < 2)
        return NULL;
    return add_main_effect(surface, &plain, parameter, effects);
}

/* ---- The whole ---- */

static double variance_over_region(const Surface *surface)
{
    Points some = *region_sample(surface->region);
    some.count = surface->surrogate ? MIN(some.count, VARIANCE_POINTS) : some.count;
    g_autofree double *values = surface_values(surface, &some);
    size_t count = 0;
    for (size_t i = 0; i < some.count; i++)
        if (!isnan(values[i]))
            values[count++] = values[i];
    return count ? gsl_stats_tss(values, 1, count) / (double)count : 0;
}

/* Constraints correlate the parameters, so that their variances may add up to more than the whole.
 */
static void set_shares(Effects *effects, double variance)
{
    double sum = 0;
    for (size_t e = 0; e < effects->count; e++)
        sum += effects->effect[e].confounded ? 0 : effects->effect[e].share;
    variance = fmax(fmax(variance, sum), GSL_DBL_MIN);
    for (Effect *effect = effects->effect; effect < effects->effect + effects->count; effect++) {
        effect->share = fmin(effect->share / variance, 1);
        effect->total_share = fmin(effect->total_share / variance, 1);
    }
}

void paired_estimate(const Surface *surface, size_t budget, double unexplained, Effects *effects)
{
    const Experiment *experiment = surface->experiment;
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func((GDestroyNotify)points_free);
    g_autoptr(GPtrArray) ends = g_ptr_array_new_with_free_func((GDestroyNotify)points_free);
    size_t total = 1;
    for (size_t f = 0; f < experiment->n_factors; f++) {
        g_ptr_array_add(levels, levels_to_compare(surface, experiment->factors[f]));
        total += ((Points *)levels->pdata[f])->count;
    }
    size_t lines = CLAMP(budget / total, FEWEST_LINES, MOST_LINES);
    g_auto(Meter) meter = meter_start("effects", experiment->n_factors);
    for (size_t f = 0; f < experiment->n_factors; f++, meter_advance(&meter, 1)) {
        Points *pair =
            estimate_parameter(surface, experiment->factors[f], levels->pdata[f], lines, effects);
        if (pair)
            g_ptr_array_add(ends, pair);
    }
    set_shares(effects, variance_over_region(surface) + unexplained);
    if (effects->count > 1)
        add_interactions_of_strongest(surface, ends, effects);
}
