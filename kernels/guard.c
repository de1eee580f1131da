#include "guard.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "catalogue.h"
#include "failure.h"
#include "hash.h"
#include "kernel.h"

/* Every lane of the largest instruction has elements of its own. As 16 + 8 + 4, K also takes in the
 * shallower instructions with which a kernel ends a product. */
enum { M = 16, N = 8, K = 28 };

typedef struct {
    double a[K][M], b[N][K], c[N][M];
} Product;

/* What is known of one compute capability. */
typedef struct Kind {
    struct Kind *next;
    int capability;
    bool wrong;
    bool passed[SMM_M16N8K16 + 1];
    SmmKernel kernels[SMM_M16N8K16 + 1]; /* kept: unloading one would wait for the device */
} Kind;

/* Whole numbers of 20 bits: every sum is exact in FP64, and in nothing narrower. */
static double test_value(int matrix, int i, int j)
{
    uint64_t hash = smm_hash_word(smm_hash_word(smm_hash_word(1, matrix), i), j);
    return (double)(hash >> 44) - (1 << 19);
}

static void fill(Product *product)
{
    *product = (Product){0};
    for (int k = 0; k < K; k++) {
        for (int i = 0; i < M; i++)
            product->a[k][i] = test_value(0, i, k);
        for (int j = 0; j < N; j++)
            product->b[j][k] = test_value(1, k, j);
    }
}

static bool is_right(const Product *product)
{
    for (int at = 0; at < M * N; at++) {
        double sum = 0;
        for (int k = 0; k < K; k++)
            sum += test_value(0, at % M, k) * test_value(1, k, at / M);
        if (product->c[at / M][at % M] != sum)
            return false;
    }
    return true;
}

static CUresult multiply_on(const SmmKernel *kernel, CUstream stream, CUdeviceptr memory,
                            Product *product)
{
    const SmmDriver *driver = smm_driver();
    const SmmCall call = {.a = (void *)(memory + offsetof(Product, a)),
                          .b = (void *)(memory + offsetof(Product, b)),
                          .c = (void *)(memory + offsetof(Product, c)),
                          .count = 1,
                          .alpha = 1};
    CUresult result = driver->cuMemcpyHtoDAsync(memory, product, sizeof *product, stream);
    if (!result)
        result = smm_kernel_launch(kernel, &call, stream);
    if (!result)
        result = driver->cuMemcpyDtoHAsync(product, memory, sizeof *product, stream);
    CUresult waited = driver->cuStreamSynchronize(stream);
    return result ? result : waited;
}

/* A blocking stream would wait for the default one, and so for whatever is being captured. */
static gpusmm_status multiply(const SmmKernel *kernel, Product *product)
{
    const SmmDriver *driver = smm_driver();
    CUstream stream;
    CUresult result = driver->cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
    if (!result) {
        CUdeviceptr memory;
        if (!(result = driver->cuMemAlloc(&memory, sizeof *product))) {
            result = multiply_on(kernel, stream, memory, product);
            driver->cuMemFree(memory);
        }
        driver->cuStreamDestroy(stream);
    }
    return smm_driver_check(result, "testing the tensor cores");
}

/* The kernel is an ordinary one, so the test covers the library's use of the instruction too. */
static gpusmm_status test(Kind *kind, SmmInstruction instruction)
{
    const SmmProblem problem = {SMM_BATCHED, GPUSMM_F64, M, N, K, .capability = kind->capability};
    const SmmConfig config = {.family = SMM_DIRECT,
                              .instruction = instruction,
                              .tile_m = instruction == SMM_M8N8K4 ? 2 : 1,
                              .tile_n = 1,
                              .slab = 32,
                              .stages = 1,
                              .entries = 1,
                              .registers = 128};
    SmmKernel *kernel = &kind->kernels[instruction];
    Product product;
    fill(&product);
    gpusmm_status status =
        kernel->library ? GPUSMM_OK : smm_kernel_obtain(&problem, &config, kernel);
    if (status || (status = multiply(kernel, &product)))
        return status;
    kind->passed[instruction] = is_right(&product);
    if (kind->passed[instruction])
        return GPUSMM_OK;
    kind->wrong = true;
    smm_catalogue_edition++; /* kernels that were chosen before are chosen again */
    fprintf(stderr,
            "gpusmm: the tensor-core instruction %s gave a wrong answer in a self-test at compute "
            "capability %d.%d; plain multiply-adds are used instead, which is slower. Please "
            "report this.\n",
            smm_parameters[SMM_INSTRUCTION].labels[instruction], kind->capability / 10,
            kind->capability % 10);
    return GPUSMM_OK;
}

/* NULL if memory ran out. */
static Kind *find_kind(int capability)
{
    static Kind *kinds;
    Kind *kind = kinds;
    while (kind && kind->capability != capability)
        kind = kind->next;
    if (!kind && (kind = malloc(sizeof *kind))) {
        *kind = (Kind){.next = kinds, .capability = capability};
        kinds = kind;
    }
    return kind;
}

gpusmm_status smm_guard(SmmInstruction instruction, int capability)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (instruction == SMM_FMA)
        return GPUSMM_OK;
    pthread_mutex_lock(&lock);
    Kind *kind = find_kind(capability);
    gpusmm_status status = kind ? GPUSMM_OK : smm_out_of_memory();
    if (kind && !kind->wrong && !kind->passed[instruction])
        status = test(kind, instruction);
    if (kind && kind->wrong)
        status = smm_fail(GPUSMM_CUDA_FAILED, "the tensor cores failed their self-test");
    pthread_mutex_unlock(&lock);
    return status;
}
