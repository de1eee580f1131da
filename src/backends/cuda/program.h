/* A user's kernel at one point: compiled, then loaded. */
#pragma once

#include "backends/cuda/variant.h"
#include "backends/kernel/device.h"

typedef struct {
    Program base;
    SmmBinary binary; /* its symbols are the kernel, then the arguments that are not passed */
    Variant variant;
    CUlibrary library; /* while it is loaded */
} CudaProgram;

/* Compile the kernel for POINT, and add the compiler's log to LOG. Uses no device, and any thread
 * may call it. Every error is the point's. */
CudaProgram *cuda_program_build(const KernelSection *section, const GpuInfo *gpu,
                                const Value *point, GString *log, GError **error);
void cuda_program_free(CudaProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CudaProgram, cuda_program_free)

/* Make PROGRAM ready to launch on the current SMs. Unload it even on failure. */
bool cuda_program_load(CudaProgram *program, const KernelSection *section, const Gpu *gpu,
                       GError **error);
void cuda_program_unload(CudaProgram *program);
