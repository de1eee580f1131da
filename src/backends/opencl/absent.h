/* What is left of the opencl back end in a build without the OpenCL headers. */
#pragma once

#include "base/error.h"

static inline bool opencl_absent(GError **error)
{
    return error_fail(error,
                      "no usable OpenCL device: this gpudse was built without the OpenCL "
                      "headers. Install them (Debian: opencl-c-headers), and configure again");
}
