/* libgpusmm_dbcsr: the five functions by which DBCSR calls its libsmm_acc, served by libgpusmm.
 * DBCSR declares them itself, so this header is not installed. See docs/dbcsr.md. */
#pragma once

/* DBCSR's numbers for the types of element. */
enum { DBCSR_REAL_4 = 1, DBCSR_REAL_8 = 3, DBCSR_COMPLEX_4 = 5, DBCSR_COMPLEX_8 = 7 };

/* DBCSR takes any result from 0 up for a stack that was queued, and multiplies on the CPU after a
 * negative one. */
enum { STACK_QUEUED = 0, STACK_MIXED = -1, STACK_UNKNOWN_TYPE = -10, STACK_NO_KERNEL = -20 };

int libsmm_acc_init(void);
int libsmm_acc_finalize(void);

/* DBCSR stops unless this says whether it was itself built with OpenMP. */
int libsmm_acc_is_thread_safe(void);

/* Does nothing: libsmm_acc_process() takes B as DBCSR stores it. */
int libsmm_acc_transpose(const int *offsets, int first, int count, void *blocks, int type, int rows,
                         int columns, int size_limit, void *stream);

/* Queue C += A B for the COUNT triples of 1-based offsets in DEVICE_STACK, if UNIFORM says that all
 * are m x n x k. The streams are pointers to their handles. */
int libsmm_acc_process(const int *host_stack, const int *device_stack, int count, int type,
                       const void *a, const void *b, void *c, int m, int n, int k, int size_limit,
                       int uniform, void *stack_stream, void *c_stream);
