/* Check and time one way of multiplying, for each line "m,n,k" on standard input. Prints rows of
 * "m, n, k, ms, GFLOP/s, GB/s". The data are those that the tuner measures on. */
#include "bench.h"

#include "backends/smm/smm_workload.h"
#include "tests/kernels/public_call.h"

#include <cublas_v2.h>

/* "table" is libgpusmm's public interface, with whatever GPUSMM_TABLE names. */
static const char *const ways[] = {"table", "baseline", "cublas", NULL};
typedef enum { WAY_TABLE, WAY_BASELINE, WAY_CUBLAS } Way;

#define CUBLAS_CALLS(X)                                                                            \
    X(cublasCreate) X(cublasSetStream) X(cublasDgemmStridedBatched) X(cublasSgemmStridedBatched)

static struct {
    CUBLAS_CALLS(SMM_CALL_FIELD)
} cublas;

typedef struct {
    Way way;
    SmmProblem problem;
    const SmmCall *call;
    SmmKernel baseline;
    cublasHandle_t handle;
} Subject;

static bool cublas_check(cublasStatus_t status, GError **error)
{
    return status == CUBLAS_STATUS_SUCCESS || error_fail(error, "cuBLAS error %d", status);
}

static bool open_cublas(const Gpu *gpu, Subject *subject, GError **error)
{
    static const char *const names[] = {CUBLAS_CALLS(SMM_CALL_NAME) NULL};
    return library_load("libcublas.so." G_STRINGIFY(CUBLAS_VER_MAJOR), names, &cublas, error) &&
           cublas_check(cublas.cublasCreate(&subject->handle), error) &&
           cublas_check(cublas.cublasSetStream(subject->handle, gpu->current->stream), error);
}

static cublasStatus_t call_cublas(cublasHandle_t handle, const SmmProblem *p, const SmmCall *c)
{
    if (p->precision == GPUSMM_F64)
        return cublas.cublasDgemmStridedBatched(
            handle, CUBLAS_OP_N, CUBLAS_OP_N, p->m, p->n, p->k, &c->alpha, c->a, c->lda,
            c->stride_a, c->b, c->ldb, c->stride_b, &c->beta, c->c, c->ldc, c->stride_c, c->count);
    return cublas.cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, p->m, p->n, p->k,
                                            &(float){(float)c->alpha}, c->a, c->lda, c->stride_a,
                                            c->b, c->ldb, c->stride_b, &(float){(float)c->beta},
                                            c->c, c->ldc, c->stride_c, c->count);
}

static bool launch(Gpu *gpu, void *data, GError **error)
{
    const Subject *s = data;
    CUstream stream = gpu->current->stream;
    if (s->way == WAY_CUBLAS)
        return cublas_check(call_cublas(s->handle, &s->problem, s->call), error);
    if (s->way == WAY_BASELINE)
        return cuda_check(smm_kernel_launch(&s->baseline, s->call, stream), "launching", error);
    return library_check(public_call(&s->problem, s->call, stream), error);
}

static bool load_baseline(Subject *subject, GError **error)
{
    SmmConfig config = smm_baseline(&subject->problem);
    SmmBinary binary;
    bool loaded =
        library_check(smm_kernel_compile(&subject->problem, &config, &binary), error) &&
        library_check(smm_kernel_load(&subject->problem, &config, &binary, &subject->baseline),
                      error);
    smm_binary_clear(&binary);
    return loaded;
}

/* Stacks are timed as libsmm_acc times its own, so that the figures compare. */
static bool time_subject(Gpu *gpu, Subject *subject, double *ms, GError **error)
{
    const SmmProblem *p = &subject->problem;
    Work work = {.launch = launch, .data = subject};
    return p->operation == SMM_STACK
               ? time_in_a_row(gpu, work, MAX(3, 12500 / (p->m * p->n * p->k)), ms, error)
               : time_median(gpu, work, ms, error);
}

static bool measure_shape(Gpu *gpu, Subject *subject, SmmWorkload *workload, GError **error)
{
    const SmmProblem *p = &subject->problem;
    if (subject->way == WAY_BASELINE && !load_baseline(subject, error))
        return false;
    double ms = 0;
    bool measured = (subject->call = smm_workload_prepare(workload, p, error)) &&
                    launch(gpu, subject, error) && smm_workload_verify(workload, error) &&
                    time_subject(gpu, subject, &ms, error);
    if (subject->way == WAY_BASELINE)
        smm_kernel_unload(&subject->baseline);
    if (measured)
        printf("%d,%d,%d,%g,%g,%g\n", p->m, p->n, p->k, ms, smm_workload_flops(workload) / ms / 1e6,
               smm_workload_bytes(workload) / ms / 1e6);
    else
        g_prefix_error(error, "%dx%dx%d: ", p->m, p->n, p->k);
    return measured;
}

static bool read_shape(char *line, SmmProblem *problem, GError **error)
{
    g_auto(GStrv) sizes = g_strsplit(g_strchomp(line), ",", -1);
    if (g_strv_length(sizes) != 3)
        return error_fail(error, "'%s' is not m,n,k", line);
    return read_whole(sizes[0], 1, GPUSMM_MAX_SIZE, &problem->m, error) &&
           read_whole(sizes[1], 1, GPUSMM_MAX_SIZE, &problem->n, error) &&
           read_whole(sizes[2], 1, GPUSMM_MAX_SIZE, &problem->k, error);
}

bool measure_library(Gpu *gpu, char **arguments, GError **error)
{
    int operation = smm_name_index(smm_operation_names, arguments[0]);
    int precision = smm_name_index(smm_precision_names, arguments[1]);
    int way = smm_name_index(ways, arguments[2]), products;
    if (operation < 0 || precision < 0 || way < 0 ||
        (way == WAY_CUBLAS && (operation == SMM_STACK || smm_precisions[precision].parts > 1)))
        return error_fail(error, "there is no %s %s by %s", arguments[1], arguments[0],
                          arguments[2]);
    Subject subject = {.way = (Way)way,
                       .problem = {.operation = (SmmOperation)operation,
                                   .precision = (gpusmm_precision)precision,
                                   .capability = gpu->info.capability}};
    if (!read_whole(arguments[3], 0, G_MAXINT, &products, error) ||
        (way == WAY_CUBLAS && !open_cublas(gpu, &subject, error)))
        return false;
    g_autoptr(SmmWorkload) workload = smm_workload_new(gpu, subject.problem.operation, products);
    for (char line[64]; fgets(line, sizeof line, stdin);)
        if (!read_shape(line, &subject.problem, error) ||
            !measure_shape(gpu, &subject, workload, error))
            return false;
    return true;
}
