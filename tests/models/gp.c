#include "../support/unit.h"

#include "base/random.h"
#include "models/gp.h"

#include <gsl/gsl_randist.h>

enum { WIDTH = 4, COUNT = 70 };
static const GpInput inputs[WIDTH] = {
    {GP_SMOOTH, 1}, {GP_ROUGH, 1}, {GP_CATEGORY, 2}, {GP_SMOOTH, 1}};

/* The last input does nothing. */
static void draw(uint64_t seed, double noise, double *x, double *y)
{
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    for (size_t i = 0; i < COUNT; i++, x += WIDTH) {
        for (size_t j = 0; j < WIDTH; j++)
            x[j] = j == 2 ? gsl_rng_uniform_int(rng, 3) : gsl_rng_uniform(rng);
        y[i] = 100 + sin(4 * x[0]) + x[1] * (x[2] == 1) + gsl_ran_gaussian(rng, noise);
    }
}

static GpPrior prior(double trend, double warp)
{
    return (GpPrior){
        .length_spread = 1, .noise = 0.05, .noise_spread = 1, .trend = trend, .warp = warp};
}

static Gp *fitted(double trend, double warp, double *x, double *y)
{
    Gp *gp = gp_new(inputs, WIDTH, prior(trend, warp));
    draw(1, 0.02, x, y);
    gp_fit(gp, x, y, COUNT, 200);
    return gp;
}

TEST(learns_a_function_and_ignores_an_idle_input)
{
    double x[COUNT * WIDTH], y[COUNT], mean[COUNT], variance[COUNT], error = 0;
    g_autoptr(Gp) gp = fitted(0, 0, x, y);
    draw(2, 0, x, y);
    gp_predict(gp, x, COUNT, mean, variance);
    size_t covered = 0;
    for (size_t i = 0; i < COUNT; i++) {
        error += fabs(mean[i] - y[i]) / COUNT;
        covered += fabs(mean[i] - y[i]) < 2 * sqrt(variance[i]);
    }
    assert_near(error, 0, 0.05);
    assert_true(covered > 0.85 * COUNT);
    assert_true(gp_length(gp, 3) > 5 * gp_length(gp, 0));
}

/* A wrong gradient would stop the fit somewhere else. */
TEST(the_fit_ends_at_a_peak_of_the_evidence)
{
    for (int variant = 0; variant < 4; variant++) {
        double x[COUNT * WIDTH], y[COUNT];
        g_autoptr(Gp) gp = fitted(variant < 2 ? 0 : 0.3, variant % 2 * 0.5, x, y);
        size_t count;
        double *hyper = gp_hyperparameters(gp, &count), peak = gp_evidence(gp);
        for (size_t i = 0; i < 2 * count; i++) {
            double step = i % 2 ? 0.3 : -0.3;
            hyper[i / 2] += step;
            gp_fit(gp, x, y, COUNT, 0);
            assert_true(gp_evidence(gp) < peak + 0.1);
            hyper[i / 2] -= step;
        }
    }
}

TEST(leaving_one_out_matches_a_fit_without_it)
{
    double x[COUNT * WIDTH], y[COUNT], mean[COUNT], variance[COUNT], alone, spread;
    g_autoptr(Gp) gp = fitted(0.3, 0, x, y);
    gp_leave_one_out(gp, mean, variance);
    gp_fit(gp, x + WIDTH, y + 1, COUNT - 1, 0);
    gp_predict(gp, x, 1, &alone, &spread);
    assert_near(mean[0], alone, 1e-3);
    assert_near(variance[0] / (spread + gp_noise(gp)), 1, 0.05);
}

TEST(covariance_has_the_variance_on_its_diagonal)
{
    double x[COUNT * WIDTH], y[COUNT], mean[COUNT], variance[COUNT], covariance[3 * COUNT];
    g_autoptr(Gp) gp = fitted(0.3, 0, x, y);
    draw(2, 0, x, y);
    gp_predict(gp, x, COUNT, mean, variance);
    gp_covariance(gp, x, 3, x, COUNT, covariance);
    for (size_t i = 0; i < 3; i++)
        assert_near(covariance[i * COUNT + i], variance[i], 1e-9);
    assert_near(covariance[1], covariance[COUNT], 1e-9);
}

TEST(the_warp_rises_and_has_an_inverse_beyond_the_data)
{
    double x[COUNT * WIDTH], y[COUNT], last = -INFINITY;
    g_autoptr(Gp) gp = fitted(0, 1, x, y);
    for (int i = 0; i < 100; i++) {
        double response = 95 + 0.1 * i, z = gp_warp(gp, response);
        assert_true(z > last);
        assert_near(gp_unwarp(gp, z), response, 1e-9);
        last = z;
    }
}

TEST(an_outlier_pulls_less_once_discounted)
{
    double x[COUNT * WIDTH], y[COUNT], before, after;
    g_autoptr(Gp) gp = fitted(0, 0, x, y);
    double truth = y[0];
    y[0] += 5;
    gp_fit(gp, x, y, COUNT, 0);
    gp_predict(gp, x, 1, &before, NULL);
    gp_discount_outliers(gp);
    gp_predict(gp, x, 1, &after, NULL);
    assert_true(fabs(after - truth) < fabs(before - truth) / 3);
}

TEST(one_row_or_a_constant_is_predicted_as_it_is)
{
    double x[COUNT * WIDTH], y[COUNT], mean, variance;
    draw(1, 0, x, y);
    for (size_t count = 1; count <= 3; count++) {
        g_autoptr(Gp) gp = gp_new(inputs, WIDTH, prior(0, 0.4));
        gp_fit(gp, x, (double[]){-7, -7, -7}, count, 50);
        gp_predict(gp, x + 5 * WIDTH, 1, &mean, &variance);
        assert_near(mean, -7, 1e-9);
        assert_true(isfinite(variance));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(learns_a_function_and_ignores_an_idle_input),
        cmocka_unit_test(the_fit_ends_at_a_peak_of_the_evidence),
        cmocka_unit_test(leaving_one_out_matches_a_fit_without_it),
        cmocka_unit_test(covariance_has_the_variance_on_its_diagonal),
        cmocka_unit_test(the_warp_rises_and_has_an_inverse_beyond_the_data),
        cmocka_unit_test(an_outlier_pulls_less_once_discounted),
        cmocka_unit_test(one_row_or_a_constant_is_predicted_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
