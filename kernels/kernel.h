/* From a configuration to a launch. The library and the tuner both go this way, so that what is
 * measured is what ships. Failures leave their cause in gpusmm_last_error(). */
#pragma once

#include "compiler.h"
#include "device/call.h"
#include "driver.h"
#include "geometry.h"

#define SMM_KERNEL_SYMBOL "gpusmm_kernel"

/* Needs no device and uses no cache; several threads may call it at once. An invalid configuration
 * is GPUSMM_BAD_ARGUMENT. Whatever the result, release BINARY with smm_binary_clear(). */
gpusmm_status smm_kernel_compile(const SmmProblem *problem, const SmmConfig *config,
                                 SmmBinary *binary);

/* A hash of the kernels' source, which changes whenever they do. */
uint64_t smm_source_hash(void);

typedef struct {
    CUlibrary library;
    CUkernel handle; /* launches in any context on the device, green ones too */
    SmmConfig config;
    SmmGeometry geometry;
    int shared_bytes;    /* dynamic; an experiment may raise it, to limit the resident blocks */
    int multiprocessors; /* that a launch should fill; an experiment may lower it */
} SmmKernel;

/* Load BINARY, compiled from PROBLEM and CONFIG, on the current context's device.
 * On success, release KERNEL with smm_kernel_unload(). */
gpusmm_status smm_kernel_load(const SmmProblem *problem, const SmmConfig *config,
                              const SmmBinary *binary, SmmKernel *kernel);
void smm_kernel_unload(SmmKernel *kernel);

/* Load the kernel from the disk cache, or else compile it and keep it there. */
gpusmm_status smm_kernel_obtain(const SmmProblem *problem, const SmmConfig *config,
                                SmmKernel *kernel);

/* Queue one launch, with a CALL->count above 0, and return the driver's verdict. */
CUresult smm_kernel_launch(const SmmKernel *kernel, const SmmCall *call, CUstream stream);
