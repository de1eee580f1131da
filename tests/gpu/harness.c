/* Timing and its flags, on the scripted device of driver/script.h. */
#include "../support/unit.h"

#include "../kernels/driver/preload.h"
#include "backends/cuda/harness.h"
#include "backends/cuda/support.h"
#include "backends/cuda/timer.h"
#include "backends/cuda/trace.h"
#include "backends/smm/smm_workload.h"

enum { BLOCK = 256 }; /* the elements that one block fills, in a scripted 0.01 ms */

static Space *space;
static Harness *harness;
static Buffer scratch;

typedef struct {
    int blocks, kernels;
    int launches, restores;
} Job;

static bool launch(Gpu *gpu, void *data, GError **error)
{
    Job *job = data;
    job->launches++;
    bool launched = true;
    for (int i = 0; launched && i < MAX(job->kernels, 1); i++)
        launched = support_fill(gpu, (Array){ELEMENT_UINT8, scratch.at, job->blocks * BLOCK}, 0, 0,
                                0, error);
    return launched;
}

static bool restore(G_GNUC_UNUSED Gpu *gpu, void *data, G_GNUC_UNUSED GError **error)
{
    ((Job *)data)->restores++;
    return true;
}

static int open_harness(G_GNUC_UNUSED void **state)
{
    preload_test_driver();
    g_assert(dlopen(TEST_DRIVER_DIR "/libcupti.so", RTLD_NOW));
    g_assert(dlopen(TEST_DRIVER_DIR "/libnvidia-ml.so", RTLD_NOW));
    space = space_parse("problem: {n: 1..9}\nparameters: {a: [1]}\n", "space", "/", NULL, NULL);
    g_auto(BackendInfo) info = {0};
    harness = harness_open(space, &(TimingSettings){.noise = 0.005}, &(BackendOptions){0}, "",
                           &info, NULL);
    return !harness || !buffer_reserve(&scratch, 4 * BLOCK, NULL);
}

static int close_harness(G_GNUC_UNUSED void **state)
{
    buffer_clear(&scratch);
    harness_close(harness);
    space_free(space);
    return 0;
}

static Outcome *measure(Value problem, Job *job)
{
    Outcome *outcome = outcome_new();
    Variant variant = {.knobs = KNOBS_DEFAULT, .threads = BLOCK, .flops = 1e6, .bytes = NAN};
    assert_true(harness_begin(harness, &variant.knobs, NULL));
    assert_true(harness_measure(harness, (Value[]){problem, 1}, &variant,
                                (Work){.launch = launch, .data = job}, outcome, NULL));
    return outcome;
}

static double metric(const Outcome *outcome, const char *name)
{
    guint index;
    return g_ptr_array_find_with_equal_func(outcome->names, name, g_str_equal, &index)
               ? g_array_index(outcome->metrics, double, index)
               : NAN;
}

TEST(both_timers_leave_out_the_first_launch_and_the_emptying_of_the_cache)
{
    for (Timer timer = TIMER_CUPTI; timer <= TIMER_EVENTS; timer++) {
        Job job = {.blocks = 2, .kernels = 3};
        Work work = {launch, restore, &job, .cold = true};
        Timing timing;
        assert_true(timer_measure(harness_gpu(harness), timer, &work, &(StopRule){.noise = 1},
                                  &timing, NULL));
        assert_near(timing.ms, 0.06, 1e-6);
        assert_int_equal(timing.launches, job.launches - 1);
        assert_int_equal(job.restores, job.launches);
    }
}

TEST(either_kind_of_trace_gives_the_time)
{
    for (int concurrent = 1; concurrent >= 0; concurrent--) {
        trace_use_concurrent(concurrent);
        Work work = {.launch = launch, .data = &(Job){.blocks = 3}};
        Timing timing;
        assert_true(timer_measure(harness_gpu(harness), TIMER_CUPTI, &work, &(StopRule){.noise = 1},
                                  &timing, NULL));
        assert_near(timing.ms, 0.03, 1e-6);
    }
}

TEST(noise_gets_more_launches_unless_the_point_is_a_clear_loser)
{
    g_setenv("TEST_GPU_NOISE", "0.02", true);
    g_autoptr(Outcome) best = measure(1, &(Job){.blocks = 1});
    g_autoptr(Outcome) loser = measure(1, &(Job){.blocks = 2});
    g_autoptr(Outcome) other_problem = measure(2, &(Job){.blocks = 2});
    g_unsetenv("TEST_GPU_NOISE");
    assert_near(metric(best, "time"), 0.01, 0.0002);
    assert_near(metric(best, "gflops"), 100, 2);
    assert_true(isnan(metric(best, "bandwidth")));
    assert_true(metric(best, "noise") <= 0.005);
    assert_true(metric(best, "launches") >= 9);
    assert_near(metric(loser, "launches"), 3, 0);
    assert_true(metric(other_problem, "launches") >= 9);
}

TEST(a_throttled_run_is_measured_again_and_then_flagged)
{
    g_setenv("TEST_GPU_THROTTLED", "2", true);
    g_autoptr(Outcome) passing = measure(3, &(Job){.blocks = 1});
    assert_string_equal(passing->note->str, "");
    assert_near(metric(passing, "clock"), 1500, 0);

    g_setenv("TEST_GPU_THROTTLED", "3", true);
    g_autoptr(Outcome) lasting = measure(3, &(Job){.blocks = 1});
    assert_int_equal(lasting->status, RUN_OK);
    assert_string_equal(lasting->note->str, "throttled (power)");
    assert_near(metric(lasting, "clock"), 900, 0);
}

TEST(a_shared_gpu_is_flagged)
{
    g_setenv("TEST_GPU_PROCESSES", "2", true);
    g_autoptr(Outcome) outcome = measure(4, &(Job){.blocks = 1});
    g_unsetenv("TEST_GPU_PROCESSES");
    assert_string_equal(outcome->note->str, "shared GPU (2 processes)");
}

TEST(the_reference_exposes_drift)
{
    g_autoptr(Outcome) before = measure(5, &(Job){.blocks = 1});
    g_setenv("TEST_GPU_SLOWDOWN", "1.1", true);
    for (int point = 0; point < 64; point++)
        assert_true(harness_begin(harness, &KNOBS_DEFAULT, NULL));
    g_autoptr(Outcome) after = measure(5, &(Job){.blocks = 1});
    g_unsetenv("TEST_GPU_SLOWDOWN");
    assert_near(metric(after, "drift") / metric(before, "drift"), 1.1, 0.03);
    assert_true(g_str_has_prefix(after->note->str, "drift +"));
}

TEST(sms_are_rounded_up_and_their_contexts_are_kept)
{
    Gpu *gpu = harness_gpu(harness);
    static const int asked[] = {1, 0, 2, 3, 100}, granted[] = {2, 4, 2, 4, 4};
    for (size_t i = 0; i < G_N_ELEMENTS(asked); i++) {
        assert_true(gpu_use_sms(gpu, asked[i], NULL));
        assert_int_equal(gpu->current->sms, granted[i]);
        Work work = {.launch = launch, .data = &(Job){.blocks = 1}};
        Timing timing;
        assert_true(
            timer_measure(gpu, TIMER_EVENTS, &work, &(StopRule){.noise = 1}, &timing, NULL));
        assert_near(timing.ms, 0.04 / granted[i], 1e-6);
    }
    assert_int_equal(gpu->partitions->len, 2);
}

TEST(a_comparison_finds_the_first_difference_and_never_passes_nan)
{
    Gpu *gpu = harness_gpu(harness);
    const float values[] = {1, INFINITY, 100.5F, NAN, /* against */ 1, INFINITY, 100, NAN};
    assert_true(gpu_upload(gpu, scratch.at, values, sizeof values, NULL));
    Array got = {ELEMENT_FLOAT, scratch.at, 4};
    const double absolute[] = {0, 0.6, 0, 0}, relative[] = {0, 0, 0.004, 0.006};
    const size_t wanted[] = {2, 3, 2, 3};
    for (size_t i = 0, first; i < G_N_ELEMENTS(wanted); i++) {
        assert_true(
            support_compare(gpu, got, scratch.at + 16, absolute[i], relative[i], &first, NULL));
        assert_int_equal(first, wanted[i]);
    }
}

/* The test driver's memory is the host's, so the test can play the kernel. */
TEST(the_smm_check_passes_the_product_and_refuses_a_small_error_or_an_overrun)
{
    enum { COUNT = 5, RIGHT = 0, INEXACT, OVERRUN };
    g_autoptr(SmmWorkload) workload = smm_workload_new(harness_gpu(harness), SMM_BATCHED, COUNT);
    for (int kernel = OVERRUN; kernel >= RIGHT; kernel--) {
        const SmmCall *call = smm_workload_prepare(
            workload, &(SmmProblem){SMM_BATCHED, GPUSMM_F64, .m = 1, .n = 1, .k = 1}, NULL);
        double *c = call->c;
        for (int i = 0; i < COUNT + (kernel == OVERRUN); i++)
            c[i] += i < COUNT ? ((const double *)call->a)[i] * ((const double *)call->b)[i] : 1;
        c[2] += kernel == INEXACT ? 1e-13 : 0;
        g_autoptr(GError) error = NULL;
        assert_int_equal(smm_workload_verify(workload, &error), kernel == RIGHT);
        assert_true(kernel == RIGHT || g_error_matches(error, POINT_ERROR, RUN_WRONG_RESULT));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_timers_leave_out_the_first_launch_and_the_emptying_of_the_cache),
        cmocka_unit_test(either_kind_of_trace_gives_the_time),
        cmocka_unit_test(noise_gets_more_launches_unless_the_point_is_a_clear_loser),
        cmocka_unit_test(a_throttled_run_is_measured_again_and_then_flagged),
        cmocka_unit_test(a_shared_gpu_is_flagged),
        cmocka_unit_test(the_reference_exposes_drift),
        cmocka_unit_test(sms_are_rounded_up_and_their_contexts_are_kept),
        cmocka_unit_test(a_comparison_finds_the_first_difference_and_never_passes_nan),
        cmocka_unit_test(the_smm_check_passes_the_product_and_refuses_a_small_error_or_an_overrun),
    };
    return cmocka_run_group_tests(tests, open_harness, close_harness);
}
