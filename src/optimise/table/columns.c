#include "optimise/table/columns.h"

#include "optimise/table/aggregate.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* The other metrics are predicted while their number times the runs, and times the points, is no
 * more than these. */
enum { MOST_FITTED = 4000, MOST_PREDICTED = 40000, LEAST_FIT = 200 };

typedef struct {
    Study *study;
    const Runs *runs;
    const Points *points;
    Points *unmeasured;
    GPtrArray *own; /* for each point NULL, or a GArray of its successful runs (size_t) */
    uint64_t seed;
} Filler;

static void free_own(void *array)
{
    if (array)
        g_array_unref(array);
}

static void find_runs(Filler *filler, const bool *measured)
{
    g_ptr_array_set_size(filler->own, (int)filler->points->count);
    for (size_t run = 0; run < filler->runs->count; run++) {
        ssize_t row = points_find(filler->points, points_row(filler->runs->points, run));
        if (row < 0 || (measured && !measured[row]) || filler->runs->status[run] != RUN_OK)
            continue;
        if (!filler->own->pdata[row])
            filler->own->pdata[row] = g_array_new(false, false, sizeof(size_t));
        g_array_append_val(filler->own->pdata[row], run);
    }
    for (size_t i = 0; i < filler->points->count; i++) {
        GArray *own =
            filler->own->pdata[points_find(filler->points, points_row(filler->points, i))];
        if (!own)
            points_append(filler->unmeasured, points_row(filler->points, i));
        else if (!filler->own->pdata[i]) /* a point that is listed twice */
            filler->own->pdata[i] = g_array_ref(own);
    }
}

static double median_of(const GArray *own, const double *response)
{
    g_autofree double *values = g_new(double, own->len);
    size_t count = 0;
    for (guint i = 0; i < own->len; i++)
        count += isfinite(values[count] = response[g_array_index(own, size_t, i)]);
    return count ? gsl_stats_median(values, 1, count) : NAN;
}

static double *fill_column(const Filler *filler, const char *name, bool predicted)
{
    const Points *unmeasured = filler->unmeasured;
    g_autofree double *response =
        runs_response(filler->runs, study_space(filler->study), name, NULL);
    g_autoptr(Surrogate) model =
        predicted && unmeasured->count
            ? surrogate_of_response(filler->study, filler->runs, name, filler->seed, NULL)
            : NULL;
    g_autofree double *guesses = g_new(double, unmeasured->count + 1);
    if (model)
        surrogate_mean(model, unmeasured, guesses);
    double *column = g_new(double, filler->points->count + 1);
    for (size_t i = 0, next = 0; i < filler->points->count; i++) {
        const GArray *own = filler->own->pdata[i];
        column[i] = own && response ? median_of(own, response) : model ? guesses[next++] : NAN;
    }
    return column;
}

static void add_column(MetricColumns *columns, char *name, double *values)
{
    g_ptr_array_add(columns->names, name);
    g_ptr_array_add(columns->values, values);
}

static bool is_objective(const Space *space, const char *name)
{
    bool found = false;
    for (size_t j = 0; j < space->n_objectives; j++)
        found |= g_str_equal(space->objectives[j].text, name);
    return found;
}

/* The ranking's medians allow for drift and disturbed runs, and they are what a front rests on. */
static void add_objectives(MetricColumns *columns, const Filler *filler, const Prediction *figures,
                           bool all_modelled)
{
    const Space *space = study_space(filler->study);
    size_t count = filler->points->count;
    bool ranked = filler->unmeasured->count < count && (all_modelled || space->n_objectives > 1);
    g_autoptr(Observations) observations = ranked ? observations_new(space, filler->runs) : NULL;
    for (size_t j = 0; j < space->n_objectives; j++) {
        const char *name = space->objectives[j].text;
        double *values = j ? fill_column(filler, name, true) : g_new(double, count + 1);
        for (size_t i = 0; i < count; i++) {
            ssize_t row = ranked && filler->own->pdata[i]
                              ? points_find(observations->points, points_row(filler->points, i))
                              : -1;
            if (row >= 0 && (size_t)row < observations->ranking->count)
                values[i] = observations->ranking->standings[row].objectives[j];
            else if (!j)
                values[i] = figures[i].predicted;
        }
        add_column(columns, g_strdup(name), values);
    }
}

MetricColumns metric_columns(Study *study, const Runs *runs, const Points *points,
                             const Prediction *figures, const bool *measured, uint64_t seed)
{
    const Space *space = study_space(study);
    g_autoptr(Points) unmeasured = points_new(points->width);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(free_own);
    Filler filler = {study, runs, points, unmeasured, own, seed};
    find_runs(&filler, measured);
    MetricColumns columns = {g_ptr_array_new_with_free_func(g_free),
                             g_ptr_array_new_with_free_func(g_free), 0};
    add_objectives(&columns, &filler, figures, !measured);

    size_t others = 0;
    for (char **name = runs->names; *name; name++)
        others += !g_strv_contains((const char *const *)space->metrics, *name);
    bool quick = others * MAX(runs->count, LEAST_FIT) <= MOST_FITTED &&
                 others * unmeasured->count <= MOST_PREDICTED;
    columns.unpredicted = quick || !unmeasured->count ? 0 : others;
    for (char **name = runs->names; *name; name++) {
        bool needed = g_strv_contains((const char *const *)space->metrics, *name);
        if (!is_objective(space, *name))
            add_column(&columns, g_strdup(*name), fill_column(&filler, *name, needed || quick));
    }
    return columns;
}

void metric_columns_aggregate(MetricColumns *columns, const Space *space, const Points *points)
{
    static const char *const prefixes[] = {"", "geomean", "mean", "worst"};
    g_autoptr(Points) configurations = points_new(space->n_parameters - space->n_problem);
    g_autofree size_t *owner = g_new(size_t, points->count + 1);
    for (size_t i = 0; i < points->count; i++)
        owner[i] = points_intern(configurations, points_row(points, i) + space->n_problem);
    for (size_t j = 0; j < space->n_objectives; j++) {
        const double *values = columns->values->pdata[j];
        g_autofree Total *totals = g_new0(Total, configurations->count + 1);
        bool positive = true;
        for (size_t i = 0; i < points->count; i++) {
            total_add(&totals[owner[i]], values[i], space_weight(space, points_row(points, i)));
            positive &= values[i] > 0;
        }
        Aggregate kind = aggregate_for(space, positive);
        double *column = g_new(double, points->count + 1);
        for (size_t i = 0; i < points->count; i++)
            column[i] = total_value(&totals[owner[i]], kind, space->objectives[j].maximize);
        add_column(columns, g_strconcat(prefixes[kind], "_", space->objectives[j].text, NULL),
                   column);
    }
}

void metric_columns_clear(MetricColumns *columns)
{
    g_clear_pointer(&columns->names, g_ptr_array_unref);
    g_clear_pointer(&columns->values, g_ptr_array_unref);
}
