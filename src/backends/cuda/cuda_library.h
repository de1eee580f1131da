/* The CUDA driver, opened at run time, and what its errors mean for a point. */
#pragma once

#include "backends/cuda/library.h"
#include "backends/kernel/failure.h"

#include <cuda.h>

/* Every driver of CUDA 12 has these. */
#define CUDA_CALLS(X)                                                                              \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetUuid_v2)                                                                          \
    X(cuDeviceGetPCIBusId)                                                                         \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDeviceTotalMem)                                                                            \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxRelease)                                                                   \
    X(cuCtxSetCurrent)                                                                             \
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
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                 \
    X(cuLaunchKernel)

/* Those of green contexts came with CUDA 12.4 and 12.5. */
#define GREEN_CALLS(X)                                                                             \
    X(cuDeviceGetDevResource)                                                                      \
    X(cuDevSmResourceSplitByCount)                                                                 \
    X(cuDevResourceGenerateDesc)                                                                   \
    X(cuGreenCtxCreate)                                                                            \
    X(cuGreenCtxDestroy)                                                                           \
    X(cuGreenCtxStreamCreate)                                                                      \
    X(cuCtxFromGreenCtx)

/* The calls, valid once cuda_load() has succeeded. */
extern struct CudaCalls {
    CUDA_CALLS(SMM_CALL_FIELD)
    SMM_CALL_FIELD(cuDriverGetVersion)
    SMM_CALL_FIELD(cuKernelGetParamInfo) /* NULL in a driver older than CUDA 12.4 */
} cuda;

/* Valid once cuda_load_green() has succeeded. */
extern struct GreenCalls {
    GREEN_CALLS(SMM_CALL_FIELD)
} green;

/* Fails, saying why, where there is no driver or no GPU. */
bool cuda_load(GError **error);
bool cuda_load_green(GError **error);

/* False, with an error that names CALL, unless RESULT is success. A kernel's fault is the point's.
 */
bool cuda_check(CUresult result, const char *call, GError **error);
#define CUDA(error, call, ...) cuda_check(cuda.call(__VA_ARGS__), #call, error)
#define GREEN(error, call, ...) cuda_check(green.call(__VA_ARGS__), #call, error)

/* The same for a launch or an allocation, where a refusal makes the point invalid. */
bool cuda_check_request(CUresult result, const char *what, GError **error);
