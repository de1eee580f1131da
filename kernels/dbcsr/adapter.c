#include "dbcsr/adapter.h"

#include <stdatomic.h>
#include <stdio.h>

#include "gpusmm.h"

#define UNUSED __attribute__((unused))

/* NULL in a program without an OpenMP runtime. */
extern int omp_get_num_threads(void) __attribute__((weak));

int libsmm_acc_init(void)
{
    return 0;
}

int libsmm_acc_finalize(void)
{
    return 0;
}

/* libgpusmm is safe with threads either way. */
int libsmm_acc_is_thread_safe(void)
{
    return omp_get_num_threads != NULL;
}

int libsmm_acc_transpose(UNUSED const int *offsets, UNUSED int first, UNUSED int count,
                         UNUSED void *blocks, UNUSED int type, UNUSED int rows, UNUSED int columns,
                         UNUSED int size_limit, UNUSED void *stream)
{
    return 0;
}

/* The product will be right but slow, so say why, once. */
static int give_back(void)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&said))
        fprintf(stderr, "gpusmm: a stack goes back to DBCSR for the CPU, and more may follow: %s\n",
                gpusmm_last_error());
    return STACK_NO_KERNEL;
}

int libsmm_acc_process(UNUSED const int *host_stack, const int *device_stack, int count, int type,
                       const void *a, const void *b, void *c, int m, int n, int k,
                       UNUSED int size_limit, int uniform, void *stack_stream,
                       UNUSED void *c_stream)
{
    static const struct {
        int type;
        gpusmm_precision precision;
    } types[] = {{DBCSR_REAL_8, GPUSMM_F64},
                 {DBCSR_REAL_4, GPUSMM_F32},
                 {DBCSR_COMPLEX_8, GPUSMM_COMPLEX_F64},
                 {DBCSR_COMPLEX_4, GPUSMM_COMPLEX_F32}};
    if (uniform != 1)
        return STACK_MIXED;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].type == type)
            return gpusmm_run_stack(*(gpusmm_stream *)stack_stream, types[i].precision, 'N', m, n,
                                    k, device_stack, count, 1, a, b, c) == GPUSMM_OK
                       ? STACK_QUEUED
                       : give_back();
    return STACK_UNKNOWN_TYPE;
}
