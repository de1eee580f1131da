#include "backends/cuda/trace.h"

#include "backends/cuda/cupti_library.h"

/* The fields read here lie at the same offsets in every later version of the record. */
typedef CUpti_ActivityKernel9 ActivityKernel;

/* CUPTI clears each buffer that it is given, and every batch of launches uses one up. */
enum { BUFFER_BYTES = 256 * 1024 };

/* The callbacks take no context, and may run on a thread of CUPTI's. */
static struct {
    GMutex lock;
    GArray *records;
    size_t dropped;
    bool registered, running;
    CUpti_ActivityKind kind;
} trace = {.kind = CUPTI_ACTIVITY_KIND_KERNEL};

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = g_malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer,
                                 G_GNUC_UNUSED size_t size, size_t used)
{
    g_mutex_lock(&trace.lock);
    CUpti_Activity *activity = NULL;
    while (cupti.cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS) {
        if (activity->kind != trace.kind)
            continue;
        const ActivityKernel *kernel = (const ActivityKernel *)activity;
        KernelRecord record = {kernel->start, kernel->end, kernel->sharedMemoryExecuted};
        g_array_append_val(trace.records, record);
    }
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS)
        trace.dropped += dropped;
    g_mutex_unlock(&trace.lock);
    g_free(buffer);
}

bool trace_start(GError **error)
{
    if (!trace.records)
        trace.records = g_array_new(false, false, sizeof(KernelRecord));
    if (!trace.registered)
        trace.registered = cupti_load(error) &&
                           CUPTI(error, cuptiActivityRegisterCallbacks, give_buffer, take_buffer);
    if (trace.registered && !trace.running)
        trace.running = CUPTI(error, cuptiActivityEnable, trace.kind);
    return trace.running;
}

void trace_stop(void)
{
    if (!trace.running)
        return;
    /* A failure here leaves records behind, which the next timing discards. */
    cupti.cuptiActivityDisable(trace.kind);
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    trace.running = false;
}

void trace_use_concurrent(bool concurrent)
{
    trace_stop();
    trace.kind = concurrent ? CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL : CUPTI_ACTIVITY_KIND_KERNEL;
}

static int compare_starts(const void *a, const void *b)
{
    uint64_t first = ((const KernelRecord *)a)->start, second = ((const KernelRecord *)b)->start;
    return (first > second) - (first < second);
}

GArray *trace_take(GError **error)
{
    /* A plain flush keeps back any buffer with a record that CUPTI still counts as unfinished. */
    if (!CUPTI(error, cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED))
        return NULL;
    g_mutex_lock(&trace.lock);
    g_autoptr(GArray) records = trace.records;
    size_t dropped = trace.dropped;
    trace.records = g_array_new(false, false, sizeof(KernelRecord));
    trace.dropped = 0;
    g_mutex_unlock(&trace.lock);

    if (dropped > 0) {
        error_fail(error, "CUPTI dropped %zu kernel records", dropped);
        return NULL;
    }
    g_array_sort(records, compare_starts);
    return g_steal_pointer(&records);
}
