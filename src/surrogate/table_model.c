#include "surrogate/table_model.h"

#include "models/network.h"
#include "surrogate/risk.h"
#include "surrogate/traits.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MANY_PROBLEMS = 16, /* with so many, a member is kept from whole problems, not single points */
    MOST_OWN = 32,      /* of a problem's own measurements, the best this many correct it */
};

/* Slow points matter little: a point's weight is 1 / (1 + this * its cost above its leader's). */
#define INDIFFERENCE 5

/* Of the errors within a problem, the members' disagreement accounts for most. The rest is this
 * share of their variance; it is partly common to points whose traits are within about LENGTH. */
#define UNSEEN 0.3
#define COMMON 0.85
#define LENGTH 5

struct TableModel {
    const Observations *observations;
    Traits *traits;
    size_t width; /* the traits, and with prior runs one more input that marks them */
    Network *network;
    Risk *risk;
    /* Standard deviations of the errors on runs left out: what a problem's points share, and the
     * rest. */
    double level, within;
    double stranger; /* what to add for an unmeasured problem, if no whole problem was left out */
};

/* The rows to fit: the standings of the evidence, then those of the prior. */
typedef struct {
    Points *points;
    double *cost, *weight;
    size_t *group, *fold;
    size_t groups;
} Training;

static void add_rows(Training *training, const Observations *observations, double say)
{
    const Ranking *ranking = observations->ranking;
    bool by_problem = observations->problems->count >= MANY_PROBLEMS;
    for (size_t p = 0; p < observations->problems->count; p++, training->groups++)
        for (size_t i = ranking->first[p]; i < ranking->first[p + 1]; i++) {
            size_t row = points_append(training->points, points_row(observations->points, i));
            double behind = observations->cost[i] - observations->cost[ranking->first[p]];
            training->cost[row] = observations->cost[i];
            training->weight[row] = say / (1 + INDIFFERENCE * behind);
            training->group[row] = training->groups;
            training->fold[row] = (by_problem ? p : i) % NETWORK_MEMBERS;
        }
}

/* The network's inputs for POINTS, of which those from PRIOR on are prior runs. */
static float *inputs(const TableModel *model, const Points *points, size_t prior)
{
    float *x = traits_of_points(model->traits, points);
    size_t width = traits_width(model->traits);
    if (model->width == width)
        return x;
    x = g_renew(float, x, points->count * model->width + 1);
    for (size_t i = points->count; i--;) {
        memmove(x + i * model->width, x + i * width, width * sizeof *x);
        x[i * model->width + width] = i >= prior;
    }
    return x;
}

static double *members_of(const TableModel *model, const float *x, size_t rows)
{
    double *members = g_new(double, (rows * NETWORK_MEMBERS) + 1);
    network_predict(model->network, x, rows, members);
    return members;
}

/* Set the sizes of the errors from the first ROWS rows, each predicted by the member that never
 * saw it. Both start from a guess that is worth a few rows. */
static void calibrate(TableModel *model, const NetworkData *data, size_t rows)
{
    const double guess = 0.2, worth = 2;
    g_autofree double *members = members_of(model, data->x, rows), *error = g_new(double, rows + 1);
    double level = worth * guess, within = worth * guess, problems = worth, freedom = worth;
    for (size_t first = 0, end = 0; first < rows; first = end) {
        for (; end < rows && data->group[end] == data->group[first]; end++)
            error[end] = data->y[end] - members[end * NETWORK_MEMBERS + data->fold[end]];
        size_t count = end - first;
        double mean = gsl_stats_wmean(data->weight + first, 1, error + first, 1, count);
        level += fabs(mean);
        problems++;
        for (size_t i = first; i < end && count > 1; i++) {
            within += data->weight[i] * fabs(error[i] - mean) * sqrt(count / (count - 1.0));
            freedom += data->weight[i];
        }
    }
    model->level = sqrt(M_PI_2) * level / problems;
    model->within = sqrt(M_PI_2) * within / freedom;
}

/* The standard deviation of the leaders of fewer than MANY_PROBLEMS; NaN unless there are two. */
static double spread_of_leaders(const Observations *observations)
{
    double cost[MANY_PROBLEMS];
    size_t count = observations->problems->count;
    for (size_t p = 0; p < count; p++)
        cost[p] = observations->cost[observations->ranking->first[p]];
    return count > 1 ? gsl_stats_sd(cost, 1, count) : NAN;
}

TableModel *table_model_fit(const Observations *observations, const Observations *prior,
                            uint64_t seed)
{
    size_t own = observations->ranking->count, rows = own + (prior ? prior->ranking->count : 0);
    g_autoptr(Points) points = points_new(observations->space->n_parameters);
    g_autofree double *cost = g_new(double, rows), *weight = g_new(double, rows);
    g_autofree size_t *group = g_new(size_t, rows), *fold = g_new(size_t, rows);
    Training training = {points, cost, weight, group, fold, 0};
    add_rows(&training, observations, 1);
    if (prior)
        add_rows(&training, prior, 0.5 * fmin(1, (own + 100.0) / (rows - own + 1.0)));

    /* Another device, or another unit, shifts every cost. */
    double shift = own && rows > own
                       ? gsl_stats_mean(cost, 1, own) - gsl_stats_mean(cost + own, 1, rows - own)
                       : 0;
    for (size_t i = own; i < rows; i++)
        cost[i] += shift;

    TableModel *model = g_new0(TableModel, 1);
    model->observations = observations;
    model->traits = traits_new(observations->space, points, cost);
    model->width = traits_width(model->traits) + (rows > own && own > 0);
    g_autofree float *x = inputs(model, points, own);
    NetworkData data = {rows, model->width, x, cost, weight, group, fold, false};
    model->network = network_fit(&data, seed);
    model->risk = risk_fit(observations, seed);
    calibrate(model, &data, own);
    model->stranger =
        observations->problems->count < MANY_PROBLEMS ? spread_of_leaders(observations) : 0;
    return model;
}

void table_model_free(TableModel *model)
{
    if (!model)
        return;
    traits_free(model->traits);
    network_free(model->network);
    risk_free(model->risk);
    g_free(model);
}

/* The network has already bent towards a problem's own runs, so they narrow the belief more than
 * they should: the error within problems is added in full. The errors are those of single members,
 * which the ensemble beats by about a quarter: hence 1.5 standard deviations and not 2. */
double table_model_reach(const TableModel *model, double spread, bool measured)
{
    return 1.5 * hypot(hypot(spread, model->within), measured ? 0 : model->stranger);
}

void table_model_score(const void *data, const Points *points, double *cost)
{
    const TableModel *model = data;
    g_autofree float *x = inputs(model, points, points->count);
    g_autofree double *members = members_of(model, x, points->count);
    for (size_t i = 0; i < points->count; i++)
        cost[i] = network_mean(members + i * NETWORK_MEMBERS);
    risk_penalise(model->risk, points, cost);
}

/* ---- One problem's errors, as a Gaussian process ---- */

typedef struct {
    const TableModel *model;
    const float *x;
    const double *members; /* less their mean */
} Errors;

/* Points err alike as far as the members disagree alike about them, and as their traits are near.
 */
static double error_covariance(const Errors *errors, size_t a, size_t b)
{
    const TableModel *model = errors->model;
    double disagreement = 0;
    for (size_t m = 0; m < NETWORK_MEMBERS; m++)
        disagreement +=
            errors->members[a * NETWORK_MEMBERS + m] * errors->members[b * NETWORK_MEMBERS + m];
    float distance = 0;
#pragma omp simd reduction(+ : distance)
    for (size_t j = 0; j < model->width; j++) {
        float gap = errors->x[a * model->width + j] - errors->x[b * model->width + j];
        distance += gap * gap;
    }
    double nearness = a == b ? 1 : COMMON * exp(-sqrt((double)distance) / LENGTH);
    return model->level * model->level + UNSEEN * model->within * model->within * nearness +
           disagreement / (NETWORK_MEMBERS - 1);
}

/* The first COLUMNS columns of the Cholesky factor of the covariance of ROWS points. */
static double *factor(const Errors *errors, size_t rows, size_t columns)
{
    double *root = g_new0(double, (rows * columns) + 1);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < MIN(i + 1, columns); j++) {
            double rest = error_covariance(errors, i, j);
            for (size_t k = 0; k < j; k++)
                rest -= root[i * columns + k] * root[j * columns + k];
            root[i * columns + j] = i == j ? sqrt(rest) : rest / root[j * columns + j];
        }
    return root;
}

Posterior *table_model_posterior(const TableModel *model, const Points *points, bool joint)
{
    const Observations *observations = model->observations;
    size_t first, own = observations_of_problem(observations, points->values, &first);
    own = MIN(own, MOST_OWN);
    size_t count = points->count, rows = own + count, columns = joint ? rows : own;
    g_autoptr(Points) all = points_new(points->width);
    for (size_t i = 0; i < rows; i++)
        points_append(all, i < own ? points_row(observations->points, first + i)
                                   : points_row(points, i - own));
    g_autofree float *x = inputs(model, all, rows);
    g_autofree double *members = members_of(model, x, rows), *mean = g_new0(double, rows);
    for (size_t i = 0; i < rows; i++) {
        mean[i] = network_mean(members + i * NETWORK_MEMBERS);
        for (size_t m = 0; m < NETWORK_MEMBERS; m++)
            members[i * NETWORK_MEMBERS + m] -= mean[i];
    }

    Errors errors = {model, x, members};
    g_autofree double *root = factor(&errors, rows, columns);
    Posterior *posterior = g_new(Posterior, 1);
    *posterior = (Posterior){count, g_new(double, count), g_new(double, count),
                             g_new0(double, count), joint ? g_new(double, (count * count)) : NULL};
    double surprise[MOST_OWN]; /* of each measurement given those before, in standard deviations */
    for (size_t i = 0; i < rows; i++) {
        const double *row = root + i * columns;
        double variance = error_covariance(&errors, i, i);
        for (size_t k = 0; k < MIN(i, own); k++) {
            mean[i] += row[k] * surprise[k];
            variance -= row[k] * row[k];
        }
        if (i < own) {
            surprise[i] = (observations->cost[first + i] - mean[i]) / row[i];
            continue;
        }
        posterior->mean[i - own] = mean[i];
        posterior->spread[i - own] = sqrt(variance);
        if (joint)
            memcpy(posterior->root + (i - own) * count, row + own, count * sizeof *row);
    }
    risk_penalise(model->risk, points, posterior->penalty);
    return posterior;
}

void posterior_free(Posterior *posterior)
{
    if (!posterior)
        return;
    g_free(posterior->mean);
    g_free(posterior->spread);
    g_free(posterior->penalty);
    g_free(posterior->root);
    g_free(posterior);
}
