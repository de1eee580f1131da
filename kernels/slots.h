/* A place for the kernel of each problem and device, found without a lock. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "kernel.h"
#include "log.h"

typedef struct SmmSlot {
    struct SmmSlot *next;
    uint64_t key;
    CUdevice device;
    unsigned edition; /* of the catalogue */
    atomic_bool ready;
    pthread_mutex_t preparing; /* different kernels compile side by side */
    SmmKernel kernel;
    SmmTally tally;
} SmmSlot;

/* A new slot is not ready; NULL if memory ran out. Slots are never freed, since a stream or a graph
 * may still hold their kernels. */
SmmSlot *smm_slot(const SmmProblem *problem, CUdevice device);
