/* A user's kernel at one point: compiled, then loaded. */
#pragma once

#include "backends/cuda/cuda_section.h"
#include "backends/cuda/variant.h"

typedef struct {
    Value *point;
    SmmBinary binary; /* its symbols are the kernel, then the arguments that are not passed */
    Variant variant;
    CUlibrary library; /* while it is loaded */
    Launch *launch;    /* likewise */
} Program;

/* Compile the kernel for POINT, and add the compiler's log to LOG. Uses no device, and any thread
 * may call it. Every error is the point's. */
Program *program_build(const CudaSection *section, const GpuInfo *gpu, const Value *point,
                       GString *log, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Make PROGRAM ready to launch on the current SMs. Unload it even on failure. */
bool program_load(Program *program, const CudaSection *section, const Gpu *gpu, GError **error);
void program_unload(Program *program);
