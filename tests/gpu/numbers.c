/* When timing stops, and how elements are converted. */
#include "../support/unit.h"

#include "backends/cuda/knobs.h"
#include "backends/kernel/contents.h"
#include "backends/kernel/timing.h"
#include "base/random.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>

static const StopRule usual = {.noise = 0.005, .limit_ms = 250};

/* Launches of MS, with normal NOISE, that each take DRIFT longer than the one before. */
static void simulate(Samples *samples, const StopRule *rule, double ms, double noise, double drift,
                     uint64_t seed)
{
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    samples->count = 0;
    for (size_t wanted; (wanted = samples_wanted(samples, rule, ms)) > 0;)
        for (; wanted > 0; wanted--, samples->count++)
            samples->ms[samples->count] =
                ms * (1 + gsl_ran_gaussian(rng, noise) + drift * (double)samples->count);
}

TEST(steady_times_stop_soon)
{
    Samples samples;
    simulate(&samples, &usual, 0.5, 0.001, 0, 1);
    assert_int_equal(samples.count, 9);
}

TEST(repeat_runs_of_a_noisy_kernel_agree_within_two_percent)
{
    enum { RUNS = 200 };
    int close = 0;
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        Samples first, second;
        simulate(&first, &usual, 0.1, 0.05, 0, seed);
        simulate(&second, &usual, 0.1, 0.05, 0, RUNS + seed);
        close += fabs(samples_median(&first) / samples_median(&second) - 1) < 0.02;
    }
    assert_true(close >= 0.97 * RUNS);
}

TEST(a_smooth_drift_is_not_taken_for_stability)
{
    Samples samples;
    simulate(&samples, &usual, 1, 0, 0.003, 1);
    assert_int_equal(samples.count, 250);
    assert_true(samples_noise(&samples) > 0.1);
}

TEST(losers_and_slow_kernels_get_three_launches)
{
    Samples samples;
    simulate(&samples, &(StopRule){.noise = 0.005, .limit_ms = 250, .best_ms = 1}, 2, 0.05, 0, 1);
    assert_int_equal(samples.count, 3);
    simulate(&samples, &usual, 1000, 0.05, 0, 1);
    assert_int_equal(samples.count, 3);
}

TEST(a_point_that_is_behind_is_timed_less_exactly_than_the_best)
{
    Samples best, behind;
    StopRule rule = {.noise = 0.005, .limit_ms = 250, .best_ms = 1};
    simulate(&best, &rule, 1, 0.05, 0, 1);
    simulate(&behind, &rule, 1.2, 0.05, 0, 1);
    assert_true(samples_noise(&best) <= rule.noise);
    assert_true(4 * behind.count < best.count);
    assert_true(samples_median(&behind) > 1.1);
}

static bool count_launches(void *data, size_t count, double *ms, G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < count; i++, ++*(int *)data)
        ms[i] = 100;
    return true;
}

TEST(only_a_hopeless_point_gets_a_single_launch)
{
    const double best_ms[] = {0, 40, 10}, first_ms[] = {NAN, 100};
    for (size_t i = 0; i < G_N_ELEMENTS(best_ms); i++)
        for (int given = 0; given < 2; given++) {
            int launches = given;
            Timing timing;
            assert_true(timing_take(count_launches, &launches, &(StopRule){0.005, 250, best_ms[i]},
                                    first_ms[given], &timing, NULL));
            assert_near(timing.ms, 100, 0);
            assert_int_equal(launches, best_ms[i] == 10 ? 1 : 4);
        }
}

TEST(normal_contents_are_standard_and_do_not_depend_on_the_count)
{
    enum { COUNT = 20000 };
    g_autofree double *many = g_new(double, COUNT);
    double few[3];
    const Contents normal = {.normal = true};
    assert_true(contents_generate(&normal, ELEMENT_DOUBLE, 7, many, COUNT, COUNT, NULL));
    assert_true(contents_generate(&normal, ELEMENT_DOUBLE, 7, few, 3, 3, NULL));
    assert_memory_equal(few, many, sizeof few);
    assert_near(gsl_stats_mean(many, 1, COUNT), 0, 0.03);
    assert_near(gsl_stats_sd(many, 1, COUNT), 1, 0.03);
}

TEST(times_that_never_settle_stop_when_the_samples_are_full)
{
    Samples samples;
    simulate(&samples, &(StopRule){.noise = 1e-5, .limit_ms = 250}, 0.002, 0.1, 0, 1);
    assert_int_equal(samples.count, SAMPLES_MAX);
}

TEST(every_half_survives_a_round_trip)
{
    for (unsigned bits = 0; bits < 0x10000; bits++) {
        double value = half_decode(bits);
        assert_int_equal(isnan(value) != 0, (bits & 0x7fff) > 0x7c00);
        if (!isnan(value))
            assert_int_equal(half_encode(value), bits);
    }
    assert_near(half_decode(0x3c00), 1, 0);
    assert_near(half_decode(0xfbff), -65504, 0);
    assert_near(half_decode(0x0001), ldexp(1, -24), 0);
    assert_int_equal(half_encode(0.1), 0x2e66);
}

TEST(each_type_keeps_its_values_and_its_neighbours)
{
    for (ElementType type = 0; type <= ELEMENT_DOUBLE; type++) {
        double value = element_is_real(type) ? -2.5 : type < ELEMENT_BOOL ? -100 : 200;
        ElementBits array[3] = {0};
        element_put(type, array, 1, element_encode(type, value));
        for (int i = 0; i < 3; i++)
            assert_near(element_decode(type, element_get(type, array, i)), i == 1 ? value : 0, 0);
    }
}

TEST(registers_are_shared_out_by_quarters_of_an_sm)
{
    assert_int_equal(registers_available(1024), 64);
    assert_int_equal(registers_available(512), 128);
    assert_int_equal(registers_available(288), 168); /* nine warps, so three in one quarter */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_times_stop_soon),
        cmocka_unit_test(repeat_runs_of_a_noisy_kernel_agree_within_two_percent),
        cmocka_unit_test(a_smooth_drift_is_not_taken_for_stability),
        cmocka_unit_test(losers_and_slow_kernels_get_three_launches),
        cmocka_unit_test(a_point_that_is_behind_is_timed_less_exactly_than_the_best),
        cmocka_unit_test(only_a_hopeless_point_gets_a_single_launch),
        cmocka_unit_test(normal_contents_are_standard_and_do_not_depend_on_the_count),
        cmocka_unit_test(times_that_never_settle_stop_when_the_samples_are_full),
        cmocka_unit_test(every_half_survives_a_round_trip),
        cmocka_unit_test(each_type_keeps_its_values_and_its_neighbours),
        cmocka_unit_test(registers_are_shared_out_by_quarters_of_an_sm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
