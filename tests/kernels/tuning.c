/* Validity, derived values and the rules. */
#include "tests/support/unit.h"

#include "draw.h"
#include "geometry.h"
#include "rules.h"

static const int capabilities[] = {75, 80, 86, 90, 100, 103, 120, 140};

static void assert_valid(const SmmProblem *problem, SmmConfig config)
{
    const char *why = smm_invalid(problem, &config);
    if (why)
        fail_msg("%dx%dx%d on %d, %s: %s", problem->m, problem->n, problem->k, problem->capability,
                 smm_config_text(&config).text, why);
}

TEST(the_rules_are_valid_everywhere_and_keep_off_slow_tensor_cores)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        SmmProblem problem = draw_problem(random, capabilities[i % G_N_ELEMENTS(capabilities)]);
        assert_valid(&problem, smm_baseline(&problem));
        assert_valid(&problem, smm_fallback(&problem));
        assert_int_equal(smm_fallback(&problem).instruction, SMM_FMA);
        SmmProblem planned = {.operation = SMM_PLANNED,
                              .precision = problem.precision,
                              .m = problem.m,
                              .n = problem.n,
                              .k = problem.k,
                              .capability = problem.capability};
        assert_valid(&planned, smm_planned(&planned, i % 5));
        assert_int_equal(smm_planned(&planned, SMM_FMA).instruction, SMM_FMA);
        assert_valid(&problem, smm_default(&problem));
        assert_valid(&planned, smm_default(&planned));
        if (problem.capability != 80 && problem.capability != 90 && problem.capability != 100)
            assert_true(smm_default(&problem).instruction == SMM_FMA &&
                        smm_default(&planned).instruction == SMM_FMA);
    }
}

TEST(fp64_defaults_to_fast_tensor_cores_at_all_but_tiny_sizes)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 30000; i++) {
        SmmProblem problem = draw_problem(random, 80 + i % 3 * 10);
        int area = problem.m * problem.n;
        if (problem.precision == GPUSMM_F64 && (area <= 16 || problem.k >= 8))
            assert_int_equal(smm_default(&problem).instruction == SMM_FMA, area <= 16);
    }
}

/* Stored tables take the columns that they lack from it. The checksum is the first release's. */
TEST(the_fallback_has_not_changed)
{
    static const int released[] = {75, 80, 86, 90, 120};
    uint32_t checksum = 0;
    for (int i = 0; i < 20000; i++) {
        const SmmProblem problem = {i % 2,      i / 2 % 2,  1 + i % 83,
                                    1 + i % 79, 1 + i % 73, .capability = released[i % 5]};
        SmmConfig config = smm_fallback(&problem);
        for (int j = 0; j < SMM_PARAMETER_COUNT; j++)
            checksum = 31 * checksum + config.values[j];
    }
    assert_int_equal(checksum, 214153929U);
}

static bool is_level(int parameter, int value)
{
    for (int i = 0; i < smm_parameters[parameter].level_count; i++)
        if (smm_parameters[parameter].levels[i] == value)
            return true;
    return false;
}

TEST(the_rules_are_points_of_the_space)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 10000; i++) {
        SmmProblem problem = draw_problem(random, 90);
        for (int j = 0; j < SMM_PARAMETER_COUNT; j++)
            assert_true(is_level(j, smm_baseline(&problem).values[j]) &&
                        is_level(j, smm_fallback(&problem).values[j]) &&
                        is_level(j, smm_default(&problem).values[j]));
    }
}

TEST(the_baseline_has_a_thread_for_each_2x2_tile)
{
    const SmmProblem problem = {.m = 23, .n = 23, .k = 23, .capability = 90};
    SmmConfig config = smm_baseline(&problem);
    assert_string_equal(smm_config_text(&config).text,
                        "family=shared,instruction=fma,tile_m=2,tile_n=2,slab=32,stages=1,"
                        "entries=16,load=normal,registers=64");
    SmmGeometry geometry;
    assert_null(smm_geometry(&problem, &config, &geometry));
    assert_int_equal(geometry.team_threads, 12 * 12);
}

/* Step through every combination of levels; false after the last. */
static bool next_config(int at[SMM_PARAMETER_COUNT], SmmConfig *config)
{
    for (int i = 0; i < SMM_PARAMETER_COUNT; i++) {
        at[i] = (at[i] + 1) % smm_parameters[i].level_count;
        config->values[i] = smm_parameters[i].levels[at[i]];
        if (at[i])
            return true;
    }
    return false;
}

static void assert_launchable(const SmmProblem *problem, const SmmConfig *config)
{
    SmmGeometry g;
    assert_null(smm_geometry(problem, config, &g));
    assert_in_range(g.threads, 32, 1024);
    assert_true(g.threads * config->registers <= 65536);
    assert_true(g.shared_bytes <= (problem->capability == 90 ? 227 : 163) * 1024);
    assert_true(g.m.panel * g.m.panels >= problem->m && g.n.panel * g.n.panels >= problem->n);
    assert_in_range(problem->k - (g.slabs - 1) * g.depth, 1, g.depth);
}

TEST(every_shape_has_hundreds_of_configurations_with_positive_derived_values)
{
    static const int shapes[][3] = {{1, 1, 1},    {5, 5, 5},     {23, 23, 23},   {45, 1, 13},
                                    {80, 80, 80}, {1, 256, 129}, {256, 256, 256}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(shapes); i++) {
        const int *shape = shapes[i / 2];
        const SmmProblem problem = {.operation = i % 2 ? SMM_STACK : SMM_BATCHED,
                                    .precision = i % 3 ? GPUSMM_F64 : GPUSMM_F32,
                                    .m = shape[0],
                                    .n = shape[1],
                                    .k = shape[2],
                                    .capability = i % 2 ? 90 : 80};
        int at[SMM_PARAMETER_COUNT] = {0};
        SmmConfig config;
        for (int j = 0; j < SMM_PARAMETER_COUNT; j++)
            config.values[j] = smm_parameters[j].levels[0];
        int valid = 0;
        do {
            double values[SMM_DERIVED_COUNT];
            if (!smm_derive(&problem, &config, values))
                continue;
            valid++;
            assert_launchable(&problem, &config);
            for (int j = 0; j < SMM_DERIVED_COUNT; j++)
                assert_true(values[j] > 0 && isfinite(values[j]));
        } while (next_config(at, &config));
        assert_true(valid >= 300);
    }
}

static double derived(const SmmProblem *problem, SmmConfig config, const char *name)
{
    double values[SMM_DERIVED_COUNT];
    assert_true(smm_derive(problem, &config, values));
    int i = 0;
    while (strcmp(smm_derived_names[i], name) != 0)
        i++;
    return values[i];
}

TEST(derived_values_count_sectors_atomics_and_bank_conflicts)
{
    SmmProblem problem = {.m = 16, .n = 16, .k = 8, .capability = 90};
    SmmConfig config = {{SMM_DIRECT, SMM_M16N8K8, 1, 2, 8, 1, 1, SMM_LOAD_NORMAL, 128}};
    assert_near(derived(&problem, config, "product_bytes"), 8 * (128 + 128 + 2 * 256), 0);
    double conflicting = derived(&problem, config, "operand_clocks");
    problem.m = problem.n = 12;
    assert_true(derived(&problem, config, "operand_clocks") < conflicting / 2);
    /* Blocks of 72 bytes always lie on three sectors. */
    problem = (SmmProblem){SMM_BATCHED, GPUSMM_F64, 3, 3, 3, .capability = 90};
    config.tile_n = 1;
    config.instruction = SMM_M8N8K4;
    assert_near(derived(&problem, config, "product_bytes"), 3 * 96, 0);
}

TEST(a_value_out_of_range_is_invalid)
{
    const SmmProblem problem = {.m = 23, .n = 23, .k = 23, .capability = 90};
    for (int i = 0; i < 2 * SMM_PARAMETER_COUNT; i++) {
        SmmConfig config = smm_fallback(&problem);
        config.values[i / 2] = i % 2 ? INT_MAX : -1;
        assert_non_null(smm_invalid(&problem, &config));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rules_are_valid_everywhere_and_keep_off_slow_tensor_cores),
        cmocka_unit_test(fp64_defaults_to_fast_tensor_cores_at_all_but_tiny_sizes),
        cmocka_unit_test(the_rules_are_points_of_the_space),
        cmocka_unit_test(the_fallback_has_not_changed),
        cmocka_unit_test(the_baseline_has_a_thread_for_each_2x2_tile),
        cmocka_unit_test(every_shape_has_hundreds_of_configurations_with_positive_derived_values),
        cmocka_unit_test(derived_values_count_sectors_atomics_and_bank_conflicts),
        cmocka_unit_test(a_value_out_of_range_is_invalid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
