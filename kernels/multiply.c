/* The public calls for batches and stacks. */
#include "arguments.h"
#include "dispatch.h"
#include "failure.h"

static gpusmm_status launch(const SmmProblem *problem, const SmmCall *call, gpusmm_stream stream)
{
    int alignment = problem->pointers ? (int)sizeof(void *) : smm_element_bytes(problem->precision);
    SmmSlot *slot;
    gpusmm_status status = smm_check_matrices(call->a, call->b, call->c, alignment);
    if (status || (status = smm_dispatch(problem, &slot)))
        return status;
    status = smm_driver_check(smm_kernel_launch(&slot->kernel, call, stream), "launching a kernel");
    if (!status)
        smm_log_count(&slot->tally, call->count);
    return status;
}

/* The driver would otherwise load the code into this context only at the first launch. */
static gpusmm_status prepare(const SmmProblem *problem)
{
    if (!problem->m || !problem->n || !problem->k)
        return GPUSMM_OK;
    SmmSlot *slot;
    gpusmm_status status = smm_dispatch(problem, &slot);
    if (status)
        return status;
    CUfunction function;
    return smm_driver_check(smm_driver()->cuKernelGetFunction(&function, slot->kernel.handle),
                            "loading a kernel");
}

static gpusmm_status read_transpose(char letter, gpusmm_precision precision, bool *transpose,
                                    bool *conjugate)
{
    bool adjoint = letter == 'C' || letter == 'c';
    *transpose = letter != 'N' && letter != 'n';
    *conjugate = adjoint && smm_precisions[precision].parts == 2;
    if (*transpose && !adjoint && letter != 'T' && letter != 't')
        return smm_fail(GPUSMM_BAD_ARGUMENT, "a transpose is 'N', 'T' or 'C', not character %d",
                        letter);
    return GPUSMM_OK;
}

static gpusmm_status read_leading(const char *name, int leading, int rows, bool *gaps)
{
    *gaps |= leading > rows;
    if (leading < smm_max(rows, 1))
        return smm_fail(GPUSMM_BAD_ARGUMENT, "%s is %d, but must be at least %d", name, leading,
                        smm_max(rows, 1));
    return GPUSMM_OK;
}

/* Check a batch's arguments, and complete PROBLEM from them. */
static gpusmm_status describe_batch(char transpose_a, char transpose_b, const SmmCall *call,
                                    SmmProblem *p)
{
    p->operation = SMM_BATCHED;
    if (smm_check_precision(p->precision) || smm_check_sizes(p->m, p->n, p->k, call->count) ||
        read_transpose(transpose_a, p->precision, &p->transpose_a, &p->conjugate_a) ||
        read_transpose(transpose_b, p->precision, &p->transpose_b, &p->conjugate_b) ||
        read_leading("lda", call->lda, p->transpose_a ? p->k : p->m, &p->gaps) ||
        read_leading("ldb", call->ldb, p->transpose_b ? p->n : p->k, &p->gaps) ||
        read_leading("ldc", call->ldc, p->m, &p->gaps))
        return GPUSMM_BAD_ARGUMENT;
    if (!p->pointers && call->stride_c == 0 && call->count > 1 && p->m && p->n)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "stride_c is 0, but the matrices of C must not "
                                             "overlap; a stack adds many products into one");
    return GPUSMM_OK;
}

static gpusmm_status batched(gpusmm_stream stream, char transpose_a, char transpose_b,
                             SmmProblem problem, SmmCall call)
{
    gpusmm_status status = describe_batch(transpose_a, transpose_b, &call, &problem);
    if (status || !problem.m || !problem.n || !call.count)
        return status;
    /* With an alpha of 0 any kernel of this m and n only scales C. */
    if (problem.k == 0 || (call.alpha == 0 && call.alpha_imaginary == 0)) {
        problem.k = smm_max(problem.k, 1);
        call.alpha = call.alpha_imaginary = 0;
        call.a = call.b = call.c;
    }
    return launch(&problem, &call, stream);
}

static gpusmm_status prepare_batch(char transpose_a, char transpose_b, SmmProblem problem,
                                   SmmCall call)
{
    gpusmm_status status = describe_batch(transpose_a, transpose_b, &call, &problem);
    problem.k = smm_max(problem.k, 1);
    return status ? status : prepare(&problem);
}

static double part_of(const void *number, gpusmm_precision precision, int part)
{
    if (smm_precisions[precision].real_bytes == sizeof(float))
        return ((const float *)number)[part];
    return ((const double *)number)[part];
}

static gpusmm_status complex_batched(gpusmm_stream stream, char transpose_a, char transpose_b,
                                     const void *alpha, const void *beta, SmmProblem problem,
                                     SmmCall call)
{
    if (!alpha || !beta)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "%s is NULL", alpha ? "beta" : "alpha");
    call.alpha = part_of(alpha, problem.precision, 0);
    call.alpha_imaginary = part_of(alpha, problem.precision, 1);
    call.beta = part_of(beta, problem.precision, 0);
    call.beta_imaginary = part_of(beta, problem.precision, 1);
    return batched(stream, transpose_a, transpose_b, problem, call);
}

/* Check a stack's arguments, and complete PROBLEM from them. */
static gpusmm_status describe_stack(char transpose_b, int count, SmmProblem *p)
{
    bool transposed;
    if (smm_check_precision(p->precision) || smm_check_sizes(p->m, p->n, p->k, count) ||
        read_transpose(transpose_b, p->precision, &transposed, &p->conjugate_b))
        return GPUSMM_BAD_ARGUMENT;
    p->operation = SMM_STACK;
    p->plain_b = !transposed;
    return GPUSMM_OK;
}

/* The arguments of the functions below, by their names. */
#define SHAPE(type) .precision = (type), .m = m, .n = n, .k = k
#define MATRICES .a = a, .b = b, .c = (void *)c, .count = count
#define LEADING .lda = lda, .ldb = ldb, .ldc = ldc
#define GEMM MATRICES, LEADING, .alpha = alpha, .beta = beta
#define STRIDES .stride_a = stride_a, .stride_b = stride_b, .stride_c = stride_c

gpusmm_status gpusmm_dgemm_strided(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                   int n, int k, double alpha, const double *a, int lda,
                                   int64_t stride_a, const double *b, int ldb, int64_t stride_b,
                                   double beta, double *c, int ldc, int64_t stride_c, int count)
{
    return batched(stream, transpose_a, transpose_b, (SmmProblem){SHAPE(GPUSMM_F64)},
                   (SmmCall){GEMM, STRIDES});
}

gpusmm_status gpusmm_sgemm_strided(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                   int n, int k, float alpha, const float *a, int lda,
                                   int64_t stride_a, const float *b, int ldb, int64_t stride_b,
                                   float beta, float *c, int ldc, int64_t stride_c, int count)
{
    return batched(stream, transpose_a, transpose_b, (SmmProblem){SHAPE(GPUSMM_F32)},
                   (SmmCall){GEMM, STRIDES});
}

gpusmm_status gpusmm_zgemm_strided(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                   int n, int k, const void *alpha, const void *a, int lda,
                                   int64_t stride_a, const void *b, int ldb, int64_t stride_b,
                                   const void *beta, void *c, int ldc, int64_t stride_c, int count)
{
    return complex_batched(stream, transpose_a, transpose_b, alpha, beta,
                           (SmmProblem){SHAPE(GPUSMM_COMPLEX_F64)},
                           (SmmCall){MATRICES, LEADING, STRIDES});
}

gpusmm_status gpusmm_cgemm_strided(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                   int n, int k, const void *alpha, const void *a, int lda,
                                   int64_t stride_a, const void *b, int ldb, int64_t stride_b,
                                   const void *beta, void *c, int ldc, int64_t stride_c, int count)
{
    return complex_batched(stream, transpose_a, transpose_b, alpha, beta,
                           (SmmProblem){SHAPE(GPUSMM_COMPLEX_F32)},
                           (SmmCall){MATRICES, LEADING, STRIDES});
}

gpusmm_status gpusmm_dgemm_pointers(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                    int n, int k, double alpha, const double *const *a, int lda,
                                    const double *const *b, int ldb, double beta, double *const *c,
                                    int ldc, int count)
{
    return batched(stream, transpose_a, transpose_b,
                   (SmmProblem){SHAPE(GPUSMM_F64), .pointers = true}, (SmmCall){GEMM});
}

gpusmm_status gpusmm_sgemm_pointers(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                    int n, int k, float alpha, const float *const *a, int lda,
                                    const float *const *b, int ldb, float beta, float *const *c,
                                    int ldc, int count)
{
    return batched(stream, transpose_a, transpose_b,
                   (SmmProblem){SHAPE(GPUSMM_F32), .pointers = true}, (SmmCall){GEMM});
}

gpusmm_status gpusmm_zgemm_pointers(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                    int n, int k, const void *alpha, const void *a, int lda,
                                    const void *b, int ldb, const void *beta, const void *c,
                                    int ldc, int count)
{
    return complex_batched(stream, transpose_a, transpose_b, alpha, beta,
                           (SmmProblem){SHAPE(GPUSMM_COMPLEX_F64), .pointers = true},
                           (SmmCall){MATRICES, LEADING});
}

gpusmm_status gpusmm_cgemm_pointers(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                    int n, int k, const void *alpha, const void *a, int lda,
                                    const void *b, int ldb, const void *beta, const void *c,
                                    int ldc, int count)
{
    return complex_batched(stream, transpose_a, transpose_b, alpha, beta,
                           (SmmProblem){SHAPE(GPUSMM_COMPLEX_F32), .pointers = true},
                           (SmmCall){MATRICES, LEADING});
}

gpusmm_status gpusmm_run_stack(gpusmm_stream stream, gpusmm_precision precision, char transpose_b,
                               int m, int n, int k, const int32_t *entries, int count, int base,
                               const void *a, const void *b, void *c)
{
    SmmProblem problem = {SHAPE(precision)};
    if (describe_stack(transpose_b, count, &problem) || smm_check_base(base))
        return GPUSMM_BAD_ARGUMENT;
    if (!m || !n || !k || !count)
        return GPUSMM_OK;
    if (!entries)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "entries is NULL");
    return launch(&problem, &(SmmCall){MATRICES, .entries = entries, .base = base}, stream);
}

gpusmm_status gpusmm_dstack(gpusmm_stream stream, int m, int n, int k, const int32_t *entries,
                            int count, int base, const double *a, const double *b, double *c)
{
    return gpusmm_run_stack(stream, GPUSMM_F64, 'T', m, n, k, entries, count, base, a, b, c);
}

gpusmm_status gpusmm_sstack(gpusmm_stream stream, int m, int n, int k, const int32_t *entries,
                            int count, int base, const float *a, const float *b, float *c)
{
    return gpusmm_run_stack(stream, GPUSMM_F32, 'T', m, n, k, entries, count, base, a, b, c);
}

gpusmm_status gpusmm_zstack(gpusmm_stream stream, int m, int n, int k, const int32_t *entries,
                            int count, int base, const void *a, const void *b, void *c)
{
    return gpusmm_run_stack(stream, GPUSMM_COMPLEX_F64, 'T', m, n, k, entries, count, base, a, b,
                            c);
}

gpusmm_status gpusmm_cstack(gpusmm_stream stream, int m, int n, int k, const int32_t *entries,
                            int count, int base, const void *a, const void *b, void *c)
{
    return gpusmm_run_stack(stream, GPUSMM_COMPLEX_F32, 'T', m, n, k, entries, count, base, a, b,
                            c);
}

gpusmm_status gpusmm_prepare_stack(gpusmm_precision precision, char transpose_b, int m, int n,
                                   int k)
{
    SmmProblem problem = {SHAPE(precision)};
    gpusmm_status status = describe_stack(transpose_b, 0, &problem);
    return status ? status : prepare(&problem);
}

gpusmm_status gpusmm_prepare_strided(gpusmm_precision precision, char transpose_a, char transpose_b,
                                     int m, int n, int k, int lda, int ldb, int ldc)
{
    return prepare_batch(transpose_a, transpose_b, (SmmProblem){SHAPE(precision)},
                         (SmmCall){LEADING});
}

gpusmm_status gpusmm_prepare_pointers(gpusmm_precision precision, char transpose_a,
                                      char transpose_b, int m, int n, int k, int lda, int ldb,
                                      int ldc)
{
    return prepare_batch(transpose_a, transpose_b, (SmmProblem){SHAPE(precision), .pointers = true},
                         (SmmCall){LEADING});
}
