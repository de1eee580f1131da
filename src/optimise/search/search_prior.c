#include "optimise/search/search_prior.h"

#include "surrogate/feasibility.h"

#include <math.h>

/* Prior lengths, for USUAL_COUNT parameters of as many levels. With more parameters each is
 * expected to matter less, and one with more levels to bend more often. */
#define USUAL_COUNT 6.0
static const double lengths[] = {
    [INPUT_SIZE] = 1.4, [INPUT_LEVEL] = 5, [INPUT_POWER_OF_TWO] = 1.6, [INPUT_ALIGNMENT] = 12};
#define CHOICE_LENGTH 2.3
#define SMOOTH_STRETCH 10.0
#define DERIVED_STRETCH 1.5
#define LOG_VOLUME_LENGTH 1.1
#define SOURCE_LENGTH 0.8
#define SOURCE_SPAN 5.0 /* standard deviations of its score, which map to an input's 0..1 */

/* Hardware favours powers of two. The least bulk starves a device and the greatest exhausts it. */
#define POWER_OF_TWO_BONUS 0.1
#define EXTREME_PENALTY 0.7
#define EXTREME_LOG_VOLUME 0.77 /* from the middle, where two thirds of the penalty apply */

#define TRUST 0.4
#define TRUST_WEIGHT 4.0 /* how many runs that first guess is worth */

static double prior_length(const Encoding *encoding, const Input *input, bool jagged)
{
    const Space *space = encoding->space;
    size_t varied = 0, levels = encoding->levels[input->variable]->count;
    for (size_t p = 0; p < space->n_parameters; p++)
        varied += encoding->levels[p]->count > 1;
    double length = lengths[input->role];
    if (input_is_choice(encoding, input))
        length = CHOICE_LENGTH;
    else if (input->role == INPUT_SIZE)
        length *= pow(MIN(levels, 32) / USUAL_COUNT, -0.2);
    else if (!jagged)
        length *= SMOOTH_STRETCH;
    if (input->variable >= space->n_parameters)
        length *= DERIVED_STRETCH;
    return length * sqrt(MAX(varied, 1) / USUAL_COUNT);
}

/* Sizes are the parameters with three levels or more, all positive. One alone has no product. */
static double *log_volume_weights(const Encoding *encoding)
{
    double *weights = g_new0(double, encoding->width + 1), norm = 0;
    size_t sizes = 0;
    for (size_t j = 0; j < encoding->width; j++) {
        const Input *input = &encoding->inputs[j];
        if (input->role == INPUT_SIZE && input->shift == 0 && !input_is_choice(encoding, input) &&
            input->variable < encoding->space->n_parameters) {
            weights[j] = input->span;
            norm = hypot(norm, input->span);
            sizes++;
        }
    }
    for (size_t j = 0; j < encoding->width; j++)
        weights[j] = sizes > 1 ? weights[j] / norm : 0;
    return weights;
}

SearchPrior *search_prior_new(const Space *space, const Source *source)
{
    Encoding *encoding = encoding_new(space);
    SearchPrior *search_prior = g_new(SearchPrior, 1);
    *search_prior = (SearchPrior){encoding, source, encoding->width + (source ? 2 : 1),
                                  log_volume_weights(encoding), 0};
    return search_prior;
}

void search_prior_free(SearchPrior *search_prior)
{
    if (!search_prior)
        return;
    g_free(search_prior->log_volume);
    encoding_free(search_prior->encoding);
    g_free(search_prior);
}

GpInput *search_prior_priors(const SearchPrior *search_prior, bool jagged)
{
    const Encoding *encoding = search_prior->encoding;
    size_t width = encoding->width;
    GpInput *priors = g_new(GpInput, width + 2);
    for (size_t j = 0; j < width; j++)
        priors[j] =
            (GpInput){.kind = encoding->inputs[j].role == INPUT_LEVEL ? GP_CATEGORY : GP_SMOOTH,
                      .length = prior_length(encoding, &encoding->inputs[j], jagged)};
    priors[width] = (GpInput){.kind = GP_SMOOTH, .length = LOG_VOLUME_LENGTH};
    priors[width + 1] = (GpInput){.kind = GP_SMOOTH, .length = SOURCE_LENGTH};
    return priors;
}

Points *search_prior_inputs(const SearchPrior *search_prior, const Points *points,
                            const double *encoded)
{
    size_t width = search_prior->encoding->width;
    g_autofree double *scores =
        search_prior->source ? source_scores(search_prior->source, points) : NULL;
    g_autofree double *row = g_new(double, width + 2);
    Points *inputs = points_new(search_prior->width);
    for (size_t i = 0; i < points->count; i++) {
        row[width] = 0.5;
        for (size_t j = 0; j < width; j++) {
            row[j] = encoded[i * width + j];
            row[width] += search_prior->log_volume[j] * (row[j] - 0.5);
        }
        row[width + 1] = scores ? 0.5 + scores[i] / SOURCE_SPAN : 0;
        points_append(inputs, row);
    }
    return inputs;
}

static double source_score(const SearchPrior *search_prior, const double *inputs)
{
    return search_prior->source ? (inputs[search_prior->width - 1] - 0.5) * SOURCE_SPAN : 0;
}

/* The slope of the scores on the source's, shrunk towards TRUST. A source that misleads is ignored
 * rather than turned round: what is slowest on one device is not fastest on another. */
void search_prior_weigh_source(SearchPrior *search_prior, const Points *inputs,
                               const double *scores)
{
    double mean = 0, squares = TRUST_WEIGHT, products = TRUST_WEIGHT * TRUST;
    for (size_t i = 0; i < inputs->count; i++)
        mean += source_score(search_prior, points_row(inputs, i)) / inputs->count;
    for (size_t i = 0; i < inputs->count; i++) {
        double offset = source_score(search_prior, points_row(inputs, i)) - mean;
        squares += offset * offset;
        products += offset * scores[i];
    }
    search_prior->trust = fmax(products / squares, 0);
}

double search_prior_score(const SearchPrior *search_prior, const double *inputs, bool jagged)
{
    double score = search_prior->trust * source_score(search_prior, inputs);
    if (!jagged)
        return score;
    const Encoding *encoding = search_prior->encoding;
    double extreme = (inputs[encoding->width] - 0.5) / EXTREME_LOG_VOLUME;
    score += EXTREME_PENALTY * expm1(-extreme * extreme);
    for (size_t j = 0; j < encoding->width; j++)
        if (encoding->inputs[j].role == INPUT_POWER_OF_TWO &&
            encoding->inputs[j].variable < encoding->space->n_parameters)
            score += POWER_OF_TWO_BONUS * inputs[j];
    return score;
}
