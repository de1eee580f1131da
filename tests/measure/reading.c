#include "backends/command/reading.h"

#include "tests/support/unit.h"

/* NaN if there is no number. */
static double read_number(const char *text, const char *bytes, size_t count)
{
    regex_t pattern;
    assert_true(reading_compile(&pattern, text, NULL));
    g_autoptr(Reading) reading = reading_new(&pattern);
    reading_feed(reading, bytes, count);
    double number;
    bool found = reading_finish(reading, &number, NULL);
    regfree(&pattern);
    return found ? number : NAN;
}

#define READ(pattern, text) read_number(pattern, text, sizeof(text) - 1)

TEST(the_last_match_counts)
{
    assert_true(READ("t=([^ ]+)", "t=1 t=2\nt=3e-7\n") == 3e-7);
    assert_true(READ("^t=(.*)$", "\0junk\nt= 4 \r\nat=5") == 4);
    assert_true(READ("[0-9]*", "a 12 b") == 12);
    assert_true(READ("total\n([0-9]+)", "total\n6\n7") == 6);
    assert_true(isnan(READ("t=([^ ]+)", "t=1 t=nan")));
    assert_true(isnan(READ("t=(1)?", "t=")));
}

TEST(a_part_of_a_number_is_no_number)
{
    assert_true(isnan(READ("t=([0-9.]+)", "t=1,234")));
    assert_true(isnan(READ("t=([0-9.]+)", "t=3e-7")));
    assert_true(isnan(READ("t=([0-9]+)", "t=3.5")));
    assert_true(isnan(READ("([0-9.]+) s", "-1 s")));
    assert_true(isnan(READ("([0-9.]+) s", "3e-7 s")));
    assert_true(isnan(READ("([0-9.]+) s", "1,234 s")));
    assert_true(isnan(READ(".*([0-9]+) s", "took 123 s")));
    assert_true(READ("^([0-9]+),", "12,34") == 12);
    assert_true(READ(",([0-9]+)$", "12,34") == 34);
    assert_true(READ("t=([0-9]+)", "t=12, and 5 elements") == 12);
}

TEST(a_match_is_found_on_either_side_of_a_window_and_across_it)
{
    enum { WINDOW = 1 << 18, LENGTH = WINDOW + 1000 };
    const char match[] = "\nt\n=123456 ";
    g_autofree char *text = g_malloc(LENGTH);
    for (size_t at = WINDOW - sizeof match; at <= WINDOW; at++) {
        memset(text, at % 2 ? 'x' : '\n', LENGTH);
        memcpy(text + at, match, sizeof match);
        assert_true(read_number("t\n=([0-9]+)", text, LENGTH) == 123456);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_match_counts),
        cmocka_unit_test(a_part_of_a_number_is_no_number),
        cmocka_unit_test(a_match_is_found_on_either_side_of_a_window_and_across_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
