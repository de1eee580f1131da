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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
