/* The box that a sample's sizes span. Outside it a Gaussian process falls back to its mean, whereas
 * times go on growing like a power of the sizes, which is a line in their logarithms. */
#pragma once

#include "models/hinges.h"

typedef struct Extent Extent;

Extent *extent_new(const Sample *sample);
void extent_free(Extent *extent);

/* Move ROW to the nearest point of the box, and set INNER to a point well inside on the same line.
 * Returns T such that the old row is ROW + T * (ROW - INNER); 0 if it was inside. */
double extent_project(const Extent *extent, double *row, double *inner);
