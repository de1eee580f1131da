#include "surrogate/encoding.h"

#include "dataset/transform.h"
#include "models/priors.h"

#include <math.h>

enum {
    SAMPLE = 512,    /* points drawn to see what derived values do */
    MOST_LEVELS = 32 /* beyond this, a number's levels are not categories as well */
};
#define MOST_TWOS 10 /* hardware does not care about alignment beyond this */
#define REACH 4.0    /* inputs stay within this many spans of their range */

static bool is_count(double value)
{
    return value >= 0 && value < 0x1p53 && value == floor(value);
}

/* The input before it is mapped to 0..1; NaN if VALUE has none. */
static double raw_input(const Input *input, Value value)
{
    if (input->role == INPUT_SIZE)
        return isnan(input->shift)        ? value
               : value + input->shift > 0 ? log(value + input->shift)
               : isnan(value)             ? NAN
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

bool input_is_choice(const Encoding *encoding, const Input *input)
{
    const Points *levels = encoding->levels[input->variable];
    bool text = false;
    for (size_t i = 0; input->role == INPUT_LEVEL && i < levels->count; i++)
        text |= value_is_text(levels->values[i]);
    return text || levels->count == 2;
}

/* Add the input unless it is the same at every level. */
static void add_input(Encoding *encoding, Input input, GpInput prior)
{
    const Points *levels = encoding->levels[input.variable];
    if (input.role != INPUT_LEVEL) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < levels->count; i++) {
            low = fmin(low, raw_input(&input, levels->values[i]));
            high = fmax(high, raw_input(&input, levels->values[i]));
        }
        input.low = low;
        input.span = high - low;
        if (!(input.span > 0 && isfinite(input.span)))
            return;
    }
    encoding_add(encoding, input, prior);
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
    Input input = {.variable = variable, .role = INPUT_LEVEL};
    if (text) {
        add_input(encoding, input, (GpInput){GP_CATEGORY, CHOICE_LENGTH});
        return;
    }
    bool derived = variable >= encoding->space->n_parameters;
    if (!derived && levels->count > 2 && levels->count <= MOST_LEVELS)
        add_input(encoding, input, (GpInput){GP_CATEGORY, LEVEL_LENGTH});
    input.role = INPUT_SIZE;
    input.shift = log_shift(levels->values, levels->count);
    add_input(encoding, input,
              (GpInput){GP_SMOOTH, levels->count > 2 ? SIZE_LENGTH : CHOICE_LENGTH});
    if (!counts || powers || levels->count <= 2)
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

static double encode(const Encoding *encoding, const Input *input, const Value *variables)
{
    return input->role == INPUT_LEVEL
               ? (double)points_find(encoding->levels[input->variable], &variables[input->variable])
               : input_value(input, variables);
}

void encoding_point(const Encoding *encoding, const Value *point, double *out)
{
    Value variables[encoding->space->n_variables];
    space_variables(encoding->space, point, variables);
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
        space_variables(encoding->space, points_row(points, i), variables[i % 2]);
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
