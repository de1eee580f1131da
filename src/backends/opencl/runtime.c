#include "backends/opencl/runtime.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>

#define LOADER "libOpenCL.so.1"
#define FENCE_BYTES ((size_t)1 << 28)

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 256, MOST_DIMENSIONS = 16 };
enum { DEVICE_UUID = 0x106A, UUID_BYTES = 16 }; /* of cl_khr_device_uuid, which old headers lack */

struct OpenclCalls opencl;

static bool load_calls(GError **error)
{
#define OPENCL_NAME(name) #name,
    static const char *const names[] = {OPENCL_CALLS(OPENCL_NAME)};
    void *loader = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL), *calls[G_N_ELEMENTS(names)];
    if (!loader)
        return error_fail(error, "%s; install an ICD loader (Debian: ocl-icd-libopencl1)",
                          dlerror());
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!(calls[i] = dlsym(loader, names[i])))
            return error_fail(error, LOADER " is older than OpenCL 1.2: it has no %s", names[i]);
    memcpy(&opencl, calls, sizeof opencl);
    return true;
}

#define CODE(name, refusal)                                                                        \
    {                                                                                              \
        name, #name, refusal                                                                       \
    }
static const struct {
    cl_int code;
    const char *name;
    bool refusal; /* of what a point asks for */
} codes[] = {CODE(CL_DEVICE_NOT_AVAILABLE, false),
             CODE(CL_COMPILER_NOT_AVAILABLE, false),
             CODE(CL_OUT_OF_HOST_MEMORY, false),
             CODE(CL_INVALID_COMMAND_QUEUE, false),
             CODE(CL_INVALID_BUILD_OPTIONS, false),
             CODE(CL_PROFILING_INFO_NOT_AVAILABLE, false),
             CODE(CL_MEM_OBJECT_ALLOCATION_FAILURE, true),
             CODE(CL_OUT_OF_RESOURCES, true),
             CODE(CL_INVALID_BUFFER_SIZE, true),
             CODE(CL_INVALID_MEM_OBJECT, true),
             CODE(CL_INVALID_ARG_SIZE, true),
             CODE(CL_INVALID_ARG_VALUE, true),
             CODE(CL_INVALID_SAMPLER, true),
             CODE(CL_INVALID_KERNEL_ARGS, true),
             CODE(CL_INVALID_WORK_GROUP_SIZE, true),
             CODE(CL_INVALID_WORK_ITEM_SIZE, true),
             CODE(CL_INVALID_GLOBAL_WORK_SIZE, true)};

static bool check(cl_int code, const char *what, bool request, GError **error)
{
    if (code == CL_SUCCESS)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
        if (codes[i].code != code)
            continue;
        error_fail(error, "%s: %s", what, codes[i].name);
        return request && codes[i].refusal && point_blame(error, RUN_INVALID);
    }
    return error_fail(error, "%s: OpenCL error %d", what, code);
}

bool opencl_check(cl_int code, const char *call, GError **error)
{
    return check(code, call, false, error);
}

bool opencl_check_request(cl_int code, const char *what, GError **error)
{
    return check(code, what, true, error);
}

static bool describe(cl_platform_id platform, cl_device_id id, OpenclInfo *info, GError **error)
{
    *info = (OpenclInfo){.id = id, .platform = platform};
    char vendor[256], release[250];
    size_t sizes[MOST_DIMENSIONS] = {1, 1, 1};
#define QUERY(key, to) OPENCL(error, clGetDeviceInfo, id, key, sizeof(to), &(to), NULL)
    if (!OPENCL(error, clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof vendor, vendor,
                NULL) ||
        !QUERY(CL_DEVICE_TYPE, info->type) || !QUERY(CL_DEVICE_NAME, info->name) ||
        !QUERY(CL_DRIVER_VERSION, release) ||
        !QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units) ||
        !QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, info->memory) ||
        !QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, info->cache_bytes) ||
        !QUERY(CL_DEVICE_LOCAL_MEM_SIZE, info->local_bytes) ||
        !QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, info->most_threads) ||
        !QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes))
        return false;
    g_strstrip(info->name);
    snprintf(info->driver, sizeof info->driver, "%s %s", vendor, release);
    info->pocl = g_str_equal(vendor, "Portable Computing Language");
    memcpy(info->largest_block, sizes, sizeof info->largest_block);

    unsigned char uuid[UUID_BYTES] = {0}, none[UUID_BYTES] = {0};
    opencl.clGetDeviceInfo(id, DEVICE_UUID, sizeof uuid, uuid, NULL);
    for (size_t i = 0; i < sizeof uuid && memcmp(uuid, none, sizeof uuid) != 0; i++)
        snprintf(info->uuid + 2 * i, 3, "%02x", uuid[i]);
    return true;
}

/* A platform that fails, as one does whose hardware is absent, costs only its own devices. */
static void add_devices(cl_platform_id platform, bool gpus, GArray *devices)
{
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    if (opencl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count) !=
        CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < MIN(count, MOST_DEVICES); i++) {
        OpenclInfo info;
        if (describe(platform, ids[i], &info, NULL) && !(info.type & CL_DEVICE_TYPE_GPU) == !gpus)
            g_array_append_val(devices, info);
    }
}

GArray *opencl_devices(GError **error)
{
    g_autoptr(GArray) devices = g_array_new(false, false, sizeof(OpenclInfo));
    if (load_calls(error)) {
        cl_platform_id platforms[MOST_PLATFORMS];
        cl_uint count = 0;
        opencl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
        for (int gpus = 1; gpus >= 0; gpus--)
            for (cl_uint i = 0; i < MIN(count, MOST_PLATFORMS); i++)
                add_devices(platforms[i], gpus, devices);
        if (devices->len)
            return g_steal_pointer(&devices);
        error_fail(error, "the ICD loader finds none; install your GPU's OpenCL driver, or PoCL "
                          "to run on the CPU (Debian: pocl-opencl-icd)");
    }
    g_prefix_error(error, "no usable OpenCL device: ");
    return NULL;
}

bool opencl_choose(const GArray *devices, const char *number, guint *index, GError **error)
{
    guint64 chosen = 0;
    if (number && !g_ascii_string_to_unsigned(number, 10, 0, devices->len - 1, &chosen, NULL))
        return error_fail(error,
                          "there is no OpenCL device '%s': they are numbered 0 to %u, as 'gpudse "
                          "devices' shows",
                          number, devices->len - 1);
    *index = (guint)chosen;
    return true;
}

bool opencl_queue_open(OpenclQueue *queue, const char *number, GError **error)
{
    *queue = (OpenclQueue){0};
    g_autoptr(GArray) devices = opencl_devices(error);
    if (!devices || !opencl_choose(devices, number, &queue->number, error))
        return false;
    queue->info = g_array_index(devices, OpenclInfo, queue->number);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)queue->info.platform, 0};
    cl_int code;
    queue->context = opencl.clCreateContext(properties, 1, &queue->info.id, NULL, NULL, &code);
    if (!opencl_check(code, "clCreateContext", error))
        return false;
    queue->queue = opencl.clCreateCommandQueue(queue->context, queue->info.id,
                                               CL_QUEUE_PROFILING_ENABLE, &code);
    return opencl_check(code, "clCreateCommandQueue", error);
}

void opencl_queue_close(OpenclQueue *queue)
{
    if (queue->queue) {
        opencl.clFinish(queue->queue);
        opencl.clReleaseCommandQueue(queue->queue);
    }
    if (queue->context)
        opencl.clReleaseContext(queue->context);
}

typedef struct {
    char *start;
    size_t bytes;
} Fenced;

static void CL_CALLBACK unmap(G_GNUC_UNUSED cl_mem buffer, void *data)
{
    Fenced *fenced = data;
    munmap(fenced->start, fenced->bytes);
    g_free(fenced);
}

/* NULL if there is no room, as under a limit on address space. */
static Fenced *fence(size_t bytes)
{
    size_t whole = bytes + 2 * FENCE_BYTES;
    char *start = mmap(NULL, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    Fenced *fenced = g_memdup2(&(Fenced){start, whole}, sizeof *fenced);
    if (mprotect(start + FENCE_BYTES, bytes, PROT_READ | PROT_WRITE) == 0)
        return fenced;
    unmap(NULL, fenced);
    return NULL;
}

cl_mem opencl_allocate(const OpenclQueue *queue, size_t bytes, GError **error)
{
    Fenced *fenced = queue->info.type & CL_DEVICE_TYPE_CPU ? fence(bytes) : NULL;
    cl_int code;
    cl_mem buffer = opencl.clCreateBuffer(
        queue->context, CL_MEM_READ_WRITE | (fenced ? CL_MEM_USE_HOST_PTR : 0), bytes,
        fenced ? fenced->start + FENCE_BYTES : NULL, &code);
    if (fenced && buffer)
        opencl.clSetMemObjectDestructorCallback(buffer, unmap, fenced);
    else if (fenced)
        unmap(NULL, fenced);
    g_autofree char *what = g_strdup_printf("allocating %zu bytes on the device", bytes);
    return opencl_check_request(code, what, error) ? buffer : NULL;
}
