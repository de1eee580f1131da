#include "models/network.h"

#include "base/random.h"
#include "models/priors.h"
#include "models/simd.h"

#include <gsl/gsl_randist.h>
#include <math.h>

enum {
    UNITS = 32, /* in each hidden layer */
    BATCH = 32, /* rows in a step of training */
    PIECE = 8,  /* rows of one group that stay together in a batch */
    TILE = 4,   /* rows that multiply() keeps in registers */
};

typedef float Layer[UNITS];

/* A member's weights are a matrix of layers: these rows, then one for each input. */
enum { BIAS_1, BIAS_2, OUTPUT, BIAS_OUTPUT, HIDDEN, INPUTS = HIDDEN + UNITS };

struct Network {
    size_t width;
    size_t size; /* layers in a member: the width is rounded up to whole tiles */
    double centre;
    Layer *weights[NETWORK_MEMBERS];
};

/* A batch on its way through a member. */
typedef struct {
    Layer first[BATCH];
    Layer second[BATCH];
    float out[BATCH];
} Pass;

/* C = A B, where A(r, i) is at A[r * ROW_STEP + i * INNER_STEP] and ROWS is whole tiles. */
VECTORISED static void multiply(const float *a, size_t row_step, size_t inner_step, size_t rows,
                                size_t inner, const float *b, float *c)
{
    for (size_t r = 0; r < rows; r += TILE) {
        Layer sum[TILE] = {{0}};
        for (size_t i = 0; i < inner; i++)
#pragma GCC unroll 4
            for (size_t t = 0; t < TILE; t++) {
                float factor = a[(r + t) * row_step + i * inner_step];
#pragma GCC unroll 32
                for (size_t u = 0; u < UNITS; u++)
                    sum[t][u] += factor * b[i * UNITS + u];
            }
        memcpy(c + r * UNITS, sum, sizeof sum);
    }
}

VECTORISED static void activate(Layer *restrict layers, size_t rows, const float *restrict bias)
{
    for (size_t r = 0; r < rows; r++)
        for (size_t u = 0; u < UNITS; u++) {
            float sum = layers[r][u] + bias[u];
            layers[r][u] = sum > 0 ? sum : 0;
        }
}

/* X is ROWS, which are whole tiles, STRIDE apart. */
VECTORISED static void forward(Layer *weights, const float *x, size_t rows, size_t width,
                               size_t stride, Pass *pass)
{
    multiply(x, stride, 1, rows, width, weights[INPUTS], *pass->first);
    activate(pass->first, rows, weights[BIAS_1]);
    multiply(*pass->first, UNITS, 1, rows, UNITS, weights[HIDDEN], *pass->second);
    activate(pass->second, rows, weights[BIAS_2]);
    for (size_t r = 0; r < rows; r++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t u = 0; u < UNITS; u++)
            sum += pass->second[r][u] * weights[OUTPUT][u];
        pass->out[r] = sum + weights[BIAS_OUTPUT][0];
    }
}

/* The loss's GRADIENT by the weights, from its SLOPE by each row's output. */
VECTORISED static void backward(Layer *restrict weights, const float *x, size_t stride,
                                const Pass *restrict pass, const float *restrict slope,
                                Layer *restrict gradient)
{
    Layer second[BATCH], first[BATCH], transposed[UNITS];
    memset(gradient, 0, HIDDEN * sizeof(Layer));
    for (size_t r = 0; r < BATCH; r++) {
        gradient[BIAS_OUTPUT][0] += slope[r];
        for (size_t u = 0; u < UNITS; u++) {
            float through = slope[r] * weights[OUTPUT][u];
            second[r][u] = pass->second[r][u] > 0 ? through : 0;
            gradient[OUTPUT][u] += slope[r] * pass->second[r][u];
            gradient[BIAS_2][u] += second[r][u];
        }
    }
    for (size_t i = 0; i < UNITS; i++)
        for (size_t u = 0; u < UNITS; u++)
            transposed[u][i] = weights[HIDDEN + i][u];
    multiply(*second, UNITS, 1, BATCH, UNITS, *transposed, *first);
    for (size_t r = 0; r < BATCH; r++)
        for (size_t u = 0; u < UNITS; u++) {
            first[r][u] = pass->first[r][u] > 0 ? first[r][u] : 0;
            gradient[BIAS_1][u] += first[r][u];
        }
    multiply(*pass->first, 1, UNITS, UNITS, BATCH, *second, gradient[HIDDEN]);
    multiply(x, 1, stride, stride, BATCH, *first, gradient[INPUTS]);
}

/* A step of Adam, with the weights' decay kept apart from it. */
VECTORISED static void update(float *restrict weights, const float *restrict gradient,
                              float *restrict mean, float *restrict square, size_t count,
                              float rate, float decay)
{
    /* Keeps what belongs to idle units away from subnormal numbers, which are slow. */
    const float floor = 1e-12F;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float g = gradient[i] + floor;
        mean[i] += 0.1F * (g - mean[i]);
        square[i] += 0.01F * (g * g - square[i]);
        weights[i] -= rate * (mean[i] / (sqrtf(square[i]) + 1e-5F) + decay * weights[i]);
    }
}

/* The training rows of one member, dealt out endlessly with those of a group side by side. */
typedef struct {
    const NetworkData *data;
    gsl_rng *rng;
    size_t count;
    size_t *rows;   /* by group */
    GArray *pieces; /* of Piece */
    size_t piece, within;
} BatchSampler;

typedef struct {
    size_t first, count;
    size_t whole; /* in the first piece of a group, how many rows the group has */
} Piece;

static size_t group_of(const NetworkData *data, size_t row)
{
    return data->group ? data->group[row] : row;
}

static int compare_groups(const void *left, const void *right, void *data)
{
    size_t a = group_of(data, *(const size_t *)left), b = group_of(data, *(const size_t *)right);
    return (a > b) - (a < b);
}

static void sampler_fill(BatchSampler *sampler, size_t member)
{
    const NetworkData *data = sampler->data;
    for (size_t i = 0; i < data->rows; i++)
        if (data->fold[i] != member)
            sampler->rows[sampler->count++] = i;
    if (!sampler->count)
        sampler->rows[sampler->count++] = 0;
    qsort_r(sampler->rows, sampler->count, sizeof(size_t), compare_groups, (void *)data);
    for (size_t first = 0, end = 0; first < sampler->count; first = end) {
        while (end < sampler->count &&
               group_of(data, sampler->rows[end]) == group_of(data, sampler->rows[first]))
            end++;
        for (size_t at = first; at < end; at += PIECE) {
            Piece piece = {at, MIN(PIECE, end - at), at == first ? end - first : 0};
            g_array_append_val(sampler->pieces, piece);
        }
    }
    sampler->piece = sampler->pieces->len;
}

static size_t sampler_next(BatchSampler *sampler)
{
    Piece *pieces = (Piece *)sampler->pieces->data;
    if (sampler->piece == sampler->pieces->len) {
        for (size_t i = 0; i < sampler->pieces->len; i++)
            if (pieces[i].whole > PIECE)
                gsl_ran_shuffle(sampler->rng, sampler->rows + pieces[i].first, pieces[i].whole,
                                sizeof(size_t));
        gsl_ran_shuffle(sampler->rng, pieces, sampler->pieces->len, sizeof *pieces);
        sampler->piece = 0;
    }
    size_t row = sampler->rows[pieces[sampler->piece].first + sampler->within++];
    if (sampler->within == pieces[sampler->piece].count) {
        sampler->piece++;
        sampler->within = 0;
    }
    return row;
}

/* The slope of a loss that is quadratic near zero and linear far from it. */
static double robust(double error, double knee)
{
    return error / sqrt(error * error + knee * knee);
}

static double weight_of(const NetworkData *data, size_t row)
{
    return data->weight ? data->weight[row] : 1;
}

/* The loss's slope by each output. Neighbours of one group are judged by their differences. */
static void loss_slope(const NetworkData *data, double centre, const size_t *rows, const float *out,
                       float *slope)
{
    for (size_t first = 0, end = 0; first < BATCH; first = end) {
        double error[BATCH], total = 0, level = 0, pull = 0;
        for (; end < BATCH && group_of(data, rows[end]) == group_of(data, rows[first]); end++) {
            error[end] = centre + out[end] - data->y[rows[end]];
            total += weight_of(data, rows[end]);
            level += weight_of(data, rows[end]) * error[end];
        }
        level /= total;
        for (size_t r = first; r < end; r++) {
            slope[r] = weight_of(data, rows[r]) * robust(error[r] - level, NETWORK_KNEE);
            pull += slope[r];
        }
        double share = data->group ? NETWORK_LEVEL_SHARE : 1;
        double common = share * robust(level, NETWORK_LEVEL_KNEE);
        for (size_t r = first; r < end; r++)
            slope[r] += weight_of(data, rows[r]) * (common - pull / total);
    }
}

static Layer *initial_weights(const Network *network, gsl_rng *rng)
{
    Layer *weights = g_new0(Layer, network->size);
    for (size_t u = 0; u < UNITS; u++) {
        weights[BIAS_1][u] = gsl_ran_gaussian_ziggurat(rng, 0.3);
        weights[OUTPUT][u] = gsl_ran_gaussian_ziggurat(rng, 0.3 / sqrt(UNITS));
        for (size_t i = 0; i < UNITS; i++)
            weights[HIDDEN + i][u] = gsl_ran_gaussian_ziggurat(rng, 1 / sqrt(UNITS));
        for (size_t i = 0; i < network->width; i++)
            weights[INPUTS + i][u] = gsl_ran_gaussian_ziggurat(rng, 0.5 / sqrt(network->width));
    }
    return weights;
}

static Layer *train(const Network *network, const NetworkData *data, size_t member, uint64_t seed)
{
    g_autoptr(gsl_rng) rng = random_new(seed, member);
    g_autofree size_t *order = g_new(size_t, data->rows);
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    BatchSampler sampler = {.data = data, .rng = rng, .rows = order, .pieces = pieces};
    sampler_fill(&sampler, member);

    size_t size = network->size, stride = size - INPUTS;
    Layer *weights = initial_weights(network, rng);
    g_autofree Layer *gradient = g_new0(Layer, size), *mean = g_new0(Layer, size),
                     *square = g_new0(Layer, size);
    g_autofree float *x = g_new0(float, (BATCH * stride) + 1);
    /* More rows get fewer passes each, and need less decay to keep the fit smooth. */
    size_t steps = (size_t)(70 * sqrt(sampler.count));
    double decay = 4 / sqrt(sampler.count);
    for (size_t step = 0; step < steps; step++) {
        size_t rows[BATCH];
        for (size_t r = 0; r < BATCH; r++) {
            rows[r] = sampler_next(&sampler);
            memcpy(x + r * stride, data->x + rows[r] * data->width, data->width * sizeof *x);
        }
        Pass pass;
        float slope[BATCH];
        forward(weights, x, BATCH, data->width, stride, &pass);
        loss_slope(data, network->centre, rows, pass.out, slope);
        backward(weights, x, stride, &pass, slope, gradient);
        double done = (step + 0.5) / steps, rate = 0.01 * MIN(20 * done, 1 - done);
        update(*weights, *gradient, *mean, *square, size * UNITS, rate, decay);
    }
    return weights;
}

Network *network_fit(const NetworkData *data, uint64_t seed)
{
    Network *network = g_new0(Network, 1);
    network->width = data->width;
    network->size = INPUTS + (data->width + TILE - 1) / TILE * TILE;
    for (size_t i = 0; i < data->rows; i++)
        network->centre += data->y[i] / data->rows;
#pragma omp parallel for schedule(dynamic)
    for (size_t m = 0; m < NETWORK_MEMBERS; m++)
        network->weights[m] = train(network, data, m, seed);
    return network;
}

void network_free(Network *network)
{
    for (size_t m = 0; network && m < NETWORK_MEMBERS; m++)
        g_free(network->weights[m]);
    g_free(network);
}

void network_predict(const Network *network, const float *x, size_t rows, double *out)
{
    size_t width = network->width;
    g_autofree float *batch = g_new0(float, (BATCH * width) + 1);
    for (size_t first = 0; first < rows; first += BATCH) {
        size_t count = MIN(BATCH, rows - first);
        memcpy(batch, x + first * width, count * width * sizeof *x);
        for (size_t m = 0; m < NETWORK_MEMBERS; m++) {
            Pass pass;
            forward(network->weights[m], batch, (count + TILE - 1) / TILE * TILE, width, width,
                    &pass);
            for (size_t r = 0; r < count; r++)
                out[(first + r) * NETWORK_MEMBERS + m] = network->centre + pass.out[r];
        }
    }
}
