#include "backends/cuda/timer.h"

#include "backends/cuda/support.h"
#include "backends/cuda/trace.h"

#include <math.h>

/* More than the host takes to queue a launch and its two events. */
enum { QUEUEING_MICROSECONDS = 15 };

static double now_ms(void)
{
    return (double)g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}

/* Sum the records of each of COUNT launches, less those of what prepared it. */
static bool sum_records(const GArray *records, const Work *work, size_t count, double *ms,
                        double *carveout, GError **error)
{
    int each = (int)(records->len / count);
    int own = work->kernels ? work->kernels : each - work->cold;
    if (each * count != records->len || own < 1 || own + work->cold > each)
        return error_fail(error, "CUPTI recorded %u kernels for %zu launches", records->len, count);
    for (size_t i = 0; i < count; i++) {
        ms[i] = 0;
        for (int j = each - own; j < each; j++) {
            const KernelRecord *record = &g_array_index(records, KernelRecord, i * each + j);
            if (record->start == 0 || record->end < record->start)
                return error_fail(error, "CUPTI recorded a kernel without its time");
            ms[i] += (double)(record->end - record->start) * 1e-6;
            *carveout = record->carveout / 1024.0;
        }
    }
    return true;
}

static bool time_by_trace(Gpu *gpu, const Work *work, size_t count, double *ms, double *carveout,
                          GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (!gpu_prepare(gpu, work, error) || !work->launch(gpu, work->data, error))
            return false;
    g_autoptr(GArray) records = gpu_wait(gpu, error) ? trace_take(error) : NULL;
    return records && sum_records(records, work, count, ms, carveout, error);
}

static bool time_by_events(Gpu *gpu, const Work *work, size_t count, double *ms, GError **error)
{
    g_autofree CUevent *events = g_new0(CUevent, 2 * count);
    CUstream stream = gpu->current->stream;
    bool timed = true;
    for (size_t i = 0; timed && i < 2 * count; i++)
        timed = CUDA(error, cuEventCreate, &events[i], CU_EVENT_DEFAULT);
    /* With a head start for the host, the GPU never waits for a launch between two events. */
    timed = timed && support_delay(gpu, (int)count * QUEUEING_MICROSECONDS, error);
    for (size_t i = 0; timed && i < count; i++)
        timed = gpu_prepare(gpu, work, error) &&
                CUDA(error, cuEventRecord, events[2 * i], stream) &&
                work->launch(gpu, work->data, error) &&
                CUDA(error, cuEventRecord, events[2 * i + 1], stream);
    timed = timed && gpu_wait(gpu, error);
    for (size_t i = 0; timed && i < count; i++) {
        float elapsed = 0;
        timed = CUDA(error, cuEventElapsedTime, &elapsed, events[2 * i], events[2 * i + 1]);
        ms[i] = elapsed;
    }
    for (size_t i = 0; i < 2 * count && events[i]; i++)
        cuda.cuEventDestroy(events[i]);
    return timed;
}

/* Start the trace afresh, without the kernels that came before. */
static bool restart_trace(const Gpu *gpu, GError **error)
{
    g_autoptr(GArray) earlier =
        gpu_wait(gpu, error) && trace_start(error) ? trace_take(error) : NULL;
    return earlier != NULL;
}

typedef struct {
    Gpu *gpu;
    Timer timer;
    const Work *work;
    double carveout;
} Timed;

static bool time_launches(void *data, size_t count, double *ms, GError **error)
{
    Timed *timed = data;
    return timed->timer == TIMER_EVENTS
               ? time_by_events(timed->gpu, timed->work, count, ms, error)
               : time_by_trace(timed->gpu, timed->work, count, ms, &timed->carveout, error);
}

bool timer_measure(Gpu *gpu, Timer timer, const Work *work, const StopRule *rule, Timing *timing,
                   GError **error)
{
    if (timer == TIMER_EVENTS)
        trace_stop();
    else if (!restart_trace(gpu, error))
        return false;
    Timed timed = {gpu, timer, work, NAN};
    if (!timing_take(time_launches, &timed, rule, NAN, timing, error))
        return false;
    timing->carveout = timed.carveout;
    return true;
}

bool timer_choose(Gpu *gpu, Timer *timer, GError **error)
{
    const char *asked = g_getenv("GPUDSE_TIMER");
    if (asked && *asked) {
        *timer = g_str_equal(asked, "events") ? TIMER_EVENTS : TIMER_CUPTI;
        return *timer == TIMER_EVENTS || g_str_equal(asked, "cupti") ||
               error_usage(error, "GPUDSE_TIMER must be cupti or events, not '%s'", asked);
    }
    g_autoptr(GError) cause = NULL;
    Timing timing;
    *timer = TIMER_CUPTI;
    if (!timer_measure(gpu, *timer, &support_reference, &(StopRule){.noise = 1}, &timing, &cause)) {
        notice("timing with CUDA events, since CUPTI cannot: %s", cause->message);
        *timer = TIMER_EVENTS;
    }
    return true;
}

/* Reading NVML's energy count often can make it lose most of the energy, so it is read only at the
 * two ends of the window. It lags, so the work starts earlier. */
#define SETTLING_MS 300.0
#define BATCH_MS 20.0
#define LONGEST_QUEUE 500.0

typedef struct {
    double ms, millijoules;
} Reading;

/* Keep the GPU at WORK for SPAN milliseconds, and then take a READING. */
static bool work_and_read(Gpu *gpu, const Monitor *monitor, const Work *work, size_t batch,
                          double span, Reading *reading, GError **error)
{
    for (double end = now_ms() + span; now_ms() < end;) {
        for (size_t i = 0; i < batch; i++)
            if (!gpu_prepare(gpu, work, error) || !work->launch(gpu, work->data, error))
                return false;
        if (!gpu_wait(gpu, error))
            return false;
    }
    reading->ms = now_ms();
    return monitor_energy(monitor, &reading->millijoules, error);
}

bool timer_measure_power(Gpu *gpu, const Monitor *monitor, const Work *work, double ms,
                         double seconds, double *watts, GError **error)
{
    trace_stop(); /* tracing leaves gaps between the kernels */
    Work repeated = *work;
    repeated.cold = false;
    size_t batch = (size_t)fmin(ceil(BATCH_MS / ms), LONGEST_QUEUE);
    Reading start, end;
    if (!work_and_read(gpu, monitor, &repeated, batch, SETTLING_MS, &start, error) ||
        !work_and_read(gpu, monitor, &repeated, batch, 1000 * seconds, &end, error))
        return false;
    *watts = (end.millijoules - start.millijoules) / (end.ms - start.ms);
    return *watts > 0 || error_fail(error, "NVML's energy count does not move");
}
