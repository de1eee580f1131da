/* The data that libgpusmm's kernels are checked and timed on. gpudse-smm(5) describes it. */
#pragma once

#include "backends/cuda/gpu.h"
#include "device/call.h"
#include "tuning.h"

typedef struct SmmWorkload SmmWorkload;

/* COUNT products a launch, or 0 for the usual number. GPU is borrowed. */
SmmWorkload *smm_workload_new(Gpu *gpu, SmmOperation operation, int count);
void smm_workload_free(SmmWorkload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SmmWorkload, smm_workload_free)

/* Lay the data out for PROBLEM, with C as it is before any launch. The result lasts until the next
 * call. Buffers are kept from shape to shape, and the reference until the shape changes. */
const SmmCall *smm_workload_prepare(SmmWorkload *workload, const SmmProblem *problem,
                                    GError **error);

/* Check C after exactly one launch. A difference is a wrong result. */
bool smm_workload_verify(SmmWorkload *workload, GError **error);

/* What a launch must do at the least: each block that it uses is read once, and C's written once.
 */
double smm_workload_flops(const SmmWorkload *workload);
double smm_workload_bytes(const SmmWorkload *workload);
