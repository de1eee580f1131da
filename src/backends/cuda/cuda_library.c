#include "backends/cuda/cuda_library.h"

#include "driver.h"

struct CudaCalls cuda;

bool cuda_load(GError **error)
{
    static const char *const names[] = {CUDA_CALLS(SMM_CALL_NAME) NULL};
    if (!smm_driver())
        return error_fail(error, "%s", gpusmm_last_error());
    return library_load(SMM_DRIVER_SONAME, names, &cuda, error);
}

bool point_fail(GError **error, RunStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(POINT_ERROR, (int)status, format, arguments));
    va_end(arguments);
    return false;
}

bool point_blame(GError **error, RunStatus status)
{
    if (error && *error) {
        (*error)->domain = POINT_ERROR;
        (*error)->code = (int)status;
    }
    return false;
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
