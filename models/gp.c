#include "models/gp.h"

#include "models/blas.h"
#include "models/cholesky.h"
#include "models/covariance.h"
#include "models/minimise.h"
#include "models/priors.h"
#include "models/warp.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* The hyperparameters are log variances (these, then the trends) and the warp's log slopes. */
enum { SIGNAL, NOISE, WEIGHTS };
enum { BATCH = 128 }; /* rows predicted at a time */
#define JITTER 1e-7
#define TOLERANCE 0.1

struct Gp {
    GpInput *inputs;
    GpPrior prior;
    size_t n_variances, n_hyper;
    double *hyper, *median, *spread; /* the last two describe the prior */
    Covariance covariance;

    size_t count;
    double *x, *y, *noise; /* y is standardised; noise is what outliers get on top */
    double centre, scale;
    Warp warp;
    double *z; /* y, warped */
    Sites sites;
    double *root;  /* lower triangle, count x sites.stride: K^-1 = root' root */
    double *alpha; /* K^-1 z */
    double cost;   /* -gp_evidence() of the standardised data */
};

/* What the gradient needs from building K; count x sites.stride each. */
typedef struct {
    Gp *gp;
    double *slope, *matern;
} Workspace;

static void set_prior(Gp *gp, size_t index, double deviation, double spread)
{
    gp->hyper[index] = gp->median[index] = 2 * log(deviation);
    gp->spread[index] = 2 * spread;
}

Gp *gp_new(const GpInput *inputs, size_t width, GpPrior prior)
{
    Gp *gp = g_new0(Gp, 1);
    gp->inputs = g_memdup2(inputs, width * sizeof *inputs);
    gp->prior = prior;
    gp->n_variances = WEIGHTS + (prior.trend > 0 ? 2 : 1) * width;
    gp->n_hyper = gp->n_variances + (prior.warp > 0 ? WARP_PIECES : 0);
    gp->hyper = g_new(double, 3 * gp->n_hyper);
    gp->median = gp->hyper + gp->n_hyper;
    gp->spread = gp->median + gp->n_hyper;
    double *weights = g_new(double, 2 * width + 1);
    gp->covariance = (Covariance){.width = width,
                                  .inputs = gp->inputs,
                                  .weights = weights,
                                  .trends = prior.trend > 0 ? weights + width : NULL};
    set_prior(gp, SIGNAL, 1, SIGNAL_SPREAD / 2);
    set_prior(gp, NOISE, prior.noise, prior.noise_spread);
    for (size_t j = 0; j < width; j++) {
        set_prior(gp, WEIGHTS + j, 1 / inputs[j].length, prior.length_spread);
        if (prior.trend > 0)
            set_prior(gp, WEIGHTS + width + j, prior.trend / inputs[j].length, TREND_SPREAD / 2);
    }
    for (size_t i = gp->n_variances; i < gp->n_hyper; i++)
        set_prior(gp, i, 1, SLOPE_SPREAD / 2);
    return gp;
}

void gp_keep_mean_only(Gp *gp)
{
    g_clear_pointer(&gp->x, g_free);
    g_clear_pointer(&gp->y, g_free);
    g_clear_pointer(&gp->z, g_free);
    g_clear_pointer(&gp->noise, g_free);
    g_clear_pointer(&gp->root, g_free);
}

void gp_free(Gp *gp)
{
    if (!gp)
        return;
    gp_keep_mean_only(gp);
    g_free(gp->alpha);
    sites_clear(&gp->sites);
    g_free(gp->covariance.weights);
    g_free(gp->hyper);
    g_free(gp->inputs);
    g_free(gp);
}

/* Build and factor K at HYPER, and return the cost; INFINITY if K is not positive definite. */
static double factor(Gp *gp, const double *hyper, const Workspace *work)
{
    size_t n = gp->count, stride = gp->sites.stride, width = gp->covariance.width;
    double cost = 0;
    for (size_t i = 0; i < gp->n_hyper; i++) {
        cost += gsl_pow_2((hyper[i] - gp->median[i]) / gp->spread[i]) / 2;
        if (i >= WEIGHTS && i < gp->n_variances)
            gp->covariance.weights[i - WEIGHTS] = exp(hyper[i]);
    }
    gp->covariance.signal = exp(hyper[SIGNAL]);
    sites_anchor(&gp->sites, &gp->covariance);
    for (size_t i = 0; i < n; i++) {
        size_t kept = work->slope ? i * stride : 0;
        covariance_row(&gp->covariance, gp->x + i * width, &gp->sites, i + 1, gp->root + i * stride,
                       work->slope ? work->slope + kept : NULL, work->matern + kept);
        gp->root[i * stride + i] += exp(hyper[NOISE]) + gp->noise[i] + JITTER;
    }
    bool definite;
    BLAS_ALONE
    definite = cholesky_inverse_root(gp->root, n, stride);
    if (!definite)
        return INFINITY;

    if (gp->prior.warp > 0)
        cost += warp_set(&gp->warp, hyper + gp->n_variances, gp->prior.warp, gp->y, n, gp->z);
    memset(gp->alpha, 0, n * sizeof *gp->alpha);
    for (size_t i = 0; i < n; i++) {
        const double *row = gp->root + i * stride;
        double white = cblas_ddot(i + 1, row, 1, gp->z, 1);
        cblas_daxpy(i + 1, white, row, 1, gp->alpha, 1);
        cost += white * white / 2 - log(row[i]);
    }
    return cost;
}

/* Turn BY_TREND from sums of W times distance into the trends' gradient. Root holds W, with its
 * diagonal halved. */
static void add_anchor_gradient(const Gp *gp, double *by_trend)
{
    g_autofree double *totals = g_new0(double, gp->count);
    for (size_t i = 0; i < gp->count; i++)
        for (size_t k = 0; k <= i; k++) {
            totals[i] += gp->root[i * gp->sites.stride + k];
            totals[k] += gp->root[i * gp->sites.stride + k];
        }
    for (size_t j = 0; j < gp->covariance.width; j++) {
        const double *values = gp->sites.values + j * gp->sites.stride;
        by_trend[j] = -by_trend[j];
        for (size_t i = 0; i < gp->count; i++)
            by_trend[j] += totals[i] * covariance_from_origin(gp->inputs[j].kind, values[i]);
    }
}

/* The gradient is the sum over i and k of W_ik dK_ik / 2, where W = K^-1 - alpha alpha'. */
static double cost_and_gradient(const double *hyper, double *gradient, void *data)
{
    const Workspace *work = data;
    Gp *gp = work->gp;
    double cost = factor(gp, hyper, work);
    if (!isfinite(cost))
        return INFINITY;
    size_t stride = gp->sites.stride, width = gp->covariance.width;
    BLAS_ALONE
    cholesky_root_square(gp->root, gp->count, stride);

    memset(gradient, 0, gp->n_hyper * sizeof *gradient);
    double *by_trend = gradient + WEIGHTS + width;
    for (size_t i = 0; i < gp->count; i++) {
        double *w = gp->root + i * stride, *slope = work->slope + i * stride;
        cblas_daxpy(i + 1, -gp->alpha[i], gp->alpha, 1, w, 1);
        gradient[NOISE] += w[i] / 2;
        w[i] /= 2; /* the others stand for their mirror images too */
        gradient[SIGNAL] += cblas_ddot(i + 1, w, 1, work->matern + i * stride, 1);
        size_t end = MIN(stride, i + SITES_BLOCK);
        memset(w + i + 1, 0, (end - i - 1) * sizeof *w);
#pragma omp simd
        for (size_t k = 0; k < end; k++)
            slope[k] *= w[k];
        covariance_distances(&gp->covariance, gp->x + i * width, &gp->sites, i, slope,
                             gradient + WEIGHTS);
        if (gp->covariance.trends)
            covariance_distances(&gp->covariance, gp->x + i * width, &gp->sites, i, w, by_trend);
    }
    if (gp->covariance.trends)
        add_anchor_gradient(gp, by_trend);

    if (gp->prior.warp > 0)
        warp_gradient(&gp->warp, gp->prior.warp, gp->y, gp->count, gp->alpha,
                      gradient + gp->n_variances);

    for (size_t i = NOISE; i < gp->n_variances; i++)
        gradient[i] *= exp(hyper[i]);
    for (size_t i = 0; i < gp->n_hyper; i++)
        gradient[i] += (hyper[i] - gp->median[i]) / gsl_pow_2(gp->spread[i]);
    return cost;
}

static void set_data(Gp *gp, const double *x, const double *y, size_t count)
{
    gp_keep_mean_only(gp);
    g_free(gp->alpha);
    gp->count = count;
    sites_set(&gp->sites, x, count, gp->covariance.width);
    gp->x = g_memdup2(x, count * gp->covariance.width * sizeof *x);
    gp->y = g_new(double, count);
    gp->noise = g_new0(double, count);
    gp->alpha = g_new(double, count);
    gp->root = g_new0(double, count * gp->sites.stride);

    gp->centre = gsl_stats_mean(y, 1, count);
    gp->scale = gsl_stats_sd_with_fixed_mean(y, 1, count, gp->centre);
    if (!(gp->scale > 1e-12 * fabs(gp->centre)))
        gp->scale = gp->centre != 0 ? 1e-12 * fabs(gp->centre) : 1e-12;
    for (size_t i = 0; i < count; i++)
        gp->y[i] = (y[i] - gp->centre) / gp->scale;
    gp->z = g_memdup2(gp->y, count * sizeof *y);
    if (gp->prior.warp > 0)
        warp_place(&gp->warp, gp->y, count);
}

/* Factor at the present hyperparameters. */
static void settle(Gp *gp)
{
    g_autofree double *matern = g_new(double, gp->sites.stride);
    /* Enough noise makes any matrix of finite inputs positive definite. */
    while (!isfinite(gp->cost = factor(gp, gp->hyper, &(Workspace){gp, NULL, matern}))) {
        gp->hyper[NOISE] += 2;
        g_assert(gp->hyper[NOISE] < 1000);
    }
}

void gp_fit(Gp *gp, const double *x, const double *y, size_t count, int evaluations)
{
    set_data(gp, x, y, count);
    if (evaluations > 1) {
        g_autofree double *matern = g_new(double, count * gp->sites.stride);
        g_autofree double *slope = g_new0(double, count * gp->sites.stride);
        minimise(cost_and_gradient, &(Workspace){gp, slope, matern}, gp->hyper, gp->n_hyper,
                 evaluations, TOLERANCE);
    }
    settle(gp);
}

/* The diagonal of K^-1. */
static double *precisions(const Gp *gp)
{
    double *sums = g_new0(double, gp->count);
    for (size_t i = 0; i < gp->count; i++) {
        const double *row = gp->root + i * gp->sites.stride;
#pragma omp simd
        for (size_t k = 0; k <= i; k++)
            sums[k] += row[k] * row[k];
    }
    return sums;
}

void gp_discount_outliers(Gp *gp)
{
    g_autofree double *precision = precisions(gp);
    for (size_t i = 0; i < gp->count; i++) {
        double excess =
            gsl_pow_2(gp->alpha[i] / precision[i]) - gsl_pow_2(OUTLIER_DEVIATIONS) / precision[i];
        gp->noise[i] += OUTLIER_SHARE * fmax(excess, 0);
    }
    settle(gp);
}

/* The prior covariance of COUNT rows of X with the data, in OUT (COUNT x sites.stride). */
static void cross(const Gp *gp, const double *x, size_t count, double *out)
{
    g_autofree double *matern = g_new(double, gp->sites.stride);
    for (size_t i = 0; i < count; i++)
        covariance_row(&gp->covariance, x + i * gp->covariance.width, &gp->sites, gp->count,
                       out + i * gp->sites.stride, NULL, matern);
}

/* Turn rows of cross() into ones whose products are the covariance that the data explain. */
static void whiten(const Gp *gp, double *rows, size_t count)
{
    BLAS_ALONE
    cblas_dtrmm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, count, gp->count,
                1, gp->root, gp->sites.stride, rows, gp->sites.stride);
}

void gp_predict(const Gp *gp, const double *x, size_t count, double *mean, double *variance)
{
    size_t stride = gp->sites.stride, width = gp->covariance.width;
    g_autofree double *rows = g_new(double, MIN(count, BATCH) * stride);
    for (size_t first = 0; first < count; first += BATCH) {
        size_t size = MIN(count - first, BATCH);
        cross(gp, x + first * width, size, rows);
        for (size_t i = 0; i < size; i++)
            mean[first + i] =
                gp->centre + gp->scale * cblas_ddot(gp->count, rows + i * stride, 1, gp->alpha, 1);
        if (!variance)
            continue;
        whiten(gp, rows, size);
        for (size_t i = 0; i < size; i++) {
            double left = covariance_variance(&gp->covariance, x + (first + i) * width) -
                          cblas_ddot(gp->count, rows + i * stride, 1, rows + i * stride, 1);
            variance[first + i] = fmax(left, 0) * gsl_pow_2(gp->scale);
        }
    }
}

void gp_covariance(const Gp *gp, const double *a, size_t n_a, const double *b, size_t n_b,
                   double *out)
{
    if (n_a == 0 || n_b == 0)
        return;
    size_t stride = gp->sites.stride, width = gp->covariance.width;
    Sites sites = {0};
    sites_set(&sites, b, n_b, width);
    sites_anchor(&sites, &gp->covariance);
    g_autofree double *row = g_new(double, 2 * sites.stride);
    for (size_t i = 0; i < n_a; i++) {
        covariance_row(&gp->covariance, a + i * width, &sites, n_b, row, NULL, row + sites.stride);
        memcpy(out + i * n_b, row, n_b * sizeof *row);
    }
    sites_clear(&sites);

    g_autofree double *white = g_new(double, (n_a + n_b) * stride);
    cross(gp, a, n_a, white);
    cross(gp, b, n_b, white + n_a * stride);
    whiten(gp, white, n_a + n_b);
    double units = gsl_pow_2(gp->scale);
    BLAS_ALONE
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n_a, n_b, gp->count, -units, white, stride,
                white + n_a * stride, stride, units, out, n_b);
}

void gp_leave_one_out(const Gp *gp, double *mean, double *variance)
{
    g_autofree double *precision = precisions(gp);
    for (size_t i = 0; i < gp->count; i++) {
        mean[i] = gp->centre + gp->scale * (gp->z[i] - gp->alpha[i] / precision[i]);
        variance[i] = gsl_pow_2(gp->scale) * fmax(1 / precision[i] - gp->noise[i], JITTER);
    }
}

double gp_warp(const Gp *gp, double y)
{
    return gp->prior.warp > 0
               ? gp->centre + gp->scale * warp_apply(&gp->warp, (y - gp->centre) / gp->scale)
               : y;
}

double gp_unwarp(const Gp *gp, double z)
{
    return gp->prior.warp > 0
               ? gp->centre + gp->scale * warp_invert(&gp->warp, (z - gp->centre) / gp->scale)
               : z;
}

double gp_noise(const Gp *gp)
{
    return (exp(gp->hyper[NOISE]) + JITTER) * gsl_pow_2(gp->scale);
}

double gp_length(const Gp *gp, size_t input)
{
    return exp(-gp->hyper[WEIGHTS + input] / 2);
}

double gp_evidence(const Gp *gp)
{
    return -gp->cost - gp->count * log(gp->scale);
}

double *gp_hyperparameters(Gp *gp, size_t *count)
{
    *count = gp->n_hyper;
    return gp->hyper;
}
