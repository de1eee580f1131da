/* Tables as people and other tools save them. */
#include "base/metric.h"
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

static void assert_all_read(const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_reads(cases[i][0], (Columns){0}, cases[i][1]);
}

TEST(labels_keep_their_spelling)
{
    static const char *const cases[][2] = {
        {"x,t\n12.1,1\n12.10,2\n12.9,3\n", "x: t|12.1 1|12.10 2|12.9 3"},
        {"x,t\n11.8,1.50\n12.10,2.5\n", "x: t|11.8 1.5|12.10 2.5"},
        {"x,t\n1.50,1\n1.25,2\n2.00,3\n", "x: t|1.5 1|1.25 2|2 3"},
        {"x,t\n12e3,1\n00ff,2\n", "x: t|12e3 1|00ff 2"},
        {"version,t\n0.10,1\n0.1,2\n", "version: t|0.10 1|0.1 2"},
        {"python,t\n3.10,1\n3.11,2\n", "python: t|3.10 1|3.11 2"},
        {"x,t\n007,001\n7,2\n1234e56,3\n1e3,4\n", "x: t|007 1|7 2|1234e56 3|1000 4"},
        {"x,t\n9007199254740992,1\n9007199254740993,2\n",
         "x: t|9007199254740992 1|9007199254740993 2"},
        {"x,t\n\"4,128\",1.5\n\"8,256\",2\n", "x: t|4,128 1.5|8,256 2"},
        {"x,t\n\"4,096\",1.5\n\"8,192\",2\n", "x: t|4096 1.5|8192 2"},
        {"flag,x,t\n-O3,1,1\n,1,2\n\"# c\",1,3\n", "flag x: t|-O3 1 1| 1 2|# c 1 3"},
        {"[{\"x\": 9007199254740993, \"b\": false, \"t\": 2}]", "x b: t|9007199254740993 false 2"},
        {"{\"x\": 1, \"t\": 2}\n{\"t\": 4, \"x\": \"007\"}\n", "x: t|1 2|007 4"},
    };
    assert_all_read(cases, G_N_ELEMENTS(cases));
}

TEST(a_file_says_which_runs_failed)
{
    static const char *const cases[][2] = {
        {"x,t,Valid\n1,2,TRUE\n2,1,FALSE\n", "x: t|1 2|2 invalid"},
        {"x,correct,t\n1,1,2\n2,0,1\n", "x: t|1 2|2 wrong_result"},
        {"x,t,exit_code\n1,2,0\n2,1,139\n", "x: t|1 2|2 crashed"},
        {"x,t,state\n1,2,COMPLETED\n2,1,CANCELLED by 7\n3,1,RUNNING\n", "x: t|1 2|2 no_result"},
        {"x,Status,y,t\n1,success,5,2\n2,FAIL,5,error 7\n", "x y: t|1 5 2|2 5 crashed"},
        {"x,t,error\n1,2,\n2,1,out of registers\n", "x: t|1 2|2 crashed"},
        {"x,t,status\n1,2,OK\n2,1,kernel launch error\n", "x: t|1 2|2 crashed"},
        {"x,state,t\n1,warm,2\n1,cold,3\n", "x state: t|1 warm 2|1 cold 3"},
        {"pass,t\n1,2\n2,3\n", "pass: t|1 2|2 3"},
        {"{\"tune_params_keys\": [\"x\", \"k\"], \"cache\": {\"1,a\": {\"time\": 2}, "
         "\"2,b\": {\"time\": \"InvalidConfig\"}}}",
         "x k: time|1 a 2|2 b invalid"},
    };
    assert_all_read(cases, G_N_ELEMENTS(cases));
}

TEST(some_rows_are_no_runs)
{
    static const char *const cases[][2] = {
        {"x,y\n,[ms]\n1,2\n", "x: y|1 2"},
        {"block size,wall time\nthreads,ms\n1,2\n", "block size: wall time|1 2"},
        {"x,y\n-,EUR\n1,2\n", "x: y|1 2"},
        {"x,t\n1,2\n#2,1\n3,4\nAverage,3\n", "x: t|1 2|3 4"},
        {"k,t\na,2\nb,5\nTotal,7\n", "k: t|a 2|b 5"},
        {"pool,t\nmax,2\nmin,5\nmean,4\n", "pool: t|max 2|min 5|mean 4"},
        {"k,t\na,5\na,7\na_mean,6\na_stddev,1\n", "k: t|a 5|a 7"},
        {"k,t\na_mean,6\na_median,6\na_stddev,1\n", "k: t|a 6"},
        {"k,t\nreduce,6\nreduce_mean,5\nreduce_max,4\n",
         "k: t|reduce 6|reduce_mean 5|reduce_max 4"},
    };
    assert_all_read(cases, G_N_ELEMENTS(cases));
}

TEST(some_columns_are_no_parameters)
{
    static const char *const cases[][2] = {
        {"StdOrder,RunOrder,CenterPt,Blocks,A,y\n2,1,1,1,1,5\n1,2,1,1,-1,3\n", "A: y|1 5|-1 3"},
        {"id,x,rep,t,when\n1,8,1,5,2027-01-02 10:00:01\n2,8,2,6,2027-01-02 10:00:09\n",
         "x: t|8 5|8 6"},
        {"x,y,time\n1,5,1798887405\n2,4,1798887409\n3,6,1798887433\n", "x: y|1 5|2 4|3 6"},
        {"id,t\n1,5\n2,6\n3,7\n", "id: t|1 5|2 6|3 7"},
        {"x,time,stddev\n1,5,0.1\n2,4,0.3\n3,6,0.2\n", "x: time stddev|1 5|2 4|3 6"},
        {"x,t,comment,gpu\n1,5,cold start,H100\n", "x: t|1 5"},
        {"latency,sms,cycles\n100,1,9\n200,2,8\n300,3,7\n",
         "latency sms: cycles|100 1 9|200 2 8|300 3 7"},
        {"name,iterations,real_time,cpu_time,time_unit,items_per_second,label\na,9,5,4,ms,,\n",
         "name: real_time iterations cpu_time|a 5"},
        {"x,t,unit\n1,2.5,ms\n2,640,us\n", "x: t|1 2.5|2 0.64"},
        {"x,time_us\n1,2.5 ms\n2,640\n", "x: time_us|1 2500|2 640"},
    };
    assert_all_read(cases, G_N_ELEMENTS(cases));
    assert_reads("x,time,energy\n1,4,9\n2,3,8\n3,5,7\n", (Columns){.response = "energy"},
                 "x: energy time|1 9|2 8|3 7");
    assert_reads("number,value,duration,params_x,state\n0,3,0 days 00:00:01,8,COMPLETE\n"
                 "1,2,0 days 00:00:02,4,PRUNED\n",
                 (Columns){.minimize = true}, "params_x: value|8 3|4 no_result");
}

TEST(names_tell_what_is_better)
{
    static const char *const names[] = {
        [METRIC_UNKNOWN] = "y,logic,log_time,delta_ms,time_step,bytes",
        [METRIC_TIME] = "t,TotalDuration,Time/iter,run_s,ns/op,cycles / mhz,p99_latency,\u00b5s",
        [METRIC_JOULES] = "energy_j,Energy (mJ)",
        [METRIC_RATE] =
            "GFLOP/s,gflops,GiB/s,GB_s,items_per_second,tokens/sec,GFLOPS/W,Throughput,speed-up",
        [METRIC_COST] = "energy,error_rate,stall_cycles,cost",
        [METRIC_GAIN] = "fitness,hit_rate",
        [METRIC_SCORE] = "score,Perf",
        [METRIC_SPREAD] = "time_stddev"};
    for (MetricKind kind = 0; kind < G_N_ELEMENTS(names); kind++) {
        g_auto(GStrv) listed = g_strsplit(names[kind], ",", -1);
        for (char **name = listed; *name; name++)
            if (metric_kind(*name, NULL) != kind)
                fail_msg("%s is of kind %d, not %d", *name, metric_kind(*name, NULL), kind);
    }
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
        {"x,t\n1,12 or so\n", "t:2: '12 or so'"},
        {"x,t\n1,12 ms\n2,3\n", "t:3: 't' has no unit here"},
        {"x,rate GB,unit\n1,3,GB/s\n2,900,MB/s\n", "--maximize"},
        {"x,bw,unit\n1,3,GB/s\n2,900,MB/s\n",
         "t:3: the unit of 'bw' is MB/s here, but GB/s before"},
        {"x,time,energy\n1,4,9\n2,3,8\n3,5,7\n", "whether to optimise 'energy' or 'time'"},
        {"time,x\n0.5,1\n0.7,2\n0.2,4\n", "whether to optimise 'x' or 'time'"},
        {"x,t,time_unit\n1,2,jiffies\n2,3,us\n", "t:3: the unit of 't' is us here"},
        {"fingerprint,y,status,x\nx0123456789ab,2,ok,1\n", "no longer in order"},
        {"x,score\n1,2\n", "a larger or a smaller 'score'"},
        {"x,t,status\n1,2,0\n2,1,1\n", "which number in the column 'status' is a success"},
        {"x,t,state\n1,2,COMPLETE\n2,1,ODD\n", "t:3: the column 'state' says how a run ended"},
        {"k,x,t\nrow,1,2\n,2,3\ncol,1,4\n,2,5\n", "t:3: the parameter 'k' has no value"},
        {"{\"results\": [{\"command\": \"a\", \"mean\": 1, \"times\": [1]}]}", "not in a layout"},
        {"{\"Results\": [{\"Configuration\": [{\"Name\": \"x\"}]}]}", "not in a layout"},
        {"[{\"parameters\": {\"x\": 1}, \"time\": 2}]", "not in a layout"},
        {"{\"tune_params_keys\": [\"x\"], \"objective\": \"y\", \"cache\": {\"1\": {\"y\": 2}}}",
         "--maximize or --minimize"},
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
        cmocka_unit_test(labels_keep_their_spelling),
        cmocka_unit_test(a_file_says_which_runs_failed),
        cmocka_unit_test(some_rows_are_no_runs),
        cmocka_unit_test(some_columns_are_no_parameters),
        cmocka_unit_test(names_tell_what_is_better),
        cmocka_unit_test(options_choose_the_columns),
        cmocka_unit_test(doubtful_files_are_refused_with_the_cause),
        cmocka_unit_test(a_cache_cut_anywhere_keeps_its_whole_entries),
        cmocka_unit_test(a_column_may_hold_thousands_of_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
