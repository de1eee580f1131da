/* Whether a compiled kernel suits its section's arguments and a point's launch. */
#pragma once

#include "backends/kernel/launch.h"
#include "backends/opencl/runtime.h"

/* Give KERNEL its scalars and local memory, unless the point is invalid. Sets *COUNT to the number
 * of its parameters, and *LOCAL_BYTES to a work-group's local memory. */
bool signature_bind(const OpenclInfo *device, cl_kernel kernel, const KernelSection *section,
                    const Launch *launch, cl_uint *count, cl_ulong *local_bytes, GError **error);
