/* The kernel for a problem: chosen, compiled and loaded once, then found without a lock. */
#pragma once

#include "slots.h"

/* For the current context's device, whatever PROBLEM's capability says; its sizes are in range.
 * *SLOT is ready, and lasts as long as the process. */
gpusmm_status smm_dispatch(const SmmProblem *problem, SmmSlot **slot);
