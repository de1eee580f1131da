/* The terms whose effects are estimated, as columns. */
#pragma once

#include "dataset/observed.h"
#include "design/factors.h"

enum { CONTRAST_MOST_ORDER = 9 };

/* A factor seen through a broken line with knots at some of its levels, the first and the last
 * among them. It has a column for each knot but the first. */
typedef struct {
    size_t factor;
    size_t knots;
    double centre; /* taken off its columns */
} Axis;

/* The products of the columns of some axes. */
typedef struct {
    size_t order;
    Axis axis[CONTRAST_MOST_ORDER];
    size_t first, width; /* its columns */
} Contrast;

typedef struct {
    Factors *factors;   /* the parameters that vary among the runs, with the levels seen */
    double *mean_level; /* of each over the runs, from -1 for its first to 1 for its last */
    bool two_level;
    bool centred;  /* some runs are centre points; column 0 is 1 for them, and otherwise 0 */
    GArray *terms; /* the main effects first, in the order of the factors */
    size_t width;
} Contrasts;

/* The main effects, with as many knots as the runs can support. */
Contrasts *contrasts_new(const Space *space, const Observed *observed);
void contrasts_free(Contrasts *contrasts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contrasts, contrasts_free)

#define contrasts_term(contrasts, i) (&g_array_index((contrasts)->terms, Contrast, i))

/* Add the interactions of ORDER factors. If they are too many, only those of the first factors in
 * PRIORITY, which lists them all. */
void contrasts_add_interactions(Contrasts *contrasts, size_t order, const size_t *priority);

/* The level number at a knot. */
size_t contrasts_knot(const Contrasts *contrasts, Axis axis, size_t knot);

/* The columns of one term, or of all, for a RUN of level numbers. */
void contrasts_term_row(const Contrasts *contrasts, const Contrast *term, const double *run,
                        double *row);
void contrasts_row(const Contrasts *contrasts, const double *run, double *row);
