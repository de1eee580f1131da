#include "surrogate/network_inputs.h"

#include "models/priors.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MOST_ROWS = 4096, /* that the scales rest on */
    MOST_LEVELS = 12, /* beyond this, a number's levels get no columns of their own */
    MOST_TEXTS = 64,
    MOST_TWOS = 4, /* a size gets a column for being a multiple of 2, of 4, and so on */
    CHUNK = 256
};
#define REACH 8.0F /* columns stay within this many standard deviations */

/* The input itself or, if LOW <= HIGH, whether it lies between them. */
typedef struct {
    size_t input;
    double low, high;
    float centre, scale;
} Column;

static inline float column_value(const Column *column, const double *row)
{
    double value = row[column->input];
    return column->low > column->high ? (float)value
                                      : column->low <= value && value <= column->high;
}

/* Add COLUMN unless it is the same in every one of the ROWS of X. */
static void add_column(GArray *columns, Column column, const Encoding *encoding, const double *x,
                       size_t rows)
{
    g_autofree double *values = g_new(double, rows);
    for (size_t i = 0; i < rows; i++)
        values[i] = column_value(&column, x + i * encoding->width);
    double mean = gsl_stats_mean(values, 1, rows);
    double spread = gsl_stats_sd_with_fixed_mean(values, 1, rows, mean);
    const Input *input = &encoding->inputs[column.input];
    double least = isnan(input->shift) ? 0 : NETWORK_LEAST_SPREAD / input->span;
    column.centre = (float)mean;
    column.scale =
        (float)(column.low <= column.high ? NETWORK_INDICATOR_SCALE : 1 / fmax(spread, least));
    if (spread > 1e-6)
        g_array_append_val(columns, column);
}

GArray *network_columns(const Encoding *encoding, const Value *const *points, size_t count)
{
    const Space *space = encoding->space;
    size_t rows = MIN(count, MOST_ROWS);
    g_autofree double *x = g_new(double, rows * encoding->width + 1);
    for (size_t i = 0; i < rows; i++)
        encoding_point(encoding, points[i], x + i * encoding->width);
    GArray *columns = g_array_new(false, false, sizeof(Column));
    for (size_t j = 0; j < encoding->width; j++) {
        const Input *input = &encoding->inputs[j];
        size_t v = input->variable, levels = encoding->levels[v]->count;
        bool one_hot = v >= space->n_problem && v < space->n_parameters && levels <= MOST_LEVELS;
        if (input->role == INPUT_LEVEL && (one_hot || input->choice)) {
            for (size_t level = 0; level < MIN(levels, MOST_TEXTS); level++)
                add_column(columns, (Column){j, level, level, 0, 0}, encoding, x, rows);
        } else if (input->role == INPUT_ALIGNMENT && v < space->n_parameters && !one_hot) {
            for (int twos = 1; twos <= MOST_TWOS; twos++)
                add_column(columns,
                           (Column){j, (twos - 0.5 - input->low) / input->span, INFINITY, 0, 0},
                           encoding, x, rows);
        } else if (input->role == INPUT_SIZE || input->role == INPUT_PADDING) {
            add_column(columns, (Column){j, 1, 0, 0, 0}, encoding, x, rows);
        }
    }
    return columns;
}

void network_inputs(const Encoding *encoding, const GArray *columns, const Points *points, float *x,
                    size_t stride)
{
    for (size_t first = 0; first < points->count; first += CHUNK) {
        Points chunk = points_part(points, first, CHUNK);
        g_autofree double *rows = encoding_points(encoding, &chunk);
        for (size_t j = 0; j < columns->len; j++) {
            Column column = g_array_index(columns, Column, j);
            for (size_t i = 0; i < chunk.count; i++) {
                float value = column_value(&column, rows + i * encoding->width);
                value = (value - column.centre) * column.scale;
                x[(first + i) * stride + j] = CLAMP(value, -REACH, REACH);
            }
        }
    }
}
