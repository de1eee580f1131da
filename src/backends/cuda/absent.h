/* What is left of the GPU back ends in a build without the CUDA toolkit. Needs config.h. */
#pragma once

#include "measure/backend.h"

#ifdef HAVE_CUDA

#define GPU_BACKEND_CALLS                                                                          \
    .open = open_backend, .build = build, .run = run, .release = release, .close = close_backend

#else

static inline bool gpu_absent(GError **error)
{
    return error_fail(error,
                      "no usable NVIDIA GPU: this gpudse was built without the CUDA toolkit. "
                      "Install CUDA 12.6 or later with NVRTC and CUPTI, and configure with "
                      "--with-cuda=DIR");
}

static inline void *open_absent(G_GNUC_UNUSED const Space *space,
                                G_GNUC_UNUSED const BackendOptions *options,
                                G_GNUC_UNUSED BackendInfo *info, GError **error)
{
    gpu_absent(error);
    return NULL;
}

#define GPU_BACKEND_CALLS .open = open_absent

#endif
