/* The DeviceCalls of an OpenCL device that deal with its memory. */
#pragma once

#include "backends/kernel/device.h"
#include "backends/opencl/runtime.h"

/* The first member of the OpenCL device. Each call below takes its base. */
typedef struct {
    Device base;
    OpenclQueue queue;
} OpenclMemory;

bool memory_allocate(Device *device, size_t bytes, DeviceMemory *memory, GError **error);
void memory_free(Device *device, DeviceMemory memory);
bool memory_upload(Device *device, DeviceMemory to, const void *from, size_t bytes, GError **error);
bool memory_download(Device *device, void *to, Elements from, GError **error);
bool memory_copy(Device *device, DeviceMemory to, DeviceMemory from, size_t bytes, GError **error);

/* On the host, which needs no kernel to be compiled, nor a device with double precision. */
bool memory_compare(Device *device, Elements got, DeviceMemory wanted, double absolute,
                    double relative, size_t *first, GError **error);

static inline cl_mem memory_buffer(DeviceMemory memory)
{
    return (cl_mem)(uintptr_t)memory;
}
