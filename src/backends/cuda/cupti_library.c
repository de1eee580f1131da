#include "backends/cuda/cupti_library.h"

struct CuptiCalls cupti;

bool cupti_load(GError **error)
{
    static const char *const names[] = {CUPTI_CALLS(SMM_CALL_NAME) NULL};
    g_autofree char *soname = g_strdup_printf("libcupti.so.%d", CUDA_VERSION / 1000);
    if (!library_load(soname, names, &cupti, error))
        return false;
    /* CUPTI opens these by their bare names, which fails if the toolkit is not on the loader's path
     * unless they are open already. Only counters need them, and those will report their lack. */
    static const char *const none[] = {NULL};
    library_load("libnvperf_host.so", none, NULL, NULL);
    library_load("libnvperf_target.so", none, NULL, NULL);
    return true;
}

static const char *likely_cause(CUptiResult result)
{
    switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
        return "; the driver keeps counters for administrators, who can lift that with the module "
               "option NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY:
        return "; another program, such as DCGM, holds the counters";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return "; a profiler, debugger or sanitizer is attached";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "; profiling is not enabled for this virtual GPU";
    default:
        return "";
    }
}

bool cupti_check(CUptiResult result, const char *call, GError **error)
{
    if (result == CUPTI_SUCCESS)
        return true;
    const char *name = "an unknown error";
    cupti.cuptiGetResultString(result, &name);
    return error_fail(error, "%s gave %s%s", call, name, likely_cause(result));
}
