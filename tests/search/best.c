/* The search for one problem's optimum, on made-up responses whose optimum is known. */
#include "dataset/narrow.h"
#include "optimise/search/neighbours.h"
#include "optimise/search/ridge.h"
#include "tests/search/driver.h"

enum { SEEDS = 5 };

#define GRID "parameters: {a: 1..12, b: 1..12, c: 1..12, d: 1..12}\n"

/* NaN where the point fails. */
typedef double (*Response)(const Value *point);

/* 1 at (3, 7, 5, 10). */
static double bowl(const Value *p)
{
    return exp(pow(log(p[0] / 3), 2) + pow(log(p[1] / 7), 2) + pow(log(p[2] / 5), 2) +
               pow(log(p[3] / 10), 2));
}

static double wide_bowl(const Value *p)
{
    return bowl((Value[]){p[0] / 40, p[1] / 40, p[2] / 40, p[3] / 40});
}

static double inverted_bowl(const Value *p)
{
    return 1 / bowl(p);
}

static double shifted_bowl(const Value *p)
{
    return bowl(p) - 1;
}

static double scrambled(const Value *p)
{
    return 2 + sin(1000 * bowl(p));
}

/* The bowl of another device, whose parameters come in reverse order after one that we lack. */
static double other_bowl(const Value *p)
{
    return 40 * p[0] * bowl((Value[]){p[4], p[3] * 1.1, p[2], p[1]});
}

/* Larger is faster up to a resource limit, beyond which two points in three lie. 1 at the limit. */
static double limited(const Value *p)
{
    double size = p[0] * p[1] * p[2];
    return size > 96 ? NAN : 96 / size * (1 + fabs(p[3] - 4) / 10);
}

/* Works at one level in twelve. */
static double seldom_works(const Value *p)
{
    return p[0] == 7 ? 1 : NAN;
}

/* Its best point is 1% ahead of the next. */
static double shallow_bowl(const Value *p)
{
    return 1 + 0.01 * (pow(p[0] - 9, 2) + pow(p[1] - 4, 2) + pow(p[2] - 6, 2));
}

static double continuous_bowl(const Value *p)
{
    return 1 + pow(p[0] - 0.83, 2) + pow(log(p[1] / 4e-3) / 9, 2);
}

/* Four methods tie within their noise. The last is slower, except with threads and large blocks. */
static double plateau(const Value *p)
{
    double noise = 1 + 0.004 * sin(1000 * (p[0] + 7 * p[1] + 31 * p[2] + 97 * p[3]));
    return noise * (p[0] < 5 ? 2 : p[1] == 1 && p[2] > 3 && p[3] > 1 ? 1 : 3);
}

/* Best without tiling, which is one point in a thousand. */
static double untiled(const Value *p)
{
    return (p[0] == 0 ? 1 : 2 + p[1]) * (1 + fabs(p[2] - 3));
}

static double always_fails(const Value *p G_GNUC_UNUSED)
{
    return NAN;
}

static double constant(const Value *p G_GNUC_UNUSED)
{
    return 7;
}

static void measure(Runs *runs, const Value *point, const void *response)
{
    double value = (*(const Response *)response)(point);
    narrow_runs_add(runs, point, isnan(value) ? RUN_INVALID : RUN_OK, value);
}

static Runs *search(SearchContext context, Response response)
{
    return drive_search(context, measure, (const void *)&response);
}

/* The least size of a response found, averaged over seeds. */
static double reached(SearchContext context, Response response)
{
    double sum = 0;
    for (context.seed = 0; context.seed < SEEDS; context.seed++) {
        g_autoptr(Runs) runs = search(context, response);
        double least = INFINITY;
        for (size_t i = 0; i < runs->count; i++)
            least = fmin(least, fabs(runs->objective[i]));
        sum += least;
    }
    return sum / SEEDS;
}

static Runs *random_runs(const Space *space, size_t count, Response response)
{
    g_autoptr(gsl_rng) rng = random_new(7, 0);
    g_autoptr(Points) points = space_draw(space, NULL, count, NULL, rng);
    Runs *runs = narrow_runs_new(space);
    for (size_t i = 0; i < points->count; i++)
        measure(runs, points_row(points, i), (const void *)&response);
    return runs;
}

TEST(finds_the_bottom_of_a_bowl_singly_or_in_batches)
{
    g_autoptr(Space) space = fixture_space(GRID);
    assert_near(reached((SearchContext){.space = space, .budget = 40}, bowl), 1, 0.06);
    assert_near(reached((SearchContext){.space = space, .budget = 50}, shifted_bowl), 0, 0.06);
    assert_near(reached((SearchContext){.space = space, .budget = 56, .width = 8}, bowl), 1, 0.06);
}

TEST(maximising_a_speed_is_minimising_its_time)
{
    g_autoptr(Space) least = fixture_space(GRID);
    g_autoptr(Space) most = fixture_space(GRID "objective: {maximize: gain}\n");
    g_autoptr(Runs) a = search((SearchContext){.space = least, .budget = 25}, bowl);
    g_autoptr(Runs) b = search((SearchContext){.space = most, .budget = 25}, inverted_bowl);
    assert_memory_equal(a->points->values, b->points->values, 25 * 4 * sizeof(Value));
}

TEST(failures_teach_where_not_to_go)
{
    g_autoptr(Space) space = fixture_space(GRID);
    assert_near(reached((SearchContext){.space = space, .budget = 50}, limited), 1, 0.15);
    g_autoptr(Runs) runs = search((SearchContext){.space = space, .budget = 40}, limited);
    size_t failed = 0;
    for (size_t i = 0; i < runs->count; i++)
        failed += runs->status[i] != RUN_OK;
    assert_in_range(failed, 1, 18);
}

TEST(every_level_is_tried_until_one_works)
{
    g_autoptr(Space) space = fixture_space(GRID);
    assert_near(reached((SearchContext){.space = space, .budget = 20}, seldom_works), 1, 0);
}

TEST(small_gains_are_taken_once_large_ones_are_ruled_out)
{
    g_autoptr(Space) grid = fixture_space("parameters: {a: 1..12, b: 1..12, c: 1..12}\n");
    assert_near(reached((SearchContext){.space = grid, .budget = 45}, shallow_bowl), 1, 0);
    g_autoptr(Space) ranges = fixture_space("parameters: {x: 0.5..2.0, y: 1e-6..1e-1 log}\n");
    assert_near(reached((SearchContext){.space = ranges, .budget = 30}, continuous_bowl), 1, 1e-3);
}

TEST(leaves_a_plateau)
{
    g_autoptr(Space) space = fixture_space("parameters: {a: 1..5, b: 0..1, c: 1..12, d: 1..12}\n");
    assert_near(reached((SearchContext){.space = space, .budget = 50}, plateau), 1, 0.01);
}

TEST(tries_the_branch_where_a_parameter_does_not_apply)
{
    g_autoptr(Space) space = fixture_space(
        "parameters: {tiling: [0, 1], tile: {levels: 0.1..0.9, if: tiling}, u: 1..6}\n");
    assert_near(reached((SearchContext){.space = space, .budget = 15}, untiled), 1, 0);
}

TEST(a_ridge_is_found_among_idle_sizes_and_slopes)
{
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autoptr(Points) data = points_new(6);
    while (data->count < 40) {
        double x[6];
        for (int s = 0; s < 5; s++)
            x[s] = gsl_rng_uniform_int(rng, 5);
        x[5] = fabs(x[0] + x[1] - x[3] - 2) + x[2] + gsl_rng_uniform(rng) / 2;
        points_append(data, x);
    }
    double powers[5] = {0};
    ridge_find(data, powers);
    for (int s = 0; s < 5; s++)
        assert_near(powers[s] * powers[0], ((double[]){1, 1, 0, -1, 0})[s], 0);
}

TEST(spends_the_budget_when_there_is_nothing_to_learn)
{
    g_autoptr(Space) space = fixture_space("parameters: {a: 1..5, b: [x, y, z], c: [0, 1]}\n");
    const Response responses[] = {always_fails, constant};
    for (size_t i = 0; i < G_N_ELEMENTS(responses); i++) {
        g_autoptr(Runs) runs = search((SearchContext){.space = space, .budget = 30}, responses[i]);
        assert_int_equal(runs->count, 30);
    }
}

TEST(searches_a_space_too_large_to_list)
{
    g_autoptr(Space) space =
        fixture_space("parameters: {a: 1..1000, b: 1..1000, c: 1..1000, d: 1..1000}\n"
                      "constraints: [a <= b]\n");
    assert_near(reached((SearchContext){.space = space, .budget = 60}, wide_bowl), 1, 0.1);
}

TEST(goes_on_past_the_points_that_one_model_holds)
{
    g_autoptr(Space) space = fixture_space(GRID);
    g_autoptr(Runs) runs =
        search((SearchContext){.space = space, .budget = 450, .width = 150}, bowl);
    assert_true(points_find(runs->points, (Value[]){3, 7, 5, 10}) >= 0);
}

TEST(a_source_with_other_columns_halves_the_runs)
{
    g_autoptr(Space) space = fixture_space(GRID);
    g_autoptr(Space) theirs =
        fixture_space("parameters: {extra: 1..2, d: 1..12, c: 1..12, b: 1..12, a: 1..12}\n");
    g_autoptr(Runs) runs = random_runs(theirs, 60, other_bowl);
    SearchContext warm = {.space = space, .budget = 10, .prior_space = theirs, .prior_runs = runs};
    assert_true(reached(warm, bowl) <=
                reached((SearchContext){.space = space, .budget = 20}, bowl));
}

TEST(a_misleading_source_costs_a_few_runs)
{
    g_autoptr(Space) space = fixture_space(GRID);
    const Response sources[] = {inverted_bowl, scrambled, constant};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_autoptr(Runs) runs = random_runs(space, 40, sources[i]);
        SearchContext misled = {
            .space = space, .budget = 48, .prior_space = space, .prior_runs = runs};
        assert_near(reached(misled, bowl), 1, 0.06);
    }
}

TEST(neighbours_cross_a_constraint_that_ties_two_parameters)
{
    g_autoptr(Space) space = fixture_space("parameters: {a: [1, 2], b: [1, 2]}\n"
                                           "constraints: [a * b == 2]\n");
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autoptr(Points) taken = points_new(2);
    g_autoptr(Points) found = points_new(2);
    points_append(taken, (Value[]){1, 2});
    for (int i = 0; i < 10; i++)
        neighbours_add(space, taken->values, taken, rng, found);
    assert_int_equal(found->count, 1);
    assert_int_equal(points_find(found, (Value[]){2, 1}), 0);
}

TEST(neighbours_in_a_sparse_recording_are_its_nearest_rows)
{
    Points *rows = points_new(4);
    for (int i = 1; i <= 200; i++)
        points_append(rows, (Value[]){i == 77 ? 1 : i, i, i, i});
    g_autoptr(Space) space = space_parse("parameters: {a: 1..200, b: 1..200, c: 1..200, d: 1..200}",
                                         "test.yaml", "/", rows, NULL);
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autoptr(Points) taken = points_new(4);
    g_autoptr(Points) found = points_new(4);
    points_append(taken, (Value[]){1, 1, 1, 1});
    neighbours_add(space, taken->values, taken, rng, found);
    assert_int_equal(points_find(found, (Value[]){1, 77, 77, 77}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_bottom_of_a_bowl_singly_or_in_batches),
        cmocka_unit_test(maximising_a_speed_is_minimising_its_time),
        cmocka_unit_test(failures_teach_where_not_to_go),
        cmocka_unit_test(every_level_is_tried_until_one_works),
        cmocka_unit_test(small_gains_are_taken_once_large_ones_are_ruled_out),
        cmocka_unit_test(leaves_a_plateau),
        cmocka_unit_test(tries_the_branch_where_a_parameter_does_not_apply),
        cmocka_unit_test(a_ridge_is_found_among_idle_sizes_and_slopes),
        cmocka_unit_test(spends_the_budget_when_there_is_nothing_to_learn),
        cmocka_unit_test(searches_a_space_too_large_to_list),
        cmocka_unit_test(goes_on_past_the_points_that_one_model_holds),
        cmocka_unit_test(a_source_with_other_columns_halves_the_runs),
        cmocka_unit_test(a_misleading_source_costs_a_few_runs),
        cmocka_unit_test(neighbours_cross_a_constraint_that_ties_two_parameters),
        cmocka_unit_test(neighbours_in_a_sparse_recording_are_its_nearest_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
