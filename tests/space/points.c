/* Counting, listing and drawing points. */
#include "space/space.h"
#include "tests/support/unit.h"

static Space *parse(const char *text, Points *listed)
{
    g_autoptr(GError) error = NULL;
    Space *space = space_parse(text, "test.yaml", "/", listed, &error);
    if (!space)
        fail_msg("%s\n%s", text, error->message);
    return space;
}

/* COUNT parameters p0, p1... with the same LEVELS, up to the list of constraints. */
static GString *alike(int count, const char *levels)
{
    GString *text = g_string_new("parameters:\n");
    for (int p = 0; p < count; p++)
        g_string_append_printf(text, "  p%d: %s\n", p, levels);
    return g_string_append(text, "constraints:\n");
}

static void assert_distinct_valid(const Space *space, const Points *points, size_t count)
{
    assert_non_null(points);
    assert_int_equal(points->count, count);
    for (size_t i = 0; i < count; i++) {
        assert_true(space_valid(space, points_row(points, i)));
        assert_int_equal(points_find(points, points_row(points, i)), i);
    }
}

static char *random_space(gsl_rng *rng)
{
    static const char *const levels[] = {"1..6",  "[8, 4, 2, 1]", "[3, 1, 2]",
                                         "-2..2", "[5]",          "0..8"};
    static const char *const rules[] = {"# * # <= 12",     "# + # + # == 7",
                                        "# % # == 0",      "# < # < #",
                                        "# == 1 or # > 2", "d >= #",
                                        "e != #",          "4 <= # * # * # <= 40",
                                        "# / # > 0.5",     "kind == 'a' or # < 3"};
    GString *text = g_string_new("problem:\n");
    for (int p = 0; p < 6; p++)
        g_string_append_printf(text, "%s  p%d: %s\n", p == 1 ? "parameters:\n" : "", p,
                               levels[gsl_rng_uniform_int(rng, G_N_ELEMENTS(levels))]);
    g_string_append(text, "  kind: [a, b]\nderived:\n  d: # * #\n  e: d // #\nconstraints:\n");
    for (size_t n = gsl_rng_uniform_int(rng, 5); n > 0; n--)
        g_string_append_printf(text, "  - %s\n",
                               rules[gsl_rng_uniform_int(rng, G_N_ELEMENTS(rules))]);
    for (const char *at; (at = strchr(text->str, '#'));) {
        gssize place = at - text->str;
        text->str[place] = (char)('0' + gsl_rng_uniform_int(rng, 6));
        g_string_insert_c(text, place, 'p');
    }
    return g_string_free(text, false);
}

static size_t count_by_force(const Space *space, Value *point, size_t p)
{
    if (p == space->n_parameters)
        return space_valid(space, point);
    size_t count = 0;
    for (size_t i = 0; i < space->parameters[p].levels->count; i++) {
        point[p] = space->parameters[p].levels->values[i];
        count += count_by_force(space, point, p + 1);
    }
    return count;
}

TEST(searches_agree_with_brute_force)
{
    g_autoptr(gsl_rng) rng = random_new(2, 0);
    for (int trial = 0; trial < 200; trial++) {
        g_autofree char *text = random_space(rng);
        g_autoptr(Space) space = parse(text, NULL);
        Value point[7];
        size_t count = count_by_force(space, point, 0);
        bool exact = false;
        assert_int_equal(space_count(space, &exact), count);
        assert_true(exact);
        g_autoptr(Points) all = space_enumerate(space, NULL, count);
        assert_distinct_valid(space, all, count);
        if (count)
            assert_null(space_enumerate(space, NULL, count - 1));

        point[0] = 3; /* a level or not */
        count = count_by_force(space, point, 1);
        g_autoptr(Points) some = space_enumerate(space, point, SIZE_MAX);
        assert_distinct_valid(space, some, count);
        g_autoptr(Points) drawn = space_draw(space, point, 300, NULL, rng);
        assert_distinct_valid(space, drawn, MIN(count, 300));
        g_autoptr(Points) more = space_draw(space, point, 300, drawn, rng);
        assert_distinct_valid(space, more, MIN(count - drawn->count, 300));
        for (size_t i = 0; i < more->count; i++)
            assert_true(points_row(more, i)[0] == 3 && points_find(drawn, points_row(more, i)) < 0);
    }
}

static double column_mean(const Points *points, size_t column)
{
    double sum = 0;
    for (size_t i = 0; i < points->count; i++)
        sum += points_row(points, i)[column];
    return sum / (double)points->count;
}

TEST(independent_groups_multiply)
{
    g_autoptr(GString) text = g_string_append(alike(20, "1..10"), "  - p0 * p1 * p19 <= 2\n");
    g_autoptr(Space) space = parse(text->str, NULL);
    bool exact = false;
    assert_true(space_count(space, &exact) == 4e17 && exact);
    assert_null(space_enumerate(space, NULL, 1 << 30));
    g_autoptr(gsl_rng) rng = random_new(3, 0);
    g_autoptr(Points) drawn = space_draw(space, NULL, 2000, NULL, rng);
    assert_distinct_valid(space, drawn, 2000);
    assert_near(column_mean(drawn, 0), 1.25, 0.04);
    assert_near(column_mean(drawn, 5), 5.5, 0.25);
}

/* Twenty rising values of 1..30 are a subset of them, whose k-th has the mean 31k/21. */
TEST(a_sparse_chain_is_counted_and_drawn_exactly)
{
    g_autoptr(GString) text = alike(20, "1..30");
    for (int p = 1; p < 20; p++)
        g_string_append_printf(text, "  - p%d < p%d\n", p - 1, p);
    g_autoptr(Space) space = parse(text->str, NULL);
    bool exact = false;
    assert_true(space_count(space, &exact) == 30045015 && exact);
    g_autoptr(gsl_rng) rng = random_new(4, 0);
    g_autoptr(Points) drawn = space_draw(space, NULL, 500, NULL, rng);
    assert_distinct_valid(space, drawn, 500);
    for (int p = 0; p < 20; p++)
        assert_near(column_mean(drawn, p), 31.0 * (p + 1) / 21, 0.3);
}

/* 18 units shared among 20 parameters: C(37, 19) ways, less those that give one of them ten. */
TEST(a_sparse_sum_is_estimated_and_drawn_evenly)
{
    g_autoptr(GString) text = g_string_append(alike(20, "0..9"), "  - 18 == p0");
    for (int p = 1; p < 20; p++)
        g_string_append_printf(text, " + p%d", p);
    g_autoptr(Space) space = parse(text->str, NULL);
    bool exact = true;
    assert_near(log2(space_count(space, &exact) / (17672631900.0 - 20 * 2220075.0)), 0, 1);
    assert_false(exact);
    g_autoptr(gsl_rng) rng = random_new(5, 0);
    g_autoptr(Points) drawn = space_draw(space, NULL, 500, NULL, rng);
    assert_distinct_valid(space, drawn, 500);
    for (int p = 0; p < 20; p++)
        assert_near(column_mean(drawn, p), 0.9, 0.25);
}

TEST(factors_of_a_number_are_found)
{
    g_autoptr(GString) text =
        g_string_append(alike(4, "1..4096"), "  - p0 * p1 * p2 * p3 == 4096\n");
    g_autoptr(Space) space = parse(text->str, NULL);
    g_autoptr(Points) all = space_enumerate(space, NULL, 1000);
    assert_distinct_valid(space, all, 455); /* C(12 + 3, 3) */
}

TEST(the_strictest_constraint_is_checked_first)
{
    g_autoptr(GString) text = alike(6, "1..45");
    g_string_append(text, "  - p0 * p1 * p2 >= 2\n"
                          "  - p3 * 10000 + p4 * 100 + p5 in [50505, 232323]\n"
                          "  - (p0 + p1 + p2 + p3 + p4 + p5) % 1000 in [19]\n");
    g_autoptr(Space) space = parse(text->str, NULL);
    g_autoptr(Points) all = space_enumerate(space, NULL, 1000);
    assert_distinct_valid(space, all, 3);
}

TEST(a_huge_space_may_be_empty)
{
    g_autoptr(GString) text = g_string_append(alike(20, "1..10"), "  - p18 * p19 == 11\n");
    g_autoptr(Space) space = parse(text->str, NULL);
    g_autoptr(gsl_rng) rng = random_new(6, 0);
    g_autoptr(Points) all = space_enumerate(space, NULL, 1000);
    g_autoptr(Points) drawn = space_draw(space, NULL, 5, NULL, rng);
    assert_true(space_count(space, NULL) == 0 && all->count == 0 && drawn->count == 0);
}

static Space *listing(size_t width, size_t count, const Value *rows)
{
    Points *listed = points_new(width);
    for (size_t i = 0; i < count; i++)
        points_append(listed, rows + i * width);
    return parse("problem: {n: 1..3}\nparameters: {tile: 1..4}\n", listed);
}

TEST(listed_points_are_the_valid_ones)
{
    g_autoptr(Space) space = listing(2, 3, (Value[]){1, 1, 1, 2, 3, 4});
    g_autoptr(gsl_rng) rng = random_new(7, 0);
    g_autoptr(Points) drawn = space_draw(space, NULL, 10, NULL, rng);
    assert_distinct_valid(space, drawn, 3);
    assert_false(space_valid(space, (Value[]){1, 4}));
    g_autoptr(Points) problems = space_problems(space, 2);
    g_autoptr(Points) known = space_enumerate(space, (Value[]){1}, 10);
    g_autoptr(Points) unknown = space_enumerate(space, (Value[]){2}, 10);
    assert_true(problems->count == 2 && known->count == 2 && unknown->count == 3);
    assert_true(points_find(unknown, (Value[]){2, 4}) >= 0);
}

TEST(listed_problems_get_every_configuration)
{
    g_autoptr(Space) space = listing(1, 2, (Value[]){1, 3});
    g_autoptr(gsl_rng) rng = random_new(8, 0);
    g_autoptr(Points) drawn = space_draw(space, NULL, 100, NULL, rng);
    assert_distinct_valid(space, drawn, 8);
    assert_true(space_count(space, NULL) == 8 && !space_valid(space, (Value[]){2, 1}));
}

TEST(a_point_reads_back_from_its_text)
{
    g_autoptr(Space) space =
        parse("parameters: {v: ['1.10', '1.1'], shape: ['4,4', b], x: 0.1..0.7 step 0.1}", NULL);
    g_autoptr(Points) all = space_enumerate(space, NULL, 28);
    Value point[3];
    bool given[3] = {false};
    for (size_t i = 0; i < all->count; i++) {
        g_autofree char *text = space_format_point(space, points_row(all, i), 3);
        assert_true(space_parse_point(space, text, point, given, NULL));
        assert_int_equal(points_find(all, point), i);
    }
    static const char *const wrong[] = {"shap=b", "shape=c", "shape=1", "x=big", "x", "x=1,x=2"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(space_parse_point(space, wrong[i], point, given, NULL));
}

TEST(unit_steps_are_added_to_continuous_ranges_alone)
{
    g_autofree char *text = space_text_with_unit_steps(
        "# gr\u00f6\u00dfe 0.5..2.0\r\nparameters:\r\n  a: &r 0.5..2.0 # x\r\n  b: *r\r\n"
        "  c: [1..2, 3.0..5, '0.5..1.5', 0.1..0.2 step 0.1]\r\n");
    g_autoptr(Space) space = parse(text, NULL);
    assert_int_equal(space_count(space, NULL), 2 * 2 * 8);
    assert_true(space->parameters[1].levels->values[1] == 1.5);
}

TEST(the_default_point_is_completed_to_a_valid_one)
{
    g_autoptr(Space) space = parse("parameters: {a: {levels: 1..9, default: 7}, b: 1..9,\n"
                                   "  c: {levels: [4, 5], if: a > 8}}\nconstraints: [b > a]",
                                   NULL);
    Value point[3];
    assert_true(space_default(space, NULL, point));
    assert_true(point[0] == 7 && point[1] == 8 && point[2] == 4);
    point[2] = 5;
    space_settle(space, point);
    assert_true(point[2] == 4);
}

TEST(limits_come_apart_into_inequalities)
{
    g_autoptr(Space) space = parse("parameters: {x: 1..9}\nobjective: {minimize: [t, x * e],\n"
                                   "  subject_to: [1 < e <= x and bad == 0, t >= 2]}",
                                   NULL);
    double objectives[2];
    Inequality got[4], want[] = {{1, 3, true}, {3, 5, false}, {1, 0, false}, {2, 7, false}};
    assert_int_equal(space->n_inequalities, 4);
    space_evaluate(space, (Value[]){5}, (double[]){7, 3, 1}, objectives, got);
    assert_true(objectives[0] == 7 && objectives[1] == 15);
    for (size_t i = 0; i < 4; i++)
        assert_true(got[i].lesser == want[i].lesser && got[i].greater == want[i].greater &&
                    got[i].strict == want[i].strict);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_agree_with_brute_force),
        cmocka_unit_test(independent_groups_multiply),
        cmocka_unit_test(a_sparse_chain_is_counted_and_drawn_exactly),
        cmocka_unit_test(a_sparse_sum_is_estimated_and_drawn_evenly),
        cmocka_unit_test(factors_of_a_number_are_found),
        cmocka_unit_test(the_strictest_constraint_is_checked_first),
        cmocka_unit_test(a_huge_space_may_be_empty),
        cmocka_unit_test(listed_points_are_the_valid_ones),
        cmocka_unit_test(listed_problems_get_every_configuration),
        cmocka_unit_test(a_point_reads_back_from_its_text),
        cmocka_unit_test(unit_steps_are_added_to_continuous_ranges_alone),
        cmocka_unit_test(the_default_point_is_completed_to_a_valid_one),
        cmocka_unit_test(limits_come_apart_into_inequalities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
