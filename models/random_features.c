/* Matérn 5/2 is a mixture of exp(-s r^2 / 2) over s = 5 / chi-squared(5). Given s, it is a product
 * over the inputs of the mean cosine of a random phase difference: a normal frequency for a smooth
 * input, a Cauchy one for a rough input, and a normal phase for each level of a category.
 *
 * What data leave unexplained lies in the rare high frequencies, so importance sampling draws those
 * more often, and gives them smaller amplitudes. */
#include "models/random_features.h"

#include "base/random.h"
#include "models/simd.h"

#include <gsl/gsl_cblas.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum { FEATURES = 192 };
#define PROPOSAL_FREEDOM 1.5 /* in place of 5 */
#define WIDE 4.0             /* the Cauchy scale that every second feature has in one rough input */

/* A number for each feature. Phases are in turns. */
typedef struct {
    double at[FEATURES];
} Vector;

/* Draw feature F's frequency in each numeric input, given its SCALE, and return its importance. */
static double draw_frequencies(const Covariance *covariance, double scale, size_t f,
                               Vector *frequencies, gsl_rng *rng)
{
    size_t rough = 0, seen = 0;
    for (size_t j = 0; j < covariance->width; j++)
        rough += covariance->inputs[j].kind == GP_ROUGH;
    double odds = 0;
    for (size_t j = 0; j < covariance->width; j++) {
        double weight = scale * covariance->weights[j], frequency;
        if (covariance->inputs[j].kind == GP_ROUGH) {
            bool wide = f % 2 && f / 2 % rough == seen;
            frequency = gsl_ran_cauchy(rng, wide ? WIDE : weight / 2);
            odds += gsl_ran_cauchy_pdf(frequency, WIDE) / gsl_ran_cauchy_pdf(frequency, weight / 2);
            seen++;
        } else {
            frequency = gsl_ran_gaussian_ziggurat(rng, sqrt(weight));
        }
        frequencies[j].at[f] = frequency / (2 * M_PI);
    }
    return rough ? 2 / (1 + odds / rough) : 1;
}

/* The phases of the level VALUE of a category, which CACHE keeps. */
static const Vector *level_phases(const Covariance *covariance, const Vector *scales, size_t input,
                                  double value, uint64_t seed, GPtrArray *cache)
{
    size_t slot = (size_t)fmax(value + 1, 0) * covariance->width + input;
    if (slot >= cache->len)
        g_ptr_array_set_size(cache, slot + 1);
    if (cache->pdata[slot])
        return cache->pdata[slot];
    g_autoptr(gsl_rng) rng = random_new(seed, 2 * slot + 1);
    Vector *phases = cache->pdata[slot] = g_new(Vector, 1);
    for (size_t f = 0; f < FEATURES; f++)
        phases->at[f] = gsl_ran_gaussian_ziggurat(
            rng, sqrt(scales->at[f] * covariance->weights[input] / 2) / (2 * M_PI));
    return phases;
}

/* To four digits, as the sine's series around a quarter turn. */
VECTORISED static void take_cosines(Vector *turns)
{
#pragma omp simd
    for (size_t f = 0; f < FEATURES; f++) {
        double y = 2 * M_PI * (0.25 - fabs(turns->at[f] - rint(turns->at[f]))), y2 = y * y;
        turns->at[f] = y * (1 - y2 * (1.0 / 6 - y2 * (1.0 / 120 - y2 * (1.0 / 5040))));
    }
}

void prior_draws(const Covariance *covariance, const double *x, size_t count, size_t draws,
                 uint64_t seed, double *out)
{
    size_t width = covariance->width;
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    Vector scales, offsets, deviations;
    g_autofree Vector *frequencies = g_new(Vector, width);
    for (size_t f = 0; f < FEATURES; f++) {
        double u = fmax(gsl_ran_chisq(rng, PROPOSAL_FREEDOM), 1e-9);
        scales.at[f] = 5 / u;
        offsets.at[f] = gsl_rng_uniform(rng);
        double importance = gsl_ran_chisq_pdf(u, 5) / gsl_ran_chisq_pdf(u, PROPOSAL_FREEDOM) *
                            draw_frequencies(covariance, scales.at[f], f, frequencies, rng);
        deviations.at[f] = sqrt(2 * covariance->signal * importance / FEATURES);
    }
    g_autofree Vector *amplitudes = g_new(Vector, draws);
    g_autofree double *means = g_new(double, draws);
    for (size_t d = 0; d < draws; d++) {
        means[d] = gsl_ran_gaussian_ziggurat(rng, sqrt(MEAN_VARIANCE));
        for (size_t f = 0; f < FEATURES; f++)
            amplitudes[d].at[f] = gsl_ran_gaussian_ziggurat(rng, deviations.at[f]);
    }

    g_autoptr(GPtrArray) cache = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        Vector turns = offsets;
        for (size_t j = 0; j < width; j++) {
            bool category = covariance->inputs[j].kind == GP_CATEGORY;
            double value = x[i * width + j];
            const Vector *phases = category
                                       ? level_phases(covariance, &scales, j, value, seed, cache)
                                       : &frequencies[j];
            cblas_daxpy(FEATURES, category ? 1 : value, phases->at, 1, turns.at, 1);
        }
        take_cosines(&turns);
        for (size_t d = 0; d < draws; d++)
            out[d * count + i] = means[d] + cblas_ddot(FEATURES, amplitudes[d].at, 1, turns.at, 1);
    }
}
