#include "models/classifier.h"

#include "models/cholesky.h"
#include "models/covariance.h"
#include "models/priors.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

#define SETTLED 0.2 /* no log odds moved further than this */
enum { MOST_STEPS = 12 };

struct Classifier {
    GpInput *inputs;
    Covariance covariance; /* in units of ODDS_LEVEL squared */
    Sites sites;
    double *alpha; /* the log odds at a point are its covariance with the sites times these */
};

static double logistic(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

/* A Newton step is a regression on the working responses, with noise 1 / (p (1 - p)). Returns how
 * far ODDS moved, or 0 if no step can be made. */
static double newton_step(Classifier *classifier, const double *k, const bool *yes, double *odds)
{
    size_t n = classifier->sites.count, stride = classifier->sites.stride;
    g_autofree double *root = g_memdup2(k, n * stride * sizeof *k);
    g_autofree double *work = g_new(double, n);
    for (size_t i = 0; i < n; i++) {
        double p = logistic(odds[i]), weight = fmax(p * (1 - p), 1e-4);
        work[i] = odds[i] + (yes[i] - p) / weight;
        root[i * stride + i] += 1 / (weight * ODDS_LEVEL * ODDS_LEVEL);
    }
    if (!cholesky_inverse_root(root, n, stride))
        return 0;
    cblas_dtrmv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, root, stride, work, 1);
    cblas_dtrmv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, n, root, stride, work, 1);
    memcpy(classifier->alpha, work, n * sizeof *work);

    cblas_dsymv(CblasRowMajor, CblasLower, n, 1, k, stride, classifier->alpha, 1, 0, work, 1);
    double moved = 0;
    for (size_t i = 0; i < n; i++) {
        moved = fmax(moved, fabs(work[i] - odds[i]));
        odds[i] = work[i];
    }
    return moved;
}

Classifier *classifier_fit(const GpInput *inputs, size_t width, const double *x, const bool *yes,
                           size_t count)
{
    Classifier *classifier = g_new0(Classifier, 1);
    classifier->inputs = g_memdup2(inputs, width * sizeof *inputs);
    double *weights = g_new(double, 2 * width + 1), *trends = weights + width;
    for (size_t j = 0; j < width; j++) {
        weights[j] = pow(ODDS_LOCAL_REACH * inputs[j].length, -2);
        trends[j] = pow(ODDS_MAIN_EFFECT / ODDS_LEVEL / inputs[j].length, 2) / 2;
    }
    classifier->covariance = (Covariance){.width = width,
                                          .inputs = classifier->inputs,
                                          .signal = pow(ODDS_LOCAL / ODDS_LEVEL, 2),
                                          .weights = weights,
                                          .trends = trends};
    sites_set(&classifier->sites, x, count, width);
    sites_anchor(&classifier->sites, &classifier->covariance);
    classifier->alpha = g_new0(double, count);

    size_t stride = classifier->sites.stride;
    g_autofree double *k = g_new0(double, (count + 1) * stride);
    for (size_t i = 0; i < count; i++)
        covariance_row(&classifier->covariance, x + i * width, &classifier->sites, i + 1,
                       k + i * stride, NULL, k + count * stride);
    g_autofree double *odds = g_new0(double, count);
    for (int step = 0; step < MOST_STEPS; step++)
        if (newton_step(classifier, k, yes, odds) < SETTLED)
            break;
    return classifier;
}

void classifier_free(Classifier *classifier)
{
    if (!classifier)
        return;
    sites_clear(&classifier->sites);
    g_free(classifier->covariance.weights);
    g_free(classifier->alpha);
    g_free(classifier->inputs);
    g_free(classifier);
}

void classifier_predict(const Classifier *classifier, const double *x, size_t count, double *chance)
{
    const Sites *sites = &classifier->sites;
    g_autofree double *row = g_new(double, 2 * sites->stride);
    for (size_t i = 0; i < count; i++) {
        covariance_row(&classifier->covariance, x + i * classifier->covariance.width, sites,
                       sites->count, row, NULL, row + sites->stride);
        chance[i] = logistic(cblas_ddot(sites->count, row, 1, classifier->alpha, 1));
    }
}
