/* libgpusmm: products of many small matrices on an NVIDIA GPU. See libgpusmm(3).
 *
 * Matrices are column-major and live in device memory. m, n and k are at most GPUSMM_MAX_SIZE.
 * Work is queued on STREAM, in the calling thread's current context, and the call returns at once.
 * The first call for a shape compiles its kernel or reads it from the disk cache; later ones only
 * launch. A CUDA graph can capture the calls; gpusmm_prepare_*() keep the compiler out of that.
 * Every function may be called from any thread. */
#ifndef GPUSMM_H
#define GPUSMM_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPUSMM_MAX_SIZE 256

typedef enum {
    GPUSMM_OK = 0,
    GPUSMM_BAD_ARGUMENT = 1,
    GPUSMM_NO_DEVICE = 2, /* no driver, no GPU, or no current context */
    GPUSMM_COMPILE_FAILED = 3,
    GPUSMM_CUDA_FAILED = 4,
    GPUSMM_BAD_TABLE = 5,
    GPUSMM_NO_MEMORY = 6
} gpusmm_status;

/* The letters d, s, z and c of the functions' names. A complex element is its real and imaginary
 * parts, aligned to their joint size, like cuDoubleComplex. Offsets and strides count elements. */
typedef enum {
    GPUSMM_F64 = 0,
    GPUSMM_F32 = 1,
    GPUSMM_COMPLEX_F64 = 2,
    GPUSMM_COMPLEX_F32 = 3
} gpusmm_precision;

/* A cudaStream_t or a CUstream; NULL is the default stream. */
typedef struct CUstream_st *gpusmm_stream;

/* Why this thread's latest failed call failed. The text is the library's, until the next call. */
const char *gpusmm_last_error(void);

/* C[i] = alpha op(A[i]) op(B[i]) + beta C[i] for i < COUNT, where A[i] = a + i stride_a, and so on.
 * op(A) is m x k and op(B) is k x n. A transpose is 'N', 'T' or 'C', in either case. C is not read
 * if beta is 0, nor A and B if alpha or k is. The C[i] must not overlap. A complex alpha or beta is
 * passed by its address in host memory. */
gpusmm_status gpusmm_dgemm_strided(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                   int n, int k, double alpha, const double *a, int lda,
                                   int64_t stride_a, const double *b, int ldb, int64_t stride_b,
                                   double beta, double *c, int ldc, int64_t stride_c, int count);
gpusmm_status gpusmm_sgemm_strided(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                   int n, int k, float alpha, const float *a, int lda,
                                   int64_t stride_a, const float *b, int ldb, int64_t stride_b,
                                   float beta, float *c, int ldc, int64_t stride_c, int count);
gpusmm_status gpusmm_zgemm_strided(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                   int n, int k, const void *alpha, const void *a, int lda,
                                   int64_t stride_a, const void *b, int ldb, int64_t stride_b,
                                   const void *beta, void *c, int ldc, int64_t stride_c, int count);
gpusmm_status gpusmm_cgemm_strided(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                   int n, int k, const void *alpha, const void *a, int lda,
                                   int64_t stride_a, const void *b, int ldb, int64_t stride_b,
                                   const void *beta, void *c, int ldc, int64_t stride_c, int count);

/* The same, where A, B and C are arrays of COUNT pointers, themselves in device memory. */
gpusmm_status gpusmm_dgemm_pointers(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                    int n, int k, double alpha, const double *const *a, int lda,
                                    const double *const *b, int ldb, double beta, double *const *c,
                                    int ldc, int count);
gpusmm_status gpusmm_sgemm_pointers(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                    int n, int k, float alpha, const float *const *a, int lda,
                                    const float *const *b, int ldb, float beta, float *const *c,
                                    int ldc, int count);
gpusmm_status gpusmm_zgemm_pointers(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                    int n, int k, const void *alpha, const void *a, int lda,
                                    const void *b, int ldb, const void *beta, const void *c,
                                    int ldc, int count);
gpusmm_status gpusmm_cgemm_pointers(gpusmm_stream stream, char transpose_a, char transpose_b, int m,
                                    int n, int k, const void *alpha, const void *a, int lda,
                                    const void *b, int ldb, const void *beta, const void *c,
                                    int ldc, int count);

/* Run a stack as DBCSR lays it out. ENTRIES, in device memory, holds COUNT triples of element
 * offsets into A, B and C, which start at BASE (0 or 1). Each means C += A B^T on packed blocks:
 * A is m x k, B is n x k and C is m x n. Any number of entries may add into one block of C, in no
 * fixed order; a stack sorted by that offset is the fastest. */
gpusmm_status gpusmm_dstack(gpusmm_stream stream, int m, int n, int k, const int32_t *entries,
                            int count, int base, const double *a, const double *b, double *c);
gpusmm_status gpusmm_sstack(gpusmm_stream stream, int m, int n, int k, const int32_t *entries,
                            int count, int base, const float *a, const float *b, float *c);
gpusmm_status gpusmm_zstack(gpusmm_stream stream, int m, int n, int k, const int32_t *entries,
                            int count, int base, const void *a, const void *b, void *c);
gpusmm_status gpusmm_cstack(gpusmm_stream stream, int m, int n, int k, const int32_t *entries,
                            int count, int base, const void *a, const void *b, void *c);

/* The same for any precision and either form of B. With a TRANSPOSE_B of 'N', B is k x n and an
 * entry means C += A B; 'T' is as above, and 'C' conjugates B as well. */
gpusmm_status gpusmm_run_stack(gpusmm_stream stream, gpusmm_precision precision, char transpose_b,
                               int m, int n, int k, const int32_t *entries, int count, int base,
                               const void *a, const void *b, void *c);

/* Compile and load the kernel that a later call with these arguments will launch, in the current
 * context. No work is queued. The dstack family has a TRANSPOSE_B of 'T'. */
gpusmm_status gpusmm_prepare_stack(gpusmm_precision precision, char transpose_b, int m, int n,
                                   int k);
gpusmm_status gpusmm_prepare_strided(gpusmm_precision precision, char transpose_a, char transpose_b,
                                     int m, int n, int k, int lda, int ldb, int ldc);
gpusmm_status gpusmm_prepare_pointers(gpusmm_precision precision, char transpose_a,
                                      char transpose_b, int m, int n, int k, int lda, int ldb,
                                      int ldc);

/* One stack of a plan. Here the entries are in host memory. */
typedef struct {
    int m, n, k;
    int count;
    const int32_t *entries;
} gpusmm_stack;

typedef struct gpusmm_plan gpusmm_plan;

/* Inspect COUNT stacks of any shapes, which are only borrowed, and compile their kernels. The plan
 * belongs to the current context; release it with gpusmm_plan_free(). On failure *PLAN is NULL. */
gpusmm_status gpusmm_plan_create(gpusmm_precision precision, const gpusmm_stack *stacks, int count,
                                 int base, gpusmm_plan **plan);

/* Run all of the plan's stacks, in one launch a shape. Equal inputs give bitwise equal results.
 * Nothing else may write to these blocks of C meanwhile. */
gpusmm_status gpusmm_plan_execute(const gpusmm_plan *plan, gpusmm_stream stream, const void *a,
                                  const void *b, void *c);

/* Accepts NULL. The plan's executions must have finished. */
void gpusmm_plan_free(gpusmm_plan *plan);

/* Add the table in the file PATH (gpusmm-table(5)). Its rows override those of the tables before
 * it, in all later calls. A file that is refused changes nothing. */
gpusmm_status gpusmm_load_table(const char *path);

#ifdef __cplusplus
}
#endif

#endif
