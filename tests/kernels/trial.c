#include "trial.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "hash.h"
#include "public_call.h"

#define CALLS(X)                                                                                   \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuCtxSetCurrent)                                                                             \
    X(cuCtxSynchronize)                                                                            \
    X(cuStreamCreate)                                                                              \
    X(cuStreamDestroy)                                                                             \
    X(cuStreamBeginCapture)                                                                        \
    X(cuStreamEndCapture)                                                                          \
    X(cuGraphGetNodes)                                                                             \
    X(cuGraphDestroy)                                                                              \
    X(cuMemcpyDtoH)

static struct {
    CALLS(SMM_CALL_FIELD)
} cuda;

static const double untouched = 1234.5; /* between the blocks of C */
static const size_t far_elements = (1U << 29) + 1;

/* The host's copy is always double complex, and leaves out the FAR elements after each block. */
typedef struct {
    const SmmPrecision *precision;
    int ld, blocks, bytes;
    size_t first, stride, far, size;
    double complex *values;
    CUdeviceptr device, pointers;
} Operand;

struct Trial {
    SmmProblem problem;
    Operand a, b, c;
    GArray *products; /* Product */
    GArray *entries;  /* int32_t */
    double complex *expected;
    double *tolerance;
    SmmCall call;
};

typedef struct {
    int a, b, c;
} Product;

static void must(CUresult result)
{
    if (smm_driver_check(result, "setting up a trial"))
        g_error("%s", gpusmm_last_error());
}

static void load_calls(void)
{
    static const char *const names[] = {CALLS(SMM_CALL_NAME) NULL};
    static gsize loaded;
    if (!g_once_init_enter(&loaded))
        return;
    if (!smm_driver() || !smm_load_calls(SMM_DRIVER_SONAME, names, &cuda)) {
        fprintf(stderr, "%s\n", gpusmm_last_error());
        exit(EXIT_FAILURE);
    }
    g_once_init_leave(&loaded, 1);
}

int trial_open_device(void)
{
    load_calls();
    CUcontext context;
    must(cuda.cuDevicePrimaryCtxRetain(&context, 0));
    must(cuda.cuCtxSetCurrent(context));
    int capability;
    if (smm_device_capability(0, &capability))
        g_error("%s", gpusmm_last_error());
    return capability;
}

static CUdeviceptr upload(const void *bytes, size_t size)
{
    CUdeviceptr device;
    must(smm_driver()->cuMemAlloc(&device, size));
    must(smm_driver()->cuMemcpyHtoD(device, bytes, size));
    return device;
}

bool trial_far_fits(const SmmProblem *problem)
{
    const size_t blocks = 64 << 20; /* room for the blocks themselves */
    CUdeviceptr all;
    if (smm_driver()->cuMemAlloc(&all,
                                 3 * far_elements * smm_element_bytes(problem->precision) + blocks))
        return false;
    must(smm_driver()->cuMemFree(all));
    return true;
}

static size_t device_offset(const Operand *operand, int block)
{
    return operand->first + block * (operand->stride + operand->far);
}

/* Copy IMAGE, the host's layout in the device's precision, to or from the device. */
static void transfer(const Operand *operand, char *image, bool to_device)
{
    size_t cut = operand->far ? MIN(operand->size, operand->first + operand->stride) : 0;
    const size_t bounds[] = {0, cut, operand->size};
    for (int i = 0; i < 2; i++) {
        char *host = image + bounds[i] * operand->bytes;
        CUdeviceptr device = operand->device + (bounds[i] + i * operand->far) * operand->bytes;
        size_t size = (bounds[i + 1] - bounds[i]) * operand->bytes;
        if (size)
            must(to_device ? smm_driver()->cuMemcpyHtoD(device, host, size)
                           : cuda.cuMemcpyDtoH(host, device, size));
    }
}

static double complex decode(const Operand *operand, const void *image, size_t i)
{
    double parts[2] = {0};
    for (int j = 0, count = operand->precision->parts; j < count; j++)
        parts[j] = operand->precision->real_bytes == sizeof(float)
                       ? ((const float *)image)[i * count + j]
                       : ((const double *)image)[i * count + j];
    return parts[0] + I * parts[1];
}

static void encode(const Operand *operand, void *image, size_t i, double complex value)
{
    for (int j = 0, count = operand->precision->parts; j < count; j++) {
        double part = j ? cimag(value) : creal(value);
        if (operand->precision->real_bytes == sizeof(float))
            ((float *)image)[i * count + j] = (float)part;
        else
            ((double *)image)[i * count + j] = part;
    }
}

/* The values are rounded to what the device gets. */
static void send(const Operand *operand)
{
    g_autofree char *image = g_malloc_n(operand->size, operand->bytes);
    for (size_t i = 0; i < operand->size; i++)
        encode(operand, image, i, operand->values[i]);
    transfer(operand, image, true);
    for (size_t i = 0; i < operand->size; i++)
        operand->values[i] = decode(operand, image, i);
}

static double complex *element(const Operand *operand, int block, int row, int column)
{
    return operand->values + operand->first + block * operand->stride + row +
           (size_t)column * operand->ld;
}

/* UNREAD blocks hold NaN, and BETWEEN fills the rest. */
static Operand make_operand(const SmmProblem *problem, const TrialOptions *options, GRand *random,
                            int rows, int columns, int blocks, bool unread, double between)
{
    Operand operand = {.precision = &smm_precisions[problem->precision],
                       .ld = rows + (problem->gaps ? g_rand_int_range(random, 1, 5) : 0),
                       .blocks = blocks,
                       .bytes = smm_element_bytes(problem->precision),
                       .first = !options->aligned,
                       .far = options->far ? far_elements : 0};
    operand.stride = ((size_t)operand.ld * columns + !options->aligned) | !options->aligned;
    operand.size =
        operand.first + (blocks - 1) * operand.stride + (columns - 1) * operand.ld + rows;
    operand.values = g_new(double complex, operand.size);
    for (size_t i = 0; i < operand.size; i++)
        operand.values[i] = between;
    g_autofree CUdeviceptr *pointers = g_new(CUdeviceptr, blocks);
    must(smm_driver()->cuMemAlloc(&operand.device, (operand.size + operand.far) * operand.bytes));
    for (int block = 0; block < blocks; block++) {
        pointers[blocks - 1 - block] =
            operand.device + device_offset(&operand, block) * operand.bytes;
        for (int i = 0; i < rows * columns; i++) {
            double complex value = unread ? NAN : g_rand_double_range(random, -1, 1);
            if (operand.precision->parts == 2)
                value += I * g_rand_double_range(random, -1, 1);
            *element(&operand, block, i % rows, i / rows) = value;
        }
    }
    operand.pointers = upload(pointers, blocks * sizeof *pointers);
    send(&operand);
    return operand;
}

static int by_c(const void *left, const void *right)
{
    return ((const Product *)left)->c - ((const Product *)right)->c;
}

/* One block in five is missing from a sparse matrix. */
static bool absent(int block, guint32 seed)
{
    return smm_hash_word(seed, block) % 5 == 0;
}

/* Fill PRODUCTS and return how many blocks of each operand they draw on. */
static Product choose_products(const SmmProblem *problem, const TrialOptions *options,
                               GRand *random, GArray *products)
{
    int count = options->count;
    int side = options->grid;
    Product blocks = side ? (Product){side * side, side * side, side * side}
                     : problem->operation == SMM_BATCHED || options->far
                         ? (Product){count, count, count}
                         : (Product){count / 2 + 1, count / 2 + 1, count / 5 + 1};
    for (int i = 0; i < side * side * side; i++) {
        int row = i % side, column = i / side % side, inner = i / side / side;
        Product product = {row + side * inner, column + side * inner, row + side * column};
        if (absent(product.a, options->seed) || absent(product.b, ~options->seed))
            continue;
        g_array_append_val(products, product);
    }
    for (int i = 0; i < count && !side; i++) {
        Product product = {i, i, i};
        if (problem->operation != SMM_BATCHED && !options->far)
            product = (Product){g_rand_int_range(random, 0, blocks.a),
                                g_rand_int_range(random, 0, blocks.b),
                                g_rand_int_range(random, 0, blocks.c)};
        g_array_append_val(products, product);
    }
    if (options->sorted)
        g_array_sort(products, by_c);
    return blocks;
}

/* Each rounding of a sum costs at most an epsilon of the terms' magnitudes so far. */
static void add_product(Trial *trial, const Product *product, double complex alpha,
                        double complex beta)
{
    const SmmProblem *problem = &trial->problem;
    double epsilon = trial->c.precision->epsilon * trial->c.precision->parts;
    for (int i = 0; i < problem->m * problem->n; i++) {
        int row = i % problem->m, column = i / problem->m;
        size_t at = element(&trial->c, product->c, row, column) - trial->c.values;
        double complex sum = beta == 0 ? 0 : beta * trial->expected[at];
        double magnitude = cabs(sum);
        for (int k = 0; k < problem->k && alpha != 0; k++) {
            double complex a = *(smm_a_along_k(problem) ? element(&trial->a, product->a, k, row)
                                                        : element(&trial->a, product->a, row, k));
            double complex b =
                *(smm_b_along_k(problem) ? element(&trial->b, product->b, k, column)
                                         : element(&trial->b, product->b, column, k));
            double complex term =
                alpha * (problem->conjugate_a ? conj(a) : a) * (problem->conjugate_b ? conj(b) : b);
            sum += term;
            magnitude += cabs(term);
        }
        trial->expected[at] = sum;
        trial->tolerance[at] += 2 * (problem->k + 4) * epsilon * magnitude;
    }
}

static const void *address(const Trial *trial, const Operand *operand)
{
    if (trial->problem.operation != SMM_BATCHED)
        return (const void *)operand->device;
    return (const void *)(trial->problem.pointers
                              ? operand->pointers
                              : operand->device + operand->first * operand->bytes);
}

static void make_call(Trial *trial, const TrialOptions *options)
{
    for (guint i = 0; i < trial->products->len; i++) {
        const Product *product = &g_array_index(trial->products, Product, i);
        const int32_t entry[] = {options->base + (int32_t)device_offset(&trial->a, product->a),
                                 options->base + (int32_t)device_offset(&trial->b, product->b),
                                 options->base + (int32_t)device_offset(&trial->c, product->c)};
        g_array_append_vals(trial->entries, entry, 3);
    }
    trial->call = (SmmCall){
        .a = address(trial, &trial->a),
        .b = address(trial, &trial->b),
        .c = (void *)address(trial, &trial->c),
        .count = (int)trial->products->len,
        .entries = (const int *)upload(trial->entries->data, trial->entries->len * sizeof(int32_t)),
        .base = options->base,
        .lda = trial->a.ld,
        .ldb = trial->b.ld,
        .ldc = trial->c.ld,
        .stride_a = (long long)(trial->a.stride + trial->a.far),
        .stride_b = (long long)(trial->b.stride + trial->b.far),
        .stride_c = (long long)(trial->c.stride + trial->c.far),
        .alpha = creal(options->alpha),
        .beta = creal(options->beta),
        .alpha_imaginary = cimag(options->alpha),
        .beta_imaginary = cimag(options->beta)};
}

Trial *trial_new(const SmmProblem *problem, TrialOptions options)
{
    if (problem->operation != SMM_BATCHED)
        options.alpha = options.beta = 1;
    if (smm_precisions[problem->precision].parts == 1) {
        options.alpha = creal(options.alpha);
        options.beta = creal(options.beta);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(options.seed);
    Trial *trial = g_new0(Trial, 1);
    trial->problem = *problem;
    trial->products = g_array_new(FALSE, FALSE, sizeof(Product));
    trial->entries = g_array_new(FALSE, FALSE, sizeof(int32_t));
    Product blocks = choose_products(problem, &options, random, trial->products);

    int m = problem->m, n = problem->n, k = MAX(problem->k, 1);
    bool turn_a = smm_a_along_k(problem), turn_b = smm_b_along_k(problem);
    bool unread = options.alpha == 0 || problem->k == 0;
    trial->a = make_operand(problem, &options, random, turn_a ? k : m, turn_a ? m : k, blocks.a,
                            unread, NAN);
    trial->b = make_operand(problem, &options, random, turn_b ? k : n, turn_b ? n : k, blocks.b,
                            unread, NAN);
    trial->c =
        make_operand(problem, &options, random, m, n, blocks.c, options.beta == 0, untouched);

    trial->expected = g_memdup2(trial->c.values, trial->c.size * sizeof *trial->expected);
    trial->tolerance = g_new0(double, trial->c.size);
    for (guint i = 0; i < trial->products->len; i++)
        add_product(trial, &g_array_index(trial->products, Product, i), options.alpha,
                    options.beta);
    make_call(trial, &options);
    return trial;
}

void trial_free(Trial *trial)
{
    const Operand *operands[] = {&trial->a, &trial->b, &trial->c};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        smm_driver()->cuMemFree(operands[i]->device);
        smm_driver()->cuMemFree(operands[i]->pointers);
        g_free(operands[i]->values);
    }
    smm_driver()->cuMemFree((CUdeviceptr)trial->call.entries);
    g_array_unref(trial->products);
    g_array_unref(trial->entries);
    g_free(trial->expected);
    g_free(trial->tolerance);
    g_free(trial);
}

const SmmCall *trial_call(const Trial *trial)
{
    return &trial->call;
}

gpusmm_stack trial_stack(const Trial *trial)
{
    return (gpusmm_stack){trial->problem.m, trial->problem.n, trial->problem.k, trial->call.count,
                          &g_array_index(trial->entries, int32_t, 0)};
}

/* *PLAN stays NULL unless the problem is a planned one. */
static gpusmm_status make_plan(const Trial *trial, gpusmm_plan **plan)
{
    if (trial->problem.operation != SMM_PLANNED)
        return GPUSMM_OK;
    gpusmm_stack stack = trial_stack(trial);
    return gpusmm_plan_create(trial->problem.precision, &stack, 1, trial->call.base, plan);
}

static gpusmm_status call_library(const Trial *trial, const gpusmm_plan *plan, CUstream stream)
{
    const SmmCall *call = &trial->call;
    return plan ? gpusmm_plan_execute(plan, stream, call->a, call->b, call->c)
                : public_call(&trial->problem, call, stream);
}

gpusmm_status trial_run(const Trial *trial)
{
    gpusmm_plan *plan = NULL;
    gpusmm_status status = make_plan(trial, &plan);
    if (!status)
        status = call_library(trial, plan, NULL);
    if (!status && plan)
        status = smm_driver_check(cuda.cuCtxSynchronize(), "the plan faulted");
    gpusmm_plan_free(plan);
    return status;
}

bool trial_captures(const Trial *trial)
{
    gpusmm_plan *plan = NULL;
    if (make_plan(trial, &plan))
        return false;
    CUstream stream;
    CUgraph graph;
    size_t nodes;
    must(cuda.cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    must(cuda.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    gpusmm_status status = call_library(trial, plan, stream);
    must(cuda.cuStreamEndCapture(stream, &graph));
    must(cuda.cuGraphGetNodes(graph, NULL, &nodes));
    must(cuda.cuGraphDestroy(graph));
    must(cuda.cuStreamDestroy(stream));
    gpusmm_plan_free(plan);
    return !status && nodes == 1;
}

GBytes *trial_result(const Trial *trial)
{
    char *image = g_malloc_n(trial->c.size, trial->c.bytes);
    transfer(&trial->c, image, false);
    return g_bytes_new_take(image, trial->c.size * trial->c.bytes);
}

bool trial_right(const Trial *trial)
{
    if (smm_driver_check(cuda.cuCtxSynchronize(), "the kernel faulted")) {
        fprintf(stderr, "%s\n", gpusmm_last_error());
        return false;
    }
    g_autoptr(GBytes) result = trial_result(trial);
    const void *image = g_bytes_get_data(result, NULL);
    for (size_t i = 0; i < trial->c.size; i++) {
        double complex got = decode(&trial->c, image, i), expected = trial->expected[i];
        if (!(cabs(got - expected) <= trial->tolerance[i])) {
            fprintf(stderr, "wrong result: C[%zu] is %.17g%+gi, not %.17g%+gi\n", i, creal(got),
                    cimag(got), creal(expected), cimag(expected));
            return false;
        }
    }
    return true;
}

void trial_reset(const Trial *trial)
{
    send(&trial->c);
}

void trial_load_row(const SmmProblem *problem, const SmmConfig *config)
{
    g_autoptr(GString) header =
        g_string_new("table_version,operation,precision,compute_capability,m,n,k");
    g_autoptr(GString) row = g_string_new("");
    g_string_printf(row, "\n1,%s,%s,%d,%d,%d,%d", smm_operation_names[problem->operation],
                    smm_precision_names[problem->precision], problem->capability, problem->m,
                    problem->n, problem->k);
    for (int i = 0; i < SMM_PARAMETER_COUNT; i++) {
        const SmmParameter *parameter = &smm_parameters[i];
        g_string_append_printf(header, ",%s", parameter->name);
        if (parameter->labels)
            g_string_append_printf(row, ",%s", parameter->labels[config->values[i]]);
        else
            g_string_append_printf(row, ",%d", config->values[i]);
    }
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    bool loaded = g_file_set_contents(path, g_string_append(header, row->str)->str, -1, NULL) &&
                  gpusmm_load_table(path) == GPUSMM_OK;
    g_unlink(path);
    if (!loaded)
        g_error("cannot load a table: %s", gpusmm_last_error());
}
