/* Tables as people and other tools save them. */
#include "formats/table.h"
#include "tests/support/unit.h"

/* The runs in TEXT, as "names|row|row", or the error. */
static char *describe(const char *text, Columns columns)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table = table_parse(text, "t", NULL, &error);
    g_autoptr(Recording) runs = table ? recording_of_table(table, &columns, NULL, &error) : NULL;
    if (!runs)
        return g_strdup(error->message);
    g_autofree char *parameters = g_strjoinv(" ", runs->parameters);
    g_autofree char *metrics = g_strjoinv(" ", runs->metrics);
    GString *result = g_string_new(NULL);
    g_string_printf(result, "%s: %s", parameters, metrics);
    for (size_t row = 0; row < runs->points->count; row++) {
        g_string_append_c(result, '|');
        for (size_t p = 0; p < runs->points->width; p++)
            g_string_append_printf(result, "%s ", VALUE_STR(points_row(runs->points, row)[p]));
        g_string_append(result, runs->status[row] == RUN_OK
                                    ? VALUE_STR(points_row(runs->values, row)[0])
                                    : run_status_name(runs->status[row]));
    }
    return g_string_free(result, false);
}

static void assert_reads(const char *text, Columns columns, const char *expected)
{
    g_autofree char *got = describe(text, columns);
    if (!g_str_equal(got, expected))
        fail_msg("%s\ngives %s\nnot   %s", text, got, expected);
}

TEST(saved_forms_read_as_the_clean_file)
{
    static const char *const forms[] = {
        "kind,n,t\nrow,1024,0.5\ncol,2,\ncol,4,1234.25\n",
        "kind,n,t\r\nrow,1024,0.5\r\ncol,2,\r\ncol,4,1234.25",
        "kind,n,t\rrow,1024,0.5\rcol,2,\rcol,4,1234.25\r",
        "kind\tn\tt\nrow\t1024\t0.5\ncol\t2\t\ncol\t4\t1234.25\n",
        "kind;n;t\nrow;1024;0,5\ncol;2;\ncol;4;1234,25\n",
        "sep=;\nkind;n;t\nrow;1.024;0,5\ncol;2;\ncol;4;1.234,25\n",
        "kind;n;t\nrow;1\u202f024;0,5\ncol;2;\ncol;4;1 234,25\n",
        "kind,n,t\nrow,1024,\"0,5\"\ncol,2,\ncol,4,\"1234,25\"\n",
        "kind,n,t\nrow,\"1,024\",0.5\ncol,2,\ncol,4,\"1,234.25\"\n",
        "Runs of March\nExported,2027\n\nkind,n,t\n\nrow,1024,0.5\n,,\ncol,2,\ncol,4,1234.25\n\n",
        "Runs,,,\n,,,\nkind,n,t,\nrow,1024,0.5,\ncol,2,,\ncol,4,1234.25,\n",
        "Runs, March, fast node\nkind,n,t\nrow,1024,0.5\ncol,2,\ncol,4,1234.25\n",
        "# a, b, c, d\nkind,n,t\nrow,1024,0.5\n# again\ncol,2,\nkind,n,t\ncol,4,1234.25\n",
        " kind , n ,\" t \"\n row ,\" 1024\u00a0\", 5e-1\n\"col \",+2.0, \ncol,4,1234.250\n",
        "# kind,n,t\nrow,1024,0.5\ncol,2,\ncol,4,1234.25\n",
        ",kind,n,t\n0,row,1024,0.5\n1,col,2,\n2,col,4,1234.25\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_reads(forms[i], (Columns){0}, "kind n: t|row 1024 0.5|col 2 invalid|col 4 1234.25");
}

TEST(cells_keep_their_meaning)
{
    static const char *const cases[][2] = {
        {"x,t\n0.3,1\n0.30,0.10000000000000002\n", "x: t|0.3 1|0.3 0.10000000000000002"},
        {"x;t\n1;1,234\n", "x: t|1 1.234"},
        {"x,t\n\u22121,1.234\n", "x: t|-1 1.234"},
        {"x,t\n\"16,16\",7\n", "x: t|16,16 7"},
        {"x,t\n'=a,1\n''+b,2\n'c,3\n", "x: t|=a 1|'+b 2|'c 3"},
        {"x,t\n1,nan\n2,#DIV/0!\n3,3e-7\n", "x: t|1 no_result|2 no_result|3 3e-07"},
        {"a,b,t\nrow,fast,NA\ncol,slow,1\n", "a b: t|row fast no_result|col slow 1"},
        {"a,t\nrow,NA\ncol,1\n", "a: t|row no_result|col 1"},
        {"x,Status,t,e\n1,OK,2,3\n2,timeout,,\n3,ok,,4\n", "x: t e|1 2|2 timeout|3 no_result"},
        {"x,t,status\n1,2,wrong_result\n", "x: t|1 wrong_result"},
        {"x,1st,2027\n1,2,3\n", "t has no header: a row that names the columns, without numbers"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_reads(cases[i][0], (Columns){0}, cases[i][1]);
}

TEST(options_choose_the_columns)
{
    const char *text = "a,N,b,t,note,e\n1,2,3,4,fine,5\n";
    assert_reads(text, (Columns){.response = "T", .problem = "n"}, "N a b: t e|2 1 3 4");
    assert_reads(text, (Columns){.parameters = "b, a", .response = "e"}, "b a: e N t|3 1 5");
    assert_reads(text, (Columns){.response = "nots"},
                 "t has no column 'nots'; did you mean 'note'?");
}

TEST(doubtful_files_are_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"x,t\n1,2\n2,\"1,234\"\n", "t:3: cannot tell whether the comma"},
        {"x;t\n1;0.5\n2;0,5\n",
         "t:3: '0,5' in the column 't' is not a number with a decimal point"},
        {"x,t\n1,12 ms\n", "t:2: '12 ms'"},
        {"x,y,t\n1,1,1\n\n1,2\n", "t:4: this row has 2 cells"},
        {"x,t\n1,0,5\n2,1,5\n", "t:2: this row has 3 cells"},
        {"x,y,t\n1,1,1\n2,,1\n", "t:3: the parameter 'y' has no value"},
        {"x,t\n1,1\n\"2,1\n3,1\n", "t:3: a quote is never closed"},
        {"x,x,t\n1,2,3\n", "two columns are named 'x'"},
        {"x,y,kind\n1,2,fine\n", "'kind' holds no numbers"},
        {"x,status,t\n1,timeot,\n", "did you mean 'timeout'"},
        {"x t\n1 2\n", "separate columns"},
        {"1,2\n3,4\n", "no header"},
        {"x,t\n", "no runs"},
        {"\n \n", "is empty"},
        {"{\"results\": [{\"configuration\": {\"x\": 1}},\n",
         "t:2: expected '{', but the file is cut"},
        {"{\"tune_params_keys\": [\"x\"], \"cache\": {\"1\": {\"x\": 1 2}}}",
         "expected ',' or '}'"},
        {"{\"other\": 1}", "not in a layout that gpudse reads"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *got = describe(cases[i][0], (Columns){0});
        if (!strstr(got, cases[i][1]))
            fail_msg("%s\ngives %s", cases[i][0], got);
    }
}

/* The cut may fall inside a number, whose first digits must not pass for a result. */
TEST(a_cache_cut_anywhere_keeps_its_whole_entries)
{
    const char *whole = "{\"tune_params_keys\": [\"x\"], \"objective\": \"time\", \"cache\": {\n"
                        "\"a\": {\"x\": \"\\u00b5\\ud83d\\ude00\", \"time\": 1.5},\n";
    const char *last =
        "\"2\": {\"x\": 2, \"note\": \"\\u00b5\", \"times\": [1, 2], \"time\": 12.25}";
    for (int length = 0; last[length]; length++) {
        g_autofree char *text = g_strdup_printf("%s%.*s", whole, length, last);
        assert_reads(text, (Columns){0}, "x: time|\u00b5\U0001f600 1.5");
    }
    g_autofree char *text = g_strconcat(whole, last, ",", NULL);
    assert_reads(text, (Columns){0}, "x: time|\u00b5\U0001f600 1.5|2 12.25");
}

/* Found by fuzzing: under LeakSanitizer, this many texts show an interning table that leaks. */
TEST(a_column_may_hold_thousands_of_texts)
{
    g_autoptr(GString) text = g_string_new("x,t\n");
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(text, "run%d,%d\n", i, i);
    g_autofree char *got = describe(text->str, (Columns){0});
    assert_true(g_str_has_suffix(got, "|run4998 4998|run4999 4999"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_read_as_the_clean_file),
        cmocka_unit_test(cells_keep_their_meaning),
        cmocka_unit_test(options_choose_the_columns),
        cmocka_unit_test(doubtful_files_are_refused_with_the_cause),
        cmocka_unit_test(a_cache_cut_anywhere_keeps_its_whole_entries),
        cmocka_unit_test(a_column_may_hold_thousands_of_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
