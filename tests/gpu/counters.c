/* Counter names against the real CUPTI, whose host calls need no GPU. */
#include "../support/unit.h"

#include "backends/cuda/counter_set.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static CounterSet *choose(const char *chip, const char *list, GError **error)
{
    g_autoptr(CounterSet) set = counter_set_new(chip, NULL, error);
    return set && counter_set_choose(set, list, error) ? g_steal_pointer(&set) : NULL;
}

static void assert_refused(const char *chip, const char *list, const char *part)
{
    g_autoptr(GError) error = NULL;
    assert_null(choose(chip, list, &error));
    assert_int_equal(error->code, ERROR_USAGE);
    if (!strstr(error->message, part))
        fail_msg("%s", error->message);
}

TEST(ampere_and_hopper_have_every_default_in_three_passes)
{
    for (int hopper = 0; hopper < 2; hopper++) {
        g_autoptr(CounterSet) set = choose(hopper ? "GH100" : "GA100", "", NULL);
        assert_non_null(set);
        assert_int_equal(set->count, 15);
        assert_int_equal(set->passes, 3);
    }
}

TEST(defaults_that_a_chip_lacks_are_left_out)
{
    g_autoptr(CounterSet) set = choose("AD102", "", NULL);
    assert_int_equal(set->count, 14); /* it has no FP64 tensor cores */
}

#define KNOWS_BLACKWELL (CUDA_VERSION >= 12080)
#if KNOWS_BLACKWELL
TEST(blackwell_has_the_defaults_under_other_names)
{
    static const char *const cases[][2] = {
        {"GB202", "dram__bytes_op_read.sum"},
        {"GB202", "dram__bytes_op_write.sum"},
        {"GB100", "sm__pipe_tensor_subpipe_dmma_cycles_active.avg.pct_of_peak_sustained_active"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(CounterSet) set = choose(cases[i][0], "", NULL);
        assert_true(g_strv_contains((const char *const *)set->names, cases[i][1]));
    }
}
#endif

static void count_described(const char *name, const char *suffix, const char *description,
                            void *data)
{
    *(size_t *)data += *name && *suffix == '.' && description && *description;
}

TEST(a_chip_lists_thousands_of_counters_with_their_descriptions)
{
    g_autoptr(CounterSet) set = counter_set_new("GH100", NULL, NULL);
    size_t count = 0;
    assert_true(counter_set_visit(set, count_described, &count, NULL));
    assert_true(count > 1000);
}

TEST(a_list_keeps_its_order_without_repeats)
{
    g_autoptr(CounterSet) set =
        choose("GH100", "lts__t_bytes.sum, dram__bytes_read.sum,lts__t_bytes.sum", NULL);
    assert_int_equal(set->count, 2);
    assert_string_equal(set->names[1], "dram__bytes_read.sum");
    assert_int_equal(set->passes, 1);
}

TEST(a_wrong_name_is_named_with_the_nearest_right_one)
{
    assert_refused("GH100", "lts__t_bytes.sum,dram__bytes_raed.sum",
                   "'dram__bytes_raed.sum'; did you mean 'dram__bytes_read.sum'?");
    assert_refused("GH100", "dram__bytes_read", "did you mean 'dram__bytes_read.sum'?");
    assert_refused("GH100", "lts__t_sector_hit_rate.pc",
                   "did you mean 'lts__t_sector_hit_rate.pct'?");
    assert_refused("GH100", "ipc", "gpudse devices --counters");
    assert_refused("gh100", "", "did you mean 'GH100'?");
}

int main(void)
{
    if (dlsym(RTLD_DEFAULT, "__asan_init")) {
        puts("1..0 # SKIP AddressSanitizer refuses the RTLD_DEEPBIND that CUPTI uses");
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ampere_and_hopper_have_every_default_in_three_passes),
        cmocka_unit_test(defaults_that_a_chip_lacks_are_left_out),
#if KNOWS_BLACKWELL
        cmocka_unit_test(blackwell_has_the_defaults_under_other_names),
#endif
        cmocka_unit_test(a_chip_lists_thousands_of_counters_with_their_descriptions),
        cmocka_unit_test(a_list_keeps_its_order_without_repeats),
        cmocka_unit_test(a_wrong_name_is_named_with_the_nearest_right_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
