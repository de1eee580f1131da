/* What must be true of a card and its tools before any timing on it is believed. Each check prints
 * rows of "what, seen, expected, verdict" and fails if a verdict is "no". */
#include "bench.h"

#include "backends/cuda/counters.h"
#include "backends/cuda/trace.h"
#include "guard.h"

#include <math.h>

enum { L2_SIZES_COPIED = 8, MOST_ELEMENTS = 16 * 16, SM_IDS = 1024, BLOCKS_PER_SM = 64 };

/* Events also count the few microseconds that it takes to start a kernel, and more in a virtual
 * machine. The long copy is what tests the scale. */
#define EVENT_SLACK_MS 0.012
#define SHARE_OFF 0.1

/* Counting slows a kernel by a microsecond or two. The gaps around its launch would be far more. */
#define COUNTER_SLACK_MS 0.004

#define ENERGY_SECONDS 2.0

static const StopRule rule = {.noise = 0.005, .limit_ms = 50};
static int failures;

G_GNUC_PRINTF(4, 5)
static void record(double seen, double expected, double slack, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    bool holds = fabs(seen - expected) <= slack;
    printf(",%g,%g,%s\n", seen, expected, isinf(slack) ? "noted" : holds ? "yes" : "no");
    failures += !holds;
}

static bool verdict(GError **error)
{
    return !failures || error_fail(error, "%d results are not as expected", failures);
}

/* Distinct integers, so that any misplaced element changes an exact result. */
static bool check_shape(Gpu *gpu, const TensorShape *shape, GError **error)
{
    struct {
        double c[MOST_ELEMENTS], a[MOST_ELEMENTS], b[MOST_ELEMENTS];
    } host;
    for (int i = 0; i < MOST_ELEMENTS; i++) {
        host.a[i] = 1 + i;
        host.b[i] = 1000 + i * i;
        host.c[i] = NAN;
    }
    g_auto(Buffer) device = {0};
    if (!buffer_reserve(&device, sizeof host, error))
        return false;
    CUdeviceptr c = device.at, a = c + sizeof host.c, b = a + sizeof host.a;
    Probe probe = {.blocks = 1, .threads = 32, .arguments = (void *[]){&c, &a, &b}};
    g_autofree char *name = g_strconcat(shape->name, "_once", NULL);
    if (!gpu_upload(gpu, c, &host, sizeof host, error) || !probe_find(gpu, name, &probe, error) ||
        !probe_work(&probe).launch(gpu, &probe, error) ||
        !gpu_download(gpu, host.c, c, sizeof host.c, error))
        return false;

    int wrong = 0;
    for (int i = 0; i < shape->rows * 8; i++) {
        double sum = 0;
        for (int l = 0; l < shape->depth; l++)
            sum += host.a[i / 8 * shape->depth + l] * host.b[l * 8 + i % 8];
        wrong += host.c[i] != sum;
    }
    record(wrong, 0, 0, "wrong elements of %s", shape->name);
    return true;
}

bool check_mma(Gpu *gpu, G_GNUC_UNUSED char **arguments, GError **error)
{
    for (const TensorShape *shape = tensor_shapes; shape->name; shape++)
        if (gpu->info.capability >= shape->capability && !check_shape(gpu, shape, error))
            return false;
    return verdict(error);
}

/* The library's own test, which decides whether its default rule may use the tensor cores. */
bool check_self_test(Gpu *gpu, G_GNUC_UNUSED char **arguments, GError **error)
{
    for (const TensorShape *shape = tensor_shapes; shape->name; shape++) {
        if (gpu->info.capability < shape->capability)
            continue;
        int instruction = smm_name_index(smm_parameters[SMM_INSTRUCTION].labels, shape->name);
        int64_t start = g_get_monotonic_time();
        bool passed = smm_guard(instruction, gpu->info.capability) == GPUSMM_OK;
        double seconds = (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND;
        if (!passed)
            notice("%s", gpusmm_last_error());
        record(passed, 1, 0, "self-test of %s passed", shape->name);
        record(seconds, 1, INFINITY, "seconds of that against the most");
    }
    return verdict(error);
}

/* Time a short and a long copy by events and by CUPTI, which may differ by SLACK and a share. */
static bool compare_timers(Gpu *gpu, const char *tracing, double slack, GError **error)
{
    const size_t sizes[] = {gpu->info.l2_bytes / 16, (size_t)gpu->info.l2_bytes * L2_SIZES_COPIED};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(Copy) copy = copy_new(gpu, sizes[i], error);
        if (!copy)
            return false;
        Work work = probe_work(&copy->probe);
        Timing events, traced;
        if (!timer_measure(gpu, TIMER_EVENTS, &work, &rule, &events, error) ||
            !timer_measure(gpu, TIMER_CUPTI, &work, &rule, &traced, error))
            return false;
        record(traced.ms, events.ms, slack + SHARE_OFF * events.ms,
               "ms of %u blocks by %s tracing against events", copy->probe.blocks, tracing);
    }
    return true;
}

/* Concurrent tracing patches the kernel's code, so it comes after all that is judged. */
bool check_timers(Gpu *gpu, G_GNUC_UNUSED char **arguments, GError **error)
{
    if (!compare_timers(gpu, "serial", EVENT_SLACK_MS, error))
        return false;
    trace_use_concurrent(true);
    return compare_timers(gpu, "concurrent", INFINITY, error) && verdict(error);
}

/* The counters of a copy of BYTES against what is known of it. */
static bool count_copy(Gpu *gpu, const CounterSet *set, size_t bytes, GError **error)
{
    g_autoptr(Copy) copy = copy_new(gpu, bytes, error);
    if (!copy)
        return false;
    Work work = probe_work(&copy->probe);
    work.cold = true;
    g_autofree double *values = g_new(double, set->count);
    double traced;
    if (!time_median(gpu, work, &traced, error) || !counters_read(gpu, set, &work, values, error))
        return false;
    int durations = 0, transfers = 0;
    for (size_t i = 0; i < set->count; i++)
        if (g_str_has_prefix(set->names[i], "gpu__time_duration")) {
            durations++;
            record(values[i] * 1e-6, traced, COUNTER_SLACK_MS + SHARE_OFF * traced,
                   "ms of %u blocks by the duration counter against the trace", copy->probe.blocks);
        } else if (g_str_has_prefix(set->names[i], "dram__bytes_")) {
            transfers++;
            /* Up to an L2 of what was written has not reached the memory when the kernel ends. */
            if (bytes > (size_t)gpu->info.l2_bytes)
                record(values[i], (double)bytes, 1.5 * gpu->info.l2_bytes, "%s", set->names[i]);
        }
    record(durations + transfers, 3, 0, "counters of duration and of bytes read and written");
    return true;
}

bool check_counters(Gpu *gpu, G_GNUC_UNUSED char **arguments, GError **error)
{
    size_t l2 = gpu->info.l2_bytes;
    g_autoptr(Copy) copy = copy_new(gpu, l2 * L2_SIZES_COPIED, error);
    double before, after;
    if (!copy || !time_median(gpu, probe_work(&copy->probe), &before, error))
        return false;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(CounterSet) set = counters_open(gpu, "", &refusal);
    if (!set)
        notice("no counters: %s", refusal->message);
    record(set != NULL, 1, INFINITY, "counters allowed");
    if ((set && (!count_copy(gpu, set, l2 / 16, error) ||
                 !count_copy(gpu, set, l2 * L2_SIZES_COPIED, error))) ||
        !time_median(gpu, probe_work(&copy->probe), &after, error))
        return false;
    record(after, before, SHARE_OFF * before, "ms traced after counting against before");
    return verdict(error);
}

/* NVML's mean power covers the last second, so the GPU must have been at WORK for that long. */
static bool sample_power(Gpu *gpu, const Monitor *monitor, Work work, double ms, double *mean,
                         GError **error)
{
    enum { READINGS = 10, READING_MS = 100, LONGEST_QUEUE = 500 };
    *mean = 0;
    for (int reading = 0; reading < READINGS; reading++) {
        int64_t end = g_get_monotonic_time() + READING_MS * G_TIME_SPAN_MILLISECOND;
        double watts, unused;
        while (g_get_monotonic_time() < end)
            if (!time_in_a_row(gpu, work, (int)fmin(ceil(READING_MS / ms / 4), LONGEST_QUEUE),
                               &unused, error))
                return false;
        if (!monitor_power(monitor, &watts, error))
            return false;
        *mean += watts / READINGS;
    }
    return true;
}

/* The energy count, read as the tuner reads it, against the power sensor. */
bool check_energy(Gpu *gpu, G_GNUC_UNUSED char **arguments, GError **error)
{
    g_autoptr(GError) lack = NULL;
    g_autoptr(Monitor) monitor = monitor_open(gpu->info.bus_id, &lack);
    double ms, counted, sensed;
    if (!monitor || !monitor_energy(monitor, &counted, &lack)) {
        notice("no energy: %s", lack->message);
        record(0, 1, INFINITY, "energy readable");
        return true;
    }
    g_autoptr(Copy) copy = copy_new(gpu, (size_t)gpu->info.l2_bytes * L2_SIZES_COPIED, error);
    if (!copy)
        return false;
    Work work = probe_work(&copy->probe);
    if (!time_median(gpu, work, &ms, error) ||
        !timer_measure_power(gpu, monitor, &work, ms, ENERGY_SECONDS, &counted, error) ||
        !sample_power(gpu, monitor, work, ms, &sensed, error))
        return false;
    record(counted, sensed, SHARE_OFF * sensed, "watts by the energy count against mean power");
    return verdict(error);
}

static bool check_partition(Gpu *gpu, int asked, const Buffer *marks, Probe *probe, GError **error)
{
    int seen[SM_IDS] = {0}, distinct = 0;
    double ms;
    if (!gpu_use_sms(gpu, asked, error) || !gpu_upload(gpu, marks->at, seen, sizeof seen, error) ||
        !time_median(gpu, probe_work(probe), &ms, error) ||
        !gpu_download(gpu, seen, marks->at, sizeof seen, error))
        return false;
    for (int i = 0; i < SM_IDS; i++)
        distinct += seen[i];
    int granted = gpu->current->sms;
    record(granted, asked, INFINITY, "SMs granted against asked");
    record(distinct, granted, distinct > 0 && distinct < granted ? INFINITY : 0,
           "SMs used against granted");
    return true;
}

/* The kernel is loaded in the primary context, and launched and traced in green ones. */
bool check_partitions(Gpu *gpu, G_GNUC_UNUSED char **arguments, GError **error)
{
    g_auto(Buffer) marks = {0};
    Probe probe = {
        .blocks = BLOCKS_PER_SM * gpu->info.sms, .threads = 32, .arguments = (void *[]){&marks.at}};
    return buffer_reserve(&marks, SM_IDS * sizeof(int), error) &&
           probe_find(gpu, "mark_sms", &probe, error) &&
           check_partition(gpu, 1, &marks, &probe, error) &&
           check_partition(gpu, gpu->info.sms / 2, &marks, &probe, error) &&
           gpu_use_sms(gpu, 0, error) && verdict(error);
}

/* The carve-out is only a hint, so what it does is noted and not judged. */
bool check_carveout(Gpu *gpu, G_GNUC_UNUSED char **arguments, GError **error)
{
    g_autoptr(Copy) copy = copy_new(gpu, gpu->info.l2_bytes, error);
    if (!copy)
        return false;
    Work work = probe_work(&copy->probe);
    for (int percent = 0; percent <= 100; percent += 50) {
        Timing timing;
        if (!CUDA(error, cuKernelSetAttribute, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                  percent, copy->probe.kernel, gpu->info.device) ||
            !timer_measure(gpu, TIMER_CUPTI, &work, &rule, &timing, error))
            return false;
        record(timing.carveout, gpu->info.shared_per_block / 1024.0 * percent / 100, INFINITY,
               "KB of shared memory at a carve-out of %d%%", percent);
    }
    return true;
}
