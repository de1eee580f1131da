/* Forward selection by least squares, with a fixed effect for each group and a line in each size.
 */
#include "surrogate/paddings.h"

#include "models/priors.h"
#include "models/sweep.h"

#include <gsl/gsl_cblas.h>
#include <math.h>

enum {
    MOST_ROWS = 4096,
    MOST_SIZES = 8,  /* problem parameters that are tried as sizes */
    MOST_TILES = 24, /* variables that are tried as tiles */
    MOST_TRIED = 400
};

/* Whether variable V takes several values, all of them positive and whole. */
static bool is_count(const Encoding *encoding, size_t v)
{
    const Points *levels = encoding->levels[v];
    for (size_t i = 0; i < levels->count; i++)
        if (!(levels->values[i] >= 1 && levels->values[i] == floor(levels->values[i])))
            return false;
    return levels->count > 1;
}

/* Every way to cut a size into tiles: by one variable, and then by the product of two parameters.
 */
static GArray *list_paddings(const Encoding *encoding)
{
    const Space *space = encoding->space;
    size_t end = MIN(space->n_variables, space->n_problem + MOST_TILES);
    g_autofree bool *counts = g_new(bool, end);
    for (size_t v = 0; v < end; v++)
        counts[v] = is_count(encoding, v);
    GArray *list = g_array_new(false, false, sizeof(Input));
    for (size_t apart = 0; apart < MOST_TILES; apart++)
        for (size_t b = space->n_problem; b + apart < (apart ? MIN(end, space->n_parameters) : end);
             b++)
            for (size_t a = 0; a < MIN(space->n_problem, MOST_SIZES); a++) {
                Input input = {a, INPUT_PADDING, .tile = {b, b + apart}, .span = 1};
                if (counts[a] && counts[b] && counts[b + apart] && list->len < MOST_TRIED)
                    g_array_append_val(list, input);
            }
    return list;
}

/* A row of the INPUTS and Y, less their group's means, for the points of the first groups. */
static Points *within_groups(const Space *space, const GArray *inputs, const Value *const *points,
                             const size_t *group, const double *y, size_t count)
{
    g_autofree size_t *sizes = g_new0(size_t, count), *owner = g_new(size_t, MOST_ROWS);
    size_t groups = 0, width = inputs->len + 1;
    for (size_t i = 0; i < count; i++)
        sizes[group[i]]++;
    for (size_t rows = 0; groups < count && rows < MOST_ROWS; groups++)
        rows += sizes[groups] > 1 ? sizes[groups] : 0;

    Points *table = points_new(width);
    g_autofree Value *variables = g_new(Value, space->n_variables), *row = g_new(Value, width);
    for (size_t i = 0; i < count && table->count < MOST_ROWS; i++) {
        if (group[i] >= groups || sizes[group[i]] < 2)
            continue;
        space_variables(space, points[i], variables);
        for (size_t j = 0; j < inputs->len; j++)
            row[j] = input_value(&g_array_index(inputs, Input, j), variables);
        row[inputs->len] = y[i];
        owner[points_append(table, row)] = group[i];
    }
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(sums, groups);
    memset(sizes, 0, count * sizeof *sizes);
    for (size_t i = 0; i < table->count; i++) {
        if (!sizes[owner[i]]++)
            sums->pdata[owner[i]] = g_new0(double, width);
        cblas_daxpy(width, 1, points_row(table, i), 1, sums->pdata[owner[i]], 1);
    }
    for (size_t i = 0; i < table->count; i++)
        cblas_daxpy(width, -1.0 / sizes[owner[i]], sums->pdata[owner[i]], 1, points_row(table, i),
                    1);
    return table;
}

void paddings_add(Encoding *encoding, const Value *const *points, const size_t *group,
                  const double *y, size_t count)
{
    const Space *space = encoding->space;
    g_autoptr(GArray) inputs = list_paddings(encoding);
    size_t tried = inputs->len;
    if (!tried)
        return;
    for (const Input *input = encoding->inputs; input < encoding->inputs + encoding->width; input++)
        if (input->role == INPUT_SIZE && !input->word && input->variable < space->n_parameters &&
            inputs->len < tried + MOST_TILES + MOST_SIZES)
            g_array_append_vals(inputs, input, 1);
    g_autoptr(Points) table = within_groups(space, inputs, points, group, y, count);
    if (table->count <= inputs->len - tried + MOST_PADDINGS)
        return;
    g_autoptr(Sweep) sweep = sweep_new(table);
    for (size_t j = tried; j < inputs->len; j++)
        sweep_add(sweep, j);

    for (size_t added = 0; added < MOST_PADDINGS; added++) {
        /* Chance alone explains about 2 log(candidates) rows' worth of the variance. */
        double best = sweep_residual_squares(sweep) / table->count * 2 * log(table->width) + 1e-9;
        size_t chosen = SIZE_MAX;
        for (size_t j = 0; j < tried; j++) {
            double squares = sweep_contribution(sweep, &j, 1, false, NULL).squares;
            if (squares > best * (1 + 1e-6)) {
                best = squares;
                chosen = j;
            }
        }
        if (chosen == SIZE_MAX)
            return;
        sweep_add(sweep, chosen);
        encoding_add(encoding, g_array_index(inputs, Input, chosen),
                     (GpInput){GP_SMOOTH, PADDING_LENGTH});
    }
}
