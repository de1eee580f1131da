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

/* The gain of TABLE over the configuration of FIXED or, if that is NULL, the default one. It is
 * taken over the *PROBLEMS in which that is valid and has not failed. */
static double gain_over(const ParameterTable *table, const Observations *observations,
                        const Surrogate *surrogate, const Value *fixed, size_t *problems)
{
    const Space *space = observations->space;
    g_autoptr(Points) points = points_new(space->n_parameters);
    g_autofree size_t *rows = g_new(size_t, table->points->count);
    g_autofree Value *point = g_new(Value, space->n_parameters);
    for (size_t i = 0; i < table->points->count; i++) {
        const Value *own = points_row(table->points, i);
        for (size_t p = 0; fixed && p < space->n_parameters; p++)
            point[p] = p < space->n_problem ? own[p] : fixed[p];
        if ((fixed ? space_valid(space, point) : space_default(space, own, point)) &&
            !observations_failed(observations, point))
            rows[points_append(points, point)] = i;
    }
    g_autofree Prediction *predictions = g_new(Prediction, points->count + 1);
    surrogate_predict(surrogate, points, predictions);
    double sum = 0, total = 0;
    for (size_t i = 0; i < points->count; i++) {
        ssize_t row = points_find(observations->points, points_row(points, i));
        double usual =
            row < 0 ? predictions[i].predicted : observations->ranking->standings[row].median;
        double best = table->predictions[rows[i]].predicted;
        double weight = space_weight(space, points_row(points, i));
        sum += usual > 0 && best > 0 && observations->ranking->relative
                   ? weight * (observations_cost(observations, usual) -
                               observations_cost(observations, best))
                   : NAN;
        total += weight;
    }
    *problems = points->count;
    return exp(sum / total);
}

TableGain table_gain(const ParameterTable *table, const Observations *observations,
                     const Surrogate *surrogate)
{
    TableGain gain = {.row = commonest_row(observations->space, table), .over_default = NAN};
    if (space_has_default(observations->space))
        gain.over_default = gain_over(table, observations, surrogate, NULL, &(size_t){0});
    gain.factor = gain_over(table, observations, surrogate, points_row(table->points, gain.row),
                            &gain.problems);
    return gain;
}
