/* The OpenCL ICD loader, opened at run time, and its devices. */
#pragma once

#include "backends/kernel/failure.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define OPENCL_CALLS(X)                                                                            \
    X(clGetPlatformIDs)                                                                            \
    X(clGetPlatformInfo)                                                                           \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clCreateContext)                                                                             \
    X(clReleaseContext)                                                                            \
    X(clCreateCommandQueue)                                                                        \
    X(clReleaseCommandQueue)                                                                       \
    X(clCreateBuffer)                                                                              \
    X(clSetMemObjectDestructorCallback)                                                            \
    X(clReleaseMemObject)                                                                          \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clEnqueueCopyBuffer)                                                                         \
    X(clEnqueueFillBuffer)                                                                         \
    X(clEnqueueMapBuffer)                                                                          \
    X(clEnqueueUnmapMemObject)                                                                     \
    X(clCreateProgramWithSource)                                                                   \
    X(clBuildProgram)                                                                              \
    X(clGetProgramInfo)                                                                            \
    X(clGetProgramBuildInfo)                                                                       \
    X(clReleaseProgram)                                                                            \
    X(clCreateKernel)                                                                              \
    X(clGetKernelInfo)                                                                             \
    X(clGetKernelArgInfo)                                                                          \
    X(clGetKernelWorkGroupInfo)                                                                    \
    X(clSetKernelArg)                                                                              \
    X(clReleaseKernel)                                                                             \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clFlush)                                                                                     \
    X(clFinish)                                                                                    \
    X(clGetEventInfo)                                                                              \
    X(clGetEventProfilingInfo)                                                                     \
    X(clReleaseEvent)

/* The calls, valid once opencl_devices() has succeeded. */
#define OPENCL_FIELD(name) __typeof__(name) *(name);
extern struct OpenclCalls {
    OPENCL_CALLS(OPENCL_FIELD)
} opencl;

/* False, with the machine's error that names CALL, unless CODE is success. */
bool opencl_check(cl_int code, const char *call, GError **error);
#define OPENCL(error, call, ...) opencl_check(opencl.call(__VA_ARGS__), #call, error)

/* The same for a launch, an argument or an allocation, where a refusal makes the point invalid. */
bool opencl_check_request(cl_int code, const char *what, GError **error);

typedef struct {
    cl_device_id id;
    cl_platform_id platform;
    cl_device_type type;
    char name[256];
    char driver[512]; /* the platform's name and the driver's release */
    bool pocl;
    char uuid[33]; /* in hexadecimal, or empty if the driver does not tell */
    cl_uint compute_units;
    cl_ulong memory, cache_bytes, local_bytes;
    size_t most_threads, largest_block[3];
} OpenclInfo;

/* The OpenclInfo of every device of every platform, GPUs first: at least one, or NULL. */
GArray *opencl_devices(GError **error);

/* The place in DEVICES that the text NUMBER gives, which is NULL for the first. */
bool opencl_choose(const GArray *devices, const char *number, guint *index, GError **error);

/* A device with a context and an in-order queue that has profiling events. */
typedef struct {
    OpenclInfo info;
    guint number;
    cl_context context;
    cl_command_queue queue;
} OpenclQueue;

/* Close QUEUE even on failure. */
bool opencl_queue_open(OpenclQueue *queue, const char *number, GError **error);
void opencl_queue_close(OpenclQueue *queue);

/* A buffer. On a CPU device it starts as zeros, between two spans of addresses that fault, so that
 * a kernel that strays from it cannot spoil the process unnoticed. */
cl_mem opencl_allocate(const OpenclQueue *queue, size_t bytes, GError **error);
