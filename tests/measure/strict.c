/* Which scripts fail, in every shell that /bin/sh may be. */
#include "backends/command/strict.h"

#include "base/random.h"
#include "measure/scratch.h"
#include "tests/support/unit.h"

#define CRASH "sh -c 'echo 1; kill -SEGV $$'"
#define FAIL "sh -c 'echo 1; exit 3'"

static const struct {
    int status;
    const char *script;
} scripts[] = {
    {139, CRASH " | cat"},
    {139, "echo | " CRASH " | cat | cat; echo done"},
    {139, "if " CRASH " | grep -q 1; then echo yes; fi"},
    {139, "x=$(" CRASH " | cat) && echo $x"},
    {3, FAIL " 2>&1 |\n  tee log >/dev/null && echo done"},
    {3, FAIL " | cat || exit 1"},
    {3, FAIL " | head -n 1"},
    {3, FAIL "\necho done"},
    {3, FAIL " && echo fine\necho done"},
    {3, "echo \"time=$(" FAIL ")\""},
    {3, "echo `" FAIL " | cat`"},
    {3, "export T=$(echo $(" FAIL "))"},
    {3, "{ " FAIL "; echo more; } | cat"},
    {3, "(echo 1; exit 3) | cat"},
    {3, "f() { " FAIL "; echo more; }; f | cat"},
    {3, "f() { " FAIL " | cat; }\nf"},
    {3, "for i in 1 2; do " FAIL " | cat; done >log"},
    {3, "case a in b | a) " FAIL " | cat ;; *) ;; esac"},
    {3, "sh <<'E' | cat # it's\nexit 3 # | (\nE\necho done"},
    {3, FAIL " & true & wait; echo done"},
    {3, FAIL " | cat & wait"},
    {3, FAIL "; echo status $?"},
    {1, "! echo FAIL | grep -q FAIL\necho checked"},
    {1, "[ 1 = 2 ]; echo checked"},
    {1, "echo false >setup; . ./setup; echo checked"},
    {1, "f() { . /dev/null; false; echo checked; }; f"},
    {1, "grep PASS /dev/null | cat"},

    {0, "echo 'false; A=1' >setup; . ./setup; [ $A = 1 ]"},
    {0, "yes | head -n 1"},
    {0, "[ $(echo 1 | cat) = 1 ] && (echo | cat)"},
    {0, "yes | cat | head -n 1 && echo reached"},
    {0, "x=$(seq 1000000 | sed 1q); [ $x = 1 ]"},
    {0, "if yes | grep -q y; then :; else exit 1; fi"},
    {0, "while :; do echo y; done | head -n 1"},
    {0, "{ yes; echo more; } | head -n 1"},
    {0, "(trap '' PIPE; yes) | head -n 1"},
    {0, FAIL " | cat || true"},
    {0, FAIL " || echo handled"},
    {0, "x=$(" FAIL ") || x=default"},
    {0, "if " FAIL "; then exit 1; elif ! " FAIL "; then :; fi"},
    {0, "until " FAIL " || true; do :; done"},
    {0, FAIL "\nstatus=$?\n[ $status = 3 ]"},
    {0, FAIL "; case $? in 3) ;; *) exit 1 ;; esac"},
    {0, "set +e; " FAIL "; " FAIL " | cat; echo done"},
    {0, "[ 1 = 2 ] && flag=-a\n'false' && echo no\ngrep -q x /dev/null && exit 1\necho done"},
    {0, "for i in 1 2; do " FAIL " && break; done; echo done"},
    {0, "echo $([ 1 = 2 ] && echo -a) $(grep -c x /dev/null); grep x /dev/null | wc -l"},
    {0, "for i in 1 2; do [ $i = 1 ] && echo $i; done | cat"},
    {0, "ready() { " FAIL " && true; }; if ready; then exit 1; fi"},
    {0, "sleep 100 & kill $!; wait $!; sleep 100 & kill $!; wait"},
    {0, "echo 'a | b' \"c && d\" \\| ${x:-e|f} $((1 | 2)) >|log 2>&1 # | ("},
    {0, "cat <<A | \\\n  cat >log; cat log\na | b\nA\ntest -s log"},
};

static void check_scripts(const char *shell)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autofree char *strict = strict_rewrite(scripts[i].script), *word = g_shell_quote(strict);
        g_autofree char *line = g_strdup_printf("ulimit -c 0; exec %s -c %s", shell, word);
        g_autoptr(GString) output = g_string_new(NULL), report = g_string_new(NULL);
        Ending ending;
        assert_true(
            process_run(&(Process){line, folder, environment, 60, .tail = output, .report = report},
                        &ending, NULL));
        g_free(strict_judge(scripts[i].script, report->str, output->str, &ending));
        if (ending.status != scripts[i].status || ending.signal || ending.timed_out)
            fail_msg("%s gives %d, not %d, for\n%s\n%s\n%s", shell, ending.status,
                     scripts[i].status, scripts[i].script, strict, output->str);
    }
    folder_remove(folder);
}

TEST(a_failed_step_fails_the_script_unless_the_script_deals_with_it)
{
    check_scripts("sh");
    check_scripts("bash --posix");
}

TEST(the_first_failure_is_named)
{
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(GString) output = g_string_new(NULL);
    g_autofree char *culprit = NULL;
    Ending ending;
    Process process = {"true\n" FAIL " | grep 2\necho", "/", environment, 60, .tail = output};
    assert_true(strict_run(&process, &ending, &culprit, NULL));
    assert_string_equal(culprit, FAIL);
}

TEST(any_text_can_be_parsed)
{
    const char *pieces[] = {"'",  "\"",    "`",     "$(", "$((", "(",     ")",   "<<E",
                            "E",  "\n",    "#",     "\\", " ",   "|",     "&",   ";",
                            "${", "{ ",    "} ",    "! ", "if ", "then ", "fi ", "in ",
                            "a ", "case ", "esac ", "$?", "[[ "};
    g_autoptr(gsl_rng) rng = random_new(3, 0);
    for (int trial = 0; trial < 20000; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = trial % 16; i > 0; i--)
            g_string_append(text, pieces[gsl_rng_uniform_int(rng, G_N_ELEMENTS(pieces))]);
        g_autofree char *strict = strict_rewrite(text->str);
        assert_true(strlen(strict) > text->len);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_step_fails_the_script_unless_the_script_deals_with_it),
        cmocka_unit_test(the_first_failure_is_named),
        cmocka_unit_test(any_text_can_be_parsed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
