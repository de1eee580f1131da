/* Parallel builds for PoCL on a CPU.
 *
 * PoCL compiles under a lock, and makes a kernel's machine code only at its first launch. So other
 * processes compile each kernel and launch a little of it, which leaves both steps in PoCL's cache
 * for the worker's own build to find. They only save time: if one fails, the worker does it all. */
#pragma once

#include "backends/kernel/launch.h"
#include "backends/opencl/runtime.h"

typedef struct Precompiler Precompiler;

/* NULL if QUEUE's device has no use for one. */
Precompiler *precompiler_new(const OpenclQueue *queue);
void precompiler_free(Precompiler *precompiler);

/* Have SOURCE compiled for LAUNCH. False if the compiler refuses it, with the point's error and the
 * messages in LOG. Each thread that calls it at once gets a process. */
bool precompiler_run(Precompiler *precompiler, const KernelSection *section, const Launch *launch,
                     const char *source, const char *options, GString *log, GError **error);

/* Be such a process for the device NUMBER, until standard input ends. */
bool precompiler_serve(const char *number, GError **error);
