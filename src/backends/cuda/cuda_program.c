#include "backends/cuda/cuda_program.h"

/* NVRTC has none of the C library's headers. These stand in for those that kernels often include,
 * with whatever is not built into the compiler. */
static const char *const headers[][2] = {
    {"stddef.h", "typedef decltype(sizeof(0)) size_t;\n"},
    {"stdint.h", "#include <cuda/std/cstdint>\n"},
    {"cstdint", "#include <cuda/std/cstdint>\n"
                "namespace std { using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;"
                "using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; }\n"},
    {"float.h",
     "#define FLT_MIN 0x1p-126f\n#define FLT_MAX 0x1.fffffep127f\n#define FLT_EPSILON 0x1p-23f\n"
     "#define DBL_MIN 0x1p-1022\n#define DBL_MAX 0x1.fffffffffffffp1023\n#define DBL_EPSILON "
     "0x1p-52\n"},
    {"cfloat", "#include <float.h>\n"},
    {"limits.h", "#include <cuda/std/climits>\n"},
    {"climits", "#include <cuda/std/climits>\n"},
    {"stdio.h", ""},
    {"cstdio", ""},
    {"stdlib.h", ""},
    {"math.h", "#ifndef INFINITY\n#define INFINITY __int_as_float(0x7f800000)\n#endif\n"
               "#ifndef NAN\n#define NAN __int_as_float(0x7fffffff)\n#endif\n"
               "#ifndef M_PI\n#define M_PI 3.14159265358979323846\n#endif\n"},
    {"assert.h", ""},
    {"cassert", ""}};

static bool compile(Program *program, const CudaSection *section, const GpuInfo *gpu,
                    const Launch *launch, GError **error)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < section->compiler_options->len; i++)
        g_ptr_array_add(options, g_strdup(section->compiler_options->pdata[i]));
    knobs_add_options(&program->variant.knobs, launch->threads, options);
    g_ptr_array_add(options, NULL);

    g_autofree char *text = cuda_section_source(section, program->point, launch);
    g_autoptr(GPtrArray) expressions = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(expressions, g_strdup(section->kernel));
    for (size_t i = 0; i < section->n_arguments; i++)
        if (!section->arguments[i].passed)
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
static Launch *plan(Program *program, const CudaSection *section, int sms, GError **error)
{
    Launch *launch = cuda_section_launch(section, program->point, sms, error);
    if (!launch) {
        point_blame(error, RUN_INVALID);
        return NULL;
    }
    program->variant.threads = launch->threads;
    program->variant.shared = launch->shared;
    program->variant.flops = launch->flops;
    program->variant.bytes = launch->bytes;
    return launch;
}

Program *program_build(const CudaSection *section, const GpuInfo *gpu, const Value *point,
                       GString *log, GError **error)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    program->point = g_memdup2(point, section->space->n_parameters * sizeof *point);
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

void program_free(Program *program)
{
    if (!program)
        return;
    smm_binary_clear(&program->binary);
    g_free(program->point);
    g_free(program);
}

/* The driver reads as many bytes of each argument as the kernel declares, whatever we give it. */
static bool check_parameters(const Program *program, const CudaSection *section, GError **error)
{
    size_t index = 0, offset, size;
    CUkernel kernel = program->variant.kernel;
    for (size_t i = 0; i < section->n_arguments; i++) {
        const Argument *argument = &section->arguments[i];
        if (!argument->passed)
            continue;
        if (cuda.cuKernelGetParamInfo(kernel, index, &offset, &size) != CUDA_SUCCESS)
            return section->kernel_tuner || /* which lets surplus arguments pass */
                   point_fail(error, RUN_INVALID, "the kernel takes %zu arguments, so not '%s'",
                              index, argument->name);
        size_t given = argument->value ? program->launch->values[i].bytes : sizeof(CUdeviceptr);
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

bool program_load(Program *program, const CudaSection *section, const Gpu *gpu, GError **error)
{
    program->launch = plan(program, section, gpu->current->sms, error);
    if (!program->launch || !CUDA(error, cuLibraryLoadData, &program->library,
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

void program_unload(Program *program)
{
    if (program->library)
        cuda.cuLibraryUnload(program->library);
    program->library = NULL;
    g_clear_pointer(&program->launch, g_free);
}
