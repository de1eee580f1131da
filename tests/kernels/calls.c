/* The public calls, on the test driver. */
#include "tests/support/unit.h"

#include "driver/device.h"
#include "driver/preload.h"
#include "public_call.h"
#include "trial.h"

#define CALLS(X) X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuStreamCreate) X(cuStreamDestroy)

static struct {
    CALLS(SMM_CALL_FIELD)
} cuda;

static Launch last;
static int launches;
static const SmmProblem stack5 = {.m = 5, .n = 5, .k = 5};

static void note_launch(const Launch *launch)
{
    last = *launch;
    launches++;
}

static void assert_right(const SmmProblem *problem, TrialOptions options)
{
    g_autoptr(Trial) trial = trial_new(problem, options);
    if (trial_run(trial))
        fail_msg("%s", gpusmm_last_error());
    assert_true(trial_right(trial));
}

static void assert_fails(gpusmm_status status, gpusmm_status expected, const char *part)
{
    assert_int_equal(status, expected);
    if (!strstr(gpusmm_last_error(), part))
        fail_msg("'%s' is not in '%s'", part, gpusmm_last_error());
}

static void load_staged(SmmProblem problem, SmmInstruction instruction)
{
    problem.capability = 90;
    SmmConfig config = smm_baseline(&problem);
    config.family = SMM_STAGED;
    config.instruction = instruction;
    config.tile_m = config.tile_n = 1;
    config.stages = 2;
    trial_load_row(&problem, &config);
}

/* This must come first. The self-test runs at once, and stays out of the graph. */
TEST(the_first_use_of_the_tensor_cores_can_be_captured)
{
    g_autoptr(Trial) trial = trial_new(&stack5, (TrialOptions){.count = 9});
    assert_true(trial_captures(trial));
    assert_int_equal(launches, 1);
    assert_int_equal(trial_run(trial), GPUSMM_OK);
    assert_true(trial_right(trial));
    assert_int_equal(launches, 2);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    smm_driver()->cuThreadExchangeStreamCaptureMode(&mode);
    assert_int_equal(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

TEST(a_prepared_call_needs_no_compiler)
{
    static const SmmProblem problems[] = {
        {SMM_STACK, GPUSMM_COMPLEX_F32, 3, 2, 7, .plain_b = true},
        {SMM_BATCHED, GPUSMM_F64, 3, 2, 7, .transpose_a = true, .gaps = true},
        {SMM_BATCHED, GPUSMM_COMPLEX_F64, 3, 2, 7, .pointers = true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(problems); i++) {
        g_autoptr(Trial) trial =
            trial_new(&problems[i], (TrialOptions){.count = 9, .alpha = i == 1 ? 0 : I, .beta = I});
        g_setenv("TEST_DRIVER_REFUSE", "-minimal", TRUE);
        assert_int_equal(trial_run(trial), GPUSMM_COMPILE_FAILED);
        g_unsetenv("TEST_DRIVER_REFUSE");
        launches = 0;
        assert_int_equal(public_prepare(&problems[i], trial_call(trial)), GPUSMM_OK);
        assert_int_equal(launches, 0);
        g_setenv("TEST_DRIVER_REFUSE", "-minimal", TRUE);
        assert_true(trial_captures(trial));
        assert_int_equal(trial_run(trial), GPUSMM_OK);
        g_unsetenv("TEST_DRIVER_REFUSE");
        assert_true(trial_right(trial));
    }
}

TEST(each_call_is_right_from_the_smallest_size_to_the_largest)
{
    static const SmmProblem problems[] = {
        {SMM_BATCHED, GPUSMM_F64, 1, 1, 1, .capability = 0},
        {SMM_BATCHED, GPUSMM_F32, 256, 256, 256, .transpose_a = true},
        {SMM_BATCHED, GPUSMM_F64, 45, 9, 70, .transpose_b = true, .pointers = true, .gaps = true},
        {SMM_BATCHED, GPUSMM_F32, 7, 8, 33, .transpose_a = true, .transpose_b = true,
         .pointers = true},
        {SMM_STACK, GPUSMM_F64, 23, 23, 23, .capability = 0},
        {SMM_STACK, GPUSMM_F32, 255, 3, 1, .capability = 0},
        {SMM_STACK, GPUSMM_F64, 13, 5, 23, .plain_b = true},
        {SMM_STACK, GPUSMM_COMPLEX_F64, 13, 9, 6, .conjugate_b = true},
        {SMM_BATCHED, GPUSMM_COMPLEX_F32, 17, 4, 9, .transpose_a = true, .conjugate_a = true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(problems); i++) {
        int count = problems[i].k == GPUSMM_MAX_SIZE ? 1 : 70;
        assert_right(&problems[i],
                     (TrialOptions){.count = count, .alpha = -2 + I, .beta = i % 3, .base = i % 2});
    }
}

TEST(with_nothing_to_multiply_c_is_only_scaled)
{
    SmmProblem problem = {SMM_BATCHED, GPUSMM_F64, 9, 11, 6, .gaps = true};
    assert_right(&problem, (TrialOptions){.count = 40, .alpha = 0, .beta = 3});
    assert_right(&problem, (TrialOptions){.count = 40, .alpha = 0, .beta = 0});
    problem.k = 0;
    assert_right(&problem, (TrialOptions){.count = 40, .alpha = 1, .beta = -1});
    problem.pointers = true;
    assert_right(&problem, (TrialOptions){.count = 40, .alpha = 1, .beta = 2});
}

TEST(empty_work_launches_nothing)
{
    launches = 0;
    assert_int_equal(gpusmm_dstack(NULL, 5, 5, 5, NULL, 0, 1, NULL, NULL, NULL), GPUSMM_OK);
    assert_int_equal(gpusmm_sstack(NULL, 5, 5, 0, NULL, 9, 1, NULL, NULL, NULL), GPUSMM_OK);
    assert_int_equal(
        gpusmm_dgemm_strided(NULL, 'N', 'N', 5, 5, 5, 1, NULL, 5, 0, NULL, 5, 0, 0, NULL, 5, 0, 0),
        GPUSMM_OK);
    assert_int_equal(
        gpusmm_sgemm_pointers(NULL, 'N', 'N', 0, 5, 5, 1, NULL, 1, NULL, 5, 0, NULL, 1, 9),
        GPUSMM_OK);
    gpusmm_plan *plan;
    assert_int_equal(gpusmm_plan_create(GPUSMM_F64, NULL, 0, 0, &plan), GPUSMM_OK);
    assert_int_equal(gpusmm_plan_execute(plan, NULL, NULL, NULL, NULL), GPUSMM_OK);
    gpusmm_plan_free(plan);
    assert_int_equal(launches, 0);
}

#define assert_refused(call, part) assert_fails(call, GPUSMM_BAD_ARGUMENT, part)

TEST(a_bad_argument_is_named)
{
    double x[1] = {0};
    const int32_t entry[] = {0, 1, 1};
    assert_refused(gpusmm_dstack(NULL, 5, 257, 5, entry, 1, 0, x, x, x), "not 5, 257 and 5");
    assert_refused(gpusmm_dstack(NULL, 5, 5, 5, entry, -1, 0, x, x, x), "count is negative");
    assert_refused(gpusmm_dstack(NULL, 5, 5, 5, entry, 1, 2, x, x, x), "start at 0 or 1");
    assert_refused(gpusmm_dstack(NULL, 5, 5, 5, NULL, 1, 0, x, x, x), "entries is NULL");
    assert_refused(gpusmm_dstack(NULL, 5, 5, 5, entry, 1, 0, x, NULL, x), "b is NULL");
    assert_refused(
        gpusmm_dgemm_strided(NULL, 'N', 'X', 2, 3, 4, 1, x, 2, 8, x, 4, 12, 0, x, 2, 6, 2),
        "a transpose is");
    assert_refused(
        gpusmm_dgemm_strided(NULL, 'T', 'N', 2, 3, 4, 1, x, 2, 8, x, 4, 12, 0, x, 2, 6, 2),
        "lda is 2, but must be at least 4");
    assert_refused(
        gpusmm_dgemm_strided(NULL, 'N', 'N', 2, 3, 4, 1, x, 2, 8, x, 4, 12, 0, x, 2, 0, 2),
        "stride_c is 0");
    _Alignas(16) double z[3] = {0};
    assert_refused(gpusmm_zstack(NULL, 1, 1, 1, entry, 1, 0, z, z + 1, z),
                   "b must be aligned to 16");
    assert_refused(gpusmm_cgemm_pointers(NULL, 'N', 'N', 1, 1, 1, z, z, 1, z, 1, NULL, z, 1, 1),
                   "beta is NULL");
    assert_refused(gpusmm_run_stack(NULL, 4, 'N', 5, 5, 5, entry, 1, 0, x, x, x),
                   "the precision is");
    assert_refused(gpusmm_prepare_stack(GPUSMM_F32, 'X', 5, 5, 5), "a transpose is");
    assert_refused(gpusmm_prepare_strided(GPUSMM_F32, 'N', 'N', 5, 5, 5, 5, 5, 4), "ldc is 4");
    gpusmm_plan *plan;
    const gpusmm_stack stack = {5, 5, 5, 1, entry};
    assert_refused(gpusmm_plan_create(GPUSMM_F64, &stack, 1, 1, &plan), "an offset is 0");
    assert_null(plan);
    assert_refused(gpusmm_plan_create(7, &stack, 1, 0, &plan), "the precision is");
    assert_fails(gpusmm_load_table("/no/such.csv"), GPUSMM_BAD_TABLE, "/no/such.csv: No such file");
}

TEST(a_later_call_only_launches_on_the_callers_stream)
{
    g_autoptr(Trial) trial = trial_new(&stack5, (TrialOptions){.count = 9});
    assert_int_equal(trial_run(trial), GPUSMM_OK);
    CUkernel kernel = last.kernel;
    CUstream stream;
    assert_int_equal(cuda.cuStreamCreate(&stream, 0), CUDA_SUCCESS);
    const SmmCall *call = trial_call(trial);
    assert_int_equal(gpusmm_dstack(stream, 5, 5, 5, call->entries, 9, 0, call->a, call->b, call->c),
                     GPUSMM_OK);
    assert_ptr_equal(last.stream, stream);
    assert_ptr_equal(last.kernel, kernel);
    cuda.cuStreamDestroy(stream);
}

static void *run_in_thread(void *trial)
{
    if (trial_run(trial) != GPUSMM_NO_DEVICE || !strstr(gpusmm_last_error(), "no current CUDA"))
        return NULL;
    trial_open_device();
    return trial_run(trial) == GPUSMM_OK ? trial : NULL;
}

TEST(threads_need_a_context_and_may_race_for_a_kernel)
{
    Trial *trials[6];
    GThread *threads[G_N_ELEMENTS(trials)];
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        trials[i] = trial_new(&(SmmProblem){.m = 4, .n = 6, .k = 2 + i % 2},
                              (TrialOptions){.count = 50, .seed = i});
        threads[i] = g_thread_new(NULL, run_in_thread, trials[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        assert_non_null(g_thread_join(threads[i]));
        assert_true(trial_right(trials[i]));
        trial_free(trials[i]);
    }
}

TEST(a_table_takes_effect_at_once)
{
    assert_right(&stack5, (TrialOptions){.count = 9});
    assert_int_not_equal(last.block.x, SMM_WARP);
    load_staged(stack5, SMM_M8N8K4);
    assert_right(&stack5, (TrialOptions){.count = 9});
    assert_int_equal(last.block.x, SMM_WARP);
}

/* The stack is given in two parts. A second execution must give the same bits. */
static void assert_plan_right(SmmProblem problem, TrialOptions options)
{
    g_autoptr(Trial) trial = trial_new(&problem, options);
    gpusmm_stack stacks[] = {trial_stack(trial), trial_stack(trial)};
    stacks[0].count /= 2;
    stacks[1].count -= stacks[0].count;
    stacks[1].entries += 3 * stacks[0].count;
    gpusmm_plan *plan;
    if (gpusmm_plan_create(problem.precision, stacks, 2, options.base, &plan))
        fail_msg("%s", gpusmm_last_error());
    const SmmCall *call = trial_call(trial);
    launches = 0;
    assert_int_equal(gpusmm_plan_execute(plan, NULL, call->a, call->b, call->c), GPUSMM_OK);
    assert_int_equal(launches, 1);
    assert_true(trial_right(trial));
    g_autoptr(GBytes) first = trial_result(trial);
    trial_reset(trial);
    assert_int_equal(gpusmm_plan_execute(plan, NULL, call->a, call->b, call->c), GPUSMM_OK);
    g_autoptr(GBytes) second = trial_result(trial);
    assert_true(g_bytes_equal(first, second));
    gpusmm_plan_free(plan);
}

TEST(plans_are_right_and_repeatable)
{
    const SmmProblem small = {.m = 13, .n = 5, .k = 13};
    assert_plan_right(small, (TrialOptions){.grid = 9, .base = 1});
    assert_plan_right(small, (TrialOptions){.count = 400});
    assert_plan_right(small, (TrialOptions){.count = 2, .far = true});
    assert_plan_right((SmmProblem){.precision = GPUSMM_F32, .m = 132, .n = 100, .k = 38},
                      (TrialOptions){.grid = 2, .aligned = true});
    assert_plan_right((SmmProblem){.precision = GPUSMM_COMPLEX_F64, .m = 23, .n = 13, .k = 5},
                      (TrialOptions){.grid = 5});
}

TEST(a_plan_uses_tensor_cores_if_the_row_for_its_stack_does)
{
    const SmmProblem problem = {.m = 23, .n = 14, .k = 9};
    for (int tensor = 0; tensor < 2; tensor++) {
        load_staged(problem, tensor ? SMM_M16N8K8 : SMM_FMA);
        assert_plan_right(problem, (TrialOptions){.grid = 9});
        assert_int_equal(last.block.x == SMM_MAX_PATCH * SMM_MAX_PATCH * SMM_WARP, tensor);
    }
}

/* Two shapes add into one block of C. On the test driver, host memory serves as device memory. */
TEST(a_plan_of_mixed_shapes_takes_a_launch_for_each_and_keeps_to_its_device)
{
    const double a[] = {1, 2, 3}, b[] = {10, 20, 30};
    double c[] = {0.5};
    const gpusmm_stack stacks[] = {{1, 1, 1, 1, (const int32_t[]){0, 2, 0}},
                                   {1, 1, 2, 1, (const int32_t[]){1, 0, 0}},
                                   {9, 9, 9, 0, NULL},
                                   {1, 1, 1, 1, (const int32_t[]){2, 2, 0}}};
    gpusmm_plan *plan;
    assert_int_equal(gpusmm_plan_create(GPUSMM_F64, stacks, 4, 0, &plan), GPUSMM_OK);
    launches = 0;
    assert_int_equal(gpusmm_plan_execute(plan, NULL, a, b, c), GPUSMM_OK);
    assert_int_equal(launches, 2);
    assert_near(c[0], 0.5 + 30 + (20 + 60) + 90, 0);

    CUcontext second;
    cuda.cuDevicePrimaryCtxRetain(&second, 1);
    cuda.cuCtxSetCurrent(second);
    assert_refused(gpusmm_plan_execute(plan, NULL, a, b, c), "device 1 is current");
    trial_open_device();
    gpusmm_plan_free(plan);
}

int main(void)
{
    static const char *const names[] = {CALLS(SMM_CALL_NAME) NULL};
    g_setenv("GPUSMM_CACHE", "", TRUE);
    g_unsetenv("GPUSMM_TABLE");
    g_setenv("TEST_DRIVER_DEVICES", "2", TRUE);
    preload_test_driver();
    trial_open_device();
    smm_load_calls(SMM_DRIVER_SONAME, names, &cuda);
    __typeof__(&device_launch_hook) hook =
        dlsym(dlopen(SMM_DRIVER_SONAME, RTLD_NOW), "device_launch_hook");
    *hook = note_launch;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_use_of_the_tensor_cores_can_be_captured),
        cmocka_unit_test(a_prepared_call_needs_no_compiler),
        cmocka_unit_test(each_call_is_right_from_the_smallest_size_to_the_largest),
        cmocka_unit_test(with_nothing_to_multiply_c_is_only_scaled),
        cmocka_unit_test(empty_work_launches_nothing),
        cmocka_unit_test(a_bad_argument_is_named),
        cmocka_unit_test(a_later_call_only_launches_on_the_callers_stream),
        cmocka_unit_test(threads_need_a_context_and_may_race_for_a_kernel),
        cmocka_unit_test(a_table_takes_effect_at_once),
        cmocka_unit_test(plans_are_right_and_repeatable),
        cmocka_unit_test(a_plan_uses_tensor_cores_if_the_row_for_its_stack_does),
        cmocka_unit_test(a_plan_of_mixed_shapes_takes_a_launch_for_each_and_keeps_to_its_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
