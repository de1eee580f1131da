/* How often the intervals of a comparison hold the truth, on simulated runs. */
#include "../support/unit.h"

#include "analysis/compare.h"
#include "dataset/narrow.h"

#include <gsl/gsl_randist.h>

enum { TRIALS = 400 };
#define NOISE 0.03

typedef struct {
    int problems, points;
    int repeats[SIDES];
    double step;     /* between the logarithms of neighbouring points */
    double outliers; /* the share of runs that take three times as long */
} Setting;

static Runs *simulate(const Space *space, const Setting *setting, int side, double factor,
                      gsl_rng *rng)
{
    Runs *runs = narrow_runs_new(space);
    for (int i = 0; i < setting->problems * setting->points * setting->repeats[side]; i++) {
        int problem = i % setting->problems, x = i / setting->problems % setting->points;
        double time = factor * exp(problem + setting->step * x + gsl_ran_gaussian(rng, NOISE));
        narrow_runs_add(runs, (Value[]){problem, x}, RUN_OK,
                        time * (gsl_rng_uniform(rng) < setting->outliers ? 3 : 1));
    }
    return runs;
}

typedef struct {
    double mean_covered, best_covered, any_worse, winner_changed;
} Rates;

/* B is PERCENT slower at every point, and there is no tolerance. */
static Rates try_setting(const Setting *setting, double percent)
{
    g_autoptr(Space) space =
        space_parse("problem: {p: 0..19}\nparameters: {x: 0..99}", "s", "/", NULL, NULL);
    g_autoptr(gsl_rng) rng = random_new(1, 0);
    Rates rates = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Runs) a = simulate(space, setting, SIDE_A, 1, rng);
        g_autoptr(Runs) b = simulate(space, setting, SIDE_B, 1 + percent / 100, rng);
        Pairs *pairs = pairs_new((Side[]){{"a", space, a}, {"b", space, b}}, NULL, false, NULL);
        g_autoptr(Comparison) comparison = comparison_new(pairs, 0);
        const Finding *all = comparison->findings;
        bool worse = false;
        for (size_t i = 0; i < comparison->count; i++)
            worse |= all[i].mean.verdict == VERDICT_WORSE || all[i].best.verdict == VERDICT_WORSE;
        rates.mean_covered +=
            (all->mean.lower <= percent && percent <= all->mean.upper) * 1.0 / TRIALS;
        rates.best_covered +=
            (all->best.lower <= percent && percent <= all->best.upper) * 1.0 / TRIALS;
        rates.any_worse += worse * 1.0 / TRIALS;
        rates.winner_changed += (all->winner == WINNER_CHANGES) * 1.0 / TRIALS;
    }
    return rates;
}

static const Setting settings[] = {
    {1, 1, {3, 3}, 0, 0},     {1, 3, {1, 1}, 0.2, 0},      {1, 30, {1, 1}, 0, 0},
    {1, 30, {5, 1}, 0, 0},    {1, 30, {1, 5}, 0.01, 0},    {1, 30, {1, 1}, 0.05, 0.03},
    {1, 10, {3, 3}, 0.05, 0}, {1, 10, {3, 3}, 0.05, 0.03}, {20, 1, {1, 1}, 0, 0},
    {20, 5, {1, 1}, 0.02, 0}, {20, 5, {1, 3}, 0, 0},       {20, 10, {2, 9}, 0, 0},
    {20, 10, {1, 1}, 0, 0}};

TEST(without_a_change_the_intervals_hold_zero_and_alarms_are_rare)
{
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        Rates rates = try_setting(&settings[i], 0);
        print_message("setting %zu: covered %.3f and %.3f, alarms %.3f, new winners %.3f\n", i,
                      rates.mean_covered, rates.best_covered, rates.any_worse,
                      rates.winner_changed);
        assert_true(rates.mean_covered > 0.92 && rates.best_covered > 0.92);
        /* Four tests can raise an alarm, each with a chance of 2.5%. */
        assert_true(rates.any_worse < 0.1 && rates.winner_changed < 0.075);
    }
}

TEST(a_loss_of_the_size_of_the_noise_shows_in_thirty_single_runs)
{
    Rates rates = try_setting(&(Setting){1, 30, {1, 1}, 0.05, 0}, 100 * NOISE);
    assert_true(rates.any_worse > 0.9);
    assert_in_range(100 * rates.mean_covered, 92, 98);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_change_the_intervals_hold_zero_and_alarms_are_rare),
        cmocka_unit_test(a_loss_of_the_size_of_the_noise_shows_in_thirty_single_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
