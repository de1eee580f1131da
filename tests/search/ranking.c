/* The order of measured points, their ties, and which are measured again. */
#include "dataset/ranking.h"
#include "optimise/confirm.h"
#include "tests/search/fixture.h"

#include <gsl/gsl_randist.h>

#define ONE_PROBLEM "parameters: {x: 1..1000}\n"

static void add(Runs *runs, Value x, double objective)
{
    fixture_add(runs, &x, RUN_OK, objective);
}

TEST(the_median_ranks_and_an_outlier_is_not_noise)
{
    g_autoptr(Space) space = fixture_space(ONE_PROBLEM);
    g_autoptr(Runs) runs = fixture_runs(space);
    const double cold_start[] = {10, 1, 1.01, 0.99, 1}, steady[] = {2, 2.02, 1.98, 2, 2.02};
    for (int i = 0; i < 5; i++) {
        add(runs, 2, steady[i]);
        add(runs, 1, cold_start[i]);
    }
    g_autoptr(Ranking) ranking = ranking_new(space, runs);
    assert_near(ranking->standings[0].point[0], 1, 0);
    assert_near(ranking->standings[0].median, 1, 0);
    assert_near(ranking->noise, 0.01, 0.003);
    assert_int_equal(ranking_ties(ranking, 0), 1);
}

TEST(wrong_and_flaky_points_have_no_standing)
{
    g_autoptr(Space) space = fixture_space(ONE_PROBLEM);
    g_autoptr(Runs) runs = fixture_runs(space);
    fixture_add(runs, &(Value){1}, RUN_WRONG_RESULT, 0);
    add(runs, 1, 1);
    add(runs, 1, 1);
    add(runs, 2, 2);
    fixture_add(runs, &(Value){2}, RUN_CRASHED, 0);
    fixture_add(runs, &(Value){3}, RUN_CRASHED, 0); /* as when the device was gone */
    add(runs, 3, 3);
    g_autoptr(Ranking) ranking = ranking_new(space, runs);
    assert_int_equal(ranking->count, 1);
    assert_near(ranking->standings[0].point[0], 3, 0);
    assert_true(isnan(ranking->noise) && isnan(ranking->standings[0].lower));
}

TEST(each_problem_has_its_own_leader_also_when_maximising)
{
    g_autoptr(Space) space = fixture_space("problem: {n: 1..2}\nparameters: {x: 1..3}\n"
                                           "objective: {maximize: gain}\n");
    g_autoptr(Runs) runs = fixture_runs(space);
    for (int x = 1; x <= 3; x++)
        for (int n = 1; n <= 2; n++)
            fixture_add(runs, (Value[]){n, x}, RUN_OK, n == 1 ? x : -x);
    g_autoptr(Ranking) ranking = ranking_new(space, runs);
    assert_false(ranking->relative);
    assert_int_equal(ranking->first[1], 3);
    assert_near(ranking->standings[0].point[1], 3, 0);
    assert_near(ranking->standings[3].point[1], 1, 0);
}

TEST(intervals_cover_the_truth)
{
    enum { POINTS = 1000 };
    g_autoptr(Space) space = fixture_space(ONE_PROBLEM);
    g_autoptr(Runs) runs = fixture_runs(space);
    g_autoptr(gsl_rng) rng = random_new(1, 0);
    for (int x = 1; x <= POINTS; x++)
        for (int i = 0; i <= x % 7; i++)
            add(runs, x, x * exp(gsl_ran_gaussian(rng, 0.05)));
    g_autoptr(Ranking) ranking = ranking_new(space, runs);
    double covered = 0;
    for (const Standing *s = ranking->standings; s < ranking->standings + POINTS; s++)
        covered += s->lower <= s->point[0] && s->point[0] <= s->upper;
    assert_near(ranking->noise, 0.05, 0.003);
    assert_near(covered / POINTS, 0.95, 0.025);
}

/* Run COUNT points once and then as confirm_next() asks. Point 1 takes SHARE of the others' time.
 */
static Runs *confirmed(const Space *space, int count, double share, gsl_rng *rng)
{
    Runs *runs = fixture_runs(space);
    g_autoptr(Points) next = points_new(1);
    for (int x = 1; x <= count; x++)
        points_append(next, &(Value){x});
    while (next->count) {
        for (const Value *x = next->values; x < next->values + next->count; x++)
            add(runs, *x, (*x == 1 ? share : 1) * exp(gsl_ran_gaussian(rng, 0.05)));
        points_free(next);
        next = confirm_next(space, runs, NULL);
    }
    return runs;
}

TEST(pure_noise_is_a_tie_after_a_bounded_number_of_repeats)
{
    g_autoptr(Space) space = fixture_space(ONE_PROBLEM);
    for (int seed = 0; seed < 30; seed++) {
        g_autoptr(gsl_rng) rng = random_new(seed, 0);
        g_autoptr(Runs) runs = confirmed(space, 50, 1, rng);
        g_autoptr(Ranking) ranking = ranking_new(space, runs);
        assert_true(ranking->standings[0].runs >= 3);
        assert_true(ranking_ties(ranking, 0) > 25);
        assert_in_range(runs->count, 53, 110);
    }
}

TEST(repeats_find_a_leader_that_single_runs_miss)
{
    g_autoptr(Space) space = fixture_space(ONE_PROBLEM);
    int found = 0; /* one run each would find it about 40 times */
    for (int seed = 0; seed < 100; seed++) {
        g_autoptr(gsl_rng) rng = random_new(seed, 0);
        g_autoptr(Runs) runs = confirmed(space, 50, 0.9, rng);
        g_autoptr(Ranking) ranking = ranking_new(space, runs);
        found += ranking->standings[0].point[0] == 1;
    }
    assert_true(found >= 75);
}

TEST(many_problems_share_an_allowance_but_the_focus_is_always_confirmed)
{
    g_autoptr(Space) space = fixture_space("problem: {n: 1..500}\nparameters: {x: 1..2}\n");
    g_autoptr(Runs) runs = fixture_runs(space);
    g_autoptr(Points) focus = points_new(1);
    points_append(focus, &(Value){500});
    g_autoptr(Points) next = space_enumerate(space, NULL, 1000);
    while (next->count) {
        for (size_t i = 0; i < next->count; i++)
            fixture_add(runs, points_row(next, i), RUN_OK, points_row(next, i)[1]);
        points_free(next);
        next = confirm_next(space, runs, focus);
    }
    assert_in_range(runs->count, 1100, 1202);
    g_autoptr(Ranking) ranking = ranking_new(space, runs);
    size_t problem = points_find(ranking->problems, focus->values);
    assert_int_equal(ranking->standings[ranking->first[problem]].runs, 3);
}

/* ---- Busy machines ---- */

/* By how much run number RUN is slowed. */
typedef double Machine(size_t run, gsl_rng *rng);

#define MACHINE(name, slowdown)                                                                    \
    static double name(size_t run G_GNUC_UNUSED, gsl_rng *rng G_GNUC_UNUSED)                       \
    {                                                                                              \
        return (slowdown);                                                                         \
    }
MACHINE(quiet, 1)
MACHINE(cold, run < 40 ? 1.2 : 1)
MACHINE(hot, run > 45 ? 1.15 : 1)
MACHINE(warming, 1 + 0.3 * exp(-(double)run / 30))
MACHINE(visited, run > 15 && run < 50 ? 1.5 : 1)
MACHINE(shared, gsl_rng_uniform(rng) < 0.15 ? gsl_ran_flat(rng, 2, 5) : 1)
MACHINE(nudged, gsl_rng_uniform(rng) < 0.2 ? gsl_ran_flat(rng, 1.2, 1.5) : 1)
MACHINE(halved, gsl_rng_uniform(rng) < 0.15 ? 2 : 1)

static void run_on(Machine *machine, const Points *points, gsl_rng *rng, Runs *runs)
{
    for (const Value *p = points->values; p < points->values + 3 * points->count; p += 3) {
        double time = 1 + 0.03 * (pow(p[0] - 2, 2) + pow(p[1] - 3, 2) + pow(p[2] - 1, 2));
        time *= machine(runs->count, rng) * exp(gsl_ran_gaussian(rng, 0.005));
        fixture_add(runs, p, RUN_OK, time);
    }
}

/* Measure 64 points in random order, with the repeats that are asked for. The optimum is 3% ahead.
 */
static Runs *tuned_on(const Space *space, Machine *machine, int seed)
{
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    g_autoptr(Points) all = space_draw(space, NULL, 64, NULL, rng);
    Runs *runs = fixture_runs(space);
    for (size_t next = 0, due;;) {
        g_autoptr(Points) now = next < all->count ? confirm_during(space, runs, 64, &due)
                                                  : confirm_next(space, runs, NULL);
        if (!now->count && next == all->count)
            return runs;
        if (!now->count)
            points_append(now, points_row(all, next++));
        run_on(machine, now, rng, runs);
    }
}

TEST(the_optimum_wins_on_busy_machines_and_a_quiet_one_pays_little)
{
    enum { SEEDS = 40 };
    Machine *const machines[] = {quiet, cold, hot, warming, visited, shared, nudged, halved};
    g_autoptr(Space) space = fixture_space("parameters: {a: 1..4, b: 1..4, c: 1..4}\n");
    for (size_t m = 0; m < G_N_ELEMENTS(machines); m++) {
        size_t right = 0, false_claims = 0, cost = 0, alarms = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            g_autoptr(Runs) runs = tuned_on(space, machines[m], seed);
            g_autoptr(Ranking) ranking = ranking_new(space, runs);
            g_autofree char *claim = confirm_describe(space, runs);
            bool won = point_compare(ranking->standings->point, (Value[]){2, 3, 1}, 3) == 0;
            right += won;
            false_claims += !won && strstr(claim, "no other point ties");
            alarms += strstr(claim, "drifted") || strstr(claim, "disturbed");
            cost += runs->count;
        }
        print_message("# machine %zu: right %zu, false claims %zu, alarms %zu, runs %zu\n", m,
                      right, false_claims, alarms, cost / SEEDS);
        assert_true(right >= SEEDS - 3 && false_claims <= 1);
        assert_in_range(cost / SEEDS, 64, machines[m] == quiet ? 80 : 128);
        assert_true(machines[m] == quiet ? alarms <= 2 : alarms >= SEEDS - 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_median_ranks_and_an_outlier_is_not_noise),
        cmocka_unit_test(wrong_and_flaky_points_have_no_standing),
        cmocka_unit_test(each_problem_has_its_own_leader_also_when_maximising),
        cmocka_unit_test(intervals_cover_the_truth),
        cmocka_unit_test(pure_noise_is_a_tie_after_a_bounded_number_of_repeats),
        cmocka_unit_test(repeats_find_a_leader_that_single_runs_miss),
        cmocka_unit_test(many_problems_share_an_allowance_but_the_focus_is_always_confirmed),
        cmocka_unit_test(the_optimum_wins_on_busy_machines_and_a_quiet_one_pays_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
