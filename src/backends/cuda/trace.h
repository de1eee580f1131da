/* Kernel times from CUPTI's Activity API. There is one trace in a process. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    uint64_t start, end; /* ns */
    uint32_t carveout;   /* the bytes of an SM that were shared memory */
} KernelRecord;

/* Record every kernel from now on. Does nothing if that is so already. */
bool trace_start(GError **error);
void trace_stop(void);

/* Stop the trace, and make later ones let kernels overlap, or not. That kind patches the kernel's
 * code, which slows one of many short blocks, so it is off at first. */
void trace_use_concurrent(bool concurrent);

/* The KernelRecords since the last call, in the order they ran. The kernels must have finished. */
GArray *trace_take(GError **error);
