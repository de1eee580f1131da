/* The search for several objectives, within limits, and against the clock. */
#include "dataset/narrow.h"
#include "dataset/pareto.h"
#include "optimise/search/hypervolume.h"
#include "tests/search/driver.h"

#include <gsl/gsl_randist.h>

enum { SEEDS = 3, MANY_SEEDS = 8, INITIAL_DESIGN = 6 };

static bool dominated(const Points *front, const double *point)
{
    for (size_t i = 0; i < front->count; i++)
        if (pareto_dominates(&(Space){.n_objectives = front->width}, points_row(front, i), point))
            return true;
    return false;
}

/* A uniform point of the box from -1 to 1 is gained if an outcome dominates it and no row does. */
TEST(expected_hypervolume_improvement_is_what_simulation_gives)
{
    enum { DRAWS = 100000 };
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    const double reference[] = {1, 1, 1, 1}, mean[] = {0.1, 0.3, 0, 0.2};
    const double deviation[] = {0.2, 0.3, 0.1, 0.25};
    for (size_t width = 1; width <= MOST_OBJECTIVES; width++) {
        g_autoptr(Points) front = points_new(width);
        double row[MOST_OBJECTIVES], gained = 0;
        while (front->count < 10) {
            for (size_t j = 0; j < width; j++)
                row[j] = 1.1 * gsl_rng_uniform(rng);
            points_append(front, row);
        }
        for (int draw = 0; draw < DRAWS; draw++) {
            bool reached = true;
            for (size_t j = 0; j < width; j++) {
                row[j] = gsl_ran_flat(rng, -1, 1);
                reached &= mean[j] + gsl_ran_gaussian_ziggurat(rng, deviation[j]) < row[j];
            }
            gained += reached && !dominated(front, row);
        }
        g_autoptr(Hypervolume) hypervolume = hypervolume_new(front, reference);
        double expected = exp(hypervolume_log_improvement(hypervolume, mean, deviation));
        assert_near(DRAWS * expected / pow(2, width), gained, 4 * sqrt(gained));
    }
}

TEST(a_point_of_a_large_front_gains_nothing)
{
    g_autoptr(Points) front = points_new(2);
    for (int i = 0; i < 300; i++)
        points_append(front, (double[]){i, 300 - i});
    g_autoptr(Hypervolume) hypervolume = hypervolume_new(front, (double[]){400, 400});
    const double sure[] = {1e-9, 1e-9};
    for (size_t i = 0; i < front->count; i++)
        assert_true(hypervolume_log_improvement(hypervolume, points_row(front, i), sure) < -10);
    assert_true(hypervolume_log_improvement(hypervolume, (double[]){100, 100}, sure) > 5);
}

/* The fastest point whose error is below *LIMIT. */
static void measure_limited(Runs *runs, const Value *p, const void *limit)
{
    double time = 1000 / p[0] + pow(p[1] - 13, 2), error = p[0] * p[0] + p[1];
    narrow_runs_add_outcome(runs, p, &time, &(double){log(error / *(const double *)limit)});
}

static void assert_leader(size_t width, double limit, const Value *best)
{
    g_autoptr(Space) space =
        fixture_space("parameters: {x: 1..20, y: 1..20}\n"
                      "objective: {minimize: time, subject_to: [error < 1]}\n");
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        SearchContext context = {.space = space, .budget = 36, .width = width, .seed = seed};
        g_autoptr(Runs) runs = drive_search(context, measure_limited, &limit);
        g_autoptr(Ranking) ranking = ranking_new(space, runs);
        assert_memory_equal(ranking->standings[0].point, best, 2 * sizeof *best);
    }
}

TEST(finds_the_best_point_within_a_limit)
{
    assert_leader(1, 220, (Value[]){14, 13});
    assert_leader(3, 220, (Value[]){14, 13});
}

TEST(finds_a_limit_that_few_points_meet_or_else_the_nearest)
{
    assert_leader(1, 6.5, (Value[]){2, 2});
    assert_leader(1, 1, (Value[]){1, 1});
}

/* The front is where c = 4 and d = 9. A second objective of two is a speed. */
static void measure_trade(Runs *runs, const Value *p, const void *data G_GNUC_UNUSED)
{
    double waste = 1 + 0.05 * (pow(p[2] - 4, 2) + pow(p[3] - 9, 2));
    double objectives[] = {p[0] * waste, p[0] / waste, p[1] * waste, waste / p[1]};
    if (runs->objectives->width > 2)
        objectives[1] = 1 / objectives[1];
    narrow_runs_add_outcome(runs, p, objectives, objectives);
}

/* How many of BUDGET points lie on the true front. */
static size_t on_the_front(const char *yaml, size_t budget)
{
    g_autoptr(Space) space = fixture_space(yaml);
    g_autoptr(Runs) runs =
        drive_search((SearchContext){.space = space, .budget = budget}, measure_trade, NULL);
    size_t found = 0;
    for (size_t i = 0; i < runs->count; i++)
        found += points_row(runs->points, i)[2] == 4 && points_row(runs->points, i)[3] == 9;
    return found;
}

TEST(finds_a_front_that_is_one_point_in_144)
{
    assert_in_range(on_the_front("parameters: {a: 1..8, b: [1], c: 1..12, d: 1..12}\n"
                                 "objective: {minimize: p, maximize: q}\n",
                                 60),
                    7, 8);
    assert_in_range(on_the_front("parameters: {a: 1..4, b: 1..4, c: 1..12, d: 1..12}\n"
                                 "objective: {minimize: [p, q, r, s]}\n",
                                 50),
                    10, 16);
}

static void measure_duration(Runs *runs, const Value *p, const void *data G_GNUC_UNUSED)
{
    narrow_runs_add(runs, p, RUN_OK,
                    1 + 0.1 * (pow(p[0] - 4, 2) + pow(p[1] - 9, 2)) + 0.001 * p[2]);
    runs->seconds[runs->count - 1] = pow(2, 12 - p[2]);
}

/* The parameter that makes a run long hardly changes its result. */
TEST(against_the_clock_the_same_is_found_in_less_time)
{
    g_autoptr(Space) space = fixture_space("parameters: {a: 1..12, b: 1..12, c: 4..12}\n");
    double seconds[2] = {0};
    for (uint64_t seed = 0; seed < MANY_SEEDS; seed++)
        for (int timed = 0; timed < 2; timed++) {
            SearchContext context = {.space = space, .budget = 40, .timed = timed, .seed = seed};
            g_autoptr(Runs) runs = drive_search(context, measure_duration, NULL);
            size_t i = 0;
            do {
                assert_true(i < runs->count);
                seconds[timed] += i < INITIAL_DESIGN ? 0 : runs->seconds[i];
            } while (runs->objective[i++] > 1.02);
        }
    assert_true(seconds[1] < seconds[0] / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expected_hypervolume_improvement_is_what_simulation_gives),
        cmocka_unit_test(a_point_of_a_large_front_gains_nothing),
        cmocka_unit_test(finds_the_best_point_within_a_limit),
        cmocka_unit_test(finds_a_limit_that_few_points_meet_or_else_the_nearest),
        cmocka_unit_test(finds_a_front_that_is_one_point_in_144),
        cmocka_unit_test(against_the_clock_the_same_is_found_in_less_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
