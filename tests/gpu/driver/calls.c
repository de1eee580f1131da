/* The driver calls that only gpudse makes, and the script's clock. */
#include "script.h"

#include <stdio.h>

enum { BLOCK_NS = 10000, SWEEP_NS = 40000000, SM_STEP = 2, SHARED_STEP = 128 };

struct CUevent_st {
    uint64_t ns;
    CUcontext context;
};

struct CUgreenCtx_st {
    struct CUctx_st context;
};

void (*script_observer)(const ScriptedLaunch *launch);
static uint64_t clock_ns = 1;

static bool lost(void)
{
    const char *mark = g_getenv("TEST_GPU_LOST");
    return mark && g_file_test(mark, G_FILE_TEST_EXISTS);
}

static int carveout_bytes(CUkernel kernel)
{
    int all = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    return kernel->carveout < 0 ? all : all / 100 * kernel->carveout;
}

static bool is_support(const char *name)
{
    return g_strv_contains((const char *const[]){"fill", "compare", "sweep", "products", NULL},
                           name);
}

static double scripted_ns(const Launch *launch, int sms)
{
    static CUkernel last;
    static unsigned step;
    const char *name = launch->kernel->symbol->name;
    double ns = g_str_equal(name, "sweep")
                    ? SWEEP_NS
                    : (double)BLOCK_NS * launch->grid.x * launch->grid.y * launch->grid.z;
    if (!is_support(name)) {
        ns *= launch->kernel == last ? 1 : 10;
        last = launch->kernel;
    }
    step = step * 1103515245 + 12345;
    double wobble = script_number("TEST_GPU_NOISE", 0) * ((step >> 8) / (double)(1 << 23) - 1);
    return ns * TEST_MULTIPROCESSORS / sms * script_number("TEST_GPU_SLOWDOWN", 1) * (1 + wobble);
}

static void note_launch(const Launch *launch)
{
    static int launches;
    const char *name = launch->kernel->symbol->name;
    int sms = launch->stream ? launch->stream->context->multiprocessors : TEST_MULTIPROCESSORS;
    ScriptedLaunch scripted = {clock_ns, clock_ns + (uint64_t)scripted_ns(launch, sms),
                               carveout_bytes(launch->kernel)};
    clock_ns = scripted.end;
    if (script_observer)
        script_observer(&scripted);

    FILE *log = g_getenv("TEST_GPU_LOG") ? fopen(g_getenv("TEST_GPU_LOG"), "a") : NULL;
    if (log) {
        fprintf(log, "%s %d %u %d\n", name, sms, launch->shared_bytes, launch->kernel->carveout);
        fclose(log);
    }
    if (!is_support(name) && ++launches == script_number("TEST_GPU_LIFETIME", 0))
        g_file_set_contents(g_getenv("TEST_GPU_LOST"), "", 0, NULL);
    if (!is_support(name) && g_getenv("TEST_GPU_FAULT") && remove(g_getenv("TEST_GPU_FAULT")) == 0)
        device_set_fault(CUDA_ERROR_ILLEGAL_ADDRESS);
    if (lost())
        device_set_fault(CUDA_ERROR_UNKNOWN);
}

/* gpudse asks this before it launches anything, and libgpusmm's own tests never do. */
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    device_launch_hook = note_launch;
    const char *host = g_getenv("TEST_GPU_HOST");
    unsigned words[4] = {g_str_hash(host ? host : ""), dev};
    memcpy(uuid->bytes, words, sizeof words);
    return lost() ? CUDA_ERROR_UNKNOWN : cuDeviceGet(&dev, dev);
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev)
{
    snprintf(pciBusId, len, "0000:%02X:00.0", dev);
    return cuDeviceGet(&dev, dev);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           G_GNUC_UNUSED CUstream hStream)
{
    return cuMemcpyHtoD(dstDevice, srcHost, ByteCount);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                           G_GNUC_UNUSED CUstream hStream)
{
    return cuMemcpyDtoH(dstHost, srcDevice, ByteCount);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           G_GNUC_UNUSED CUstream hStream)
{
    clock_ns += ByteCount;
    return cuMemcpyDtoH((void *)dstDevice, srcDevice, ByteCount);
}

CUresult cuEventCreate(CUevent *phEvent, G_GNUC_UNUSED unsigned Flags)
{
    CUresult result = device_status();
    if (result)
        return result;
    *phEvent = g_new0(struct CUevent_st, 1);
    return cuCtxGetCurrent(&(*phEvent)->context);
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    hEvent->ns = clock_ns;
    return hStream && hStream->context != hEvent->context ? CUDA_ERROR_INVALID_HANDLE
                                                          : device_status();
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    *pMilliseconds = (float)((double)(hEnd->ns - hStart->ns) * 1e-6);
    return hStart->ns && hEnd->ns ? device_status() : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuEventDestroy(CUevent hEvent)
{
    g_free(hEvent);
    return device_status();
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    CUkernel kernel = (CUkernel)func;
    int shared = (int)dynamicSMemSize + kernel->symbol->static_shared_bytes +
                 device_attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
    shared = (shared + SHARED_STEP - 1) / SHARED_STEP * SHARED_STEP;
    *numBlocks =
        MIN(device_attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
            device_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / blockSize);
    *numBlocks = MIN(*numBlocks, MAX(1, carveout_bytes(kernel) / shared));
    if ((int)dynamicSMemSize > kernel->max_dynamic_shared_bytes)
        *numBlocks = 0;
    return device_status();
}

CUresult cuDeviceGetDevResource(CUdevice device, CUdevResource *resource, CUdevResourceType type)
{
    *resource = (CUdevResource){.type = type, .sm.smCount = TEST_MULTIPROCESSORS};
    return cuDeviceGet(&device, device);
}

CUresult cuDevSmResourceSplitByCount(CUdevResource *result, unsigned *nbGroups,
                                     const CUdevResource *input,
                                     G_GNUC_UNUSED CUdevResource *remaining,
                                     G_GNUC_UNUSED unsigned useFlags, unsigned minCount)
{
    if (input->type != CU_DEV_RESOURCE_TYPE_SM || minCount > input->sm.smCount || *nbGroups < 1)
        return CUDA_ERROR_INVALID_VALUE;
    *nbGroups = 1;
    *result = (CUdevResource){.type = input->type,
                              .sm.smCount = (minCount + SM_STEP - 1) / SM_STEP * SM_STEP};
    return CUDA_SUCCESS;
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc *phDesc, CUdevResource *resources,
                                   unsigned nbResources)
{
    *phDesc = GUINT_TO_POINTER(resources->sm.smCount);
    return nbResources == 1 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGreenCtxCreate(CUgreenCtx *phCtx, CUdevResourceDesc desc, CUdevice dev, unsigned flags)
{
    if (flags != CU_GREEN_CTX_DEFAULT_STREAM)
        return CUDA_ERROR_INVALID_VALUE;
    *phCtx = g_new(struct CUgreenCtx_st, 1);
    (*phCtx)->context = (struct CUctx_st){dev, GPOINTER_TO_INT(desc)};
    return CUDA_SUCCESS;
}

CUresult cuGreenCtxDestroy(CUgreenCtx hCtx)
{
    g_free(hCtx);
    return CUDA_SUCCESS;
}

CUresult cuCtxFromGreenCtx(CUcontext *pContext, CUgreenCtx hCtx)
{
    *pContext = &hCtx->context;
    return CUDA_SUCCESS;
}

CUresult cuGreenCtxStreamCreate(CUstream *phStream, CUgreenCtx greenCtx, unsigned flags,
                                G_GNUC_UNUSED int priority)
{
    CUresult result = flags == CU_STREAM_NON_BLOCKING ? cuStreamCreate(phStream, flags)
                                                      : CUDA_ERROR_INVALID_VALUE;
    if (!result)
        (*phStream)->context = &greenCtx->context;
    return result;
}
