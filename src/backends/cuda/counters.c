#include "backends/cuda/counters.h"

#include "backends/cuda/support.h"
#include "backends/cuda/trace.h"

const char *counters_chip(const Gpu *gpu, GError **error)
{
    if (!cupti_load(error) ||
        !CUPTI(error, cuptiProfilerInitialize, &CUPTI_PARAMS(CUpti_Profiler_Initialize_Params)))
        return NULL;
    CUpti_Device_GetChipName_Params chip =
        CUPTI_PARAMS(CUpti_Device_GetChipName_Params, .deviceIndex = gpu->info.index);
    return CUPTI(error, cuptiDeviceGetChipName, &chip) ? chip.pChipName : NULL;
}

static bool check_support(const Gpu *gpu, GError **error)
{
    CUpti_Profiler_DeviceSupported_Params support =
        CUPTI_PARAMS(CUpti_Profiler_DeviceSupported_Params, .cuDevice = gpu->info.device,
                     .api = CUPTI_PROFILER_RANGE_PROFILING);
    if (!CUPTI(error, cuptiProfilerDeviceSupported, &support))
        return false;
    if (support.isSupported == CUPTI_PROFILER_CONFIGURATION_SUPPORTED)
        return true;
    const struct {
        CUpti_Profiler_Support_Level level;
        const char *where;
    } limits[] = {{support.architecture, "on this architecture"},
                  {support.vGpu, "on this virtual GPU"},
                  {support.confidentialCompute, "under confidential computing"},
                  {support.sli, "under SLI"},
                  {support.wsl, "under WSL"}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].level != CUPTI_PROFILER_CONFIGURATION_SUPPORTED)
            return error_fail(error, "CUPTI cannot profile %s", limits[i].where);
    return error_fail(error, "CUPTI cannot profile this GPU");
}

static CounterSet *new_device_set(Gpu *gpu, GError **error)
{
    const char *chip = counters_chip(gpu, error);
    CUpti_Profiler_GetCounterAvailability_Params available =
        CUPTI_PARAMS(CUpti_Profiler_GetCounterAvailability_Params, .ctx = gpu->whole->context);
    if (!chip || !check_support(gpu, error) ||
        !CUPTI(error, cuptiProfilerGetCounterAvailability, &available))
        return NULL;
    g_autofree uint8_t *image = g_malloc0(available.counterAvailabilityImageSize);
    available.pCounterAvailabilityImage = image;
    if (!CUPTI(error, cuptiProfilerGetCounterAvailability, &available))
        return NULL;
    return counter_set_new(chip, g_steal_pointer(&image), error);
}

CounterSet *counters_open(Gpu *gpu, const char *list, GError **error)
{
    trace_stop();
    g_autoptr(CounterSet) set = new_device_set(gpu, error);
    if (!set || !counter_set_choose(set, list, error))
        return NULL;
    /* Only reading them shows for certain that they can be read. */
    g_autofree double *values = g_new(double, set->count);
    if (!counters_read(gpu, set, &support_reference, values, error))
        return NULL;
    return g_steal_pointer(&set);
}

typedef struct {
    CUpti_RangeProfiler_Object *object;
    uint8_t *image;
    size_t size;
} Profiler;

static bool configure(Profiler *profiler, const CounterSet *set, GError **error)
{
    CUpti_RangeProfiler_GetCounterDataSize_Params size = CUPTI_PARAMS(
        CUpti_RangeProfiler_GetCounterDataSize_Params, .pRangeProfilerObject = profiler->object,
        .pMetricNames = (const char **)set->names, .numMetrics = set->count, .maxNumOfRanges = 1,
        .maxNumRangeTreeNodes = 1);
    if (!CUPTI(error, cuptiRangeProfilerGetCounterDataSize, &size))
        return false;
    profiler->size = size.counterDataSize;
    profiler->image = g_malloc0(profiler->size);

    CUpti_RangeProfiler_CounterDataImage_Initialize_Params image =
        CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                     .pRangeProfilerObject = profiler->object, .counterDataSize = profiler->size,
                     .pCounterData = profiler->image);
    /* We replay the work ourselves, so that each pass starts from the same data and cache. An
     * automatic range is the kernel alone, where a user's range would also span the gaps around its
     * launch, and so inflate the duration and dilute every rate. */
    CUpti_RangeProfiler_SetConfig_Params config = CUPTI_PARAMS(
        CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler->object,
        .configSize = set->config_size, .pConfig = set->config,
        .counterDataImageSize = profiler->size, .pCounterDataImage = profiler->image,
        .range = CUPTI_AutoRange, .replayMode = CUPTI_UserReplay, .maxRangesPerPass = 1,
        .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
    return CUPTI(error, cuptiRangeProfilerCounterDataImageInitialize, &image) &&
           CUPTI(error, cuptiRangeProfilerSetConfig, &config);
}

/* Only kernels between a push and its pop get an automatic range. */
static bool run_pass(Gpu *gpu, const Profiler *profiler, const Work *work, bool *last,
                     GError **error)
{
    CUpti_RangeProfiler_Start_Params start =
        CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler->object);
    CUpti_RangeProfiler_PushRange_Params push =
        CUPTI_PARAMS(CUpti_RangeProfiler_PushRange_Params, .pRangeProfilerObject = profiler->object,
                     .pRangeName = "work");
    CUpti_RangeProfiler_PopRange_Params pop =
        CUPTI_PARAMS(CUpti_RangeProfiler_PopRange_Params, .pRangeProfilerObject = profiler->object);
    CUpti_RangeProfiler_Stop_Params stop =
        CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler->object);
    bool done = gpu_prepare(gpu, work, error) && gpu_wait(gpu, error) &&
                CUPTI(error, cuptiRangeProfilerStart, &start) &&
                CUPTI(error, cuptiRangeProfilerPushRange, &push) &&
                work->launch(gpu, work->data, error) &&
                CUPTI(error, cuptiRangeProfilerPopRange, &pop) &&
                CUPTI(error, cuptiRangeProfilerStop, &stop) && gpu_wait(gpu, error);
    *last = stop.isAllPassSubmitted;
    return done;
}

static bool run_passes(Gpu *gpu, const Profiler *profiler, const CounterSet *set, const Work *work,
                       GError **error)
{
    bool last = false;
    for (size_t pass = 0; !last; pass++) {
        if (pass > 2 * set->passes)
            return error_fail(error, "CUPTI wants more than the %zu passes it planned",
                              set->passes);
        if (!run_pass(gpu, profiler, work, &last, error))
            return false;
    }
    return true;
}

static bool decode(const Profiler *profiler, const CounterSet *set, double *values, GError **error)
{
    CUpti_RangeProfiler_DecodeData_Params data = CUPTI_PARAMS(
        CUpti_RangeProfiler_DecodeData_Params, .pRangeProfilerObject = profiler->object);
    CUpti_RangeProfiler_GetCounterDataInfo_Params ranges =
        CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params,
                     .pCounterDataImage = profiler->image, .counterDataImageSize = profiler->size);
    if (!CUPTI(error, cuptiRangeProfilerDecodeData, &data) ||
        !CUPTI(error, cuptiRangeProfilerGetCounterDataInfo, &ranges))
        return false;
    if (data.numOfRangeDropped > 0 || ranges.numTotalRanges != 1)
        return error_fail(error, "CUPTI kept %zu ranges and dropped %zu, of one",
                          ranges.numTotalRanges, data.numOfRangeDropped);

    CUpti_Profiler_Host_EvaluateToGpuValues_Params evaluate =
        CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = set->host,
                     .pCounterDataImage = profiler->image, .counterDataImageSize = profiler->size,
                     .ppMetricNames = (const char **)set->names, .numMetrics = set->count);
    evaluate.pMetricValues = values;
    return CUPTI(error, cuptiProfilerHostEvaluateToGpuValues, &evaluate);
}

bool counters_read(Gpu *gpu, const CounterSet *set, const Work *work, double *values,
                   GError **error)
{
    trace_stop(); /* nothing promises that tracing and counting work together */
    CUpti_RangeProfiler_Enable_Params enable =
        CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params, .ctx = gpu->whole->context);
    if (!CUPTI(error, cuptiRangeProfilerEnable, &enable))
        return false;
    Profiler profiler = {.object = enable.pRangeProfilerObject};
    bool read = configure(&profiler, set, error) && run_passes(gpu, &profiler, set, work, error) &&
                decode(&profiler, set, values, error);
    bool disabled = CUPTI(
        read ? error : NULL, cuptiRangeProfilerDisable,
        &CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler.object));
    g_free(profiler.image);
    return read && disabled;
}
