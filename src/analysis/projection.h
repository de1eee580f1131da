/* Projections onto the terms of a design whose factors are orthogonal. Beside the response, a
 * random probe is projected: a term is orthogonal to those before it if it finds nothing in their
 * part of the probe. */
#pragma once

#include "analysis/experiment.h"

enum { MOST_ORDER = 9 };

/* The vectors that each term projects. */
enum { RESPONSE, PROBE, PROBE_FITTED, VECTORS };

typedef struct {
    size_t order;
    size_t factor[MOST_ORDER];
} AnovaTerm;

/* A term's projection at a row is its weight there times the coefficient of the row's cell. In a
 * two-level design there is one cell; otherwise every weight is 1. */
typedef struct {
    size_t n_cells, freedom;
    double (*coefficient)[VECTORS];
    double *size; /* of each cell: the sum of its squared weights */
} Projection;

void projection_clear(Projection *projection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Projection, projection_clear)

/* The sum of squares of one of the vectors along it. */
double projection_squares(const Projection *projection, size_t vector);

typedef struct {
    const Experiment *experiment;
    bool two_level;
    size_t rows;
    const size_t *points;      /* of the experiment, one for each row */
    uint32_t **level;          /* of each factor at each row, once it is asked for */
    double (*vector)[VECTORS]; /* about their means */
    uint32_t *cell;            /* of each row, in the latest projection */
    double *weight;
} Projector;

/* POINTS must outlive it. */
Projector *projector_new(const Experiment *experiment, bool two_level, const size_t *points,
                         const double *responses, size_t rows);
void projector_free(Projector *projector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Projector, projector_free)

Projection project_term(Projector *projector, const AnovaTerm *term);

/* Count the LATEST projection among those that later terms must be orthogonal to. */
void projector_admit(Projector *projector, const Projection *latest);

/* The same for the contrast of the experiment's CENTRE points with its others. */
void projector_admit_centre(Projector *projector, const bool *centre);
