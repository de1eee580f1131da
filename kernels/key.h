/* A problem as one number. */
#pragma once

#include "tuning.h"

#define SMM_KEY_LAYOUT UINT64_C(127) /* the bits of the flags */

/* Distinct for all sizes up to GPUSMM_MAX_SIZE and compute capabilities below 1024. */
static inline uint64_t smm_problem_key(const SmmProblem *p)
{
    uint64_t shape = (uint64_t)p->capability << 27 | p->m << 18 | p->n << 9 | p->k;
    return shape << 11 | p->operation << 9 | p->precision << 7 | p->conjugate_a << 6 |
           p->conjugate_b << 5 | p->plain_b << 4 | p->transpose_a << 3 | p->transpose_b << 2 |
           p->pointers << 1 | p->gaps;
}
