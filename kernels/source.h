/* The kernels' source, specialised for one problem and configuration. */
#pragma once

#include "compiler.h"
#include "tuning.h"

enum { SMM_MAX_DEFINES = 48, SMM_DEFINE_LENGTH = 32 };

/* SOURCE points into the rest, so this is never copied. */
typedef struct {
    SmmSource source;
    const char *options[SMM_MAX_DEFINES + 1];
    char defines[SMM_MAX_DEFINES][SMM_DEFINE_LENGTH];
} SmmKernelSource;

/* An invalid configuration is GPUSMM_BAD_ARGUMENT. */
gpusmm_status smm_kernel_source(const SmmProblem *problem, const SmmConfig *config,
                                SmmKernelSource *kernel);
