/* A stand-in CUPTI. Its host calls, which know the counters' names, are the real library's. The
 * rest follows the script, and refuses calls that come in an order that CUPTI does not promise to
 * take. Counter i of a range reads i + 1000 for each launch in one pass of it, but the duration is
 * the script's. That of a user's range has the gaps around its launches too. */
#include "config.h"

#include "backends/cuda/cupti_library.h"
#include "script.h"

#include <dlfcn.h>

#define REAL(name) ((__typeof__(name) *)dlsym(real_library(), #name))
#define FORWARD(name, Params)                                                                      \
    CUptiResult name(__typeof__(Params) *pParams)                                                  \
    {                                                                                              \
        return REAL(name)(pParams);                                                                \
    }

/* Refuse the call unless CONDITION holds and its parameters have their struct's size. */
#define REQUIRE(Params, condition)                                                                 \
    if (pParams->structSize != Params##_STRUCT_SIZE || pParams->pPriv)                             \
        return CUPTI_ERROR_INVALID_PARAMETER;                                                      \
    if (!(condition))                                                                              \
    return CUPTI_ERROR_INVALID_OPERATION

static void *real_library(void)
{
    static void *library;
    if (!library)
        library = dlopen(CUPTI_LIBRARY, RTLD_NOW);
    g_assert(library);
    return library;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    return REAL(cuptiGetResultString)(result, str);
}

FORWARD(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params)
FORWARD(cuptiProfilerHostGetSupportedChips, CUpti_Profiler_Host_GetSupportedChips_Params)
FORWARD(cuptiProfilerHostGetBaseMetrics, CUpti_Profiler_Host_GetBaseMetrics_Params)
FORWARD(cuptiProfilerHostGetSubMetrics, CUpti_Profiler_Host_GetSubMetrics_Params)
FORWARD(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties_Params)
FORWARD(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params)
FORWARD(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params)
FORWARD(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params)
FORWARD(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses_Params)

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *pParams)
{
    pParams->pCounterAvailabilityImage = NULL; /* ours is not a real one */
    return REAL(cuptiProfilerHostInitialize)(pParams);
}

enum { GAPS_NS = 20000 };

typedef enum { OFF, ENABLED, CONFIGURED, STARTED, IN_RANGE } Stage;

/* What the stand-in keeps in a counter data image. */
typedef struct {
    size_t ranges, launches;
    double ns;
} Image;

static struct {
    CUpti_BuffersCallbackRequestFunc request;
    CUpti_BuffersCallbackCompleteFunc complete;
    bool tracing, initialised, has_counted;
    CUpti_ActivityKind kind;
    GArray *records;
    Stage stage;
    size_t passes, passes_done, launches;
    bool automatic;
    double ns; /* of the latest launch in a range */
    Image *image;
} state;

static void observe(const ScriptedLaunch *launch)
{
    if (state.stage == IN_RANGE) {
        state.launches++;
        state.ns = (double)(launch->end - launch->start);
    }
    if (!state.tracing || (state.has_counted && script_is("TEST_GPU_TRACE", "spoilt")))
        return;
    bool timed = !script_is("TEST_GPU_TRACE", "untimed");
    CUpti_ActivityKernel9 record = {.kind = state.kind,
                                    .start = timed ? launch->start : 0,
                                    .end = timed ? launch->end : 0,
                                    .sharedMemoryExecuted = launch->carveout_bytes};
    g_array_prepend_val(state.records, record); /* CUPTI promises no order */
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    if (script_is("TEST_GPU_TRACE", "refused"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    state.request = funcBufferRequested;
    state.complete = funcBufferCompleted;
    state.records = g_array_new(false, false, sizeof(CUpti_ActivityKernel9));
    script_observer = observe;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    state.kind = kind;
    state.tracing = state.request && state.stage == OFF;
    return state.tracing ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_OPERATION;
}

CUptiResult cuptiActivityDisable(G_GNUC_UNUSED CUpti_ActivityKind kind)
{
    state.tracing = false;
    return CUPTI_SUCCESS;
}

/* Only a forced flush is sure to hand over a buffer. */
CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    if (!state.request)
        return CUPTI_ERROR_INVALID_OPERATION;
    while (flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED && state.records->len > 0) {
        uint8_t *buffer;
        size_t size, most, each = sizeof(CUpti_ActivityKernel9);
        state.request(&buffer, &size, &most);
        size_t count = MIN(state.records->len, size / each);
        memcpy(buffer, state.records->data, count * each);
        g_array_remove_range(state.records, 0, count);
        state.complete(NULL, 0, buffer, size, count * each);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(CUpti_ActivityKernel9) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(G_GNUC_UNUSED CUcontext context,
                                              G_GNUC_UNUSED uint32_t streamId, size_t *dropped)
{
    *dropped = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams)
{
    REQUIRE(CUpti_Profiler_Initialize_Params, true);
    state.initialised = true;
    script_observer = observe;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *pParams)
{
    REQUIRE(CUpti_Device_GetChipName_Params, state.initialised);
    pParams->pChipName = "GH100";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params *pParams)
{
    REQUIRE(CUpti_Profiler_DeviceSupported_Params, state.initialised);
    pParams->isSupported = CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *pParams)
{
    REQUIRE(CUpti_Profiler_GetCounterAvailability_Params, state.initialised && state.stage == OFF);
    pParams->counterAvailabilityImageSize = 1;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *pParams)
{
    CUcontext current;
    cuCtxGetCurrent(&current);
    REQUIRE(CUpti_RangeProfiler_Enable_Params,
            state.initialised && state.stage == OFF && !state.tracing && pParams->ctx == current &&
                current->multiprocessors == TEST_MULTIPROCESSORS);
    if (script_is("TEST_GPU_COUNTERS", "forbidden"))
        return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    state.stage = ENABLED;
    state.has_counted = true;
    pParams->pRangeProfilerObject = (CUpti_RangeProfiler_Object *)&state;
    return CUPTI_SUCCESS;
}

/* The same for a call that moves the profiler from one stage to another. */
#define STEP(Params, from, to)                                                                     \
    REQUIRE(Params, (void *)pParams->pRangeProfilerObject == &state && state.stage == (from));     \
    state.stage = (to)

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *pParams)
{
    STEP(CUpti_RangeProfiler_Disable_Params, state.stage, OFF);
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *pParams)
{
    STEP(CUpti_RangeProfiler_GetCounterDataSize_Params, ENABLED, ENABLED);
    pParams->counterDataSize = sizeof(Image);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params *pParams)
{
    STEP(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, ENABLED, ENABLED);
    state.image = memset(pParams->pCounterData, 0, sizeof(Image));
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *pParams)
{
    STEP(CUpti_RangeProfiler_SetConfig_Params, ENABLED, CONFIGURED);
    CUpti_Profiler_Host_GetNumOfPasses_Params passes = CUPTI_PARAMS(
        CUpti_Profiler_Host_GetNumOfPasses_Params, .configImageSize = pParams->configSize,
        .pConfigImage = (uint8_t *)pParams->pConfig);
    CUptiResult result = cuptiProfilerHostGetNumOfPasses(&passes);
    state.passes = passes.numOfPasses;
    state.passes_done = state.launches = 0;
    state.automatic = pParams->range == CUPTI_AutoRange;
    return (void *)pParams->pCounterDataImage == state.image ? result
                                                             : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *pParams)
{
    STEP(CUpti_RangeProfiler_Start_Params, CONFIGURED, STARTED);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params *pParams)
{
    STEP(CUpti_RangeProfiler_PushRange_Params, STARTED, IN_RANGE);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params *pParams)
{
    STEP(CUpti_RangeProfiler_PopRange_Params, IN_RANGE, STARTED);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *pParams)
{
    STEP(CUpti_RangeProfiler_Stop_Params, STARTED, CONFIGURED);
    pParams->isAllPassSubmitted = ++state.passes_done == state.passes;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *pParams)
{
    STEP(CUpti_RangeProfiler_DecodeData_Params, CONFIGURED, CONFIGURED);
    size_t launches = state.launches / state.passes, ranges = state.automatic ? launches : 1;
    bool gaps = !state.automatic || script_is("TEST_GPU_COUNTERS", "gaps");
    *state.image = (Image){.ranges = state.passes_done == state.passes ? MIN(ranges, 1) : 0,
                           .launches = state.automatic ? 1 : launches,
                           .ns = state.ns + (gaps ? GAPS_NS : 0)};
    pParams->numOfRangeDropped = ranges - MIN(ranges, 1);
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *pParams)
{
    REQUIRE(CUpti_RangeProfiler_GetCounterDataInfo_Params, true);
    pParams->numTotalRanges = ((const Image *)pParams->pCounterDataImage)->ranges;
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *pParams)
{
    const Image *image = (const Image *)pParams->pCounterDataImage;
    REQUIRE(CUpti_Profiler_Host_EvaluateToGpuValues_Params, pParams->rangeIndex < image->ranges);
    for (size_t i = 0; i < pParams->numMetrics; i++)
        pParams->pMetricValues[i] = g_str_equal(pParams->ppMetricNames[i], "gpu__time_duration.sum")
                                        ? image->ns
                                        : (double)(i + 1000 * image->launches);
    return CUPTI_SUCCESS;
}
