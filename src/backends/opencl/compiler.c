#include "backends/opencl/compiler.h"

enum { LONGEST_NOTE = 200 };

static char *read_log(cl_program program, cl_device_id device)
{
    size_t size = 0;
    opencl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = g_malloc0(size + 1);
    opencl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

/* The log's first error, or else its start. */
static bool refuse_build(const char *log, GError **error)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^.*\\berror\\b.*", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *line = g_regex_match(regex, log, 0, &match)
                                ? g_match_info_fetch(match, 0)
                                : g_strchomp(g_strndup(log, LONGEST_NOTE));
    return point_fail(error, RUN_BUILD_FAILED, "%s", *line ? line : "the compiler gave no reason");
}

static cl_kernel find_kernel(cl_program program, const char *name, GError **error)
{
    size_t size = 0;
    opencl.clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    g_autofree char *list = g_malloc0(size + 1);
    opencl.clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, list, NULL);
    g_auto(GStrv) names = g_strsplit(list, ";", -1);
    cl_int code = CL_INVALID_KERNEL_NAME;
    cl_kernel kernel = *name || g_strv_length(names) == 1
                           ? opencl.clCreateKernel(program, *name ? name : names[0], &code)
                           : NULL;
    if (code != CL_INVALID_KERNEL_NAME)
        return opencl_check(code, "clCreateKernel", error) ? kernel : NULL;
    g_autofree char *hint = suggestion(name, (const char *const *)names);
    if (!*names)
        point_fail(error, RUN_BUILD_FAILED, "the source has no kernel");
    else if (*name)
        point_fail(error, RUN_BUILD_FAILED, "the source has no kernel '%s'%s", name, hint);
    else
        point_fail(error, RUN_BUILD_FAILED,
                   "the source has several kernels (%s); name one as 'kernel'",
                   g_strdelimit(list, ";", ' '));
    return NULL;
}

cl_kernel opencl_compile(const OpenclQueue *queue, const char *source, const char *options,
                         const char *name, GString *log, GError **error)
{
    cl_int code;
    cl_program program = opencl.clCreateProgramWithSource(queue->context, 1, &source, NULL, &code);
    if (!opencl_check(code, "clCreateProgramWithSource", error))
        return NULL;
    code = opencl.clBuildProgram(program, 1, &queue->info.id, options, NULL, NULL);
    g_autofree char *messages = read_log(program, queue->info.id);
    g_string_append(log, messages);
    bool built = code == CL_BUILD_PROGRAM_FAILURE || (code == CL_INVALID_BUILD_OPTIONS && *messages)
                     ? refuse_build(messages, error)
                     : opencl_check(code, "clBuildProgram", error);
    cl_kernel kernel = built ? find_kernel(program, name, error) : NULL;
    opencl.clReleaseProgram(program);
    return kernel;
}

bool opencl_enqueue(const OpenclQueue *queue, cl_kernel kernel, const unsigned grid[3],
                    const unsigned block[3], cl_event *event, GError **error)
{
    size_t global[3], local[3];
    cl_uint dimensions = 1;
    for (cl_uint i = 0; i < 3; i++) {
        local[i] = block[i];
        global[i] = local[i] * grid[i];
        if (global[i] > 1)
            dimensions = i + 1;
    }
    return opencl_check_request(opencl.clEnqueueNDRangeKernel(queue->queue, kernel, dimensions,
                                                              NULL, global, local, 0, NULL, event),
                                "launching the kernel", error);
}
