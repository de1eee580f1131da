#include "config.h"

#include "backends/cuda/program.h"

#include "loader.h"

static const char limits_text[] = {
#include "backends/cuda/include/limits.cuh.inc"
};
static const char stdint_text[] = {
#include "backends/cuda/include/stdint.cuh.inc"
};

/* NVRTC has none of the C library's headers. These stand in for those that kernels often include,
 * with whatever is not built into the compiler. */
static const char *const headers[][2] = {
    {"stddef.h", "typedef decltype(sizeof(0)) size_t;\n"},
    {"stdint.h", stdint_text},
    {"cstdint", "#include <stdint.h>\n"
                "namespace std { using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;"
                "using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; }\n"},
    {"float.h", "#define FLT_MIN 1.17549435e-38f\n#define DBL_MIN 2.2250738585072014e-308\n"
                "#define FLT_MAX 3.40282347e38f\n#define DBL_MAX 1.7976931348623157e308\n"
                "#define FLT_EPSILON 1.19209290e-7f\n#define DBL_EPSILON 2.2204460492503131e-16\n"},
    {"cfloat", "#include <float.h>\n"},
    {"limits.h", limits_text},
    {"climits", "#include <limits.h>\n"},
    {"stdio.h", ""},
    {"cstdio", ""},
    {"stdlib.h", ""},
    {"math.h", "#ifndef INFINITY\n#define INFINITY __int_as_float(0x7f800000)\n#endif\n"
               "#ifndef NAN\n#define NAN __int_as_float(0x7fffffff)\n#endif\n"
               "#ifndef M_PI\n#define M_PI 3.14159265358979323846\n#endif\n"},
    {"assert.h", ""},
    {"cassert", ""}};

/* The headers of a toolkit from NVIDIA's installer, pip or conda. */
static void add_toolkit(GPtrArray *options)
{
    const char *home = g_getenv("CUDA_HOME") ? g_getenv("CUDA_HOME") : CUDA_HOME;
    static const char *const folders[] = {"include", "include/cccl"};
    for (const char *const *part = smm_toolkit_parts; *part; part++)
        for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
            g_autofree char *path = g_build_filename(home, *part, folders[i], NULL);
            if (g_file_test(path, G_FILE_TEST_IS_DIR))
                g_ptr_array_add(options, g_strconcat("-I", path, NULL));
        }
}

static bool compile(CudaProgram *program, const KernelSection *section, const GpuInfo *gpu,
                    const Launch *launch, GError **error)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < section->folders->len; i++)
        g_ptr_array_add(options, g_strconcat("-I", section->folders->pdata[i], NULL));
    add_toolkit(options);
    for (guint i = 0; i < section->compiler_options->len; i++)
        g_ptr_array_add(options, g_strdup(section->compiler_options->pdata[i]));
    knobs_add_options(&program->variant.knobs, launch->threads, options);
    g_ptr_array_add(options, NULL);

    g_autofree char *text = launch_source(section, program->base.point, launch);
    g_autoptr(GPtrArray) expressions = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(expressions, g_strdup(section->kernel));
    for (size_t i = 0; i < section->n_arguments; i++)
        if (section->arguments[i].memory == MEMORY_CONSTANT)
            g_ptr_array_add(expressions, g_strconcat("&", section->arguments[i].name, NULL));
    g_ptr_array_add(expressions, NULL);
    const char *header_names[G_N_ELEMENTS(headers) + 1] = {NULL};
    const char *header_texts[G_N_ELEMENTS(headers) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        header_names[i] = headers[i][0];
        header_texts[i] = headers[i][1];
    }
    SmmSource source = {.name = section->path,
                        .text = text,
                        .capability = gpu->capability,
                        .options = (const char *const *)options->pdata,
                        .header_names = header_names,
                        .header_texts = header_texts,
                        .expressions = (const char *const *)expressions->pdata};
    return smm_compile_source(&source, &program->binary) == GPUSMM_OK ||
           variant_refuse_build(&program->binary, error);
}

/* Work out the launch on SMS multiprocessors, and tell the program's variant. */
static Launch *plan(CudaProgram *program, const KernelSection *section, int sms, GError **error)
{
    /* On every GPU that CUDA 12 and 13 support. */
    const LaunchLimits limits = {{2147483647, 65535, 65535}, {1024, 1024, 64}, 1024, sms};
    Launch *launch = launch_plan(section, program->base.point, &limits, error);
    if (!launch)
        return NULL;
    program->variant.threads = launch->threads;
    program->variant.shared = launch->shared;
    program->variant.flops = launch->flops;
    program->variant.bytes = launch->bytes;
    return launch;
}

CudaProgram *cuda_program_build(const KernelSection *section, const GpuInfo *gpu,
                                const Value *point, GString *log, GError **error)
{
    g_autoptr(CudaProgram) program = g_new0(CudaProgram, 1);
    program->base.point = g_memdup2(point, section->space->n_parameters * sizeof *point);
    Variant *variant = &program->variant;
    if (!knobs_read(section->space, point, &variant->knobs, error)) {
        point_blame(error, RUN_INVALID);
        return NULL;
    }
    int sms = variant->knobs.sms ? MIN(variant->knobs.sms, gpu->sms) : gpu->sms;
    g_autofree Launch *launch = plan(program, section, sms, error);
    if (!launch || !variant_check(variant, gpu, error))
        return NULL;

    bool compiled = compile(program, section, gpu, launch, error);
    if (program->binary.log)
        g_string_append(log, program->binary.log);
    if (!compiled)
        return NULL;
    variant->resources = smm_binary_resources(&program->binary, program->binary.symbols[0]);
    return variant_check(variant, gpu, error) ? g_steal_pointer(&program) : NULL;
}

void cuda_program_free(CudaProgram *program)
{
    if (!program)
        return;
    smm_binary_clear(&program->binary);
    g_free(program->base.point);
    g_free(program);
}

/* The driver reads as many bytes of each argument as the kernel declares, whatever we give it. */
static bool check_parameters(const CudaProgram *program, const KernelSection *section,
                             GError **error)
{
    if (!cuda.cuKernelGetParamInfo) /* a driver older than CUDA 12.4 */
        return true;
    size_t index = 0, offset, size;
    CUkernel kernel = program->variant.kernel;
    for (size_t i = 0; i < section->n_arguments; i++) {
        const Argument *argument = &section->arguments[i];
        if (argument->memory == MEMORY_CONSTANT)
            continue;
        if (cuda.cuKernelGetParamInfo(kernel, index, &offset, &size) != CUDA_SUCCESS)
            return section->kernel_tuner || /* which lets surplus arguments pass */
                   point_fail(error, RUN_INVALID, "the kernel takes %zu arguments, so not '%s'",
                              index, argument->name);
        size_t given =
            argument->value ? program->base.launch->values[i].bytes : sizeof(CUdeviceptr);
        index++;
        if (size != given)
            return point_fail(error, RUN_INVALID,
                              "the kernel's argument %zu has %zu bytes, but '%s' has %zu", index,
                              size, argument->name, given);
    }
    return cuda.cuKernelGetParamInfo(kernel, index, &offset, &size) != CUDA_SUCCESS ||
           point_fail(error, RUN_INVALID, "the kernel takes more than the %zu arguments given",
                      index);
}

bool cuda_program_load(CudaProgram *program, const KernelSection *section, const Gpu *gpu,
                       GError **error)
{
    program->base.launch = plan(program, section, gpu->current->sms, error);
    if (!program->base.launch || !CUDA(error, cuLibraryLoadData, &program->library,
                                       program->binary.image, NULL, NULL, 0, NULL, NULL, 0))
        return false;
    CUresult found = cuda.cuLibraryGetKernel(&program->variant.kernel, program->library,
                                             program->binary.symbols[0]);
    if (found == CUDA_ERROR_NOT_FOUND)
        return point_fail(error, RUN_BUILD_FAILED, "%s is not a __global__ function",
                          section->kernel);
    return cuda_check(found, "cuLibraryGetKernel", error) &&
           variant_configure(&program->variant, &gpu->info, error) &&
           check_parameters(program, section, error);
}

void cuda_program_unload(CudaProgram *program)
{
    if (program->library)
        cuda.cuLibraryUnload(program->library);
    program->library = NULL;
    g_clear_pointer(&program->base.launch, g_free);
}
