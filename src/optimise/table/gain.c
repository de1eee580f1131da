#include "optimise/table/gain.h"

#include "optimise/table/aggregate.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MOST_COMPARED = 2000, /* problems against the default, evenly spread */
    TYPICAL_PROBLEMS = 16,
    TYPICAL_DRAWS = 2000 /* in all of those */
};

/* The row of TABLE whose configuration the most problems share. */
static size_t commonest_row(const Space *space, const ParameterTable *table)
{
    g_autoptr(Points) configurations = points_new(space->n_parameters - space->n_problem);
    g_autofree size_t *uses = g_new0(size_t, table->points->count);
    size_t commonest = 0, most = 0;
    for (size_t i = 0; i < table->points->count; i++) {
        size_t c = points_intern(configurations, points_row(table->points, i) + space->n_problem);
        if (++uses[c] > most) {
            most = uses[c];
            commonest = i;
        }
    }
    return commonest;
}

typedef struct {
    const ParameterTable *table;
    const Observations *observations;
    const Surrogate *surrogate;
    bool estimated;
} Comparison;

/* The first row of each problem, or of about MOST of them. */
static GArray *leading_rows(const Comparison *comparison, size_t most)
{
    const Points *points = comparison->table->points;
    size_t width = comparison->observations->space->n_problem;
    GArray *rows = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < points->count; i++)
        if (!i || point_compare(points_row(points, i - 1), points_row(points, i), width))
            g_array_append_val(rows, i);
    size_t count = rows->len, kept = MIN(count, most);
    for (size_t i = 0; i < kept; i++)
        g_array_index(rows, size_t, i) =
            g_array_index(rows, size_t, (2 * i + 1) * count / (2 * kept));
    return g_array_set_size(rows, (guint)kept);
}

/* The objective at each of POINTS; NaN where it failed, or nothing tells. Free with g_free(). */
static double *figures_of(Comparison *comparison, const Points *points)
{
    const Observations *observations = comparison->observations;
    double *figures = g_new(double, points->count + 1);
    if (comparison->surrogate && points->count)
        surrogate_mean(comparison->surrogate, points, figures);
    for (size_t i = 0; i < points->count; i++) {
        ssize_t row = points_find(observations->points, points_row(points, i));
        if (row >= 0 && (size_t)row < observations->ranking->count)
            figures[i] = observations->ranking->standings[row].median;
        else if (row >= 0 || !comparison->surrogate)
            figures[i] = NAN;
        else
            comparison->estimated = true;
    }
    return figures;
}

/* The factor by which the table's ROWS beat the USUAL figures, over the *PROBLEMS that have one. */
static double factor_over(Comparison *comparison, const size_t *rows, const double *usual,
                          size_t count, size_t *problems)
{
    const ParameterTable *table = comparison->table;
    const Space *space = comparison->observations->space;
    Total before = {0}, after = {0};
    bool positive = comparison->observations->ranking->relative;
    *problems = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(usual[i]))
            continue;
        double weight = space_weight(space, points_row(table->points, rows[i]));
        total_add(&before, usual[i], weight);
        total_add(&after, table->predictions[rows[i]].predicted, weight);
        positive &= usual[i] > 0 && table->predictions[rows[i]].predicted > 0;
        comparison->estimated |= !table->measured[rows[i]];
        ++*problems;
    }
    Aggregate kind = space->aggregate ?: AGGREGATE_GEOMEAN;
    if (!positive || !*problems)
        return NAN;
    return exp(
        observations_cost(comparison->observations, total_value(&before, kind, space->maximize)) -
        observations_cost(comparison->observations, total_value(&after, kind, space->maximize)));
}

/* The gain over the configuration of FIXED or, if that is NULL, the default one. It is taken over
 * the *PROBLEMS in which that is valid and has not failed. */
static double gain_over(Comparison *comparison, const Value *fixed, size_t *problems)
{
    const Space *space = comparison->observations->space;
    g_autoptr(GArray) leading = leading_rows(comparison, fixed ? SIZE_MAX : MOST_COMPARED);
    size_t *rows = (size_t *)leading->data;
    g_autoptr(Points) points = points_new(space->n_parameters);
    g_autofree Value *point = g_new(Value, space->n_parameters);
    for (guint i = 0; i < leading->len; i++) {
        const Value *own = points_row(comparison->table->points, rows[i]);
        for (size_t p = 0; fixed && p < space->n_parameters; p++)
            point[p] = p < space->n_problem ? own[p] : fixed[p];
        if (fixed ? space_valid(space, point) : space_default(space, own, point))
            rows[points_append(points, point)] = rows[i];
    }
    g_autofree double *usual = figures_of(comparison, points);
    return factor_over(comparison, rows, usual, points->count, problems);
}

/* The points that a search chose are far better than typical, so these are drawn at random. */
static double gain_over_typical(Comparison *comparison)
{
    const Space *space = comparison->observations->space;
    g_autoptr(GArray) leading = leading_rows(comparison, TYPICAL_PROBLEMS);
    const size_t *rows = (const size_t *)leading->data;
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    double usual[TYPICAL_PROBLEMS];
    for (guint i = 0; i < leading->len; i++) {
        g_autoptr(Points) drawn = space_draw(space, points_row(comparison->table->points, rows[i]),
                                             TYPICAL_DRAWS / leading->len, NULL, rng);
        g_autofree double *figures = figures_of(comparison, drawn);
        size_t known = 0;
        for (size_t d = 0; d < drawn->count; d++)
            known += !isnan(figures[known] = figures[d]);
        usual[i] = known ? gsl_stats_median(figures, 1, known) : NAN;
    }
    return factor_over(comparison, rows, usual, leading->len, &(size_t){0});
}

TableGain table_gain(const ParameterTable *table, const Observations *observations,
                     const Surrogate *surrogate, bool wanted)
{
    const Space *space = observations->space;
    Comparison comparison = {table, observations, surrogate, false};
    TableGain gain = {.factor = NAN, .over_default = NAN, .over_typical = NAN};
    if (table->unmet)
        return gain;
    if (space_has_default(space))
        gain.over_default = gain_over(&comparison, NULL, &(size_t){0});
    if (isnan(gain.over_default) && surrogate)
        gain.over_typical = gain_over_typical(&comparison);
    gain.estimated = comparison.estimated;
    if (wanted && surrogate) {
        gain.row = commonest_row(space, table);
        gain.factor = gain_over(&comparison, points_row(table->points, gain.row), &gain.problems);
    }
    return gain;
}

char *gain_describe(const TableGain *gain, const Space *space)
{
    bool typical = isnan(gain->over_default);
    double factor = typical ? gain->over_typical : gain->over_default;
    if (!isfinite(factor))
        return NULL;
    const char *usual = typical ? "a typical point (the median of all)" : "the default point";
    const char *about = gain->estimated ? "an estimated " : "";
    if (factor == 1)
        return g_strdup_printf("%s is no better than at %s", space->objective, usual);
    bool lower = (factor > 1) != space->maximize;
    return g_strdup_printf("%s%s is %s%.3g times %s than at %s",
                           space->n_objectives > 1 ? "the best " : "", space->objective, about,
                           fmax(factor, 1 / factor), lower ? "lower" : "higher", usual);
}
