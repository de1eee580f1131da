#include "bench.h"

#include "backends/cuda/trace.h"

enum { WARM_LAUNCHES = 3, WARMING_MS = 200, ROWS_MS = 10 };

bool time_median(Gpu *gpu, Work work, double *ms, GError **error)
{
    static bool chosen;
    static Timer timer;
    chosen = chosen || timer_choose(gpu, &timer, error);
    Timing timing;
    if (!chosen || !timer_measure(gpu, timer, &work, &(StopRule){.noise = 0.002, .limit_ms = 20},
                                  &timing, error))
        return false;
    *ms = timing.ms;
    return true;
}

static bool launch_many(Gpu *gpu, const Work *work, int launches, GError **error)
{
    for (int i = 0; i < launches; i++)
        if (!work->launch(gpu, work->data, error))
            return false;
    return true;
}

static bool time_row(Gpu *gpu, Work work, int launches, double *ms, GError **error)
{
    trace_stop();
    CUevent events[2] = {0};
    CUstream stream = gpu->current->stream;
    float elapsed = 0;
    bool timed = CUDA(error, cuEventCreate, &events[0], CU_EVENT_DEFAULT) &&
                 CUDA(error, cuEventCreate, &events[1], CU_EVENT_DEFAULT) &&
                 launch_many(gpu, &work, WARM_LAUNCHES, error) &&
                 CUDA(error, cuEventRecord, events[0], stream) &&
                 launch_many(gpu, &work, launches, error) &&
                 CUDA(error, cuEventRecord, events[1], stream) && gpu_wait(gpu, error) &&
                 CUDA(error, cuEventElapsedTime, &elapsed, events[0], events[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(events) && events[i]; i++)
        cuda.cuEventDestroy(events[i]);
    *ms = (double)elapsed / launches;
    return timed;
}

/* Events resolve half a microsecond, which is a percent of a short row. */
bool time_in_a_row(Gpu *gpu, Work work, int launches, double *ms, GError **error)
{
    Samples rows = {0};
    for (double spent = 0; spent < ROWS_MS && rows.count < SAMPLES_MAX; rows.count++) {
        if (!time_row(gpu, work, launches, &rows.ms[rows.count], error))
            return false;
        spent += rows.ms[rows.count] * (launches + WARM_LAUNCHES);
    }
    *ms = samples_median(&rows);
    return true;
}

bool warm_up(Gpu *gpu, GError **error)
{
    double ms;
    for (double spent = 0; spent < WARMING_MS; spent += ms * (1 + WARM_LAUNCHES))
        if (!time_row(gpu, support_reference, 1, &ms, error))
            return false;
    return true;
}
