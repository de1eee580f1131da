#include "surrogate/training_set.h"

#include "dataset/observed.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Give each distinct point a row, as far as there are any. */
static void deal_rows(TrainingSet *set, const Observed *observed)
{
    size_t distinct;
    g_autofree size_t *groups = observed_groups(observed, &distinct);
    g_autofree size_t *order = g_new(size_t, distinct);
    for (size_t i = 0; i < distinct; i++)
        order[i] = i;
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    gsl_ran_shuffle(rng, order, distinct, sizeof *order);
    set->count = MIN(distinct, MOST_FITTED_POINTS);
    set->points = g_new(const Value *, set->count);
    set->rows = g_new(ssize_t, set->n_runs);
    for (size_t run = 0; run < set->n_runs; run++)
        set->rows[run] = -1;
    for (size_t i = 0; i < observed->count; i++) {
        size_t row = order[groups[i]];
        if (row < set->count) {
            set->rows[observed->run[i]] = (ssize_t)row;
            set->points[row] = observed_point(observed, i);
        }
    }
}

/* The median, so that one disturbed run does not move a point. */
static void set_responses(TrainingSet *set, const double *response)
{
    g_autofree size_t *ends = g_new0(size_t, set->count + 1);
    for (size_t run = 0; run < set->n_runs; run++)
        ends[set->rows[run] + 1] += set->rows[run] >= 0;
    for (size_t row = 0; row < set->count; row++)
        ends[row + 1] += ends[row];
    g_autofree double *values = g_new(double, ends[set->count] + 1);
    for (size_t run = 0; run < set->n_runs; run++)
        if (set->rows[run] >= 0)
            values[ends[set->rows[run]]++] = transform_cost(&set->scale, response[run]);

    set->y = g_new(double, set->count);
    for (size_t row = 0, first = 0; row < set->count; first = ends[row++]) {
        size_t runs = ends[row] - first;
        set->repeat += gsl_stats_tss(values + first, 1, runs) / runs / set->count;
        set->y[row] = gsl_stats_median(values + first, 1, runs);
    }
}

TrainingSet *training_set_new(const TrainingData *data)
{
    TrainingSet *set = g_new(TrainingSet, 1);
    *set = (TrainingSet){.scale = data->scale,
                         .problems = points_new(data->space->n_problem),
                         .n_runs = data->runs->count};
    g_autoptr(Observed) observed =
        observed_new(data->space, data->runs->points, data->values, NULL);
    deal_rows(set, observed);
    set_responses(set, data->values);
    set->problem = g_new(size_t, set->count);
    for (size_t row = 0; row < set->count; row++)
        set->problem[row] = points_intern(set->problems, set->points[row]);
    return set;
}

void training_set_free(TrainingSet *set)
{
    if (!set)
        return;
    g_free((double *)set->sample.x);
    g_free((Axis *)set->sample.axes);
    g_free(set->points);
    g_free(set->y);
    g_free(set->problem);
    points_free(set->problems);
    g_free(set->rows);
    g_free(set);
}

static Part part_of(const Encoding *encoding, const Input *input)
{
    const Space *space = encoding->space;
    bool size = input->role == INPUT_SIZE;
    if (input->variable >= space->n_parameters || (!size && input->role != INPUT_LEVEL))
        return PART_NONE;
    const Parameter *parameter = &space->parameters[input->variable];
    bool flag = size && input->shift > 0 && parameter->levels->count == 2;
    if (input->variable < space->n_problem)
        return size || parameter->categorical ? PART_PROBLEM : PART_OPTION;
    if (size)
        return flag || isnan(input->shift) ? PART_OPTION : PART_RESOURCE;
    return parameter->categorical ? PART_OPTION : PART_NONE;
}

void training_set_encode(TrainingSet *set, const Encoding *encoding)
{
    double *x = g_new(double, set->count * encoding->width + 1);
    for (size_t row = 0; row < set->count; row++)
        encoding_point(encoding, set->points[row], x + row * encoding->width);
    Axis *axes = g_new(Axis, encoding->width + 1);
    for (size_t j = 0; j < encoding->width; j++) {
        const Input *input = &encoding->inputs[j];
        bool size = input->role == INPUT_SIZE;
        axes[j] =
            (Axis){size, size && !isnan(input->shift) ? input->span : 0, part_of(encoding, input)};
    }
    set->sample = (Sample){set->count, encoding->width, x, set->y, encoding->priors, axes};
}

double *training_set_by_run(const TrainingSet *set, const double *by_row)
{
    double *by_run = g_new(double, set->n_runs);
    for (size_t run = 0; run < set->n_runs; run++)
        by_run[run] =
            set->rows[run] < 0 ? NAN : transform_value(&set->scale, by_row[set->rows[run]]);
    return by_run;
}
