#include "../support/unit.h"

#include "base/random.h"
#include "models/ensemble.h"
#include "models/informative.h"

#include <gsl/gsl_randist.h>
#include <omp.h>

enum { WIDTH = 5, MOST = 1200 };
#define SPAN (4 * M_LN2)
static const GpInput inputs[WIDTH] = {
    {GP_SMOOTH, 2}, {GP_SMOOTH, 2}, {GP_SMOOTH, 2}, {GP_SMOOTH, 2}, {GP_SMOOTH, 2}};
static const Axis axes[WIDTH] = {{true, SPAN, PART_RESOURCE},
                                 {true, SPAN, PART_RESOURCE},
                                 {true, SPAN, PART_RESOURCE},
                                 {true, SPAN, PART_RESOURCE},
                                 {true, SPAN, PART_RESOURCE}};

typedef struct {
    double x[MOST * WIDTH], y[MOST];
    Sample sample;
} Data;

/* Five sizes from 1 to 16, and a cliff where the first times the second over the third passes 8. */
static Data *draw(uint64_t seed, size_t count)
{
    Data *data = g_new(Data, 1);
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    for (size_t i = 0; i < count; i++) {
        double *x = data->x + i * WIDTH;
        for (size_t j = 0; j < WIDTH; j++)
            x[j] = gsl_rng_uniform_int(rng, 5) / 4.0;
        data->y[i] = (x[0] + x[1] - x[2] > 0.8) + x[3] * x[3] + gsl_ran_gaussian(rng, 0.03);
    }
    data->sample = (Sample){count, WIDTH, data->x, data->y, inputs, axes};
    return data;
}

TEST(the_first_hinge_is_the_hidden_cliff)
{
    for (uint64_t seed = 0; seed < 5; seed++) {
        g_autofree Data *data = draw(seed, 100);
        Hinge hinges[MOST_HINGES];
        assert_true(hinges_discover(&data->sample, hinges) > 0);
        assert_true(quantity_equal(&hinges->term, &(Quantity){3, {0, 1, 2}, {SPAN, SPAN, -SPAN}}));
        assert_true(hinges->step);
        assert_near(exp(hinges->knot), 8, 0.01);
    }
}

TEST(noise_is_seldom_reported_as_a_term)
{
    size_t reported = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        g_autofree Data *data = draw(seed, 40);
        g_autoptr(gsl_rng) rng = random_new(seed, 1);
        for (size_t i = 0; i < data->sample.count; i++)
            data->y[i] = gsl_ran_ugaussian(rng);
        g_autoptr(Ensemble) ensemble = ensemble_fit(&data->sample, 8, NULL);
        g_autoptr(GArray) hinges = ensemble_hinges(ensemble);
        reported += hinges->len > 0;
    }
    assert_in_range(reported, 0, 2);
}

TEST(intervals_are_honest_in_one_cell_and_in_several)
{
    g_autofree Data *fresh = draw(9, MOST);
    for (size_t count = 150; count <= MOST; count *= 8) {
        g_autofree Data *data = draw(1, count);
        g_autoptr(Ensemble) ensemble = ensemble_fit(&data->sample, 2, NULL);
        g_autofree Estimate *got = g_new(Estimate, MOST);
        ensemble_predict(ensemble, fresh->x, MOST, true, got);
        double error = 0, covered = 0, held_out = 0;
        for (size_t i = 0; i < MOST; i++) {
            error += fabs(got[i].centre - fresh->y[i]) / MOST;
            covered += (got[i].lower <= fresh->y[i] && fresh->y[i] <= got[i].upper) / (double)MOST;
        }
        for (size_t i = 0; i < count; i++)
            held_out += fabs(ensemble_held_out(ensemble)[i] - data->y[i]) / count;
        assert_near(error, 0.024, 0.008); /* the noise alone */
        assert_near(covered, 0.95, 0.04);
        assert_near(held_out / error, 1, 0.25);
    }
}

static void assert_same(const Ensemble *a, const Ensemble *b)
{
    enum { COUNT = 200 };
    g_autofree Data *fresh = draw(9, COUNT);
    Estimate first[COUNT], second[COUNT];
    ensemble_predict(a, fresh->x, COUNT, true, first);
    ensemble_predict(b, fresh->x, COUNT, true, second);
    assert_memory_equal(first, second, sizeof first);
}

TEST(a_saved_fit_predicts_the_same)
{
    g_autofree Data *data = draw(1, 600);
    g_autoptr(Ensemble) fitted = ensemble_fit(&data->sample, 2, NULL);
    g_autoptr(GBytes) saved = ensemble_save(fitted);
    g_autoptr(Ensemble) loaded = ensemble_fit(&data->sample, 2, saved);
    assert_same(fitted, loaded);

    /* The first number is the intervals' reach: a change shows that the state was used. */
    g_autofree double *numbers = g_memdup2(g_bytes_get_data(saved, NULL), g_bytes_get_size(saved));
    numbers[0] = 0;
    g_autoptr(GBytes) narrow = g_bytes_new(numbers, g_bytes_get_size(saved));
    g_autoptr(Ensemble) changed = ensemble_fit(&data->sample, 2, narrow);
    Estimate estimate;
    ensemble_predict(changed, data->x, 1, true, &estimate);
    assert_true(estimate.lower == estimate.upper);
}

TEST(a_cut_state_is_fitted_again)
{
    g_autofree Data *data = draw(1, 40);
    g_autoptr(Ensemble) fitted = ensemble_fit(&data->sample, 2, NULL);
    g_autoptr(GBytes) saved = ensemble_save(fitted);
    for (size_t size = 0; size < g_bytes_get_size(saved); size += 101) {
        g_autoptr(GBytes) part = g_bytes_new_from_bytes(saved, 0, size);
        g_autoptr(Ensemble) loaded = ensemble_fit(&data->sample, 2, part);
        assert_same(fitted, loaded);
    }
}

TEST(threads_change_nothing)
{
    g_autofree Data *data = draw(1, 60);
    omp_set_num_threads(1);
    g_autoptr(Ensemble) serial = ensemble_fit(&data->sample, 8, NULL);
    omp_set_num_threads(4);
    for (int attempt = 0; attempt < 10; attempt++) {
        g_autoptr(Ensemble) parallel = ensemble_fit(&data->sample, 8, NULL);
        assert_same(serial, parallel);
    }
}

TEST(a_batch_skips_the_twin_of_a_chosen_point_and_a_point_that_fails)
{
    double covariance[] = {4, 4, 0, 0, 4, 4, 0, 0, 0, 0, 1, 0, 0, 0, 0, 9};
    CandidatePool pool = {4, covariance, (double[]){0.1, 0.1, 0.1, 0.1}, (double[]){1, 1, 1, 0.02}};
    size_t chosen[2];
    informative_choose(&pool, 0, 2, chosen);
    assert_int_equal(chosen[0], 0);
    assert_int_equal(chosen[1], 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_hinge_is_the_hidden_cliff),
        cmocka_unit_test(noise_is_seldom_reported_as_a_term),
        cmocka_unit_test(intervals_are_honest_in_one_cell_and_in_several),
        cmocka_unit_test(a_saved_fit_predicts_the_same),
        cmocka_unit_test(a_cut_state_is_fitted_again),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(a_batch_skips_the_twin_of_a_chosen_point_and_a_point_that_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
