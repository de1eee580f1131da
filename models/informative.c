#include "models/informative.h"

#include "models/simd.h"

#include <glib.h>
#include <gsl/gsl_cblas.h>
#include <math.h>
#include <stdbool.h>

static double total_variance(const CandidatePool *pool, size_t point)
{
    return fmax(pool->covariance[point * pool->count + point], 0) + pool->noise[point];
}

void informative_observe(const CandidatePool *pool, size_t point)
{
    size_t n = pool->count;
    g_autofree double *row = g_memdup2(pool->covariance + point * n, n * sizeof *row);
    cblas_dger(CblasRowMajor, n, n, -1 / total_variance(pool, point), row, 1, row, 1,
               pool->covariance, n);
}

VECTORISED static double weighted_squares(const double *row, const double *weights, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < count; k++)
        sum += weights[k] * row[k] * row[k];
    return sum;
}

void informative_choose(const CandidatePool *pool, size_t first, size_t count, size_t *chosen)
{
    size_t n = pool->count;
    g_autofree bool *taken = g_new0(bool, n);
    for (size_t pick = 0; pick < count; pick++) {
        double best = -1;
        for (size_t i = first; i < n; i++) {
            const double *row = pool->covariance + i * n;
            double gain = pool->chances[i] * weighted_squares(row, pool->chances, n) /
                          total_variance(pool, i);
            if (!taken[i] && (best < 0 || gain > best)) {
                best = fmax(gain, 0);
                chosen[pick] = i;
            }
        }
        taken[chosen[pick]] = true;
        informative_observe(pool, chosen[pick]);
    }
}
