#include "backends/cuda/cuda_library.h"

#include "driver.h"

struct CudaCalls cuda;
struct GreenCalls green;

/* A driver runs what any toolkit of its own major version or an earlier one compiles. */
static bool check_driver_version(GError **error)
{
    static const char *const names[] = {"cuDriverGetVersion", NULL};
    int version;
    if (!library_load(SMM_DRIVER_SONAME, names, &cuda.cuDriverGetVersion, error) ||
        !CUDA(error, cuDriverGetVersion, &version))
        return false;
    return version / 1000 >= CUDA_VERSION / 1000 ||
           error_fail(error,
                      "the NVIDIA driver is for CUDA %d.%d, but gpudse was built with CUDA %d; "
                      "update the driver, or configure gpudse --with-cuda=DIR of an older toolkit",
                      version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
}

bool cuda_load(GError **error)
{
    static const char *const names[] = {CUDA_CALLS(SMM_CALL_NAME) NULL};
    if (!smm_driver())
        return error_fail(error, "%s", gpusmm_last_error());
    if (!check_driver_version(error) || !library_load(SMM_DRIVER_SONAME, names, &cuda, error))
        return false;
    library_load(SMM_DRIVER_SONAME, (const char *[]){"cuKernelGetParamInfo", NULL},
                 &cuda.cuKernelGetParamInfo, NULL);
    return true;
}

bool cuda_load_green(GError **error)
{
    static const char *const names[] = {GREEN_CALLS(SMM_CALL_NAME) NULL};
    return library_load(SMM_DRIVER_SONAME, names, &green, NULL) ||
           error_fail(error, "gpu_sms needs green contexts, which came with the driver for "
                             "CUDA 12.5 (R555); update the driver, or do without gpu_sms");
}

/* After any of these, which a kernel causes, the process can never use CUDA again. */
static bool is_fault(CUresult result)
{
    enum { TENSOR_MEMORY_LEAK = 721 }; /* older headers lack its name */
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED) ||
           (int)result == TENSOR_MEMORY_LEAK;
}

bool cuda_check(CUresult result, const char *call, GError **error)
{
    if (smm_driver_check(result, is_fault(result) ? "the kernel faulted" : call) == GPUSMM_OK)
        return true;
    if (is_fault(result) || result == CUDA_ERROR_LAUNCH_TIMEOUT)
        return point_fail(error, is_fault(result) ? RUN_CRASHED : RUN_TIMEOUT, "%s",
                          gpusmm_last_error());
    return error_fail(error, "%s", gpusmm_last_error());
}

bool cuda_check_request(CUresult result, const char *what, GError **error)
{
    if (result != CUDA_ERROR_INVALID_VALUE && result != CUDA_ERROR_OUT_OF_MEMORY &&
        result != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES && result != CUDA_ERROR_INVALID_CLUSTER_SIZE)
        return cuda_check(result, what, error);
    smm_driver_check(result, what);
    return point_fail(error, RUN_INVALID, "%s", gpusmm_last_error());
}
