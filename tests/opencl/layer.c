/* An OpenCL layer, which the ICD loader puts in front of PoCL, for what only a GPU's driver does.
 * Kernels are still compiled, run and timed by PoCL.
 *
 * TEST_CL_GPU    a text; the device is a GPU, with that as the start of its UUID
 * TEST_CL_FAULT  a kernel's name; waiting for it fails for good, as after a GPU's fault
 * TEST_CL_LOG    a file that gains "build", "launch" and, as each ends, "built" and "finished" */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cl_icd_dispatch *below;
static cl_icd_dispatch calls;
static bool faulted;

static void note(const char *what)
{
    FILE *log = getenv("TEST_CL_LOG") ? fopen(getenv("TEST_CL_LOG"), "a") : NULL;
    if (!log)
        return;
    fprintf(log, "%d %s\n", getpid(), what);
    fclose(log);
}

static cl_int get_device_info(cl_device_id device, cl_device_info key, size_t room, void *value,
                              size_t *size)
{
    const char *gpu = getenv("TEST_CL_GPU");
    if (gpu && key == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    else if (gpu && key == CL_DEVICE_UUID_KHR)
        snprintf(value, room, "%s", gpu);
    else
        return below->clGetDeviceInfo(device, key, room, value, size);
    return CL_SUCCESS;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    note("build");
    cl_int code = below->clBuildProgram(program, count, devices, options, notify, data);
    note("built");
    return code;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                      const size_t *offset, const size_t *global, const size_t *local,
                      cl_uint count, const cl_event *before, cl_event *event)
{
    char name[64] = "";
    below->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    faulted |= getenv("TEST_CL_FAULT") && strcmp(name, getenv("TEST_CL_FAULT")) == 0;
    note("launch");
    return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
                                         before, event);
}

static cl_int finish(cl_command_queue queue)
{
    cl_int code = below->clFinish(queue);
    note("finished");
    return faulted ? CL_INVALID_COMMAND_QUEUE : code;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    below = target_dispatch;
    calls.clGetDeviceInfo = get_device_info;
    calls.clBuildProgram = build_program;
    calls.clEnqueueNDRangeKernel = enqueue;
    calls.clFinish = finish;
    cl_uint own = sizeof calls / sizeof calls.clFinish;
    *num_entries_ret = num_entries < own ? num_entries : own;
    *layer_dispatch_ret = &calls;
    return CL_SUCCESS;
}
