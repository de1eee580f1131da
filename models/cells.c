#include "models/cells.h"

#include <math.h>
#include <stdbool.h>

/* In preorder: the side below the threshold follows its parent. */
typedef struct {
    size_t input;
    double threshold;
    size_t above; /* the other side's node; 0 in a leaf */
    size_t cell;
} Cut;

struct Cells {
    size_t width, count;
    GArray *cuts;
};

typedef struct {
    Cells *cells;
    const double *x, *weights;
    size_t most;
    gsl_rng *rng;
} Cutting;

/* Cut at the mean of an input, preferring even halves. False if the rows are all alike. */
static bool choose_cut(const Cutting *cutting, const size_t *rows, size_t count, Cut *cut)
{
    size_t width = cutting->cells->width;
    g_autofree double *means = g_new0(double, 3 * width);
    double *squares = means + width, *below = squares + width, best = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < width; j++)
            means[j] += cutting->x[rows[i] * width + j] / count;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < width; j++) {
            double offset = cutting->x[rows[i] * width + j] - means[j];
            squares[j] += offset * offset;
            below[j] += offset < 0;
        }
    for (size_t j = 0; j < width; j++) {
        double score = cutting->weights[j] * squares[j] * fmin(below[j], count - below[j]) *
                       pow(8, gsl_rng_uniform(cutting->rng));
        if (score > best) {
            best = score;
            *cut = (Cut){.input = j, .threshold = means[j]};
        }
    }
    return best > 0;
}

static void divide(const Cutting *cutting, size_t *rows, size_t count)
{
    Cells *cells = cutting->cells;
    Cut cut = {.cell = cells->count};
    bool leaf = count <= cutting->most || !choose_cut(cutting, rows, count, &cut);
    size_t node = cells->cuts->len, below = 0;
    g_array_append_val(cells->cuts, cut);
    if (leaf) {
        cells->count++;
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (cutting->x[rows[i] * cells->width + cut.input] < cut.threshold) {
            size_t row = rows[i];
            rows[i] = rows[below];
            rows[below++] = row;
        }
    divide(cutting, rows, below);
    g_array_index(cells->cuts, Cut, node).above = cells->cuts->len;
    divide(cutting, rows + below, count - below);
}

Cells *cells_new(const double *x, size_t count, size_t width, const double *weights, size_t most,
                 gsl_rng *rng)
{
    Cells *cells = g_new(Cells, 1);
    *cells = (Cells){width, 0, g_array_new(false, false, sizeof(Cut))};
    g_autofree size_t *rows = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = i;
    divide(&(Cutting){cells, x, weights, most, rng}, rows, count);
    return cells;
}

void cells_free(Cells *cells)
{
    if (!cells)
        return;
    g_array_unref(cells->cuts);
    g_free(cells);
}

static size_t find(const Cells *cells, const double *row)
{
    const Cut *cuts = &g_array_index(cells->cuts, Cut, 0), *cut = cuts;
    while (cut->above)
        cut = row[cut->input] < cut->threshold ? cut + 1 : cuts + cut->above;
    return cut->cell;
}

CellRows cells_group(const Cells *cells, const double *x, size_t count)
{
    CellRows groups = {cells->count, g_new0(size_t, cells->count + 2), g_new(size_t, count)};
    for (size_t i = 0; i < count; i++)
        groups.first[find(cells, x + i * cells->width) + 2]++;
    for (size_t c = 0; c < cells->count; c++)
        groups.first[c + 2] += groups.first[c + 1];
    for (size_t i = 0; i < count; i++)
        groups.rows[groups.first[find(cells, x + i * cells->width) + 1]++] = i;
    return groups;
}

void cell_rows_clear(CellRows *groups)
{
    g_free(groups->first);
    g_free(groups->rows);
}
