/* With the set S swept, the symmetric matrix holds -(Xs'Xs)^-1 in its (S, S) block, the
 * coefficients of the other columns on S beside that, and the cross products of their residuals in
 * the rest. */
#include "models/sweep.h"

#include <gsl/gsl_blas.h>
#include <math.h>

enum { BLOCK = 256 };

/* A column that keeps a smaller share of its sum of squares is spanned by the others. */
static const double SPANNED = 1e-8;

static double *cell(const Sweep *sweep, size_t row, size_t column)
{
    return &sweep->matrix[row * (sweep->width + 1) + column];
}

Sweep *sweep_new(const Points *data)
{
    size_t size = data->width, n = data->count;
    Sweep *sweep = g_new(Sweep, 1);
    *sweep = (Sweep){.observations = n,
                     .width = size - 1,
                     .in = g_new0(bool, size),
                     .mean = g_new0(double, size),
                     .squares = g_new(double, size),
                     .matrix = g_new0(double, (size * size))};
    /* Summing differences from the first row keeps a constant column exactly constant. */
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < size; j++)
            sweep->mean[j] += points_row(data, i)[j] - data->values[j];
    for (size_t j = 0; j < size; j++)
        sweep->mean[j] = data->values[j] + sweep->mean[j] / (double)n;
    g_autofree double *block = g_new(double, (BLOCK * size));
    for (size_t first = 0; first < n; first += BLOCK) {
        size_t count = MIN(n - first, BLOCK);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < size; j++)
                block[i * size + j] = points_row(data, first + i)[j] - sweep->mean[j];
        cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (int)size, (int)count, 1, block,
                    (int)size, 1, sweep->matrix, (int)size);
    }
    for (size_t i = 0; i < size; i++) {
        sweep->squares[i] = *cell(sweep, i, i);
        for (size_t j = 0; j < i; j++)
            *cell(sweep, j, i) = *cell(sweep, i, j);
    }
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    if (!sweep)
        return;
    g_free(sweep->in);
    g_free(sweep->mean);
    g_free(sweep->squares);
    g_free(sweep->matrix);
    g_free(sweep);
}

static void toggle(Sweep *sweep, size_t column)
{
    size_t size = sweep->width + 1;
    g_autofree double *row = g_memdup2(cell(sweep, column, 0), size * sizeof *row);
    double pivot = row[column];
    cblas_dger(CblasRowMajor, (int)size, (int)size, -1 / pivot, row, 1, row, 1, sweep->matrix,
               (int)size);
    for (size_t j = 0; j < size; j++)
        *cell(sweep, column, j) = *cell(sweep, j, column) = row[j] / fabs(pivot);
    *cell(sweep, column, column) = -1 / pivot;
    sweep->in[column] = !sweep->in[column];
}

void sweep_add(Sweep *sweep, size_t column)
{
    if (!sweep->in[column] && *cell(sweep, column, column) > SPANNED * sweep->squares[column]) {
        toggle(sweep, column);
        sweep->rank++;
    }
}

void sweep_remove(Sweep *sweep, size_t column)
{
    if (sweep->in[column]) {
        toggle(sweep, column);
        sweep->rank--;
    }
}

double sweep_residual_squares(const Sweep *sweep)
{
    return fmax(*cell(sweep, sweep->width, sweep->width), 0);
}

/* Either way the answer is b'A^-1 b, for the columns' block A and their entries b in the response's
 * row. Gaussian elimination on [A b] finds it. */
Contribution sweep_contribution(const Sweep *sweep, const size_t *columns, size_t count, bool in,
                                double *estimates)
{
    size_t size = count + 1;
    g_autofree double *a = g_new(double, (count * size));
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i; j < count; j++)
            a[i * size + j] = (in ? -1 : 1) * *cell(sweep, columns[i], columns[j]);
        a[i * size + count] = *cell(sweep, columns[i], sweep->width);
    }
    Contribution total = {0};
    for (size_t i = 0; i < count; i++) {
        double *row = a + i * size, least = in ? 0 : SPANNED * sweep->squares[columns[i]];
        if (sweep->in[columns[i]] != in || row[i] <= least) {
            row[i] = 0;
            continue;
        }
        total.squares += row[count] * row[count] / row[i];
        total.freedom++;
        for (size_t j = i + 1; j < count; j++)
            for (size_t k = j; k < size; k++)
                a[j * size + k] -= row[j] / row[i] * row[k];
    }
    for (size_t i = count; estimates && i-- > 0;) {
        const double *row = a + i * size;
        double rest = row[count];
        for (size_t k = i + 1; k < count; k++)
            rest -= row[k] * estimates[k];
        estimates[i] = row[i] == 0 ? 0
                       : in        ? *cell(sweep, columns[i], sweep->width)
                                   : rest / row[i];
    }
    return total;
}

double sweep_variance(const Sweep *sweep, size_t column)
{
    double diagonal = *cell(sweep, column, column);
    return sweep->in[column] ? -diagonal : 1 / diagonal;
}
