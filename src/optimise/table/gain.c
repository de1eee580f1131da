#include "optimise/table/gain.h"

#include <math.h>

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

/* NaN if POINT cannot run. */
static double objective_at(const Observations *observations, const Judge *judge, Value *point)
{
    if (!space_valid(observations->space, point) || observations_failed(observations, point))
        return NAN;
    ssize_t row = points_find(observations->points, point);
    if (row >= 0)
        return observations->ranking->standings[row].median;
    Verdict verdict;
    judge_points(judge, &(Points){observations->points->width, 1, .values = point}, &verdict);
    return verdict.prediction.predicted;
}

TableGain table_gain(const ParameterTable *table, const Observations *observations,
                     const Judge *judge)
{
    const Space *space = observations->space;
    TableGain gain = {.row = commonest_row(space, table)};
    const Value *commonest = points_row(table->points, gain.row);
    size_t configuration = (space->n_parameters - space->n_problem) * sizeof(Value);
    g_autofree Value *fixed = g_memdup2(commonest, space->n_parameters * sizeof(Value));
    double sum = 0;
    for (size_t i = 0; i < table->points->count; i++) {
        const Value *own = points_row(table->points, i);
        memcpy(fixed, own, space->n_problem * sizeof *fixed);
        double best = table->predictions[i].predicted;
        bool same = !memcmp(own + space->n_problem, fixed + space->n_problem, configuration);
        double usual = same ? best : objective_at(observations, judge, fixed);
        if (!isnan(usual)) {
            sum += log(usual) - log(best);
            gain.problems++;
        }
    }
    gain.factor = exp((space->maximize ? -sum : sum) / (double)gain.problems);
    return gain;
}
