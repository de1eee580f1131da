/* What the smm and cuda back ends share: a GPU with its timer, monitor and counters, and the steps
 * that turn a kernel into a run. A back end calls harness_begin(), loads its kernel, calls
 * variant_configure(), checks the kernel's output and calls harness_measure(). */
#pragma once

#include "backends/cuda/variant.h"
#include "backends/kernel/failure.h"

typedef struct Harness Harness;

/* Open the GPU and fill INFO. Its fingerprint ends with the back end's own FINGERPRINT. */
Harness *harness_open(const Space *space, const TimingSettings *settings,
                      const BackendOptions *options, const char *fingerprint, BackendInfo *info,
                      GError **error);
void harness_close(Harness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Harness, harness_close)

Gpu *harness_gpu(const Harness *harness);

/* Warm the GPU up and look for drift, if either is due, and switch to the SMs that KNOBS ask for.
 */
bool harness_begin(Harness *harness, const Knobs *knobs, GError **error);

/* Time WORK, which launches VARIANT for POINT, and add the metrics and flags to OUTCOME. */
bool harness_measure(Harness *harness, const Value *point, const Variant *variant, Work work,
                     Outcome *outcome, GError **error);
