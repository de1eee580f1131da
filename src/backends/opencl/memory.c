#include "backends/opencl/memory.h"

enum { CHUNK = 1024 }; /* elements that are compared at once */

static cl_command_queue queue_of(Device *device)
{
    return ((OpenclMemory *)device)->queue.queue;
}

bool memory_allocate(Device *device, size_t bytes, DeviceMemory *memory, GError **error)
{
    *memory = (uintptr_t)opencl_allocate(&((OpenclMemory *)device)->queue, bytes, error);
    return *memory != 0;
}

void memory_free(G_GNUC_UNUSED Device *device, DeviceMemory memory)
{
    opencl.clReleaseMemObject(memory_buffer(memory));
}

/* Most runtimes find room for a buffer only at its first use, so writing and copying are requests.
 */
bool memory_upload(Device *device, DeviceMemory to, const void *from, size_t bytes, GError **error)
{
    return opencl_check_request(opencl.clEnqueueWriteBuffer(queue_of(device), memory_buffer(to),
                                                            CL_TRUE, 0, bytes, from, 0, NULL, NULL),
                                "filling a buffer", error);
}

bool memory_copy(Device *device, DeviceMemory to, DeviceMemory from, size_t bytes, GError **error)
{
    return bytes == 0 || opencl_check_request(opencl.clEnqueueCopyBuffer(
                                                  queue_of(device), memory_buffer(from),
                                                  memory_buffer(to), 0, 0, bytes, 0, NULL, NULL),
                                              "copying a buffer", error);
}

bool memory_download(Device *device, void *to, Elements from, GError **error)
{
    return OPENCL(error, clEnqueueReadBuffer, queue_of(device), memory_buffer(from.memory), CL_TRUE,
                  from.offset, from.count * element_size(from.type), to, 0, NULL, NULL);
}

static char *map(Device *device, Elements elements, GError **error)
{
    cl_int code;
    char *start = opencl.clEnqueueMapBuffer(
        queue_of(device), memory_buffer(elements.memory), CL_TRUE, CL_MAP_READ, elements.offset,
        elements.count * element_size(elements.type), 0, NULL, NULL, &code);
    return opencl_check(code, "clEnqueueMapBuffer", error) ? start : NULL;
}

static void unmap(Device *device, DeviceMemory memory, void *start)
{
    if (start)
        opencl.clEnqueueUnmapMemObject(queue_of(device), memory_buffer(memory), start, 0, NULL,
                                       NULL);
}

/* Inlined with a constant TYPE, the loop has no switch in it. */
static inline size_t scan(ElementType type, const void *got, const void *wanted, size_t count,
                          double absolute, double relative)
{
    size_t i = 0;
    while (i < count && element_close(type, element_get(type, got, i), element_get(type, wanted, i),
                                      absolute, relative))
        i++;
    return i;
}

static size_t first_difference(ElementType type, const char *got, const char *wanted, size_t count,
                               double absolute, double relative)
{
    if (type == ELEMENT_FLOAT)
        return scan(ELEMENT_FLOAT, got, wanted, count, absolute, relative);
    size_t size = element_size(type), same = 0;
    while (!element_is_real(type) && same + CHUNK <= count &&
           memcmp(got + same * size, wanted + same * size, CHUNK * size) == 0)
        same += CHUNK;
    return same +
           scan(type, got + same * size, wanted + same * size, count - same, absolute, relative);
}

bool memory_compare(Device *device, Elements got, DeviceMemory wanted, double absolute,
                    double relative, size_t *first, GError **error)
{
    *first = 0;
    if (got.count == 0)
        return true;
    char *ours = map(device, got, error);
    char *theirs =
        ours ? map(device, (Elements){got.type, wanted, got.offset, got.count}, error) : NULL;
    if (theirs)
        *first = first_difference(got.type, ours, theirs, got.count, absolute, relative);
    unmap(device, got.memory, ours);
    unmap(device, wanted, theirs);
    return theirs != NULL;
}
