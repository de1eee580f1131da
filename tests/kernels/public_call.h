/* The public functions that stand for a stack or a batch. */
#pragma once

#include <complex.h>

#include "kernel.h"

/* Every spelling gets its turn. On real elements 'c' is a plain transpose. */
static inline char letter_a(const SmmProblem *p)
{
    return p->conjugate_a ? 'C' : p->transpose_a ? 'T' : 'n';
}

static inline char letter_b(const SmmProblem *p)
{
    if (smm_b_along_k(p))
        return 'N';
    return p->conjugate_b || smm_precisions[p->precision].parts == 1 ? 'c' : 't';
}

#define OPERANDS c->entries, c->count, c->base, c->a, c->b, c->c

static inline gpusmm_status call_stack(const SmmProblem *p, const SmmCall *c, CUstream stream)
{
    if (p->plain_b || p->conjugate_b)
        return gpusmm_run_stack(stream, p->precision, letter_b(p), p->m, p->n, p->k, OPERANDS);
    switch (p->precision) {
    case GPUSMM_F64:
        return gpusmm_dstack(stream, p->m, p->n, p->k, OPERANDS);
    case GPUSMM_F32:
        return gpusmm_sstack(stream, p->m, p->n, p->k, OPERANDS);
    case GPUSMM_COMPLEX_F64:
        return gpusmm_zstack(stream, p->m, p->n, p->k, OPERANDS);
    default:
        return gpusmm_cstack(stream, p->m, p->n, p->k, OPERANDS);
    }
}

#define GEMM(name, alpha, beta)                                                                    \
    (p->pointers ? name##_pointers(stream, letter_a(p), letter_b(p), p->m, p->n, p->k, alpha,      \
                                   c->a, c->lda, c->b, c->ldb, beta, c->c, c->ldc, c->count)       \
                 : name##_strided(stream, letter_a(p), letter_b(p), p->m, p->n, p->k, alpha, c->a, \
                                  c->lda, c->stride_a, c->b, c->ldb, c->stride_b, beta, c->c,      \
                                  c->ldc, c->stride_c, c->count))

static inline gpusmm_status public_call(const SmmProblem *p, const SmmCall *c, CUstream stream)
{
    if (p->operation == SMM_STACK)
        return call_stack(p, c, stream);
    const double complex wide[] = {c->alpha + I * c->alpha_imaginary,
                                   c->beta + I * c->beta_imaginary};
    const float complex narrow[] = {(float complex)wide[0], (float complex)wide[1]};
    switch (p->precision) {
    case GPUSMM_F64:
        return GEMM(gpusmm_dgemm, c->alpha, c->beta);
    case GPUSMM_F32:
        return GEMM(gpusmm_sgemm, (float)c->alpha, (float)c->beta);
    case GPUSMM_COMPLEX_F64:
        return GEMM(gpusmm_zgemm, wide, wide + 1);
    default:
        return GEMM(gpusmm_cgemm, narrow, narrow + 1);
    }
}

static inline gpusmm_status public_prepare(const SmmProblem *p, const SmmCall *c)
{
    if (p->operation == SMM_STACK)
        return gpusmm_prepare_stack(p->precision, letter_b(p), p->m, p->n, p->k);
    return (p->pointers ? gpusmm_prepare_pointers : gpusmm_prepare_strided)(
        p->precision, letter_a(p), letter_b(p), p->m, p->n, p->k, c->lda, c->ldb, c->ldc);
}
