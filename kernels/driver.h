/* The CUDA driver calls that the library makes. */
#pragma once

#include <cuda.h>

#include "loader.h"

#define SMM_DRIVER_SONAME "libcuda.so.1"

#define SMM_DRIVER_CALLS(X)                                                                        \
    X(cuInit)                                                                                      \
    X(cuGetErrorString)                                                                            \
    X(cuCtxGetDevice)                                                                              \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuLibraryLoadData)                                                                           \
    X(cuLibraryGetKernel)                                                                          \
    X(cuLibraryUnload)                                                                             \
    X(cuKernelGetFunction)                                                                         \
    X(cuKernelSetAttribute)                                                                        \
    X(cuLaunchKernel)                                                                              \
    X(cuThreadExchangeStreamCaptureMode)                                                           \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamSynchronize)                                                                         \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemcpyHtoD)                                                                                \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)

typedef struct {
    SMM_DRIVER_CALLS(SMM_CALL_FIELD)
} SmmDriver;

/* The driver, opened and initialised on the first call; NULL where there is none or no GPU. */
const SmmDriver *smm_driver(void);

/* GPUSMM_OK for CUDA_SUCCESS; otherwise GPUSMM_CUDA_FAILED, with a message that starts with WHAT.
 */
gpusmm_status smm_driver_check(CUresult result, const char *what);

/* The device of the calling thread's current context. */
gpusmm_status smm_current_device(CUdevice *device);

/* As 10 major + minor. */
gpusmm_status smm_device_capability(CUdevice device, int *capability);

/* Whether this model of GPU has slow FP64, whatever others of its compute capability have. */
bool smm_device_limits_fp64(CUdevice device);
