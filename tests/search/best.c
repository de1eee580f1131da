/* The search for one problem's optimum, on made-up responses whose optimum is known. */
#include "optimise/search/neighbours.h"
#include "optimise/strategy.h"
#include "tests/search/fixture.h"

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

static double always_fails(const Value *p G_GNUC_UNUSED)
{
    return NAN;
}

static double constant(const Value *p G_GNUC_UNUSED)
{
    return 7;
}

static void measure(Runs *runs, const Points *points, Response response)
{
    for (size_t i = 0; i < points->count; i++) {
        double value = response(points_row(points, i));
        fixture_add(runs, points_row(points, i), isnan(value) ? RUN_INVALID : RUN_OK, value);
    }
}

/* Search to the end, checking that each proposal is new, valid and as wide as asked. */
static Runs *search(SearchContext context, Response response)
{
    Runs *runs = fixture_runs(context.space);
    context.runs = runs;
    context.taken = runs->points;
    void *state = strategy_best.open();
    while (runs->count < context.budget) {
        size_t before = runs->count;
        g_autoptr(Points) batch = strategy_best.propose(state, &context, NULL);
        assert_in_range(batch->count, MIN(MAX(context.width, 1), context.budget - before),
                        context.budget - before);
        measure(runs, batch, response);
        for (size_t i = before; i < runs->count; i++) {
            assert_true(space_valid(context.space, points_row(runs->points, i)));
            assert_int_equal(points_find(runs->points, points_row(runs->points, i)), i);
        }
    }
    strategy_best.close(state);
    return runs;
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
    Runs *runs = fixture_runs(space);
    measure(runs, points, response);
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
