/* Device memory is host memory of the exact size, so that AddressSanitizer sees any overrun. Large
 * buffers are mapped instead, and cost only the pages that are touched. */
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "device.h"

enum { ALIGNMENT = 256, LARGE = 64 << 20, NAN_BYTE = 0xff };

/* The size of each buffer, by its negated address: a buffer that is never freed counts as leaked.
 */
static GHashTable *sizes;
G_LOCK_DEFINE_STATIC(sizes);

static size_t capacity(void)
{
    return (size_t)device_setting("TEST_DRIVER_MEMORY", 32768) << 20;
}

static void *allocate(size_t size)
{
    void *memory = NULL;
    if (size < LARGE)
        return posix_memalign(&memory, ALIGNMENT, size) ? NULL : memset(memory, NAN_BYTE, size);
    memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                  -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    CUresult result = bytesize ? device_status() : CUDA_ERROR_INVALID_VALUE;
    if (result)
        return result;
    *dptr = bytesize <= capacity() ? (CUdeviceptr)allocate(bytesize) : 0;
    if (!*dptr)
        return CUDA_ERROR_OUT_OF_MEMORY;
    G_LOCK(sizes);
    if (!sizes)
        sizes = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(sizes, (void *)~*dptr, GSIZE_TO_POINTER(bytesize));
    G_UNLOCK(sizes);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    void *size = NULL;
    G_LOCK(sizes);
    bool found = sizes && g_hash_table_steal_extended(sizes, (void *)~dptr, NULL, &size);
    G_UNLOCK(sizes);
    if (!found)
        return CUDA_ERROR_INVALID_VALUE;
    if (GPOINTER_TO_SIZE(size) < LARGE)
        free((void *)dptr);
    else
        munmap((void *)dptr, GPOINTER_TO_SIZE(size));
    return device_status();
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    *bytes = capacity();
    return cuDeviceGet(&dev, dev);
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    return cuMemcpyDtoH((void *)dstDevice, (CUdeviceptr)srcHost, ByteCount);
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    CUresult result = device_status();
    if (!result)
        memcpy(dstHost, (const void *)srcDevice, ByteCount);
    return result;
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N,
                         G_GNUC_UNUSED CUstream hStream)
{
    CUresult result = device_status();
    if (!result)
        memset((void *)dstDevice, uc, N);
    return result;
}
