#include "backends/cuda/variant.h"

enum { SHARED_STEP = 128 }; /* an SM hands shared memory out in multiples of this */

enum { MOST_STATIC_SHARED = 48 * 1024 };

/* The first group of PATTERN's first match in TEXT, or NULL. */
static char *find(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* NVRTC 12.6 compiles a kernel past this limit, which then fails to load; later ones refuse it. */
static bool check_static_shared(long long bytes, GError **error)
{
    return bytes <= MOST_STATIC_SHARED ||
           point_fail(error, RUN_INVALID,
                      "a block declares %lld bytes of shared memory, but can declare only %d",
                      bytes, MOST_STATIC_SHARED);
}

bool variant_refuse_build(const SmmBinary *binary, GError **error)
{
    const char *log = binary->log ? binary->log : "";
    g_autofree char *shared = find("([0-9]+) bytes smem", log);
    if (shared && !check_static_shared(g_ascii_strtoll(shared, NULL, 10), error))
        return false;
    g_autofree char *line = find("^(.*\\b(error|fatal) *(#[0-9]+(-D)?)?:.*)$", log);
    return point_fail(error, RUN_BUILD_FAILED, "%s", line ? line : gpusmm_last_error());
}

bool variant_check(const Variant *variant, const GpuInfo *gpu, GError **error)
{
    int registers = variant->resources.registers;
    int shared = variant->resources.static_shared_bytes + variant->shared;
    if (!check_static_shared(variant->resources.static_shared_bytes, error))
        return false;
    if (registers > registers_available(variant->threads))
        return point_fail(error, RUN_INVALID,
                          "the kernel needs %d registers, but each of %d threads can have only %d",
                          registers, variant->threads, registers_available(variant->threads));
    if (shared > gpu->shared_per_block)
        return point_fail(error, RUN_INVALID,
                          "a block needs %d bytes of shared memory, but can have only %d", shared,
                          gpu->shared_per_block);
    return true;
}

static bool set_attribute(const Variant *variant, const GpuInfo *gpu,
                          CUfunction_attribute attribute, int value, GError **error)
{
    return cuda_check_request(
        cuda.cuKernelSetAttribute(attribute, value, variant->kernel, gpu->device),
        "giving the kernel its shared memory", error);
}

static bool count_resident(const Variant *variant, int shared, int *blocks, GError **error)
{
    CUfunction function;
    return CUDA(error, cuKernelGetFunction, &function, variant->kernel) &&
           CUDA(error, cuOccupancyMaxActiveBlocksPerMultiprocessor, blocks, function,
                variant->threads, shared);
}

/* Find the least shared memory, up to MOST, with which no more blocks are resident than were asked
 * for. Asking the driver keeps this right for every architecture and carve-out. */
static bool pad(Variant *variant, int most, GError **error)
{
    int low = 0, high = (most - variant->shared) / SHARED_STEP;
    while (low < high) {
        int middle = (low + high) / 2, blocks;
        if (!count_resident(variant, variant->shared + middle * SHARED_STEP, &blocks, error))
            return false;
        if (blocks > variant->knobs.blocks)
            low = middle + 1;
        else
            high = middle;
    }
    variant->shared += low * SHARED_STEP;
    return true;
}

/* PTX comes with no report from the assembler, so ask the driver. Local memory then stands for the
 * spills. */
static bool ask_resources(Variant *variant, const GpuInfo *gpu, int static_shared, GError **error)
{
    SmmResources *used = &variant->resources;
    used->static_shared_bytes = static_shared;
    return CUDA(error, cuKernelGetAttribute, &used->registers, CU_FUNC_ATTRIBUTE_NUM_REGS,
                variant->kernel, gpu->device) &&
           CUDA(error, cuKernelGetAttribute, &used->spill_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                variant->kernel, gpu->device) &&
           variant_check(variant, gpu, error);
}

bool variant_configure(Variant *variant, const GpuInfo *gpu, GError **error)
{
    const CUfunction_attribute dynamic = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    int threads, fixed;
    if (!CUDA(error, cuKernelGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
              variant->kernel, gpu->device) ||
        !CUDA(error, cuKernelGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
              variant->kernel, gpu->device))
        return false;
    if (!variant->resources.registers && !ask_resources(variant, gpu, fixed, error))
        return false;
    if (variant->threads > threads)
        return point_fail(error, RUN_INVALID, "the kernel takes at most %d threads a block, not %d",
                          threads, variant->threads);

    int most = gpu->shared_per_block - fixed;
    if (variant->knobs.carveout >= 0 &&
        !set_attribute(variant, gpu, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                       variant->knobs.carveout, error))
        return false;
    if (variant->knobs.blocks > 0 &&
        (!set_attribute(variant, gpu, dynamic, most, error) || !pad(variant, most, error)))
        return false;
    return set_attribute(variant, gpu, dynamic, variant->shared, error) &&
           count_resident(variant, variant->shared, &variant->blocks, error);
}
