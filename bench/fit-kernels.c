/* Usage: bench/fit-kernels
 * The models' Cholesky inverse and L-BFGS beside GSL's, in CPU time and in evaluations. */
#include "base/random.h"
#include "models/cholesky.h"
#include "models/minimise.h"

#include <gsl/gsl_linalg.h>
#include <gsl/gsl_multimin.h>
#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ROWS = 200, WIDTH = 30, EVALUATIONS = 24 };

/* Microseconds for one inverse of an N x N kernel matrix. */
static double time_inverse(size_t n, bool ours)
{
    g_autofree double *k = g_new(double, n *n), *a = g_new(double, n *n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            k[i * n + j] = exp(-fabs((double)i - (double)j) / 50) + 0.01 * (i == j);
    gsl_matrix_view view = gsl_matrix_view_array(a, n, n);
    size_t repeats = 2000000 / (n * n) + 3;
    clock_t start = clock();
    for (size_t r = 0; r < repeats; r++) {
        memcpy(a, k, n * n * sizeof *a);
        if (ours && cholesky_inverse_root(a, n, n))
            cholesky_root_square(a, n, n);
        else if (ours || gsl_linalg_cholesky_decomp1(&view.matrix) ||
                 gsl_linalg_cholesky_invert(&view.matrix))
            g_error("the matrix is not positive definite");
    }
    return 1e6 * (double)(clock() - start) / CLOCKS_PER_SEC / (double)repeats;
}

/* A log-linear model of variances under a normal prior: shaped like a marginal likelihood, and as
 * there, each evaluation counts and brings its gradient. */
typedef struct {
    double x[ROWS][WIDTH], squares[ROWS];
    int used;
    double least; /* within the first EVALUATIONS */
    double last[WIDTH];
} Likelihood;

static double cost(const double *w, double *gradient, void *data)
{
    Likelihood *problem = data;
    double total = cblas_ddot(WIDTH, w, 1, w, 1) / 20;
    for (size_t j = 0; j < WIDTH; j++)
        gradient[j] = w[j] / 10;
    for (size_t i = 0; i < ROWS; i++) {
        double log_variance = cblas_ddot(WIDTH, problem->x[i], 1, w, 1);
        double surprise = problem->squares[i] * exp(-log_variance);
        total += (log_variance + surprise) / 2;
        cblas_daxpy(WIDTH, (1 - surprise) / 2, problem->x[i], 1, gradient, 1);
    }
    bool again = problem->used > 0; /* GSL asks for a value and its gradient one after the other */
    for (size_t j = 0; j < WIDTH; j++)
        again &= problem->last[j] == w[j];
    memcpy(problem->last, w, sizeof problem->last);
    if ((problem->used += !again) <= EVALUATIONS)
        problem->least = fmin(problem->least, total);
    return total;
}

static void gsl_both(const gsl_vector *w, void *data, double *value, gsl_vector *gradient)
{
    *value = cost(w->data, gradient->data, data);
}

static double gsl_value(const gsl_vector *w, void *data)
{
    return cost(w->data, (double[WIDTH]){0}, data);
}

static void gsl_gradient(const gsl_vector *w, void *data, gsl_vector *gradient)
{
    cost(w->data, gradient->data, data);
}

/* The least cost that GSL's BFGS reaches, with its line search as accurate as TOLERANCE. */
static double least_by_gsl(Likelihood problem, double tolerance)
{
    gsl_multimin_function_fdf function = {gsl_value, gsl_gradient, gsl_both, WIDTH, &problem};
    gsl_multimin_fdfminimizer *minimiser =
        gsl_multimin_fdfminimizer_alloc(gsl_multimin_fdfminimizer_vector_bfgs2, WIDTH);
    gsl_vector_view start = gsl_vector_view_array((double[WIDTH]){0}, WIDTH);
    int status = gsl_multimin_fdfminimizer_set(minimiser, &function, &start.vector, 1, tolerance);
    while (status == GSL_SUCCESS && problem.used < EVALUATIONS)
        status = gsl_multimin_fdfminimizer_iterate(minimiser);
    gsl_multimin_fdfminimizer_free(minimiser);
    return problem.least;
}

static void compare_minimisers(uint64_t seed)
{
    Likelihood problem = {.least = INFINITY};
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    for (size_t i = 0; i < ROWS; i++) {
        double log_variance = 0;
        for (size_t j = 0; j < WIDTH; j++)
            log_variance += problem.x[i][j] = gsl_ran_gaussian(rng, 2.0 / (double)(1 + j));
        problem.squares[i] = exp(log_variance) * gsl_ran_chisq(rng, 1);
    }
    Likelihood ours = problem, settled = problem;
    double optimum = minimise(cost, &settled, (double[WIDTH]){0}, WIDTH, 2000, 1e-9);
    minimise(cost, &ours, (double[WIDTH]){0}, WIDTH, EVALUATIONS, 0);
    printf("above the optimum after %d evaluations: %6.2f, GSL %6.2f\n", EVALUATIONS,
           ours.least - optimum,
           fmin(least_by_gsl(problem, 0.1), least_by_gsl(problem, 0.9)) - optimum);
}

int main(void)
{
    gsl_set_error_handler_off();
    for (size_t n = 32; n <= 512; n *= 4)
        printf("inverse of %3zu rows: %7.0f us, GSL %7.0f us\n", n, time_inverse(n, true),
               time_inverse(n, false));
    for (uint64_t seed = 0; seed < 5; seed++)
        compare_minimisers(seed);
    return 0;
}
