#include "backends/cuda/cupti_library.h"

#include <dlfcn.h>

struct CuptiCalls cupti;

/* CUPTI opens such a library by its bare name, unless it is open already. That name has no version,
 * so the loader's path may lead to another toolkit's, or to none. Only counters need it, and those
 * will report its lack. */
static void load_companion(const char *name)
{
    static const char *const none[] = {NULL};
    Dl_info own;
    if (!dladdr(cupti.cuptiGetResultString, &own))
        return;
    g_autofree char *folder = g_path_get_dirname(own.dli_fname);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    if (!dlopen(beside, RTLD_NOW | RTLD_LOCAL))
        library_load(name, none, NULL, NULL);
}

bool cupti_load(GError **error)
{
    static const char *const names[] = {CUPTI_CALLS(SMM_CALL_NAME) NULL};
    g_autofree char *soname = g_strdup_printf("libcupti.so.%d", CUDA_VERSION / 1000);
    if (!library_load(soname, names, &cupti, error))
        return false;
    load_companion("libnvperf_host.so");
    load_companion("libnvperf_target.so");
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
