#include "optimise/table/local_search.h"
#include "surrogate/paddings.h"
#include "tests/support/unit.h"

#include <gsl/gsl_statistics_double.h>

static size_t scored;

static Space *parse(const char *text)
{
    Space *space = space_parse(text, "space.yaml", "/", NULL, NULL);
    assert_non_null(space);
    return space;
}

static Observations *no_observations(const Space *space)
{
    return observations_new(space, &(Runs){.points = &(Points){.width = space->n_parameters}});
}

/* Least where parameter i is i + 1. */
static void bowl(const void *model G_GNUC_UNUSED, const Points *points, double *cost)
{
    scored += points->count;
    for (size_t i = 0; i < points->count; i++) {
        cost[i] = 0;
        for (size_t p = 0; p < points->width; p++)
            cost[i] += pow(points_row(points, i)[p] - (double)(p + 1), 2);
    }
}

/* An M x N matrix cut into tiles of A*B x C. */
static double tiled_cost(const Value *p)
{
    return log(ceil(p[0] / (p[2] * p[3])) * ceil(p[1] / p[4]) *
               (p[2] * p[3] * p[4] + 2 * p[3] + 3 * p[4] + 5));
}

static void tiled(const void *model G_GNUC_UNUSED, const Points *points, double *cost)
{
#pragma omp atomic
    scored += points->count;
    for (size_t i = 0; i < points->count; i++)
        cost[i] = tiled_cost(points_row(points, i));
}

static const char tiles[] = "problem: {m: 1..60, n: 1..60}\n"
                            "parameters: {a: [2, 4, 8], b: 1..6, c: 1..12, d: 1..4}\n"
                            "constraints: [b * c <= 24]\n";

TEST(finds_the_best_of_a_billion_points_from_a_few_thousand)
{
    g_autoptr(Space) space = parse("parameters: {a: 1..10, b: 1..10, c: 1..10, d: 1..10, e: 1..10,"
                                   " f: 1..10, g: 1..10, h: 1..10, i: 1..10}\n"
                                   "constraints: [h + i <= 15]\n");
    g_autoptr(Observations) observations = no_observations(space);
    g_autoptr(LocalSearch) local_search =
        local_search_new(space, observations, (Scoring){.score = bowl}, NULL, 0);
    double cost[3];
    scored = 0;
    g_autoptr(Points) best = local_search_best(local_search, NULL, 3, NULL, cost);
    assert_memory_equal(best->values, ((Value[]){1, 2, 3, 4, 5, 6, 7, 7, 8}), 9 * sizeof(Value));
    assert_memory_equal(cost, ((double[]){2, 3, 3}), sizeof cost);
    assert_in_range(scored, 1, 20000);

    g_autoptr(Points) next = local_search_best(local_search, NULL, 1, best, NULL);
    assert_int_equal(points_find(best, next->values), -1);
}

TEST(climbing_from_winners_comes_close_to_listing_everything)
{
    g_autoptr(Space) space = parse(tiles);
    g_autoptr(Observations) observations = no_observations(space);
    g_autoptr(Points) problems = space_problems(space, SIZE_MAX);
    g_autoptr(LocalSearch) quick =
        local_search_new(space, observations, (Scoring){.score = tiled}, problems, 0);
    g_autoptr(LocalSearch) thorough =
        local_search_new(space, observations, (Scoring){.score = tiled}, NULL, 0);
    double loss = 0;
    size_t asked = 0, quick_work = 0, thorough_work = 0;
    for (size_t p = 0; p < problems->count; p += 17, asked++) {
        double found, least;
        scored = 0;
        points_free(local_search_best(quick, points_row(problems, p), 1, NULL, &found));
        quick_work += scored;
        scored = 0;
        points_free(local_search_best(thorough, points_row(problems, p), 1, NULL, &least));
        thorough_work += scored;
        assert_true(found >= least);
        loss += found - least;
    }
    assert_near(loss / (double)asked, 0, 0.002);
    assert_true(quick_work < thorough_work / 4);
}

/* The largest correlation of any input with the padding of size SIZE by parameters A * B. */
static double likeness(const Encoding *encoding, const Points *points, size_t size, size_t a,
                       size_t b)
{
    g_autofree double *x = encoding_points(encoding, points);
    g_autofree double *padding = g_new(double, points->count);
    g_autofree double *column = g_new(double, points->count);
    double best = 0;
    for (size_t j = 0; j < encoding->width; j++) {
        for (size_t i = 0; i < points->count; i++) {
            const Value *p = points_row(points, i);
            double count = p[size] / p[a] / (b ? p[b] : 1);
            padding[i] = log(ceil(count) / count);
            column[i] = x[i * encoding->width + j];
        }
        best = fmax(best, gsl_stats_correlation(padding, 1, column, 1, points->count));
    }
    return best;
}

TEST(the_results_tell_which_variables_are_tiles_of_which_sizes)
{
    g_autoptr(Space) space = parse(tiles);
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autoptr(Points) points = points_new(space->n_parameters);
    enum { PROBLEMS = 50, EACH = 4 };
    for (int p = 0; p < PROBLEMS; p++) {
        g_autoptr(Points) drawn =
            space_draw(space, (Value[]){1 + p * 7 % 60, 1 + p * 13 % 60}, EACH, NULL, rng);
        for (size_t i = 0; i < EACH; i++)
            points_append(points, points_row(drawn, i));
    }
    double cost[PROBLEMS * EACH];
    tiled(NULL, points, cost);
    const Value *rows[PROBLEMS * EACH];
    size_t group[PROBLEMS * EACH];
    for (size_t i = 0; i < points->count; i++) {
        rows[i] = points_row(points, i);
        group[i] = i / EACH;
    }
    g_autoptr(Encoding) encoding = encoding_new(space);
    paddings_add(encoding, rows, group, cost, points->count);
    assert_true(likeness(encoding, points, 0, 2, 3) > 0.999);
    assert_true(likeness(encoding, points, 1, 4, 0) > 0.999);
    assert_true(likeness(encoding, points, 0, 5, 0) < 0.99);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_best_of_a_billion_points_from_a_few_thousand),
        cmocka_unit_test(climbing_from_winners_comes_close_to_listing_everything),
        cmocka_unit_test(the_results_tell_which_variables_are_tiles_of_which_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
