#include "models/covariance.h"

#include "models/simd.h"

#include <math.h>

void sites_set(Sites *sites, const double *x, size_t count, size_t width)
{
    sites_clear(sites);
    size_t stride = (count + SITES_BLOCK - 1) / SITES_BLOCK * SITES_BLOCK;
    *sites = (Sites){count, stride, g_new0(double, width *stride), g_new0(double, stride)};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < width; j++)
            sites->values[j * stride + i] = x[i * width + j];
}

void sites_clear(Sites *sites)
{
    g_free(sites->values);
    g_free(sites->anchors);
}

double covariance_from_origin(GpKind kind, double value)
{
    double offset = fabs(value - 0.5);
    return kind == GP_SMOOTH ? offset * offset : kind == GP_ROUGH ? offset : 0.5;
}

/* The main effects have covariance anchor(a) + anchor(b) - sum trend_j * d_j(a, b). */
static double anchor(const Covariance *covariance, const double *point, size_t stride)
{
    double sum = MEAN_VARIANCE / 2;
    for (size_t j = 0; covariance->trends && j < covariance->width; j++)
        sum += covariance->trends[j] *
               covariance_from_origin(covariance->inputs[j].kind, point[j * stride]);
    return sum;
}

void sites_anchor(Sites *sites, const Covariance *covariance)
{
    for (size_t i = 0; i < sites->count; i++)
        sites->anchors[i] = anchor(covariance, sites->values + i, sites->stride);
}

double covariance_variance(const Covariance *covariance, const double *point)
{
    return covariance->signal + 2 * anchor(covariance, point, 1);
}

enum { WIDE_BLOCK = 2 * SITES_BLOCK }; /* sites whose sums are taken together */

/* weigh() for the COUNT sites from FIRST on. COUNT and TRENDED are constants where it is inlined.
 */
__attribute__((always_inline)) static inline void
weigh_block(const Covariance *covariance, const double *point, const Sites *sites, size_t first,
            size_t count, bool trended, double *restrict matern, double *restrict trend)
{
    double a[WIDE_BLOCK] = {0}, b[WIDE_BLOCK] = {0};
    for (size_t j = 0; j < covariance->width; j++) {
        const double *restrict x = sites->values + j * sites->stride + first;
        double at = point[j], u = covariance->weights[j], v = trended ? covariance->trends[j] : 0;
        switch (covariance->inputs[j].kind) {
        case GP_SMOOTH:
#pragma GCC unroll 4
            for (size_t k = 0; k < count; k++) {
                a[k] += u * (x[k] - at) * (x[k] - at);
                if (trended)
                    b[k] += v * (x[k] - at) * (x[k] - at);
            }
            break;
        case GP_ROUGH:
#pragma GCC unroll 4
            for (size_t k = 0; k < count; k++) {
                a[k] += u * fabs(x[k] - at);
                if (trended)
                    b[k] += v * fabs(x[k] - at);
            }
            break;
        case GP_CATEGORY:
#pragma GCC unroll 4
            for (size_t k = 0; k < count; k++) {
                double differs = x[k] != at ? 1 : 0;
                a[k] += u * differs;
                if (trended)
                    b[k] += v * differs;
            }
        }
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < count; k++) {
        matern[first + k] = a[k];
        trend[first + k] = b[k];
    }
}

/* For each site k, the sums over the inputs of d_j(POINT, site k) times the weights, in MATERN, and
 * times the trends, in TREND. */
VECTORISED static void weigh(const Covariance *covariance, const double *point, const Sites *sites,
                             size_t count, double *restrict matern, double *restrict trend)
{
    size_t first = 0;
    for (; first + WIDE_BLOCK <= count; first += WIDE_BLOCK)
        if (covariance->trends)
            weigh_block(covariance, point, sites, first, WIDE_BLOCK, true, matern, trend);
        else
            weigh_block(covariance, point, sites, first, WIDE_BLOCK, false, matern, trend);
    for (; first < count; first += SITES_BLOCK)
        weigh_block(covariance, point, sites, first, SITES_BLOCK, covariance->trends, matern,
                    trend);
}

/* Turn squared distances into Matérn 5/2 covariances. */
VECTORISED static void shape(const Covariance *covariance, size_t count, double *restrict values,
                             double *restrict slope)
{
    double signal = covariance->signal;
    if (!slope) {
#pragma omp simd
        for (size_t k = 0; k < count; k++) {
            double r = sqrt(5 * values[k]);
            values[k] = signal * simd_decay(r) * (1 + r * (1 + r * (1.0 / 3)));
        }
        return;
    }
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        double r = sqrt(5 * values[k]), decay = signal * simd_decay(r);
        values[k] = decay * (1 + r * (1 + r * (1.0 / 3)));
        slope[k] = -5.0 / 6 * decay * (1 + r);
    }
}

void covariance_row(const Covariance *covariance, const double *point, const Sites *sites,
                    size_t count, double *out, double *slope, double *matern)
{
    count = (count + SITES_BLOCK - 1) / SITES_BLOCK * SITES_BLOCK;
    weigh(covariance, point, sites, count, matern, out);
    shape(covariance, count, matern, slope);
    double own = anchor(covariance, point, 1);
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        out[k] = matern[k] + own + sites->anchors[k] - out[k];
}

VECTORISED void covariance_distances(const Covariance *covariance, const double *point,
                                     const Sites *sites, size_t count, const double *a,
                                     double *by_a)
{
    count = (count + SITES_BLOCK - 1) / SITES_BLOCK * SITES_BLOCK;
    for (size_t j = 0; j < covariance->width; j++) {
        const double *x = sites->values + j * sites->stride;
        double at = point[j], sum = 0;
        switch (covariance->inputs[j].kind) {
        case GP_SMOOTH:
#pragma omp simd reduction(+ : sum)
            for (size_t k = 0; k < count; k++)
                sum += a[k] * (x[k] - at) * (x[k] - at);
            break;
        case GP_ROUGH:
#pragma omp simd reduction(+ : sum)
            for (size_t k = 0; k < count; k++)
                sum += a[k] * fabs(x[k] - at);
            break;
        case GP_CATEGORY:
#pragma omp simd reduction(+ : sum)
            for (size_t k = 0; k < count; k++)
                sum += a[k] * (x[k] != at ? 1.0 : 0.0);
        }
        by_a[j] += sum;
    }
}
