/* Compiling OpenCL C, and launching the result. */
#pragma once

#include "backends/opencl/runtime.h"

/* The kernel NAME of SOURCE, or its only one if NAME is empty. The compiler's messages are added to
 * LOG. Any thread may call it. */
cl_kernel opencl_compile(const OpenclQueue *queue, const char *source, const char *options,
                         const char *name, GString *log, GError **error);

/* Queue a launch of GRID work-groups of BLOCK. EVENT may be NULL. */
bool opencl_enqueue(const OpenclQueue *queue, cl_kernel kernel, const unsigned grid[3],
                    const unsigned block[3], cl_event *event, GError **error);
