/* What the user should know about a design. Each function appends new texts to NOTES. */
#pragma once

#include "design/factors.h"

void add_note(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The size, resolution and alias structure of DESIGN, all read from its matrix. */
void design_describe(GPtrArray *notes, const Factors *factors, const Points *design);

/* How the columns of doe_fraction() follow from the first ones. */
void design_describe_generators(GPtrArray *notes, const Factors *factors, size_t runs);

/* The values of the parameters, from FIRST on, that could vary but do not. */
void design_describe_held(GPtrArray *notes, const Factors *factors, size_t first);

/* That of WANTED runs, REPLACED were moved and some perhaps left out to give POINTS, and how far
 * that is from orthogonal. Silent if all were kept. */
void design_describe_damage(GPtrArray *notes, const Factors *factors, const Points *points,
                            size_t wanted, size_t replaced);
