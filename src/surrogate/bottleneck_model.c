#include "surrogate/bottleneck_model.h"

#include "models/bottleneck.h"
#include "surrogate/training_set.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

enum {
    FOLDS = 10,
    MOST_ROWS = 2000,
    FEWEST_LIMITED = 5 /* runs; a term can take up the errors of fewer by chance */
};

struct BottleneckModel {
    TrainingSet *data;
    Encoding *encoding;
    Bottleneck *terms;
    double *held_out; /* for each row of the sample, like the next */
    size_t *limits;
    double margin, wide_margin; /* of log(response); the second under conditions that no run had */
};

static void cross_validate(BottleneckModel *model)
{
    const Sample *sample = &model->data->sample;
#pragma omp parallel for schedule(dynamic)
    for (size_t fold = 0; fold < MIN(sample->count, FOLDS); fold++) {
        g_autoptr(Bottleneck) terms =
            sample->count > 1 ? bottleneck_fit(sample, fold, FOLDS, MOST_ROWS) : NULL;
        for (size_t i = fold; i < sample->count; i += FOLDS)
            model->held_out[i] =
                terms ? bottleneck_predict(terms, sample->x + i * sample->width) : NAN;
    }
}

/* The held-out errors' quantile suits many rows, and Student's suits few; the wider is taken. */
static void set_margins(BottleneckModel *model)
{
    const Sample *sample = &model->data->sample;
    size_t n = sample->count;
    g_autofree double *errors = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        errors[i] = fabs(model->held_out[i] - sample->y[i]);
    gsl_sort(errors, 1, n);
    double t = gsl_cdf_tdist_Pinv(0.975, n);
    double margin = fmax(gsl_stats_quantile_from_sorted_data(errors, 1, n, 0.95),
                         t * gsl_stats_sd_with_fixed_mean(errors, 1, n, 0));
    model->margin = hypot(margin, t * sqrt(model->data->repeat));
    model->wide_margin = hypot(model->margin, t * M_SQRT2 * gsl_stats_sd(sample->y, 1, n));
}

static void *fit(const TrainingData *data, GError **error)
{
    const Space *space = data->space;
    const Points *points = data->runs->points;
    const double *response = data->values;
    for (size_t i = 0; i < points->count; i++)
        if (response[i] <= 0) {
            g_autofree char *at = space_format_point(space, points_row(points, i), points->width);
            error_fail(error, "the bottleneck model needs a positive response, but it is %g at %s",
                       response[i], at);
            return NULL;
        }
    BottleneckModel *model = g_new(BottleneckModel, 1);
    model->data = training_set_new(data);
    model->encoding = encoding_new(space);
    training_set_encode(model->data, model->encoding);
    const Sample *sample = &model->data->sample;
    model->terms = bottleneck_fit(sample, FOLDS, FOLDS, MOST_ROWS);
    model->held_out = g_new(double, sample->count);
    model->limits = g_new(size_t, sample->count);
    for (size_t i = 0; i < sample->count; i++)
        model->limits[i] = bottleneck_limit(model->terms, sample->x + i * sample->width);
    cross_validate(model);
    set_margins(model);
    return model;
}

static void destroy(void *data)
{
    BottleneckModel *model = data;
    bottleneck_free(model->terms);
    training_set_free(model->data);
    encoding_free(model->encoding);
    g_free(model->held_out);
    g_free(model->limits);
    g_free(model);
}

static Prediction predict_point(const BottleneckModel *model, const Value *point)
{
    double row[model->encoding->width + 1];
    encoding_point(model->encoding, point, row);
    double centre = bottleneck_predict(model->terms, row);
    double margin = bottleneck_has_met(model->terms, row) ? model->margin : model->wide_margin;
    return (Prediction){exp(centre), exp(centre - margin), exp(centre + margin)};
}

static void predict(const void *model, const Points *points, Prediction *out)
{
    for (size_t i = 0; i < points->count; i++)
        out[i] = predict_point(model, points_row(points, i));
}

static void mean(const void *model, const Points *points, double *out)
{
    for (size_t i = 0; i < points->count; i++)
        out[i] = predict_point(model, points_row(points, i)).predicted;
}

static double *held_out(const void *data)
{
    const BottleneckModel *model = data;
    return training_set_by_run(model->data, model->held_out);
}

const ModelType model_bottleneck = {.name = BOTTLENECK_MODEL,
                                    .fit = fit,
                                    .free = destroy,
                                    .predict = predict,
                                    .mean = mean,
                                    .held_out = held_out};

double bottleneck_model_sharpness(const BottleneckModel *model)
{
    return bottleneck_sharpness(model->terms);
}

GArray *bottleneck_model_limits(const BottleneckModel *model, const Points *points,
                                const Value *problem)
{
    const TrainingSet *data = model->data;
    const Space *space = model->encoding->space;
    size_t width = data->sample.width;
    g_autofree double *all = g_new0(double, width + 1), *counts = g_new0(double, width + 1);
    double total = 0;
    for (size_t run = 0; run < data->n_runs; run++) {
        if (data->rows[run] < 0)
            continue;
        bool counted = true;
        for (size_t p = 0; problem && p < space->n_problem; p++)
            counted &= value_equal(points_row(points, run)[p], problem[p]);
        all[model->limits[data->rows[run]]]++;
        counts[model->limits[data->rows[run]]] += counted;
        total += counted;
    }
    GArray *limits = g_array_new(false, false, sizeof(Limit));
    for (size_t j = 0; j < width; j++) {
        if (data->sample.axes[j].part != PART_RESOURCE)
            continue;
        Limit limit = {space->names[model->encoding->inputs[j].variable],
                       all[j] >= FEWEST_LIMITED ? bottleneck_exponent(model->terms, j) : NAN,
                       counts[j] / total};
        g_array_append_val(limits, limit);
    }
    return g_array_append_val(limits, ((Limit){"(floor)", NAN, counts[width] / total}));
}
