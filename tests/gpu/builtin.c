/* The built-in spaces. */
#include "../support/unit.h"

#include "backends/smm/builtin.h"
#include "backends/smm/smm_section.h"
#include "space/section.h"

static Space *load(const char *name)
{
    g_autofree char *text = section_builtin(name);
    assert_non_null(text);
    Space *space = space_parse(text, name, "/", NULL, NULL);
    assert_non_null(space);
    return space;
}

TEST(every_space_offers_hundreds_of_configurations_and_the_baseline)
{
    static const Value shapes[][3] = {{4, 4, 4}, {5, 13, 23}, {45, 1, 32}, {80, 80, 80}};
    g_autofree const char **names = section_builtin_names();
    for (size_t i = 0; names[i]; i++) {
        g_autoptr(Space) space = load(names[i]);
        g_autoptr(Points) points =
            space_enumerate(space, shapes[i % G_N_ELEMENTS(shapes)], SIZE_MAX);
        assert_true(points->count >= 200);

        SmmSection section;
        assert_true(smm_section_read(space, &section, NULL));
        int baselines = 0;
        for (size_t j = 0; j < points->count; j++) {
            SmmProblem problem;
            SmmConfig config;
            assert_true(smm_section_point(&section, points_row(points, j), &problem, &config));
            SmmConfig baseline = smm_baseline(&problem);
            baselines += memcmp(config.values, baseline.values, sizeof config.values) == 0;
        }
        assert_int_equal(baselines, 1);
    }
}

TEST(the_default_of_every_space_is_the_librarys_rule)
{
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    for (const char *const *name = smm_hooks.builtin_names(); *name; name++) {
        g_autoptr(Space) space = load(*name);
        SmmSection section;
        assert_true(smm_section_read(space, &section, NULL));
        for (int trial = 0; trial < 2000; trial++) {
            Value shape[3], point[3 + SMM_PARAMETER_COUNT];
            for (size_t p = 0; p < G_N_ELEMENTS(shape); p++) {
                const Points *levels = space->parameters[p].levels;
                shape[p] = levels->values[gsl_rng_uniform_int(rng, levels->count)];
            }
            bool offered = space_default(space, shape, point);
            SmmProblem problem;
            SmmConfig config;
            assert_true(smm_section_point(&section, point, &problem, &config));
            SmmConfig rule = smm_default(&problem);
            assert_memory_equal(config.values, rule.values, sizeof config.values);
            if (!offered)
                fail_msg("%s has no level for %s", *name, smm_config_text(&rule).text);
        }
    }
}

TEST(validity_and_derived_values_are_the_librarys)
{
    g_autoptr(Space) space = load("smm-batched-f32-sm80");
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autofree Value *variables = g_new(Value, space->n_variables);
    int valid = 0;
    for (int trial = 0; trial < 20000; trial++) {
        SmmProblem problem = {SMM_BATCHED, GPUSMM_F32, .m = 7, .n = 22, .k = 9, .capability = 80};
        SmmConfig config;
        for (size_t i = 0; i < SMM_PARAMETER_COUNT; i++)
            config.values[i] =
                smm_parameters[i].levels[gsl_rng_uniform_int(rng, smm_parameters[i].level_count)];
        g_autofree char *text = g_strconcat("m=7,n=22,k=9,", smm_config_text(&config).text, NULL);
        Value point[3 + SMM_PARAMETER_COUNT];
        bool given[G_N_ELEMENTS(point)] = {false};
        assert_true(space_parse_point(space, text, point, given, NULL));

        double derived[SMM_DERIVED_COUNT];
        bool allowed = smm_derive(&problem, &config, derived);
        assert_int_equal(space_valid(space, point), allowed);
        if (!allowed)
            continue;
        valid++;
        space_variables(space, point, variables);
        for (size_t i = 0; i < SMM_DERIVED_COUNT; i++)
            assert_near(variables[space_find(space, smm_derived_names[i])], derived[i], 0);
    }
    assert_true(valid > 10);
}

TEST(a_table_is_labelled_with_the_device_that_was_measured)
{
    g_autoptr(Space) space = load("smm-stack-f32-sm120");
    const char *fingerprints[] = {"device: X\ncompute capability: 8.6\nSMs: 4\n", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(fingerprints); i++) {
        g_auto(GStrv) labels = section_table_labels(space, fingerprints[i]);
        g_autofree char *joined = g_strjoinv(" ", labels);
        g_autofree char *wanted =
            g_strconcat("table_version 1 operation stack precision f32 compute_capability ",
                        i ? "12.0" : "8.6", NULL);
        assert_string_equal(joined, wanted);
    }
}

TEST(other_names_are_no_built_in_space)
{
    assert_null(section_builtin("smm-stack-f16"));
    assert_null(section_builtin("smm-stack-f64.yaml"));
    assert_null(section_builtin("smm-stack-f64-sm9"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_space_offers_hundreds_of_configurations_and_the_baseline),
        cmocka_unit_test(the_default_of_every_space_is_the_librarys_rule),
        cmocka_unit_test(validity_and_derived_values_are_the_librarys),
        cmocka_unit_test(a_table_is_labelled_with_the_device_that_was_measured),
        cmocka_unit_test(other_names_are_no_built_in_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
