/* Cutting the space of inputs into boxes that each hold few enough rows for an exact process. */
#pragma once

#include <glib.h>
#include <gsl/gsl_rng.h>

typedef struct {
    size_t count;
    size_t *first; /* count + 1: cell c holds rows[first[c]] up to rows[first[c + 1]] */
    size_t *rows;  /* ascending within a cell */
} CellRows;

void cell_rows_clear(CellRows *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellRows, cell_rows_clear)

typedef struct Cells Cells;

/* Halve the COUNT x WIDTH matrix X, across the input that is widest when its variance is multiplied
 * by WEIGHTS and by a random factor, until no cell holds more than MOST different rows. */
Cells *cells_new(const double *x, size_t count, size_t width, const double *weights, size_t most,
                 gsl_rng *rng);
void cells_free(Cells *cells);

/* The rows of any matrix X of that width, by the cell that they lie in. */
CellRows cells_group(const Cells *cells, const double *x, size_t count);
