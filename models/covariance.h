/* The covariance function of gp.h, a row of the matrix at a time. */
#pragma once

#include "models/gp.h"

/* Of the unknown mean: wide, since responses are standardised. */
#define MEAN_VARIANCE 1.0

typedef struct {
    size_t width;
    const GpInput *inputs;
    double signal;
    double *weights; /* 1 / length^2 */
    double *trends;  /* or NULL */
} Covariance;

/* Points stored by inputs, each input padded to a whole number of vectors. */
enum { SITES_BLOCK = 16 };
typedef struct {
    size_t count, stride;
    double *values;  /* width x stride */
    double *anchors; /* each point's share of the main effects' covariance */
} Sites;

void sites_set(Sites *sites, const double *x, size_t count, size_t width);
void sites_clear(Sites *sites);

/* Call whenever the sites or the trends have changed. */
void sites_anchor(Sites *sites, const Covariance *covariance);

double covariance_variance(const Covariance *covariance, const double *point);

/* The covariance of POINT with the first COUNT sites. MATERN gets the part of it that the signal
 * scales and SLOPE, unless it is NULL, the derivative by the weighted sum of distances. Each array
 * needs room for COUNT rounded up to a block. */
void covariance_row(const Covariance *covariance, const double *point, const Sites *sites,
                    size_t count, double *out, double *slope, double *matern);

/* For each input j, add sum_k A[k] * d_j(POINT, site k) to BY_A[j], over the first COUNT sites.
 * A must hold zeros from there to the end of the block. */
void covariance_distances(const Covariance *covariance, const double *point, const Sites *sites,
                          size_t count, const double *a, double *by_a);

/* d_j from VALUE to the point where every main effect is zero. */
double covariance_from_origin(GpKind kind, double value);
