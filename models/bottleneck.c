#include "models/bottleneck.h"

#include "models/minimise.h"
#include "models/priors.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_statistics_double.h>
#include <string.h>

enum {
    MOST_LEVELS = 256, /* of a category; later ones shift nothing */
    FIRST_EVALUATIONS = 40,
    EVALUATIONS = 200,
    TURN_EVALUATIONS = 40,
    TURN_WORK = 2000000 /* turns times the work of an evaluation */
};
#define TOLERANCE 0.005

/* The weights are two logarithms, then a block for each term, then a block that all terms share.
 * A block is a height, an exponent, and a shift for each column of the conditions. */
enum { SHARPNESS, NOISE, BLOCKS };
enum { HEIGHT, EXPONENT, SHIFTS };

static const struct {
    double own, shared;
} shift_spreads[] = {[PART_OPTION] = {OPTION_SPREAD, OPTION_SHARED_SPREAD},
                     [PART_PROBLEM] = {PROBLEM_SPREAD, PROBLEM_SHARED_SPREAD}};

typedef struct {
    size_t input;
    size_t column, levels; /* in a block; a number has no levels, and one column */
} Condition;

struct Bottleneck {
    const Sample *sample;
    size_t n_resources; /* the floor is the term after them */
    size_t *resources;
    size_t n_conditions;
    Condition *conditions;
    size_t block, size; /* numbers of weights */
    double *weights;
    double sign; /* 1 for a time, and -1 for a rate, whose inverse the terms describe */
};

static size_t count_levels(const Sample *sample, size_t input)
{
    double last = gsl_stats_max(sample->x + input, sample->width, sample->count);
    return (size_t)CLAMP(last + 1, 1, MOST_LEVELS);
}

static Bottleneck *bottleneck_new(const Sample *sample, double sign)
{
    Bottleneck *model = g_new(Bottleneck, 1);
    *model = (Bottleneck){.sample = sample,
                          .resources = g_new(size_t, sample->width),
                          .conditions = g_new(Condition, sample->width),
                          .block = SHIFTS,
                          .sign = sign};
    for (size_t j = 0; j < sample->width; j++) {
        if (sample->axes[j].part == PART_RESOURCE) {
            model->resources[model->n_resources++] = j;
        } else if (sample->axes[j].part != PART_NONE) {
            size_t levels = sample->axes[j].size ? 0 : count_levels(sample, j);
            model->conditions[model->n_conditions++] = (Condition){j, model->block, levels};
            model->block += MAX(levels, 1);
        }
    }
    model->size = BLOCKS + (model->n_resources + 2) * model->block;
    model->weights = g_new0(double, model->size);
    return model;
}

void bottleneck_free(Bottleneck *model)
{
    if (!model)
        return;
    g_free(model->resources);
    g_free(model->conditions);
    g_free(model->weights);
    g_free(model);
}

static size_t block_of(const Bottleneck *model, size_t term)
{
    return BLOCKS + term * model->block;
}

/* What the weight in *COLUMN of each block is multiplied by at ROW. */
static double condition_at(const Bottleneck *model, size_t index, const double *row, size_t *column)
{
    const Condition *condition = &model->conditions[index];
    double value = row[condition->input];
    bool level = value >= 0 && value < condition->levels;
    *column = condition->column + (level ? (size_t)value : 0);
    return condition->levels
               ? level
               : (value - 0.5) * fmax(model->sample->axes[condition->input].log_span, 1);
}

/* The logarithm of a resource, from the end of its range at which the term is highest. */
static double resource_at(const Bottleneck *model, const double *weights, size_t term,
                          const double *row)
{
    if (term >= model->n_resources)
        return 0;
    size_t input = model->resources[term];
    bool rising = weights[block_of(model, term) + EXPONENT] > 0;
    return (row[input] - rising) * model->sample->axes[input].log_span;
}

/* The soft maximum at ROW. SHARES gets its derivative by each block's sum, and BY_SHARPNESS that by
 * the logarithm of the sharpness. */
static double evaluate(const Bottleneck *model, const double *weights, const double *row,
                       double *shares, double *by_sharpness)
{
    size_t shared = model->n_resources + 1;
    double sums[shared + 1];
    for (size_t t = 0; t <= shared; t++) {
        const double *block = weights + block_of(model, t);
        sums[t] = block[HEIGHT] + block[EXPONENT] * resource_at(model, weights, t, row);
    }
    for (size_t c = 0, column; c < model->n_conditions; c++) {
        double value = condition_at(model, c, row, &column);
        for (size_t t = 0; t <= shared; t++)
            sums[t] += value * weights[block_of(model, t) + column];
    }
    double p = exp(weights[SHARPNESS]), top = sums[0], total = 0, mean = 0;
    for (size_t t = 1; t < shared; t++)
        top = MAX(top, sums[t]);
    for (size_t t = 0; t < shared; t++)
        total += shares[t] = exp(p * (sums[t] - top));
    for (size_t t = 0; t < shared; t++)
        mean += (shares[t] /= total) * sums[t];
    shares[shared] = 1;
    double soft = top + log(total) / p;
    *by_sharpness = mean - soft;
    return soft + sums[shared];
}

/* ---- Fitting ---- */

typedef struct {
    Bottleneck *model;
    const size_t *rows;
    size_t count;
    double *centres, *spreads; /* of each weight's normal prior */
} Training;

/* Add SLOPE times the derivative of evaluate() by each weight in the blocks. */
static void add_gradient(const Bottleneck *model, const double *weights, const double *row,
                         const double *shares, double slope, double *gradient)
{
    size_t blocks = model->n_resources + 2;
    for (size_t t = 0; t < blocks; t++) {
        double *block = gradient + block_of(model, t);
        block[HEIGHT] += slope * shares[t];
        block[EXPONENT] += slope * shares[t] * resource_at(model, weights, t, row);
    }
    for (size_t c = 0, column; c < model->n_conditions; c++) {
        double value = slope * condition_at(model, c, row, &column);
        for (size_t t = 0; t < blocks; t++)
            gradient[block_of(model, t) + column] += value * shares[t];
    }
}

/* Minus the logarithm of likelihood times prior. */
static double cost(const double *weights, double *gradient, void *data)
{
    const Training *training = data;
    const Bottleneck *model = training->model;
    double total = 0, shares[model->n_resources + 2], by_sharpness;
    for (size_t i = 0; i < model->size; i++) {
        double score = (weights[i] - training->centres[i]) / training->spreads[i];
        total += score * score / 2;
        gradient[i] = score / training->spreads[i];
    }
    double excess = exp(2 * weights[NOISE]), variance = excess + gsl_pow_2(LEAST_NOISE);
    for (size_t i = 0; i < training->count; i++) {
        const double *row = model->sample->x + training->rows[i] * model->sample->width;
        double error = evaluate(model, weights, row, shares, &by_sharpness) -
                       model->sign * model->sample->y[training->rows[i]];
        double slope = (ERROR_FREEDOM + 1) * error / (ERROR_FREEDOM * variance + error * error);
        total += (ERROR_FREEDOM + 1) / 2 * log(1 + error * error / (ERROR_FREEDOM * variance));
        gradient[NOISE] += (1 - slope * error) * excess / variance;
        gradient[SHARPNESS] += slope * by_sharpness;
        add_gradient(model, weights, row, shares, slope, gradient);
    }
    return total + training->count * log(variance) / 2;
}

static void set_prior(Training *training, size_t index, double centre, double spread)
{
    training->model->weights[index] = training->centres[index] = centre;
    training->spreads[index] = spread;
}

/* Put the weights at their priors, with each exponent free to take either sign. */
static void start(Training *training)
{
    const Bottleneck *model = training->model;
    double mean = 0;
    for (size_t i = 0; i < training->count; i++)
        mean += model->sign * model->sample->y[training->rows[i]] / training->count;
    set_prior(training, SHARPNESS, log(USUAL_SHARPNESS), SHARPNESS_SPREAD);
    set_prior(training, NOISE, log(USUAL_NOISE), NOISE_SPREAD);
    for (size_t t = 0, shared = model->n_resources + 1; t <= shared; t++) {
        size_t block = block_of(model, t);
        set_prior(training, block + HEIGHT, t == shared ? mean : USUAL_HEIGHT, HEIGHT_SPREAD);
        set_prior(training, block + EXPONENT, 0, 1);
        for (size_t c = 0; c < model->n_conditions; c++) {
            const Condition *condition = &model->conditions[c];
            Part part = model->sample->axes[condition->input].part;
            for (size_t k = 0; k < MAX(condition->levels, 1); k++)
                set_prior(training, block + condition->column + k, 0,
                          t == shared ? shift_spreads[part].shared : shift_spreads[part].own);
        }
    }
}

static double descend(Training *training, int evaluations)
{
    return minimise(cost, training, training->model->weights, training->model->size, evaluations,
                    TOLERANCE);
}

/* A short free fit shows which way each resource acts; the exponents then go to 1 or -1. */
static double train(Training *training)
{
    Bottleneck *model = training->model;
    start(training);
    descend(training, FIRST_EVALUATIONS);
    for (size_t t = 0; t < model->n_resources; t++) {
        size_t index = block_of(model, t) + EXPONENT;
        set_prior(training, index, copysign(1, model->weights[index]), EXPONENT_SPREAD);
    }
    return descend(training, EVALUATIONS);
}

/* A resource that limits few rows may have started the wrong way round. Try each the other way,
 * from a fit whose cost is LEAST. */
static void turn_terms(Training *training, double least)
{
    Bottleneck *model = training->model;
    size_t work =
        training->count * (model->n_resources + 2) * (model->n_conditions + 2) + 10 * model->size;
    for (size_t t = 0; t < MIN(model->n_resources, TURN_WORK / work); t++) {
        size_t block = block_of(model, t);
        g_autofree double *before = g_memdup2(model->weights, model->size * sizeof *before);
        training->centres[block + EXPONENT] *= -1;
        memcpy(model->weights + block, training->centres + block, model->block * sizeof *before);
        double reached = descend(training, TURN_EVALUATIONS);
        if (reached < least) {
            least = reached;
        } else {
            training->centres[block + EXPONENT] *= -1;
            memcpy(model->weights, before, model->size * sizeof *before);
        }
    }
    descend(training, EVALUATIONS);
}

Bottleneck *bottleneck_fit(const Sample *sample, size_t fold, size_t folds, size_t most)
{
    g_autofree size_t *rows = g_new(size_t, most);
    size_t count = 0;
    for (size_t i = 0; i < sample->count && count < most; i++)
        if (i % folds != fold)
            rows[count++] = i;
    g_autoptr(Bottleneck) time = bottleneck_new(sample, 1), rate = bottleneck_new(sample, -1);
    size_t size = time->size;
    g_autofree double *priors = g_new(double, 4 * size);
    Training as_time = {time, rows, count, priors, priors + size};
    Training as_rate = {rate, rows, count, priors + 2 * size, priors + 3 * size};
    double time_cost = train(&as_time), rate_cost = train(&as_rate);
    turn_terms(rate_cost < time_cost ? &as_rate : &as_time, fmin(time_cost, rate_cost));
    return rate_cost < time_cost ? g_steal_pointer(&rate) : g_steal_pointer(&time);
}

void bottleneck_save(const Bottleneck *model, GArray *state)
{
    g_array_append_val(state, model->sign);
    g_array_append_vals(state, model->weights, model->size);
}

Bottleneck *bottleneck_load(const Sample *sample, StateReader *reader)
{
    g_autoptr(Bottleneck) model = bottleneck_new(sample, 1);
    bool sound = reader_read(reader, -1, 1, &model->sign);
    for (size_t i = 0; sound && i < model->size; i++)
        sound = reader_read(reader, -1e4, 1e4, &model->weights[i]);
    return sound ? g_steal_pointer(&model) : NULL;
}

/* ---- Reading a fit ---- */

double bottleneck_predict(const Bottleneck *model, const double *row)
{
    double shares[model->n_resources + 2], by_sharpness;
    return model->sign * evaluate(model, model->weights, row, shares, &by_sharpness);
}

bool bottleneck_has_met(const Bottleneck *model, const double *row)
{
    /* A level's shift starts at 0, and only a row of that level moves it. */
    const double *shared = model->weights + block_of(model, model->n_resources + 1);
    for (size_t c = 0, column; c < model->n_conditions; c++)
        if (model->conditions[c].levels &&
            (condition_at(model, c, row, &column) == 0 || shared[column] == 0))
            return false;
    return true;
}

size_t bottleneck_limit(const Bottleneck *model, const double *row)
{
    double shares[model->n_resources + 2], by_sharpness;
    evaluate(model, model->weights, row, shares, &by_sharpness);
    size_t term = gsl_stats_max_index(shares, 1, model->n_resources + 1);
    return term < model->n_resources ? model->resources[term] : model->sample->width;
}

double bottleneck_exponent(const Bottleneck *model, size_t input)
{
    for (size_t t = 0; t < model->n_resources; t++)
        if (model->resources[t] == input)
            return model->sign * model->weights[block_of(model, t) + EXPONENT];
    return NAN;
}

double bottleneck_sharpness(const Bottleneck *model)
{
    return model->sign * exp(model->weights[SHARPNESS]);
}
