/* The stand-in for libsmm_acc, called as DBCSR calls it, on the test driver. */
#include "tests/support/unit.h"

#include "dbcsr/adapter.h"
#include "tests/kernels/driver/preload.h"
#include "tests/kernels/trial.h"

enum { SIZE_LIMIT = 80 };

static Trial *new_stack(gpusmm_precision precision)
{
    SmmProblem problem = {.precision = precision, .m = 2, .n = 3, .k = 4, .plain_b = true};
    problem.capability = trial_open_device();
    return trial_new(&problem, (TrialOptions){.count = 20, .base = 1, .seed = 1});
}

static int process(const Trial *trial, int type, int m, int uniform)
{
    const SmmCall *call = trial_call(trial);
    CUstream stream = NULL;
    assert_int_equal(
        libsmm_acc_transpose(NULL, 0, 1, (void *)call->b, type, 4, 3, SIZE_LIMIT, &stream), 0);
    return libsmm_acc_process(NULL, call->entries, call->count, type, call->a, call->b, call->c, m,
                              3, 4, SIZE_LIMIT, uniform, &stream, &stream);
}

TEST(every_type_is_multiplied_with_b_as_it_is_stored)
{
    static const int types[] = {
        [GPUSMM_F32] = 1, [GPUSMM_F64] = 3, [GPUSMM_COMPLEX_F32] = 5, [GPUSMM_COMPLEX_F64] = 7};
    assert_int_equal(libsmm_acc_init(), 0);
    for (gpusmm_precision precision = 0; precision < G_N_ELEMENTS(types); precision++) {
        g_autoptr(Trial) trial = new_stack(precision);
        assert_int_equal(process(trial, types[precision], 2, 1), 0);
        assert_true(trial_right(trial));
    }
    assert_int_equal(libsmm_acc_finalize(), 0);
}

TEST(what_cannot_be_done_goes_back_with_a_negative_code_and_c_untouched)
{
    g_autoptr(Trial) trial = new_stack(GPUSMM_F64);
    g_autoptr(GBytes) before = trial_result(trial);
    assert_true(process(trial, DBCSR_REAL_8, 2, 0) < 0);
    assert_true(process(trial, 9, 2, 1) < 0);
    assert_true(process(trial, DBCSR_REAL_8, GPUSMM_MAX_SIZE + 1, 1) < 0);
    g_setenv("TEST_DRIVER_REFUSE", "-minimal", true);
    assert_true(process(trial, DBCSR_REAL_8, 1, 1) < 0);
    g_unsetenv("TEST_DRIVER_REFUSE");
    g_autoptr(GBytes) after = trial_result(trial);
    assert_true(g_bytes_equal(before, after));
}

int main(void)
{
    g_setenv("GPUSMM_CACHE", "", true);
    preload_test_driver();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_is_multiplied_with_b_as_it_is_stored),
        cmocka_unit_test(what_cannot_be_done_goes_back_with_a_negative_code_and_c_untouched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
