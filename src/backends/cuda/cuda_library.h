/* The CUDA driver, opened at run time, and what its errors mean for a point. */
#pragma once

#include "backends/cuda/library.h"
#include "base/status.h"

#include <cuda.h>

#define CUDA_CALLS(X)                                                                              \
    X(cuDriverGetVersion)                                                                          \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetUuid)                                                                             \
    X(cuDeviceGetPCIBusId)                                                                         \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceTotalMem)                                                                            \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxRelease)                                                                   \
    X(cuCtxSetCurrent)                                                                             \
    X(cuDeviceGetDevResource)                                                                      \
    X(cuDevSmResourceSplitByCount)                                                                 \
    X(cuDevResourceGenerateDesc)                                                                   \
    X(cuGreenCtxCreate)                                                                            \
    X(cuGreenCtxDestroy)                                                                           \
    X(cuGreenCtxStreamCreate)                                                                      \
    X(cuCtxFromGreenCtx)                                                                           \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamSynchronize)                                                                         \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventRecord)                                                                               \
    X(cuEventElapsedTime)                                                                          \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemcpyHtoDAsync)                                                                           \
    X(cuMemcpyDtoHAsync)                                                                           \
    X(cuMemcpyDtoDAsync)                                                                           \
    X(cuLibraryLoadData)                                                                           \
    X(cuLibraryUnload)                                                                             \
    X(cuLibraryGetKernel)                                                                          \
    X(cuLibraryGetGlobal)                                                                          \
    X(cuKernelGetFunction)                                                                         \
    X(cuKernelGetAttribute)                                                                        \
    X(cuKernelSetAttribute)                                                                        \
    X(cuKernelGetParamInfo)                                                                        \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                 \
    X(cuLaunchKernel)

/* The calls, valid once cuda_load() has succeeded. */
extern struct CudaCalls {
    CUDA_CALLS(SMM_CALL_FIELD)
} cuda;

/* Fails, saying why, where there is no driver or no GPU. */
bool cuda_load(GError **error);

/* An error in this domain is the point's own doing, and its code is the RunStatus that the point
 * earns. Any other error is the machine's. */
#define POINT_ERROR g_quark_from_static_string("gpudse-point")
bool point_fail(GError **error, RunStatus status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Make the error that is set the point's; returns false. */
bool point_blame(GError **error, RunStatus status);

/* False, with an error that names CALL, unless RESULT is success. A kernel's fault is the point's.
 */
bool cuda_check(CUresult result, const char *call, GError **error);
#define CUDA(error, call, ...) cuda_check(cuda.call(__VA_ARGS__), #call, error)

/* The same for a launch or an allocation, where a refusal makes the point invalid. */
bool cuda_check_request(CUresult result, const char *what, GError **error);
