#include "dataset/runs.h"

#include "dataset/objective.h"

#include <math.h>

#define LEAST_MARGIN 1e-12 /* of an inequality that is broken */

void runs_free(Runs *runs)
{
    if (!runs)
        return;
    points_free(runs->points);
    points_free(runs->metrics);
    points_free(runs->objectives);
    points_free(runs->margins);
    g_strfreev(runs->names);
    g_free(runs->status);
    g_free(runs->id);
    g_free(runs->revision);
    g_free(runs->seconds);
    g_free(runs->objective);
    g_free(runs);
}

double *runs_response(const Runs *runs, const Space *space, const char *response, GError **error)
{
    if (!response)
        return g_memdup2(runs->objective, (runs->count + 1) * sizeof(double));
    g_autoptr(Objective) objective =
        objective_new(space, response, (const char *const *)runs->names, error);
    if (!objective)
        return NULL;
    double *values = g_new(double, runs->count + 1);
    for (size_t i = 0; i < runs->count; i++)
        values[i] = runs->status[i] != RUN_OK
                        ? NAN
                        : objective_eval(objective, points_row(runs->points, i),
                                         points_row(runs->metrics, i));
    return values;
}

static void fill_margins(const Inequality *inequalities, size_t column, Points *margins)
{
    double least = INFINITY, widest = 0;
    bool negative = false;
    for (size_t i = 0; i < margins->count; i++) {
        Inequality at = inequalities[i * margins->width + column];
        negative |= at.lesser < 0 || at.greater < 0;
        least =
            fmin(least, fmin(at.lesser > 0 ? at.lesser : NAN, at.greater > 0 ? at.greater : NAN));
        widest = fmax(widest, fabs(at.lesser - at.greater));
    }
    double zero = isfinite(least) ? least / 2 : 1; /* what stands for 0 in a ratio */
    for (size_t i = 0; i < margins->count; i++) {
        Inequality at = inequalities[i * margins->width + column];
        double margin = negative ? (at.lesser - at.greater) / (widest > 0 ? widest : 1)
                                 : log(fmax(at.lesser, zero)) - log(fmax(at.greater, zero));
        bool holds = at.strict ? at.lesser < at.greater : at.lesser <= at.greater;
        points_row(margins, i)[column] = isunordered(at.lesser, at.greater) ? NAN
                                         : holds                            ? fmin(margin, 0)
                                                 : fmax(margin, LEAST_MARGIN);
    }
}

Points *margins_new(const Inequality *inequalities, size_t count, size_t width)
{
    Points *margins = points_new(width);
    const double none[MOST_LIMITS] = {0};
    while (margins->count < count)
        points_append(margins, none);
    for (size_t column = 0; column < width; column++)
        fill_margins(inequalities, column, margins);
    return margins;
}

double margins_excess(const double *margins, size_t width)
{
    double excess = 0;
    for (size_t i = 0; i < width; i++)
        excess += fmax(margins[i], 0);
    return excess;
}

ssize_t runs_find_metric(const Runs *runs, const char *name)
{
    for (size_t j = 0; runs->names[j]; j++)
        if (g_str_equal(runs->names[j], name))
            return (ssize_t)j;
    return -1;
}

void runs_evaluate(Runs *runs, const Space *space)
{
    if (space->n_objectives == 1 && !space->n_inequalities)
        return;
    size_t n_metrics = g_strv_length(space->metrics), width = space->n_inequalities;
    g_autofree ssize_t *columns = g_new(ssize_t, n_metrics);
    for (size_t j = 0; j < n_metrics; j++)
        columns[j] = runs_find_metric(runs, space->metrics[j]);
    g_autofree double *metrics = g_new(double, n_metrics);
    g_autofree Inequality *inequalities = g_new(Inequality, runs->count * width + 1);
    runs->objectives = points_new(space->n_objectives);
    for (size_t i = 0; i < runs->count; i++) {
        double objectives[MOST_OBJECTIVES];
        Inequality *own = inequalities + i * width;
        for (size_t j = 0; j < n_metrics; j++)
            metrics[j] = columns[j] < 0 ? NAN : points_row(runs->metrics, i)[columns[j]];
        space_evaluate(space, points_row(runs->points, i), metrics, objectives, own);
        bool whole = true;
        for (size_t j = 0; j < space->n_objectives; j++)
            whole &= !isnan(objectives[j]);
        for (size_t j = 0; j < width; j++)
            whole &= isfinite(own[j].lesser - own[j].greater);
        if (!whole && runs->status[i] == RUN_OK)
            runs->status[i] = RUN_NO_RESULT;
        for (size_t j = 0; runs->status[i] != RUN_OK && j < space->n_objectives; j++)
            objectives[j] = NAN;
        for (size_t j = 0; runs->status[i] != RUN_OK && j < width; j++)
            own[j] = (Inequality){NAN, NAN, false};
        runs->objective[i] = objectives[0];
        points_append(runs->objectives, objectives);
    }
    runs->margins = margins_new(inequalities, runs->count, width);
}
