/* Lines through a region: sets of points that differ in one parameter alone, or in two. */
#pragma once

#include "analysis/region.h"

/* What the response at a point is read from. */
typedef struct {
    const Experiment *experiment;
    const Effects *effects; /* for their scale */
    Region *region;
    const Surrogate *surrogate; /* NULL if the region is measured */
    double noise;               /* a robust standard deviation of the model's held-out errors */
    bool posterior;             /* the model's covariance is quick enough to use */
    double least_variance;      /* as from least_variance(); 0 without a model */
} Surface;

typedef struct {
    size_t count, width; /* lines, and places along each */
    Points *points;      /* count x width of them */
    double *values;      /* on the effects' scale; NaN where the point is outside the region */
    bool all;            /* the region has no other line */
    bool unpaired;
    double applies; /* the share of the region in which the parameter does */
} Lines;

/* The response at POINTS, on the effects' scale. Free with g_free(). */
double *surface_values(const Surface *surface, const Points *points);

/* About COUNT lines through the first of BASES, on which as many PARAMETERS as PLACES is wide take
 * the values in each of its rows. Lines are added for the places that few of those reach. */
Lines *lines_through(const Surface *surface, const Points *bases, const size_t *parameters,
                     const Points *places, size_t count);

/* For a parameter that cannot change alone: rows of unrelated points, one at each of its LEVELS. */
Lines *lines_unpaired(const Surface *surface, size_t parameter, const Points *levels, size_t count);

void lines_free(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_free)

static inline double lines_value(const Lines *lines, size_t line, size_t place)
{
    return lines->values[line * lines->width + place];
}

/* Add to OUT (COUNT x COUNT) the model's posterior covariance of some weighted sums of the values.
 * WEIGHTS has a row like the values for each. The work grows as the square of the points that have
 * a weight, so that should be a few hundred. */
void lines_add_covariance(const Surface *surface, const Lines *lines, const double *weights,
                          size_t count, double *out);

/* The degrees of freedom that the model's variances are taken to have. */
double model_freedom(const Surface *surface);

/* Of the model's held-out errors, from their mean size; 0 without a model. */
double error_variance(const Surface *surface);

/* A floor for the variance of a modelled effect, since a model that has given up on a parameter is
 * too sure of it: that of half of the runs against the others, with the model's errors for noise.
 * With few configurations for each parameter those errors flatter it, and a share of the response's
 * own spread takes their place. */
double least_variance(const Surface *surface);
