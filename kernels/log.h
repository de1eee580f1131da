/* The log of the shapes that a program calls, which GPUSMM_LOG asks for; see libgpusmm(3). */
#pragma once

#include <stdatomic.h>

#include "tuning.h"

/* What has been called of one problem since the log was last written. Starts as zeros. */
typedef struct SmmTally {
    struct SmmTally *next;
    bool logged;
    SmmProblem problem;
    atomic_ullong calls, products;
} SmmTally;

/* Call once, before TALLY is used. It must last as long as the process. */
void smm_log_add(SmmTally *tally, const SmmProblem *problem);

/* Count one call. It takes no lock, except on the few calls that write the log. */
void smm_log_count(SmmTally *tally, int products);
