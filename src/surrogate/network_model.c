/* The model for many problems: a deep ensemble, fitted mainly to the differences between points of
 * one problem. A Gaussian process on a problem's own residuals then corrects its predictions. */
#include "models/blas.h"
#include "models/cholesky.h"
#include "models/network.h"
#include "models/priors.h"
#include "surrogate/network_inputs.h"
#include "surrogate/paddings.h"
#include "surrogate/training_set.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MOST_OWN = 32, /* of a problem's own measurements, the best this many correct it */
    CHUNK = 1024
};

typedef struct {
    TrainingSet *set;
    Encoding *encoding;
    GArray *columns;
    size_t width; /* the columns, and with prior runs one more that marks them */
    Network *network;
    Points *own;   /* the set's points by problem, the best first */
    double *own_y; /* likewise */
    size_t *first; /* problem p has those from first[p] up to first[p + 1] */
    double *held_out;
    /* Standard deviations of the held-out errors: what a problem's points share, and the rest. */
    double level, within;
    double stranger; /* what to add for an unmeasured problem, if no whole problem was held out */
} NetworkModel;

/* ---- Fitting ---- */

/* The rows to fit: those of the training set, then those of the prior runs. */
typedef struct {
    size_t count, groups;
    const Value **points;
    double *y, *weight;
    size_t *group, *fold;
} Rows;

static void rows_clear(Rows *rows)
{
    g_free(rows->points);
    g_free(rows->y);
    g_free(rows->weight);
    g_free(rows->group);
    g_free(rows->fold);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

/* Append SET, with Y shifted by SHIFT. SIGN is 1 if less is better, -1 if more is, or else 0. */
static void add_rows(Rows *rows, const TrainingSet *set, int sign, double weight, double shift)
{
    g_autofree double *best = g_new(double, set->problems->count);
    for (size_t p = 0; p < set->problems->count; p++)
        best[p] = INFINITY;
    for (size_t i = 0; i < set->count; i++)
        best[set->problem[i]] = fmin(best[set->problem[i]], sign * set->y[i]);
    bool by_problem = set->problems->count >= MANY_PROBLEMS;
    for (size_t i = 0; i < set->count; i++, rows->count++) {
        size_t row = rows->count, p = set->problem[i];
        rows->points[row] = set->points[i];
        rows->y[row] = set->y[i] + shift;
        rows->weight[row] = weight / (1 + NETWORK_INDIFFERENCE * (sign * set->y[i] - best[p]));
        rows->group[row] = rows->groups + p;
        rows->fold[row] = (by_problem ? p : i) % NETWORK_MEMBERS;
    }
    rows->groups += set->problems->count;
}

static Rows rows_new(const TrainingData *data, const TrainingSet *set)
{
    const Runs *runs = data->spec->prior;
    g_autoptr(TrainingSet) prior =
        runs ? training_set_new(&(TrainingData){data->space, runs, runs->objective,
                                                transform_of_metric(runs->objective, runs->count),
                                                data->sign, data->spec})
             : NULL;
    size_t room = set->count + (prior ? prior->count : 0);
    Rows rows = {.points = g_new(const Value *, room),
                 .y = g_new(double, room),
                 .weight = g_new(double, room),
                 .group = g_new(size_t, room),
                 .fold = g_new(size_t, room)};
    add_rows(&rows, set, data->sign, 1, 0);
    if (room > set->count) /* another device, or another unit, shifts every value */
        add_rows(&rows, prior, data->sign,
                 NETWORK_PRIOR_WEIGHT * fmin(1, (set->count + 100.0) / (prior->count + 1.0)),
                 gsl_stats_mean(set->y, 1, set->count) - gsl_stats_mean(prior->y, 1, prior->count));
    return rows;
}

static void sort_own(NetworkModel *model, int sign)
{
    const TrainingSet *set = model->set;
    size_t problems = set->problems->count;
    g_autofree size_t *by_y = g_new(size_t, set->count), *order = g_new(size_t, set->count);
    gsl_sort_index(by_y, set->y, 1, set->count);
    size_t *first = model->first = g_new0(size_t, problems + 1);
    for (size_t i = 0; i < set->count; i++)
        first[set->problem[i]]++;
    for (size_t p = 0; p < problems; p++)
        first[p + 1] += first[p];
    for (size_t i = 0; i < set->count; i++) { /* from the worst, filling each problem backwards */
        size_t row = by_y[sign < 0 ? i : set->count - 1 - i];
        order[--first[set->problem[row]]] = row;
    }
    model->own = points_new(model->encoding->space->n_parameters);
    model->own_y = g_new(double, set->count);
    for (size_t i = 0; i < set->count; i++)
        model->own_y[points_append(model->own, set->points[order[i]])] = set->y[order[i]];
}

/* Predict each row of the set by the member that never saw it, and set the sizes of the errors.
 * Both start from a guess that is worth a few rows. */
static void calibrate(NetworkModel *model, const NetworkData *data)
{
    const TrainingSet *set = model->set;
    size_t problems = set->problems->count;
    model->held_out = g_new(double, set->count);
    g_autofree double *mean = g_new0(double, problems), *total = g_new0(double, problems);
    g_autofree double *members = g_new(double, (size_t)CHUNK *NETWORK_MEMBERS);
    for (size_t i = 0; i < set->count; i++) {
        if (i % CHUNK == 0)
            network_predict(model->network, data->x + i * data->width, MIN(CHUNK, set->count - i),
                            members);
        model->held_out[i] = members[i % CHUNK * NETWORK_MEMBERS + data->fold[i]];
        mean[set->problem[i]] += data->weight[i] * (set->y[i] - model->held_out[i]);
        total[set->problem[i]] += data->weight[i];
    }
    const double guess = 0.2, worth = 2;
    double level = worth * guess, within = worth * guess, freedom = worth;
    for (size_t p = 0; p < problems; p++)
        level += fabs(mean[p] /= total[p]);
    for (size_t i = 0; i < set->count; i++) {
        size_t p = set->problem[i], count = model->first[p + 1] - model->first[p];
        if (count > 1) {
            within += data->weight[i] * fabs(set->y[i] - model->held_out[i] - mean[p]) *
                      sqrt(count / (count - 1.0));
            freedom += data->weight[i];
        }
    }
    model->level = sqrt(M_PI_2) * level / (problems + worth);
    model->within = sqrt(M_PI_2) * within / freedom;
    if (problems >= MANY_PROBLEMS)
        return;
    for (size_t p = 0; p < problems; p++)
        mean[p] = model->own_y[model->first[p]];
    model->stranger = problems > 1 ? gsl_stats_sd(mean, 1, problems) : NAN;
}

static void *fit(const TrainingData *data, GError **error G_GNUC_UNUSED)
{
    NetworkModel *model = g_new0(NetworkModel, 1);
    const TrainingSet *set = model->set = training_set_new(data);
    g_auto(Rows) rows = rows_new(data, set);
    model->encoding = encoding_new(data->space);
    paddings_add(model->encoding, rows.points, rows.group, rows.y, rows.count);
    model->columns = network_columns(model->encoding, rows.points, rows.count);
    size_t width = model->width = model->columns->len + (rows.count > set->count);

    g_autofree float *x = g_new(float, rows.count *width + 1);
    for (size_t i = 0; i < rows.count; i++) {
        Points point = {data->space->n_parameters, 1, .values = (Value *)rows.points[i]};
        network_inputs(model->encoding, model->columns, &point, x + i * width, width);
        if (width > model->columns->len)
            x[i * width + width - 1] = i >= set->count;
    }
    NetworkData training = {rows.count, width, x, rows.y, rows.weight, rows.group, rows.fold};
    model->network = network_fit(&training, data->spec->seed);
    sort_own(model, data->sign);
    calibrate(model, &training);
    return model;
}

static void destroy(void *data)
{
    NetworkModel *model = data;
    training_set_free(model->set);
    encoding_free(model->encoding);
    g_array_unref(model->columns);
    network_free(model->network);
    points_free(model->own);
    g_free(model->own_y);
    g_free(model->first);
    g_free(model->held_out);
    g_free(model);
}

/* ---- Predicting ---- */

/* Points on their way through the networks. */
typedef struct {
    size_t count;
    float *x;
    double *mean;
    double *offsets; /* of each member from that */
} Batch;

static Batch batch_new(const NetworkModel *model, const Points *points)
{
    size_t count = points->count;
    Batch batch = {count, g_new0(float, count * model->width + 1), g_new(double, count + 1),
                   g_new(double, (count * NETWORK_MEMBERS) + 1)};
    network_inputs(model->encoding, model->columns, points, batch.x, model->width);
    network_predict(model->network, batch.x, count, batch.offsets);
    for (size_t i = 0; i < count; i++) {
        batch.mean[i] = network_mean(batch.offsets + i * NETWORK_MEMBERS);
        for (size_t m = 0; m < NETWORK_MEMBERS; m++)
            batch.offsets[i * NETWORK_MEMBERS + m] -= batch.mean[i];
    }
    return batch;
}

static void batch_clear(Batch *batch)
{
    g_free(batch->x);
    g_free(batch->mean);
    g_free(batch->offsets);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

/* The kernel for the residuals of two points of one problem: a constant, the ensemble's covariance
 * between them, and an exponential in the distance of their inputs. */
static double kernel(const NetworkModel *model, const Batch *a, size_t i, const Batch *b, size_t k)
{
    double ensemble = 0;
    for (size_t m = 0; m < NETWORK_MEMBERS; m++)
        ensemble += a->offsets[i * NETWORK_MEMBERS + m] * b->offsets[k * NETWORK_MEMBERS + m];
    float distance = 0;
#pragma omp simd reduction(+ : distance)
    for (size_t j = 0; j < model->width; j++) {
        float gap = a->x[i * model->width + j] - b->x[k * model->width + j];
        distance += gap * gap;
    }
    double nearness =
        a == b && i == k ? 1 : RESIDUAL_COMMON * exp(-sqrt((double)distance) / RESIDUAL_LENGTH);
    return model->level * model->level + RESIDUAL_SHARE * model->within * model->within * nearness +
           ensemble / (NETWORK_MEMBERS - 1);
}

/* Move the means of BATCH, whose points are of the problem at POINT, by that problem's *OWN
 * residuals. Returns a row of *OWN numbers for each point, whose products are the covariance that
 * those explain. */
static double *condition(const NetworkModel *model, const Value *point, Batch *batch, size_t *own)
{
    ssize_t p = points_find(model->set->problems, point);
    size_t n = *own = p < 0 ? 0 : MIN(model->first[p + 1] - model->first[p], MOST_OWN);
    double *white = g_new0(double, batch->count *n + 1);
    if (!n)
        return white;
    Points points = points_part(model->own, model->first[p], n);
    g_auto(Batch) measured = batch_new(model, &points);
    double root[MOST_OWN * MOST_OWN], residuals[MOST_OWN], surprise[MOST_OWN], cross[MOST_OWN];
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k <= i; k++)
            root[i * n + k] = kernel(model, &measured, i, &measured, k);
        residuals[i] = model->own_y[model->first[p] + i] - measured.mean[i];
    }
    bool definite;
    BLAS_ALONE
    definite = cholesky_inverse_root(root, n, n);
    for (size_t k = 0; definite && k < n; k++)
        surprise[k] = cblas_ddot(k + 1, root + k * n, 1, residuals, 1);
    for (size_t i = 0; definite && i < batch->count; i++)
        for (size_t k = 0; k < n; k++) {
            cross[k] = kernel(model, batch, i, &measured, k);
            white[i * n + k] = cblas_ddot(k + 1, root + k * n, 1, cross, 1);
            batch->mean[i] += white[i * n + k] * surprise[k];
        }
    return white;
}

/* The rows of POINTS from FIRST on that are of one problem, at most MOST. */
static Points next_problem(const NetworkModel *model, const Points *points, size_t first,
                           size_t most)
{
    size_t count = 1, width = model->encoding->space->n_problem;
    while (count < MIN(points->count - first, most) &&
           !point_compare(points_row(points, first), points_row(points, first + count), width))
        count++;
    return points_part(points, first, count);
}

/* The networks have already bent towards a problem's own runs, so those narrow the posterior more
 * than they should: the error within problems is added in full. */
static void predict(const void *data, const Points *points, Prediction *out)
{
    const NetworkModel *model = data;
    const ResponseTransform *scale = &model->set->scale;
    for (size_t first = 0, own; first < points->count;) {
        Points part = next_problem(model, points, first, CHUNK);
        g_auto(Batch) batch = batch_new(model, &part);
        g_autofree double *white = condition(model, part.values, &batch, &own);
        for (size_t i = 0; i < part.count; i++) {
            double variance = kernel(model, &batch, i, &batch, i) -
                              cblas_ddot(own, white + i * own, 1, white + i * own, 1);
            double margin = NETWORK_REACH * sqrt(variance + model->within * model->within +
                                                 (own ? 0 : model->stranger * model->stranger));
            out[first++] = (Prediction){transform_value(scale, batch.mean[i]),
                                        transform_value(scale, batch.mean[i] - margin),
                                        transform_value(scale, batch.mean[i] + margin)};
        }
    }
}

/* Without the correction, which would cost several times as much. */
static void mean(const void *data, const Points *points, double *out)
{
    const NetworkModel *model = data;
    for (size_t first = 0; first < points->count; first += CHUNK) {
        Points part = points_part(points, first, CHUNK);
        g_auto(Batch) batch = batch_new(model, &part);
        for (size_t i = 0; i < part.count; i++)
            out[first + i] = transform_value(&model->set->scale, batch.mean[i]);
    }
}

/* Points err together only where they are of one problem, and side by side. */
static double *covariance(const void *data, const Points *points, double *noise)
{
    const NetworkModel *model = data;
    size_t count = points->count;
    double *matrix = g_new0(double, count *count);
    for (size_t first = 0, own; first < count;) {
        Points part = next_problem(model, points, first, count);
        g_auto(Batch) batch = batch_new(model, &part);
        g_autofree double *white = condition(model, part.values, &batch, &own);
        double *block = matrix + first * (count + 1);
        for (size_t i = 0; i < part.count; i++) {
            noise[first++] = model->set->repeat + model->within * model->within;
            for (size_t k = 0; k <= i; k++)
                block[i * count + k] = block[k * count + i] =
                    kernel(model, &batch, i, &batch, k) -
                    cblas_ddot(own, white + i * own, 1, white + k * own, 1);
        }
    }
    return matrix;
}

static double *held_out(const void *data)
{
    const NetworkModel *model = data;
    return training_set_by_run(model->set, model->held_out);
}

const ModelType model_network = {.name = NETWORK_MODEL,
                                 .fit = fit,
                                 .free = destroy,
                                 .predict = predict,
                                 .mean = mean,
                                 .held_out = held_out,
                                 .covariance = covariance};
