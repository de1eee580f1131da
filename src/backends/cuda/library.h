/* NVIDIA's libraries, opened at run time by libgpusmm's loader. */
#pragma once

#include "base/error.h"
#include "loader.h"

static inline bool library_load(const char *soname, const char *const *names, void *calls,
                                GError **error)
{
    return smm_load_calls(soname, names, calls) || error_fail(error, "%s", gpusmm_last_error());
}
