#include "surrogate/encoding.h"

#include "dataset/transform.h"
#include "models/priors.h"

#include <math.h>

enum {
    SAMPLE = 512,    /* points drawn to see what derived values do */
    MOST_WORDS = 32, /* of a text, that get an input */
    MOST_LEVELS = 32 /* beyond this, a number's levels are not categories as well */
};
#define MOST_TWOS 10 /* hardware does not care about alignment beyond this */
#define WIDEST_LOG                                                                                 \
    20.0 /* a range of real numbers whose ends differ by a larger factor is linear unless it is    \
            declared logarithmic */
#define REACH 4.0 /* inputs stay within this many spans of their range */

static bool is_count(double value)
{
    return value >= 0 && value < 0x1p53 && value == floor(value);
}

/* The input before it is mapped to 0..1; NaN if VALUE has none. */
static double raw_input(const Input *input, Value value)
{
    if (isnan(value))
        return NAN;
    if (input->role == INPUT_SIZE)
        return isnan(input->shift)        ? value
               : value + input->shift > 0 ? log(value + input->shift)
                                          : -INFINITY;
    uint64_t count = is_count(value) ? (uint64_t)value : 0;
    if (input->role == INPUT_POWER_OF_TWO)
        return (count & (count - 1)) == 0;
    return count ? MIN(__builtin_ctzll(count), MOST_TWOS) : 0;
}

void encoding_add(Encoding *encoding, Input input, GpInput prior)
{
    encoding->inputs = g_renew(Input, encoding->inputs, encoding->width + 1);
    encoding->priors = g_renew(GpInput, encoding->priors, encoding->width + 1);
    encoding->inputs[encoding->width] = input;
    encoding->priors[encoding->width++] = prior;
}

static void input_clear(Input *input)
{
    g_free(input->word);
    g_free(input->by_level);
}

/* Take the input, unless it is the same at every level. */
static void add_input(Encoding *encoding, Input input, GpInput prior)
{
    const Points *levels = encoding->levels[input.variable];
    if (input.role != INPUT_LEVEL) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < levels->count; i++) {
            double raw = input.word ? input.by_level[i] : raw_input(&input, levels->values[i]);
            low = fmin(low, raw);
            high = fmax(high, raw);
        }
        input.low = low;
        input.span = high - low;
        if (!(input.span > 0 && isfinite(input.span))) {
            input_clear(&input);
            return;
        }
    }
    encoding_add(encoding, input, prior);
}

/* The words that some of LEVELS have, if any is in two of three or more; otherwise none. */
static GPtrArray *shared_words(const Points *levels)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    bool shared = false;
    for (size_t i = 0; i < levels->count && (shared || words->len < MOST_WORDS); i++) {
        g_auto(GStrv) own = g_strsplit(VALUE_STR(levels->values[i]), " ", -1);
        for (char **word = own; *word; word++)
            if (g_ptr_array_find_with_equal_func(words, *word, g_str_equal, NULL))
                shared = true;
            else if (**word && words->len < MOST_WORDS)
                g_ptr_array_add(words, g_strdup(*word));
    }
    g_ptr_array_set_size(words, shared && levels->count > 2 ? words->len : 0);
    return words;
}

/* Texts are alike as far as they have the same words, such as compiler flags, or in an order have
 * them in the same places. */
static void add_text(Encoding *encoding, size_t variable, bool order)
{
    const Points *levels = encoding->levels[variable];
    g_autoptr(GPtrArray) words = shared_words(levels);
    double *places[MOST_WORDS];
    for (size_t w = 0; w < words->len; w++)
        places[w] = g_new0(double, levels->count);
    for (size_t i = 0; words->len && i < levels->count; i++) {
        g_auto(GStrv) own = g_strsplit(VALUE_STR(levels->values[i]), " ", -1);
        for (guint place = 0, w; own[place]; place++)
            if (g_ptr_array_find_with_equal_func(words, own[place], g_str_equal, &w))
                places[w][i] = order ? place + 1 : 1;
    }
    size_t before = encoding->width;
    for (size_t w = 0; w < words->len; w++)
        add_input(encoding,
                  (Input){variable, INPUT_SIZE, NAN, .choice = true,
                          .word = g_strdup(words->pdata[w]), .is_place = order,
                          .by_level = places[w]},
                  (GpInput){GP_SMOOTH, PART_LENGTH});
    bool parts = encoding->width > before;
    if (!parts || !order || levels->count <= MOST_LEVELS)
        add_input(encoding, (Input){variable, INPUT_LEVEL, .choice = !parts},
                  (GpInput){GP_CATEGORY, parts ? WHOLE_LENGTH : CHOICE_LENGTH});
}

static void add_variable(Encoding *encoding, size_t variable)
{
    const Points *levels = encoding->levels[variable];
    if (levels->count < 2)
        return;
    bool text = false, counts = true, powers = true;
    for (size_t i = 0; i < levels->count; i++) {
        text |= value_is_text(levels->values[i]);
        counts &= is_count(levels->values[i]);
        powers &= raw_input(&(Input){.role = INPUT_POWER_OF_TWO}, levels->values[i]) == 1;
    }
    const Space *space = encoding->space;
    const Parameter *parameter =
        variable < space->n_parameters ? &space->parameters[variable] : NULL;
    if (text) {
        add_text(encoding, variable, parameter && parameter->n_items);
        return;
    }
    Input input = {variable, INPUT_LEVEL, .choice = levels->count == 2};
    if (parameter && levels->count > 2 && levels->count <= MOST_LEVELS)
        add_input(encoding, input, (GpInput){GP_CATEGORY, LEVEL_LENGTH});
    bool continuous = parameter && parameter->continuous;
    bool linear = continuous && !parameter->logarithmic &&
                  !(parameter->span.low * WIDEST_LOG >= parameter->span.high);
    input.role = INPUT_SIZE;
    input.shift = linear ? NAN : log_shift(levels->values, levels->count);
    add_input(encoding, input, (GpInput){GP_SMOOTH, input.choice ? CHOICE_LENGTH : SIZE_LENGTH});
    if (!counts || powers || input.choice || (continuous && !parameter->whole))
        return;
    input.role = INPUT_POWER_OF_TWO;
    add_input(encoding, input, (GpInput){GP_SMOOTH, ALIGNMENT_LENGTH});
    input.role = INPUT_ALIGNMENT;
    add_input(encoding, input, (GpInput){GP_SMOOTH, ALIGNMENT_LENGTH});
}

static void sample_derived_levels(Encoding *encoding)
{
    const Space *space = encoding->space;
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autoptr(Points) sample = space_draw(space, NULL, SAMPLE, NULL, rng);
    Value variables[space->n_variables];
    for (size_t i = 0; i < sample->count; i++) {
        space_variables(space, points_row(sample, i), variables);
        for (size_t v = space->n_parameters; v < space->n_variables; v++)
            if (isfinite(variables[v]) || value_is_text(variables[v]))
                points_add(encoding->levels[v], &variables[v]);
    }
}

Encoding *encoding_new(const Space *space)
{
    Encoding *encoding = g_new0(Encoding, 1);
    encoding->space = space;
    encoding->levels = g_new(Points *, space->n_variables);
    for (size_t v = 0; v < space->n_variables; v++)
        encoding->levels[v] = v < space->n_parameters ? space->parameters[v].levels : points_new(1);
    for (size_t p = 0; p < space->n_parameters; p++)
        encoding->conditional |= space->parameters[p].conditional;
    if (space->n_variables > space->n_parameters)
        sample_derived_levels(encoding);
    for (size_t v = 0; v < space->n_variables; v++)
        add_variable(encoding, v);
    return encoding;
}

void encoding_free(Encoding *encoding)
{
    if (!encoding)
        return;
    for (size_t v = encoding->space->n_parameters; v < encoding->space->n_variables; v++)
        points_free(encoding->levels[v]);
    for (size_t j = 0; j < encoding->width; j++)
        input_clear(&encoding->inputs[j]);
    g_free(encoding->levels);
    g_free(encoding->priors);
    g_free(encoding->inputs);
    g_free(encoding);
}

double input_value(const Input *input, const Value *variables)
{
    Value value = variables[input->variable];
    if (input->role == INPUT_PADDING) {
        value /= variables[input->tile[0]] *
                 (input->tile[1] == input->tile[0] ? 1 : variables[input->tile[1]]);
        return value > 0 && value < INFINITY ? logf((float)(ceil(value) / value)) : 0;
    }
    double unit = (raw_input(input, value) - input->low) / input->span;
    return isnan(unit) ? 0.5 : CLAMP(unit, -REACH, 1 + REACH);
}

/* Where a parameter does not apply it is NaN, which is no level and no number. */
static void read_variables(const Encoding *encoding, const Value *point, Value *variables)
{
    const Space *space = encoding->space;
    if (!encoding->conditional) {
        space_variables(space, point, variables);
        return;
    }
    Value settled[space->n_parameters];
    space_settle(space, memcpy(settled, point, sizeof settled));
    space_variables(space, settled, variables);
    for (size_t p = 0; p < space->n_parameters; p++)
        if (!space_applies(space, settled, p))
            variables[p] = NAN;
}

static double encode(const Encoding *encoding, const Input *input, const Value *variables)
{
    if (input->role != INPUT_LEVEL && !input->word)
        return input_value(input, variables);
    ssize_t level = points_find(encoding->levels[input->variable], &variables[input->variable]);
    return !input->word ? (double)level
           : level < 0  ? 0.5
                        : (input->by_level[level] - input->low) / input->span;
}

void encoding_point(const Encoding *encoding, const Value *point, double *out)
{
    Value variables[encoding->space->n_variables];
    read_variables(encoding, point, variables);
    for (size_t j = 0; j < encoding->width; j++)
        out[j] = encode(encoding, &encoding->inputs[j], variables);
}

/* A search asks about points that differ in little, so each input is most often the one above. */
double *encoding_points(const Encoding *encoding, const Points *points)
{
    size_t width = encoding->width, n = encoding->space->n_variables;
    double *x = g_new(double, points->count *width + 1), *row = x;
    Value variables[2][n];
    bool same[n];
    for (size_t i = 0; i < points->count; i++, row += width) {
        read_variables(encoding, points_row(points, i), variables[i % 2]);
        for (size_t v = 0; v < n; v++)
            same[v] = i > 0 && value_bits(variables[0][v]) == value_bits(variables[1][v]);
        for (size_t j = 0; j < width; j++) {
            const Input *input = &encoding->inputs[j];
            bool tiled = input->role == INPUT_PADDING;
            row[j] =
                same[input->variable] && (!tiled || (same[input->tile[0]] && same[input->tile[1]]))
                    ? (row - width)[j]
                    : encode(encoding, input, variables[i % 2]);
        }
    }
    return x;
}
