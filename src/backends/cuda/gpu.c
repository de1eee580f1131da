#include "backends/cuda/gpu.h"

#include "backends/cuda/support.h"
#include "backends/cuda/trace.h"

#include <stdio.h>

int gpu_count(GError **error)
{
    int count = 0;
    if (!cuda_load(error) || !CUDA(error, cuDeviceGetCount, &count))
        return 0;
    if (count == 0)
        error_fail(error, "no usable NVIDIA GPU: the driver sees none");
    return count;
}

static bool read_attributes(GpuInfo *info, GError **error)
{
    int major, minor;
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } wanted[] = {{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
                  {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
                  {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &info->sms},
                  {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &info->threads_per_sm},
                  {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &info->shared_per_block},
                  {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &info->l2_bytes}};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        if (!CUDA(error, cuDeviceGetAttribute, wanted[i].value, wanted[i].attribute, info->device))
            return false;
    info->capability = 10 * major + minor;
    return true;
}

static bool gpu_describe(int index, GpuInfo *info, GError **error)
{
    *info = (GpuInfo){.index = index};
    CUuuid uuid;
    if (!CUDA(error, cuDeviceGet, &info->device, index) ||
        !CUDA(error, cuDeviceGetName, info->name, sizeof info->name, info->device) ||
        !CUDA(error, cuDeviceGetUuid_v2, &uuid, info->device) ||
        !CUDA(error, cuDeviceGetPCIBusId, info->bus_id, sizeof info->bus_id, info->device) ||
        !CUDA(error, cuDeviceTotalMem, &info->memory, info->device) ||
        !CUDA(error, cuDriverGetVersion, &info->cuda_version))
        return false;
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        snprintf(info->uuid + 2 * i, 3, "%02x", (unsigned char)uuid.bytes[i]);
    return read_attributes(info, error);
}

static void partition_free(void *data)
{
    Partition *partition = data;
    if (partition->stream)
        cuda.cuStreamDestroy(partition->stream);
    if (partition->green)
        green.cuGreenCtxDestroy(partition->green);
    g_free(partition);
}

static Partition *add_partition(Gpu *gpu, int sms)
{
    Partition *partition = g_new0(Partition, 1);
    partition->sms = sms;
    g_ptr_array_add(gpu->partitions, partition);
    return partition;
}

Gpu *gpu_open(const char *device, GError **error)
{
    int count = gpu_count(error);
    guint64 index = 0;
    if (count == 0)
        return NULL;
    if (device && !g_ascii_string_to_unsigned(device, 10, 0, count - 1, &index, NULL)) {
        error_fail(error,
                   "there is no GPU '%s': they are numbered 0 to %d, as 'gpudse devices' shows",
                   device, count - 1);
        return NULL;
    }

    g_autoptr(Gpu) gpu = g_new0(Gpu, 1);
    gpu->partitions = g_ptr_array_new_with_free_func(partition_free);
    CUcontext context;
    if (!gpu_describe((int)index, &gpu->info, error) ||
        !CUDA(error, cuDevicePrimaryCtxRetain, &context, gpu->info.device))
        return NULL;
    gpu->whole = gpu->current = add_partition(gpu, gpu->info.sms);
    gpu->whole->context = context;
    if (!CUDA(error, cuCtxSetCurrent, context) ||
        !CUDA(error, cuStreamCreate, &gpu->whole->stream, CU_STREAM_NON_BLOCKING) ||
        !support_open(gpu, error))
        return NULL;
    return g_steal_pointer(&gpu);
}

/* After a fault every call fails, and there is nothing to be done about it. */
void gpu_close(Gpu *gpu)
{
    if (!gpu)
        return;
    bool retained = gpu->whole != NULL;
    if (retained)
        cuda.cuCtxSetCurrent(gpu->whole->context);
    trace_stop();
    support_close(gpu);
    g_ptr_array_unref(gpu->partitions);
    if (retained)
        cuda.cuDevicePrimaryCtxRelease(gpu->info.device);
    g_free(gpu);
}

static Partition *new_green_partition(Gpu *gpu, CUdevResource *part, GError **error)
{
    Partition *partition = add_partition(gpu, (int)part->sm.smCount);
    CUdevResourceDesc description;
    if (GREEN(error, cuDevResourceGenerateDesc, &description, part, 1) &&
        GREEN(error, cuGreenCtxCreate, &partition->green, description, gpu->info.device,
              CU_GREEN_CTX_DEFAULT_STREAM) &&
        GREEN(error, cuCtxFromGreenCtx, &partition->context, partition->green) &&
        GREEN(error, cuGreenCtxStreamCreate, &partition->stream, partition->green,
              CU_STREAM_NON_BLOCKING, 0))
        return partition;
    g_ptr_array_remove(gpu->partitions, partition);
    return NULL;
}

static Partition *find_partition(Gpu *gpu, int sms, GError **error)
{
    /* Ignoring co-scheduling gives steps of 2 SMs rather than 8, and costs only large clusters. */
    CUdevResource all = {0}, part = {0};
    unsigned groups = 1;
    if (!GREEN(error, cuDeviceGetDevResource, gpu->info.device, &all, CU_DEV_RESOURCE_TYPE_SM) ||
        !GREEN(error, cuDevSmResourceSplitByCount, &part, &groups, &all, NULL,
               CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, sms))
        return NULL;
    if (groups == 0)
        return gpu->whole;
    for (guint i = 0; i < gpu->partitions->len; i++) {
        Partition *partition = gpu->partitions->pdata[i];
        if (partition->sms == (int)part.sm.smCount)
            return partition;
    }
    return new_green_partition(gpu, &part, error);
}

bool gpu_use_sms(Gpu *gpu, int sms, GError **error)
{
    bool whole = sms == 0 || sms >= gpu->info.sms;
    /* Streams do not wait for each other. An old driver is the machine's fault, not the point's. */
    if (!gpu_wait(gpu, error) || (!whole && !cuda_load_green(error)))
        return false;
    g_autoptr(GError) cause = NULL;
    Partition *partition = whole ? gpu->whole : find_partition(gpu, sms, &cause);
    if (!partition)
        return point_fail(error, RUN_INVALID, "cannot set %d SMs apart: %s", sms, cause->message);
    gpu->current = partition;
    return CUDA(error, cuCtxSetCurrent, partition->context);
}

bool gpu_wait(const Gpu *gpu, GError **error)
{
    return CUDA(error, cuStreamSynchronize, gpu->current->stream);
}

bool gpu_prepare(Gpu *gpu, const Work *work, GError **error)
{
    return (!work->restore || work->restore(gpu, work->data, error)) &&
           (!work->cold || support_empty_l2(gpu, error));
}

bool buffer_reserve(Buffer *buffer, size_t bytes, GError **error)
{
    if (buffer->bytes >= bytes)
        return true;
    buffer_clear(buffer);
    g_autofree char *what = g_strdup_printf("allocating %zu bytes on the GPU", bytes);
    CUdeviceptr at;
    if (!cuda_check_request(cuda.cuMemAlloc(&at, bytes), what, error))
        return false;
    *buffer = (Buffer){at, bytes};
    return true;
}

void buffer_clear(Buffer *buffer)
{
    if (buffer->at)
        cuda.cuMemFree(buffer->at);
    *buffer = (Buffer){0};
}

bool gpu_upload(const Gpu *gpu, CUdeviceptr to, const void *from, size_t bytes, GError **error)
{
    return bytes == 0 || (CUDA(error, cuMemcpyHtoDAsync, to, from, bytes, gpu->current->stream) &&
                          gpu_wait(gpu, error));
}

bool gpu_download(const Gpu *gpu, void *to, CUdeviceptr from, size_t bytes, GError **error)
{
    return CUDA(error, cuMemcpyDtoHAsync, to, from, bytes, gpu->current->stream) &&
           gpu_wait(gpu, error);
}

bool gpu_copy(const Gpu *gpu, CUdeviceptr to, CUdeviceptr from, size_t bytes, GError **error)
{
    return bytes == 0 || CUDA(error, cuMemcpyDtoDAsync, to, from, bytes, gpu->current->stream);
}
