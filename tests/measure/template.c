#include "backends/command/template.h"

#include "measure/process.h"
#include "tests/support/unit.h"

static Space *space;

static char *fill(const char *text, TemplateKind kind, Value x, GError **error)
{
    g_autoptr(Template) template = template_parse(text, kind, space, error);
    return template ? template_fill(template, &x, error) : NULL;
}

/* Each of these hands "show" one word: the value between two angle brackets. */
static const char *const places[] = {
    "show \\<{{x}}\\>",
    "show \"<{{x}}>\"",
    "show '<{{ x }}>'",
    "v='<'; show \"$v{{x}}>\"",
    "v='<'; show $v{{x}}'>'",
    "show \"$(printf %s '<'{{x}}'>')\"",
    "show \"`printf %s '<{{x}}>'`\"",
    "show \"$(case a in a) printf %s \"<\"{{x}}\">\" ;; esac)\"",
    "# it's {{x}}\nshow \"<${unset:-{{x}}}>\"",
    "show \"$(cat <<END\n<{{x}}>\nEND\n)\"",
    ": <<-'A' <<B\n\tit's\n\tA\n\"\nB\n: $((1 << 2)) \\' \"\\\"\" a#b; show '<'{{x}}'>'",
};

static void check_places(const char *value)
{
    g_autoptr(GString) script = g_string_new("show() { printf '%s:%s\\n' $# \"$1\"; }\n");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_string_append_printf(script, "%s\n", places[i]);
        g_string_append_printf(expected, "1:<%s>\n", value);
    }
    g_autofree char *filled = fill(script->str, TEMPLATE_SCRIPT, value_parse(value), NULL);
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(GString) output = g_string_new(NULL);
    Ending ending;
    assert_true(
        process_run(&(Process){filled, "/", environment, 60, .tail = output}, &ending, NULL));
    assert_string_equal(output->str, expected->str);
}

TEST(a_value_is_one_word_wherever_it_stands)
{
    const char *values[] = {"2", "-0.5", "", "a b", "it's", "$(echo no)", "`echo no`", "*"};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        check_places(values[i]);
    check_places("\nEND\necho no");
}

TEST(random_text_stays_text)
{
    const char alphabet[] = "a \t\n'\"\\$`(){};&|<>#*?~!=";
    g_autoptr(gsl_rng) rng = random_new(1, 0);
    for (int trial = 0; trial < 40; trial++) {
        char value[8] = "";
        for (size_t i = 0; i + 1 < sizeof value; i++)
            value[i] = alphabet[gsl_rng_uniform_int(rng, sizeof alphabet - 1)];
        check_places(value);
    }
}

static void check_fill(const char *text, TemplateKind kind, Value x, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *filled = fill(text, kind, x, &error);
    if (error)
        assert_non_null(strstr(error->message, expected));
    else
        assert_string_equal(filled, expected);
}

TEST(numbers_serve_in_arithmetic_and_never_redirect)
{
    check_fill("echo $(({{x}} * (1 + {{x}}))) {{x}}>f", TEMPLATE_SCRIPT, 2,
               "echo $((2 * (1 + 2))) '2'>f");
    check_fill("cat <<'E'\n{{x}}\nE", TEMPLATE_SCRIPT, value_from_text("a $b"),
               "cat <<'E'\na $b\nE");
}

TEST(text_is_refused_where_it_could_become_code)
{
    check_fill("echo $(({{x}}))", TEMPLATE_SCRIPT, value_from_text("a[$(id)]"), "for code");
    check_fill("cat <<'E'\n{{x}}\nE", TEMPLATE_SCRIPT, value_from_text("\nE\nid"), "for code");
}

TEST(files_take_values_as_they_are)
{
    check_fill("{{{x}}} {{0}} {{1}, {2}} {{x} '{{space_dir}}'", TEMPLATE_FILE,
               value_from_text("a 'b"), "{a 'b} {{0}} {{1}, {2}} {{x} '/here'");
    check_fill("{{spacedir}}", TEMPLATE_FILE, 1, "did you mean 'space_dir'");
}

TEST(any_script_can_be_scanned)
{
    const char *pieces[] = {"'", "\"", "`", "$(", "$((", ")",     "<<",    "<<-",
                            "E", "\n", "#", "\\", " ",   "case ", "{{x}}", "\t"};
    g_autoptr(gsl_rng) rng = random_new(2, 0);
    for (int trial = 0; trial < 20000; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = trial % 24; i > 0; i--)
            g_string_append(text, pieces[gsl_rng_uniform_int(rng, G_N_ELEMENTS(pieces))]);
        g_autofree char *filled = fill(text->str, TEMPLATE_SCRIPT, 1, NULL);
        assert_non_null(filled);
    }
}

int main(void)
{
    g_autoptr(Space) owned = space_parse("parameters: {x: [1]}", "test", "/here", NULL, NULL);
    space = owned;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_one_word_wherever_it_stands),
        cmocka_unit_test(random_text_stays_text),
        cmocka_unit_test(numbers_serve_in_arithmetic_and_never_redirect),
        cmocka_unit_test(text_is_refused_where_it_could_become_code),
        cmocka_unit_test(files_take_values_as_they_are),
        cmocka_unit_test(any_script_can_be_scanned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
