/* What a kernel's machine code does, estimated without compiling it. */
#pragma once

#include "geometry.h"

/* For one product. */
typedef struct {
    double multiply_adds; /* padding and idle lanes included */
    double memory_bytes;  /* that the product needs at all */
    double l2_bytes;      /* in whole sectors, with atomics twice */
    double wavefronts;    /* passes through the banks of L1 and shared memory */
    double instructions;  /* of a warp */
} SmmCounts;

/* Each team has SHARE products. */
SmmCounts smm_counts(const SmmProblem *problem, const SmmConfig *config, const SmmGeometry *g,
                     int share);

/* The registers that the assembler would give a thread if there were no cap. */
int smm_wanted_registers(const SmmProblem *problem, const SmmConfig *config, const SmmGeometry *g);
