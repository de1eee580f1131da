#include "backends/cuda/support.h"

#include "backends/kernel/contents.h"
#include "compiler.h"

static const unsigned char element_text[] = {
#include "backends/kernel/element.h.inc"
};
static const unsigned char support_text[] = {
#include "backends/cuda/support.cu.inc"
};

enum { FILL, COMPARE, SWEEP, PRODUCTS, KERNEL_COUNT };
static const char *const kernel_names[KERNEL_COUNT] = {"fill", "compare", "sweep", "products"};

enum { THREADS = 256, LINE_BYTES = 16, L2_SIZES_SWEPT = 2 };
enum { REFERENCE_ROUNDS = 96, ROUNDS_PER_MICROSECOND = 400 };

struct Support {
    CUlibrary library;
    CUkernel kernels[KERNEL_COUNT];
    Buffer lines; /* zeros, which the sweep reads */
    Buffer first; /* where the comparison leaves its result */
};

static bool load_kernels(const Gpu *gpu, struct Support *support, GError **error)
{
    g_autofree char *text = g_strconcat("#define ELEMENT_FUNCTION static __device__ inline\n",
                                        element_text, support_text, NULL);
    SmmSource source = {.name = "support.cu", .text = text, .capability = gpu->info.capability};
    SmmBinary binary;
    bool loaded = smm_compile_source(&source, &binary) == GPUSMM_OK
                      ? CUDA(error, cuLibraryLoadData, &support->library, binary.image, NULL, NULL,
                             0, NULL, NULL, 0)
                      : error_fail(error, "%s", gpusmm_last_error());
    smm_binary_clear(&binary);
    for (size_t i = 0; loaded && i < KERNEL_COUNT; i++)
        loaded = CUDA(error, cuLibraryGetKernel, &support->kernels[i], support->library,
                      kernel_names[i]);
    return loaded;
}

bool support_open(Gpu *gpu, GError **error)
{
    struct Support *support = gpu->support = g_new0(struct Support, 1);
    size_t bytes = L2_SIZES_SWEPT * (size_t)gpu->info.l2_bytes;
    return load_kernels(gpu, support, error) &&
           buffer_reserve(&support->first, sizeof(ElementBits), error) &&
           buffer_reserve(&support->lines, bytes, error) &&
           support_fill(gpu, (Array){ELEMENT_UINT64, support->lines.at, bytes / 8}, 0, 0, 0,
                        error) &&
           gpu_wait(gpu, error);
}

void support_close(Gpu *gpu)
{
    struct Support *support = gpu->support;
    if (!support)
        return;
    buffer_clear(&support->lines);
    buffer_clear(&support->first);
    if (support->library)
        cuda.cuLibraryUnload(support->library);
    g_clear_pointer(&gpu->support, g_free);
}

/* Each kernel loops over its COUNT items, so one wave of blocks is enough. */
static bool launch(const Gpu *gpu, int kernel, size_t count, void **arguments, GError **error)
{
    size_t wave = (size_t)gpu->current->sms * (gpu->info.threads_per_sm / THREADS);
    unsigned blocks = MIN((count + THREADS - 1) / THREADS, wave);
    return count == 0 ||
           CUDA(error, cuLaunchKernel, (CUfunction)gpu->support->kernels[kernel], blocks, 1, 1,
                THREADS, 1, 1, 0, gpu->current->stream, arguments, NULL);
}

bool support_fill(Gpu *gpu, Array array, double low, double width, uint64_t seed, GError **error)
{
    void *arguments[] = {&array.at, &array.count, &array.type, &low, &width, &seed};
    return launch(gpu, FILL, array.count, arguments, error);
}

bool support_compare(Gpu *gpu, Array got, CUdeviceptr wanted, double absolute, double relative,
                     size_t *first, GError **error)
{
    CUdeviceptr result = gpu->support->first.at;
    void *arguments[] = {&got.at, &wanted, &got.count, &got.type, &absolute, &relative, &result};
    return gpu_upload(gpu, result, &got.count, sizeof got.count, error) &&
           launch(gpu, COMPARE, got.count, arguments, error) &&
           gpu_download(gpu, first, result, sizeof *first, error);
}

bool support_verify(Gpu *gpu, const char *name, Array got, CUdeviceptr wanted, double absolute,
                    double relative, GError **error)
{
    size_t first;
    if (!support_compare(gpu, got, wanted, absolute, relative, &first, error))
        return false;
    if (first == got.count)
        return true;
    ElementBits wrong = 0, right = 0;
    size_t size = element_size(got.type);
    return gpu_download(gpu, &wrong, got.at + first * size, size, error) &&
           gpu_download(gpu, &right, wanted + first * size, size, error) &&
           element_refuse(got.type, name, first, wrong, right, error);
}

bool support_add_products(Gpu *gpu, Products products, GError **error)
{
    int parts = 1 + products.is_complex;
    void *arguments[] = {&products.c,       &products.a,      &products.b, &products.type,
                         &products.m,       &products.n,      &products.k, &products.blocks,
                         &products.entries, &products.starts, &parts};
    return launch(gpu, PRODUCTS, products.blocks * products.m * products.n, arguments, error);
}

static bool sweep(Gpu *gpu, size_t bytes, int rounds, GError **error)
{
    size_t count = bytes / LINE_BYTES;
    return launch(gpu, SWEEP, count, (void *[]){&gpu->support->lines.at, &count, &rounds}, error);
}

bool support_empty_l2(Gpu *gpu, GError **error)
{
    return sweep(gpu, gpu->support->lines.bytes, 0, error);
}

bool support_delay(Gpu *gpu, int microseconds, GError **error)
{
    return sweep(gpu, LINE_BYTES, microseconds * ROUNDS_PER_MICROSECOND, error);
}

static bool launch_reference(Gpu *gpu, G_GNUC_UNUSED void *data, GError **error)
{
    return sweep(gpu, gpu->support->lines.bytes, REFERENCE_ROUNDS, error);
}

const Work support_reference = {.launch = launch_reference};
