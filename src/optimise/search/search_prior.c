#include "optimise/search/search_prior.h"

#include "optimise/search/ridge.h"

#include <math.h>

enum {
    MOST_PAIRED = 8,   /* sizes; more have too many products */
    MOST_PURSUED = 12, /* sizes among which a ridge is sought */
    MOST_STEPPED = 24  /* sizes that are also random walks */
};

/* The mean of two inputs, weighted so that it is the logarithm of their product. */
typedef struct {
    size_t a, b;
    double share; /* of a */
} Product;

static const Input *size_input(const SearchPrior *prior, size_t size)
{
    return &prior->encoding->inputs[g_array_index(prior->sizes, size_t, size)];
}

static size_t levels_of(const SearchPrior *prior, const Input *input)
{
    return prior->encoding->levels[input->variable]->count;
}

static void find_sizes(SearchPrior *prior)
{
    const Encoding *encoding = prior->encoding;
    const Space *space = encoding->space;
    for (size_t j = 0; j < encoding->width; j++) {
        const Input *input = &encoding->inputs[j];
        if (input->role == INPUT_SIZE && input->variable < space->n_parameters &&
            !space->parameters[input->variable].categorical && levels_of(prior, input) > 2)
            g_array_append_val(prior->sizes, j);
    }
}

/* Only positive sizes have a product, and one alone has none. */
static void find_products(SearchPrior *prior)
{
    const size_t *sizes = (size_t *)prior->sizes->data;
    size_t count = prior->sizes->len, positive = 0;
    double *weights = prior->log_volume = g_new0(double, count + 1), norm = 0;
    for (size_t s = 0; s < count; s++) {
        if (size_input(prior, s)->shift == 0) {
            norm = hypot(norm, weights[s] = size_input(prior, s)->span);
            positive++;
        }
        if (count <= MOST_STEPPED)
            g_array_append_val(prior->products, ((Product){sizes[s], sizes[s], 1}));
    }
    for (size_t s = 0; s < count; s++)
        weights[s] = positive > 1 ? weights[s] / norm : 0;
    for (size_t s = 0; prior->method.products && positive <= MOST_PAIRED && s < count; s++)
        for (size_t t = 0; t < s; t++)
            if (weights[s] > 0 && weights[t] > 0)
                g_array_append_val(
                    prior->products,
                    ((Product){sizes[s], sizes[t], weights[s] / (weights[s] + weights[t])}));
}

SearchPrior *search_prior_new(const Space *space, const Source *source, SearchMethod method)
{
    SearchPrior *prior = g_new(SearchPrior, 1);
    *prior = (SearchPrior){.method = method,
                           .encoding = encoding_new(space),
                           .source = source,
                           .sizes = g_array_new(false, false, sizeof(size_t)),
                           .products = g_array_new(false, false, sizeof(Product))};
    find_sizes(prior);
    find_products(prior);
    prior->width = prior->encoding->width + prior->products->len + (source ? 3 : 2);
    return prior;
}

void search_prior_free(SearchPrior *prior)
{
    if (!prior)
        return;
    g_free(prior->log_volume);
    g_array_unref(prior->products);
    g_array_unref(prior->sizes);
    encoding_free(prior->encoding);
    g_free(prior);
}

static double levels_stretch(const SearchPrior *prior, const Input *input)
{
    return pow(MIN(levels_of(prior, input), 32) / USUAL_COUNT, LEVELS_POWER);
}

static double input_length(const SearchPrior *prior, const Input *input, bool jagged)
{
    const Space *space = prior->encoding->space;
    double stretch = input->variable < space->n_parameters ? 1 : DERIVED_STRETCH;
    if (input->choice)
        return stretch * SEARCH_CHOICE_LENGTH;
    if (input->role == INPUT_SIZE)
        return stretch * SEARCH_SIZE_LENGTH * levels_stretch(prior, input);
    return stretch * (jagged ? 1 : SMOOTH_STRETCH) *
           (input->role == INPUT_POWER_OF_TWO ? SEARCH_POWER_OF_TWO_LENGTH
            : input->role == INPUT_ALIGNMENT  ? SEARCH_ALIGNMENT_LENGTH
                                              : SEARCH_LEVEL_LENGTH);
}

GpInput *search_prior_lengths(const SearchPrior *prior, WarpKind warp)
{
    bool jagged = warp != WARP_NONE;
    const Encoding *encoding = prior->encoding;
    const Product *products = (Product *)prior->products->data;
    size_t varied = 0, pairs = 0;
    for (size_t p = 0; p < encoding->space->n_parameters; p++)
        varied += encoding->levels[p]->count > 1;
    for (size_t k = 0; k < prior->products->len; k++)
        pairs += products[k].a != products[k].b;
    double stretch = pow(MAX(varied, 1) / USUAL_COUNT, PARAMETERS_POWER);

    GpInput *lengths = g_new(GpInput, prior->width + 1), *next = lengths;
    for (size_t j = 0; j < encoding->width; j++)
        *next++ = (GpInput){encoding->priors[j].kind,
                            stretch * input_length(prior, &encoding->inputs[j], jagged)};
    for (size_t k = 0; k < prior->products->len; k++) {
        double length = products[k].a != products[k].b
                            ? SEARCH_PRODUCT_LENGTH * sqrt(pairs / USUAL_COUNT)
                            : SEARCH_STEP_LENGTH * stretch *
                                  levels_stretch(prior, &encoding->inputs[products[k].a]);
        bool smooth = !jagged || (warp == WARP_MILD && products[k].a == products[k].b);
        *next++ = (GpInput){GP_ROUGH, smooth ? SMOOTH_STRETCH * length : length};
    }
    *next++ = (GpInput){GP_SMOOTH, LOG_VOLUME_LENGTH};
    *next++ = (GpInput){GP_SMOOTH, RIDGE_LENGTH};
    *next = (GpInput){GP_SMOOTH, SOURCE_LENGTH};
    return lengths;
}

/* Complete a row X that starts with the encoding's inputs, and return its prior mean. */
static double complete_row(const SearchPrior *prior, double *x)
{
    const Encoding *encoding = prior->encoding;
    double *next = x + encoding->width, log_volume = 0, expected = 0;
    for (size_t k = 0; k < prior->products->len; k++) {
        Product product = g_array_index(prior->products, Product, k);
        *next++ = product.share * x[product.a] + (1 - product.share) * x[product.b];
    }
    for (size_t s = 0; s < prior->sizes->len; s++) {
        double size = x[g_array_index(prior->sizes, size_t, s)];
        log_volume += prior->log_volume[s] * (size - 0.5);
        if (fabs(size - 0.5) > 0.5 - 1e-9)
            expected += prior->method.boundary * (1 - 2.0 / levels_of(prior, size_input(prior, s)) +
                                                  copysign(BOUNDARY_TILT, 0.5 - size));
    }
    *next++ = 0.5 + log_volume;
    *next = 0.5;
    for (size_t j = 0; j < encoding->width; j++)
        if (encoding->inputs[j].role == INPUT_POWER_OF_TWO &&
            encoding->inputs[j].variable < encoding->space->n_parameters)
            expected -= POWER_OF_TWO_BONUS * x[j];
    double extreme = log_volume / EXTREME_LOG_VOLUME;
    return expected - EXTREME_PENALTY * expm1(-extreme * extreme);
}

/* The logarithm of size S in a row X, from the middle of its range; 0 if it has no product. */
static double log_size(const SearchPrior *prior, const double *x, size_t s)
{
    double span = prior->log_volume[s] > 0 ? size_input(prior, s)->span : 0;
    return span * (x[g_array_index(prior->sizes, size_t, s)] - 0.5);
}

void search_prior_find_ridge(const SearchPrior *prior, const SearchInputs *inputs,
                             const double *scores, double *powers)
{
    size_t sizes = prior->sizes->len;
    if (!prior->method.ridge || sizes < 2 || sizes > MOST_PURSUED ||
        inputs->count < MAX(RIDGE_LEAST_POINTS, sizes + 4))
        return;
    g_autoptr(Points) data = points_new(sizes + 1);
    for (size_t i = 0; i < inputs->count; i++) {
        double row[MOST_PURSUED + 1];
        for (size_t s = 0; s < sizes; s++)
            row[s] = log_size(prior, inputs->x + i * prior->width, s);
        row[sizes] = scores[i];
        points_append(data, row);
    }
    ridge_find(data, powers);
}

void search_prior_set_ridge(const SearchPrior *prior, const double *powers, double *x, size_t count)
{
    size_t sizes = prior->sizes->len, column = prior->encoding->width + prior->products->len + 1;
    double norm = 0;
    for (size_t s = 0; s < sizes; s++)
        if (powers[s] != 0 && prior->log_volume[s] > 0)
            norm = hypot(norm, size_input(prior, s)->span);
    for (size_t i = 0; i < count; i++, x += prior->width) {
        x[column] = 0.5;
        for (size_t s = 0; norm > 0 && s < sizes; s++)
            x[column] += powers[s] * log_size(prior, x, s) / norm;
    }
}

SearchInputs search_inputs_new(const SearchPrior *prior, const Points *points)
{
    size_t count = points->count, width = prior->encoding->width;
    SearchInputs inputs = {.count = count,
                           .encoded = encoding_points(prior->encoding, points),
                           .x = g_new(double, count * prior->width + 1),
                           .expected = g_new(double, count + 1),
                           .source = prior->source ? source_scores(prior->source, points)
                                                   : g_new0(double, count + 1)};
    for (size_t i = 0; i < count; i++) {
        double *x = inputs.x + i * prior->width;
        memcpy(x, inputs.encoded + i * width, width * sizeof *x);
        inputs.expected[i] = complete_row(prior, x);
        if (prior->source)
            x[prior->width - 1] = 0.5 + inputs.source[i] / SOURCE_SPAN;
        inputs.source[i] = -inputs.source[i];
    }
    return inputs;
}

void search_inputs_clear(SearchInputs *inputs)
{
    g_free(inputs->encoded);
    g_free(inputs->x);
    g_free(inputs->expected);
    g_free(inputs->source);
}
