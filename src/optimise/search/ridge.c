#include "optimise/search/ridge.h"

#include "base/random.h"
#include "models/sweep.h"
#include "optimise/search/constants.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { STARTS = 5, KNOTS = 3 };

typedef struct {
    size_t sizes;
    Points *table;   /* the sizes, the distances from each knot, the score */
    double *product; /* its logarithm, in each row */
    Points *tried;   /* powers */
    GArray *merits;  /* of those */
} Pursuit;

/* The gain in log likelihood at the best knot, less a penalty for each factor. */
static double fit_ridge(const Pursuit *pursuit, const double *powers)
{
    size_t sizes = pursuit->sizes, count = pursuit->table->count, factors = 0;
    for (size_t s = 0; s < sizes; s++)
        factors += powers[s] != 0;
    if (factors < 2)
        return -INFINITY;
    double *product = pursuit->product, best = 0;
    for (size_t i = 0; i < count; i++) {
        product[i] = 0;
        for (size_t s = 0; s < sizes; s++)
            product[i] += powers[s] * points_row(pursuit->table, i)[s];
    }
    double mean = gsl_stats_mean(product, 1, count);
    double step = RIDGE_KNOT_STEP * gsl_stats_sd_with_fixed_mean(product, 1, count, mean);
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < KNOTS; k++)
            points_row(pursuit->table, i)[sizes + k] = fabs(product[i] - mean - (k - 1) * step);

    g_autoptr(Sweep) sweep = sweep_new(pursuit->table);
    for (size_t s = 0; s < sizes; s++)
        sweep_add(sweep, s);
    for (size_t column = sizes; column < sizes + KNOTS; column++) {
        double slope, squares = sweep_contribution(sweep, &column, 1, false, &slope).squares;
        if (slope > 0)
            best = fmax(best, squares / (sweep_residual_squares(sweep) + 1e-9));
    }
    return -0.5 * count * log(fmax(1 - best, 1e-6)) - RIDGE_FACTOR_PENALTY * factors;
}

static double merit(const Pursuit *pursuit, const double *powers)
{
    size_t row = points_intern(pursuit->tried, powers);
    if (row == pursuit->merits->len)
        g_array_append_vals(pursuit->merits, &(double){fit_ridge(pursuit, powers)}, 1);
    return g_array_index(pursuit->merits, double, row);
}

/* Coordinate ascent. */
static void climb(const Pursuit *pursuit, double *powers)
{
    double best = merit(pursuit, powers);
    for (size_t s = 0, idle = 0; idle++ < pursuit->sizes; s = (s + 1) % pursuit->sizes)
        for (int power = -1; power <= 1; power++) {
            double was = powers[s];
            powers[s] = power;
            double reached = merit(pursuit, powers);
            if (reached > best + 1e-4) {
                best = reached;
                idle = 0;
            } else {
                powers[s] = was;
            }
        }
}

void ridge_find(const Points *data, double *powers)
{
    size_t sizes = data->width - 1;
    g_autoptr(Points) table = points_new(sizes + KNOTS + 1), tried = points_new(sizes);
    g_autofree double *row = g_new0(double, table->width), *product = g_new(double, data->count);
    g_autoptr(GArray) merits = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < data->count; i++) {
        memcpy(row, points_row(data, i), sizes * sizeof *row);
        row[sizes + KNOTS] = points_row(data, i)[sizes];
        points_append(table, row);
    }
    Pursuit pursuit = {sizes, table, product, tried, merits};
    g_autoptr(gsl_rng) rng = random_new(0, data->count);
    for (int start = 0; start < STARTS; start++) {
        for (size_t s = 0; s < sizes; s++)
            row[s] = start == 0 ? powers[s] : start == 1 ? 1 : gsl_rng_uniform_int(rng, 3) - 1.0;
        climb(&pursuit, row);
        if (merit(&pursuit, row) > merit(&pursuit, powers) + 1e-4)
            memcpy(powers, row, sizes * sizeof *row);
    }
}
