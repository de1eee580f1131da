/* Devices, contexts, streams and errors. */
#include <glib.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "device.h"

enum { MAX_DEVICES = 8, KIB = 1024 };

int emu_mma_fault;
static atomic_bool initialised;
static atomic_int fault;
static struct CUctx_st primary[MAX_DEVICES];
static _Thread_local CUcontext current;

int device_setting(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static int device_count(void)
{
    return MIN(device_setting("TEST_DRIVER_DEVICES", 1), MAX_DEVICES);
}

static CUresult check_device(CUdevice device)
{
    if (!initialised)
        return CUDA_ERROR_NOT_INITIALIZED;
    return device >= 0 && device < device_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static CUresult context_status(void)
{
    if (!initialised)
        return CUDA_ERROR_NOT_INITIALIZED;
    return current ? (CUresult)fault : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult device_status(void)
{
    return capture_forbids_calls() ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : context_status();
}

void device_set_fault(CUresult result)
{
    fault = result;
}

CUresult cuInit(unsigned Flags)
{
    if (Flags)
        return CUDA_ERROR_INVALID_VALUE;
    emu_mma_fault = device_setting("TEST_DRIVER_MMA_FAULT", EMU_MMA_RIGHT);
    initialised = device_count() > 0;
    return initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = device_setting("TEST_DRIVER_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
#define NAME(result) [result] = #result
    static const char *const names[CUDA_ERROR_UNKNOWN + 1] = {
        NAME(CUDA_SUCCESS),
        NAME(CUDA_ERROR_INVALID_VALUE),
        NAME(CUDA_ERROR_OUT_OF_MEMORY),
        NAME(CUDA_ERROR_NOT_INITIALIZED),
        NAME(CUDA_ERROR_NO_DEVICE),
        NAME(CUDA_ERROR_INVALID_DEVICE),
        NAME(CUDA_ERROR_INVALID_IMAGE),
        NAME(CUDA_ERROR_INVALID_CONTEXT),
        NAME(CUDA_ERROR_NOT_FOUND),
        NAME(CUDA_ERROR_ILLEGAL_ADDRESS),
        NAME(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES),
        NAME(CUDA_ERROR_MISALIGNED_ADDRESS),
        NAME(CUDA_ERROR_LAUNCH_FAILED),
        NAME(CUDA_ERROR_NOT_SUPPORTED),
    };
    *pStr = error <= CUDA_ERROR_UNKNOWN ? names[error] : NULL;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    return cuGetErrorName(error, pStr);
}

CUresult cuDeviceGetCount(int *count)
{
    *count = device_count();
    return check_device(0);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return check_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    const char *given = getenv("TEST_DRIVER_NAME");
    g_strlcpy(name, given ? given : "Test driver (emulated on the CPU)", len);
    return check_device(dev);
}

/* The limits are those of NVIDIA's table of compute capabilities. -1 for anything else. */
int device_attribute(CUdevice_attribute attribute)
{
    int capability = device_setting("TEST_DRIVER_CAPABILITY", 90);
    int shared = capability == 90 ? 228 : capability == 80 ? 164 : capability == 75 ? 64 : 100;
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return capability % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return TEST_MULTIPROCESSORS;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
        return TEST_L2_BYTES;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
        return EMU_WARP;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return EMU_MAX_THREADS;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
        return 2 * EMU_MAX_THREADS;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:
        return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
        return 64 * KIB;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
        return 48 * KIB;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
        return shared * KIB;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return (shared - 1) * KIB;
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK:
        return KIB;
    default:
        return -1;
    }
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    *pi = device_attribute(attrib);
    return *pi < 0 ? CUDA_ERROR_INVALID_VALUE : check_device(dev);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    CUresult result = check_device(dev);
    if (result)
        return result;
    primary[dev] = (struct CUctx_st){dev, TEST_MULTIPROCESSORS};
    *pctx = &primary[dev];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    return check_device(dev);
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    current = ctx;
    return check_device(0);
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    *pctx = current;
    return check_device(0);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    if (current)
        *device = current->device;
    return context_status();
}

CUresult cuCtxSynchronize(void)
{
    return capture_check_stream(NULL);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    CUresult result = device_status();
    if (result)
        return result;
    *phStream = g_new(struct CUstream_st, 1);
    **phStream = (struct CUstream_st){current, Flags & CU_STREAM_NON_BLOCKING};
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream)
{
    g_free(hStream);
    return device_status();
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    return capture_check_stream(hStream);
}
