/* A model that wraps a surrogate of each metric that its response reads, and evaluates the response
 * on their predictions: `cycles / core_mhz` needs a model of the cycles alone. Uncertainty passes
 * through by the delta method. */
#include "surrogate/model.h"

#include <math.h>

typedef struct {
    const Space *space;
    ResponseTransform scale;
    GPtrArray *metrics;
    Expr *expr;      /* over those, and then the variables */
    double widening; /* of errors, because the metrics' are correlated */
    size_t n_runs;
    double *held_out;
} ExpressionModel;

/* The response at POINTS, from a row of VALUES for each metric; but metric M, unless there is no
 * such, has those of OTHER. */
static void evaluate(const ExpressionModel *model, const Points *points, const double *values,
                     size_t m, const double *other, double *out)
{
    size_t n = model->metrics->len;
    g_autofree Value *inputs = g_new(Value, n + model->space->n_variables);
    for (size_t i = 0; i < points->count; i++) {
        for (size_t k = 0; k < n; k++)
            inputs[k] = k == m ? other[i] : values[k * points->count + i];
        space_variables(model->space, points_row(points, i), inputs + n);
        double result = expr_eval(model->expr, inputs);
        out[i] = isfinite(result) ? result : NAN;
    }
}

static double change(const ExpressionModel *model, double from, double to)
{
    return transform_cost(&model->scale, to) - transform_cost(&model->scale, from);
}

/* The widening is the held-out error over what the metrics' would add up to if independent. */
static void hold_out(ExpressionModel *model, const TrainingData *data)
{
    const Points *points = data->runs->points;
    size_t n = model->metrics->len, count = points->count;
    g_autofree double *predicted = g_new(double, n *count), *alone = g_new(double, count);
    g_autofree double *rest = g_new0(double, count);
    for (size_t m = 0; m < n; m++) {
        g_autofree double *own = surrogate_held_out(model->metrics->pdata[m]);
        memcpy(predicted + m * count, own, count * sizeof *own);
    }
    evaluate(model, points, predicted, n, NULL, model->held_out);
    for (size_t m = 0; m < n; m++) {
        g_autofree double *measured = runs_response(
            data->runs, data->space, surrogate_response(model->metrics->pdata[m]), NULL);
        evaluate(model, points, predicted, m, measured, alone);
        for (size_t i = 0; i < count; i++)
            rest[i] = hypot(rest[i], change(model, model->held_out[i], alone[i]));
    }
    double seen = 0, independent = 0;
    for (size_t i = 0; i < count; i++) {
        double error = change(model, model->held_out[i], data->values[i]);
        seen += isfinite(error + rest[i]) ? fabs(error) : 0;
        independent += isfinite(error + rest[i]) ? rest[i] : 0;
    }
    model->widening = independent > 0 ? CLAMP(seen / independent, 1, sqrt(n)) : 1;
}

void *expression_model_new(const TrainingData *data, GPtrArray *metrics)
{
    const Space *space = data->space;
    g_autofree const char **names = g_new(const char *, metrics->len + space->n_variables + 1);
    for (size_t m = 0; m < metrics->len; m++) {
        const char *name = surrogate_response(metrics->pdata[m]);
        names[m] = name ? name : space->objective;
    }
    memcpy(names + metrics->len, space->names, (space->n_variables + 1) * sizeof *names);
    ExpressionModel *model = g_new(ExpressionModel, 1);
    *model = (ExpressionModel){space,
                               data->scale,
                               g_ptr_array_ref(metrics),
                               expr_compile(data->spec->response, names, NULL),
                               1,
                               data->runs->count,
                               g_new(double, data->runs->count)};
    hold_out(model, data);
    return model;
}

static void destroy(void *data)
{
    ExpressionModel *model = data;
    g_ptr_array_unref(model->metrics);
    expr_free(model->expr);
    g_free(model->held_out);
    g_free(model);
}

static double *metric_means(const ExpressionModel *model, const Points *points)
{
    double *means = g_new(double, model->metrics->len * points->count);
    for (size_t m = 0; m < model->metrics->len; m++)
        surrogate_mean(model->metrics->pdata[m], points, means + m * points->count);
    return means;
}

static void mean(const void *data, const Points *points, double *out)
{
    g_autofree double *means = metric_means(data, points);
    evaluate(data, points, means, SIZE_MAX, NULL, out);
}

/* Each metric in turn moves to the ends of its interval. Falls and rises add in quadrature. */
static void predict(const void *data, const Points *points, Prediction *out)
{
    const ExpressionModel *model = data;
    size_t n = model->metrics->len, count = points->count;
    g_autofree double *centres = g_new(double, n *count), *ends = g_new(double, 2 * n * count);
    for (size_t m = 0; m < n; m++) {
        surrogate_predict(model->metrics->pdata[m], points, out);
        for (size_t i = 0; i < count; i++) {
            centres[m * count + i] = out[i].predicted;
            ends[2 * m * count + i] = out[i].lower;
            ends[(2 * m + 1) * count + i] = out[i].upper;
        }
    }
    g_autofree double *centre = g_new(double, count);
    evaluate(model, points, centres, n, NULL, centre);
    for (size_t end = 0; end < 2 * n; end++)
        evaluate(model, points, centres, end / 2, ends + end * count, ends + end * count);
    for (size_t i = 0; i < count; i++) {
        double below = 0, above = 0, middle = transform_cost(&model->scale, centre[i]);
        for (size_t end = 0; end < 2 * n; end++) {
            double step = model->widening * change(model, centre[i], ends[end * count + i]);
            below = hypot(below, step > 0 ? 0 : step);
            above = hypot(above, step < 0 ? 0 : step);
        }
        out[i] = (Prediction){centre[i], transform_value(&model->scale, middle - below),
                              transform_value(&model->scale, middle + above)};
    }
}

static double *covariance(const void *data, const Points *points, double *noise)
{
    const ExpressionModel *model = data;
    const double step = 1e-4;
    size_t count = points->count;
    g_autofree double *means = metric_means(model, points), *centre = g_new(double, count);
    g_autofree double *slopes = g_new(double, count), *own_noise = g_new(double, count);
    evaluate(model, points, means, SIZE_MAX, NULL, centre);
    double *sum = g_new0(double, count *count);
    for (size_t m = 0; m < model->metrics->len; m++) {
        const Surrogate *metric = model->metrics->pdata[m];
        const ResponseTransform *scale = surrogate_scale(metric);
        g_autofree double *own = surrogate_covariance(metric, points, own_noise);
        for (size_t i = 0; i < count; i++)
            slopes[i] = transform_value(scale, transform_cost(scale, means[m * count + i]) + step);
        evaluate(model, points, means, m, slopes, slopes);
        for (size_t i = 0; i < count; i++) {
            slopes[i] = model->widening * change(model, centre[i], slopes[i]) / step;
            slopes[i] = isfinite(slopes[i]) ? slopes[i] : 0;
            noise[i] = (m ? noise[i] : 0) + own_noise[i] * slopes[i] * slopes[i];
        }
        for (size_t i = 0; i < count * count; i++)
            sum[i] += own[i] * slopes[i / count] * slopes[i % count];
    }
    return sum;
}

static double *held_out(const void *data)
{
    const ExpressionModel *model = data;
    return g_memdup2(model->held_out, model->n_runs * sizeof(double));
}

/* Shares of different metrics' variances do not compare. */
static GArray *terms(const void *data)
{
    const ExpressionModel *model = data;
    return model->metrics->len == 1 ? surrogate_terms(model->metrics->pdata[0]) : NULL;
}

const ModelType model_expression = {.free = destroy,
                                    .predict = predict,
                                    .mean = mean,
                                    .held_out = held_out,
                                    .covariance = covariance,
                                    .terms = terms};
