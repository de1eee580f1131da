/* Reading tables. */
#include "tests/support/unit.h"

#include <glib.h>

#include "kernels/table.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SmmTable, smm_table_free)

#define KEYS "table_version,operation,precision,compute_capability,m,n,k"

static const SmmProblem stack23 = {.m = 23, .n = 23, .k = 23, .capability = 90};

static SmmConfig row_for(const char *text, const SmmProblem *problem)
{
    g_autoptr(SmmTable) table = NULL;
    if (smm_table_parse(text, "t.csv", &table))
        fail_msg("%s", gpusmm_last_error());
    SmmConfig config = {0};
    assert_true(smm_table_find(table, problem, &config));
    return config;
}

TEST(columns_match_by_name_and_others_are_ignored)
{
    SmmConfig config = row_for("note,tile_n,k,n,m,family,instruction,precision,operation,"
                               "compute_capability,table_version,predicted\n"
                               "\"a, \"\"b\"\"\",3,23,23,23,direct,m16n8k8,f64,stack,9.0,1,1e-5\n",
                               &stack23);
    SmmConfig expected = smm_fallback(&stack23);
    expected.family = SMM_DIRECT;
    expected.instruction = SMM_M16N8K8;
    expected.tile_n = 3;
    assert_memory_equal(&config, &expected, sizeof config);
}

TEST(a_file_as_a_spreadsheet_saves_it_is_read)
{
    SmmConfig config = row_for("\xef\xbb\xbf" KEYS ",family,\"tile_m\"\r\n,,,\r\n\r\n"
                               " 1 ,stack,f64,9,23,23,23,\"shared\", 6",
                               &stack23);
    assert_int_equal(config.tile_m, 6);
}

TEST(every_way_of_saving_a_table_gives_the_clean_result)
{
    static const char *const texts[] = {
        KEYS ",family,tile_m\r1,stack,f64,9.0,23,23,23,shared,6\r",
        KEYS ",Family,Tile_m\n1,Stack,F64,9.0,23,23,23,SHARED,6\n",
        KEYS ",family,Tile M,,\n1.0,stack,f64,90.0,23.0,23,23,shared,6.00,,,\n",
        "sep=;\r\ntable_version;operation;precision;compute_capability;m;n;k;family;tile_m;time\r\n"
        "1;stack;f64;9,0;23;23;23;shared;6;0,5\r\n;;;\r\n",
        "m\tn\tk\ttable_version\toperation\tprecision\tcompute_capability\tfamily\ttile_m\n"
        "23\t23\t23\t1\tstack\tf64\t9\tshared\xc2\xa0\t6\n",
        "Tuned on Monday, twice\n\n" KEYS ",family,tile_m\n# 1,stack,f64,9,23,23,23,direct,1\n"
        "1,stack,f64,9,23,23,23,shared,6\n",
        KEYS ",family,tile_m\n1,stack,f64,9,23,23,23,direct,1\n\xef\xbb\xbf"
             "tile_m,family," KEYS "\n6,shared,1,stack,f64,9,23,23,23\n",
    };
    SmmConfig clean = row_for(KEYS ",family,tile_m\n1,stack,f64,9.0,23,23,23,shared,6\n", &stack23);
    assert_int_equal(clean.tile_m, 6);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        SmmConfig config = row_for(texts[i], &stack23);
        assert_memory_equal(&config, &clean, sizeof config);
    }
}

TEST(the_last_row_for_a_shape_wins)
{
    SmmConfig config = row_for(KEYS ",family\n1,stack,f64,90,23,23,23,shared\n"
                                    "1,stack,f64,90,23,23,23,packed\n",
                               &stack23);
    assert_int_equal(config.family, SMM_PACKED);
}

TEST(a_row_serves_every_layout_but_no_other_problem)
{
    g_autoptr(SmmTable) table = NULL;
    assert_int_equal(
        smm_table_parse(KEYS ",family\n1,batched,f32,8.6,1,2,256,shared\n", "", &table), GPUSMM_OK);
    const SmmProblem problem = {SMM_BATCHED, GPUSMM_F32, 1,    2,    256,
                                86,          true,       true, true, .gaps = true};
    SmmProblem others[] = {problem, problem, problem, problem, problem, problem};
    others[0].operation = SMM_STACK;
    others[1].precision = GPUSMM_F64;
    others[2].m = 2;
    others[3].n = 1;
    others[4].k = 255;
    others[5].capability = 80;
    SmmConfig config;
    assert_true(smm_table_find(table, &problem, &config));
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_false(smm_table_find(table, &others[i], &config));
}

TEST(an_unknown_label_spoils_only_its_row)
{
    SmmConfig config = row_for(KEYS ",family\n1,stack,f64,90,23,23,23,quantum\n", &stack23);
    assert_non_null(smm_invalid(&stack23, &config));
}

TEST(a_malformed_table_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {"\n", "t.csv:2: the table is empty"},
        {"m,n,k\n", "t.csv:1: no column is named table_version"},
        {KEYS ",time\n", "t.csv:1: no column is named family"},
        {KEYS ",family\n1,stack,f64,90,1,1,1,stagd", "t.csv:2: family cannot be 'stagd'"},
        {KEYS ",family,note\n1,stack,f64,90,1,1,1,shared,\"a\nb\"",
         "t.csv:2: a quote is not closed on its line"},
        {KEYS ",family", "t.csv:1: the table has no rows"},
        {"table_version  operation  precision\n1  stack  f64\n",
         "t.csv:1: no header names the columns, with commas, semicolons or tabs between; "
         "'gpudse predict --format=csv' prints a table"},
        {KEYS ",family,stage\n", "t.csv:1: a column is named 'stage'; did you mean 'stages'?"},
        {KEYS ",family,tiel_n\n", "t.csv:1: a column is named 'tiel_n'; did you mean 'tile_n'?"},
        {KEYS ",family,entries\r\r\n1,stack,f64,90,1,1,1,shared,1.000",
         "t.csv:3: entries cannot be '1.000'"},
        {KEYS ",family\n1,stack,f64,90,1.5,1,1,shared", "t.csv:2: m cannot be '1.5'"},
        {KEYS ",family,m\n", "t.csv:1: two columns are named m"},
        {KEYS ",family\n2,stack,f64,90,1,1,1,shared", "t.csv:2: table_version cannot be '2'"},
        {KEYS ",family\n\n1,stack,f16,90,1,1,1,shared", "t.csv:3: precision cannot be 'f16'"},
        {KEYS ",family\n1,stack,f64,sm_90,1,1,1,shared",
         "t.csv:2: compute_capability cannot be 'sm_90'"},
        {KEYS ",family\n1,stack,f64,90,257,1,1,shared", "t.csv:2: m cannot be '257'"},
        {KEYS ",family\n1,stack,f64,90,1,1,1,", "t.csv:2: family cannot be ''"},
        {KEYS ",family,slab\n1,stack,f64,90,1,1,1,shared,99999999999",
         "t.csv:2: slab cannot be '99999999999'"},
        {KEYS ",family\n1,stack,f64,90,1", "t.csv:2: fewer cells than the header has"},
        {KEYS ",family\n1,stack,f64,90,1,1,1,shared,2", "t.csv:2: more cells than the header has"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        SmmTable *table;
        assert_int_equal(smm_table_parse(cases[i][0], "t.csv", &table), GPUSMM_BAD_TABLE);
        assert_null(table);
        assert_string_equal(gpusmm_last_error(), cases[i][1]);
    }
}

TEST(a_damaged_table_is_refused_or_read_but_never_trusted)
{
    static const char bytes[] = ",\"\n\r .09-x";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        char text[] = KEYS ",family,tile_m,slab\n1,stack,f64,9.0,23,23,23,shared,2,32\n"
                           "1,stack,f64,9.0,23,23,23,staged,3,16\n";
        for (int j = 0; j <= i % 3; j++)
            text[g_rand_int_range(random, 0, sizeof text - 1)] =
                bytes[g_rand_int_range(random, 0, sizeof bytes)];
        g_autoptr(SmmTable) table = NULL;
        SmmConfig config;
        if (smm_table_parse(text, "t.csv", &table))
            assert_true(g_str_has_prefix(gpusmm_last_error(), "t.csv:"));
        else if (smm_table_find(table, &stack23, &config) && !smm_invalid(&stack23, &config))
            assert_in_range(config.tile_m, 1, 8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_match_by_name_and_others_are_ignored),
        cmocka_unit_test(a_file_as_a_spreadsheet_saves_it_is_read),
        cmocka_unit_test(every_way_of_saving_a_table_gives_the_clean_result),
        cmocka_unit_test(the_last_row_for_a_shape_wins),
        cmocka_unit_test(a_row_serves_every_layout_but_no_other_problem),
        cmocka_unit_test(an_unknown_label_spoils_only_its_row),
        cmocka_unit_test(a_malformed_table_is_refused_with_its_line),
        cmocka_unit_test(a_damaged_table_is_refused_or_read_but_never_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
