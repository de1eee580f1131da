#include "driver.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "failure.h"

static SmmDriver driver;
static bool ready;
static char why_not[512];

static void open_driver(void)
{
    static const char *const names[] = {SMM_DRIVER_CALLS(SMM_CALL_NAME) NULL};
    ready = smm_load_calls(SMM_DRIVER_SONAME, names, &driver) &&
            smm_driver_check(driver.cuInit(0), "cuInit") == GPUSMM_OK;
    if (!ready)
        snprintf(why_not, sizeof why_not, "%s", gpusmm_last_error());
}

const SmmDriver *smm_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver);
    if (ready)
        return &driver;
    smm_fail(GPUSMM_NO_DEVICE, "no usable NVIDIA GPU: %s", why_not);
    return NULL;
}

gpusmm_status smm_driver_check(CUresult result, const char *what)
{
    if (result == CUDA_SUCCESS)
        return GPUSMM_OK;
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return smm_fail(GPUSMM_CUDA_FAILED, "%s: %s (CUDA error %d)", what, text ? text : "failed",
                    (int)result);
}

gpusmm_status smm_current_device(CUdevice *device)
{
    if (!smm_driver())
        return GPUSMM_NO_DEVICE;
    CUresult result = driver.cuCtxGetDevice(device);
    if (result == CUDA_ERROR_INVALID_CONTEXT)
        return smm_fail(GPUSMM_NO_DEVICE, "this thread has no current CUDA context; call "
                                          "cudaSetDevice() or cuCtxSetCurrent() first");
    return smm_driver_check(result, "finding the current device");
}

gpusmm_status smm_device_capability(CUdevice device, int *capability)
{
    int major = 0;
    int minor = 0;
    CUresult result =
        driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    if (result == CUDA_SUCCESS)
        result = driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                             device);
    *capability = 10 * major + minor;
    return smm_driver_check(result, "reading the compute capability");
}

/* The H20 and the H800 are Hoppers with FP64 cut down, which the driver's ratio may not show. */
bool smm_device_limits_fp64(CUdevice device)
{
    int ratio = 0;
    char name[256] = "";
    driver.cuDeviceGetAttribute(&ratio, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
                                device);
    driver.cuDeviceGetName(name, sizeof name - 1, device);
    return ratio > 4 || strstr(name, "H800") || (strstr(name, "H20") && !strstr(name, "H200"));
}
