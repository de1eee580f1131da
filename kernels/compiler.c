#include "config.h"

#include "compiler.h"

#include <cuda.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "loader.h"

#define CALLS(X)                                                                                   \
    X(nvrtcVersion)                                                                                \
    X(nvrtcGetErrorString)                                                                         \
    X(nvrtcGetNumSupportedArchs)                                                                   \
    X(nvrtcGetSupportedArchs)                                                                      \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcDestroyProgram)                                                                         \
    X(nvrtcAddNameExpression)                                                                      \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcGetLoweredName)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetCUBIN)                                                                               \
    X(nvrtcGetPTXSize)                                                                             \
    X(nvrtcGetPTX)

enum { MAX_ARCHITECTURES = 128, FIRST_VERSION_WITH_CACHE = 12090 };

static struct {
    CALLS(SMM_CALL_FIELD)
} nvrtc;
static int nvrtc_version;
static int architectures[MAX_ARCHITECTURES], architecture_count; /* ascending */
static char why_not[512];

static void open_nvrtc(void)
{
    static const char *const names[] = {CALLS(SMM_CALL_NAME) NULL};
    char soname[64];
    snprintf(soname, sizeof soname, "libnvrtc.so.%d", CUDA_VERSION / 1000);
    int major;
    int minor;
    if (!smm_load_calls(soname, names, &nvrtc))
        snprintf(why_not, sizeof why_not, "%s", gpusmm_last_error());
    else if (nvrtc.nvrtcVersion(&major, &minor) ||
             nvrtc.nvrtcGetNumSupportedArchs(&architecture_count) ||
             architecture_count > MAX_ARCHITECTURES || nvrtc.nvrtcGetSupportedArchs(architectures))
        snprintf(why_not, sizeof why_not, "%s does not say what it supports", soname);
    else
        nvrtc_version = 1000 * major + 10 * minor;
    if (!nvrtc_version)
        return;
    /* NVRTC opens this by its bare name, which fails if the toolkit is not on the loader's path.
     * Where it is missing altogether, the first compile says so. */
    snprintf(soname, sizeof soname, "libnvrtc-builtins.so.%d.%d", major, minor);
    smm_load_calls(soname, (const char *const[]){NULL}, NULL);
}

gpusmm_status smm_compiler_version(int *version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_nvrtc);
    *version = nvrtc_version;
    if (!nvrtc_version)
        return smm_fail(GPUSMM_COMPILE_FAILED, "cannot load the CUDA toolkit's compiler: %s",
                        why_not);
    return GPUSMM_OK;
}

static int length(const char *const *list)
{
    int count = 0;
    while (list && list[count])
        count++;
    return count;
}

/* The newest architecture whose code CAPABILITY runs; itself if there is none, for NVRTC to refuse.
 */
static int nearest_architecture(int capability)
{
    for (int i = architecture_count - 1; i >= 0; i--)
        if (architectures[i] <= capability)
            return architectures[i];
    return capability;
}

/* A GPU that is newer than NVRTC gets PTX, which the driver assembles without these options. */
static gpusmm_status check_options(const SmmSource *source)
{
    static const char *const starts[] = {"--maxrregcount", "-maxrregcount", "-Xptxas",
                                         "--ptxas-options"};
    if (nearest_architecture(source->capability) == source->capability)
        return GPUSMM_OK;
    for (int i = 0; i < length(source->options); i++)
        for (size_t j = 0; j < sizeof starts / sizeof *starts; j++)
            if (strncmp(source->options[i], starts[j], strlen(starts[j])) == 0)
                return smm_fail(GPUSMM_COMPILE_FAILED,
                                "%s would have no effect, because this CUDA toolkit cannot "
                                "assemble code for compute capability %d.%d; use a newer one",
                                source->options[i], source->capability / 10,
                                source->capability % 10);
    return GPUSMM_OK;
}

static nvrtcResult run_compiler(nvrtcProgram program, const SmmSource *source, bool native)
{
    for (int i = 0; i < length(source->expressions); i++) {
        nvrtcResult result = nvrtc.nvrtcAddNameExpression(program, source->expressions[i]);
        if (result)
            return result;
    }
    int count = length(source->options);
    const char **options = calloc(count + 3, sizeof *options);
    if (!options)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    for (int i = 0; i < count; i++)
        options[i] = source->options[i];
    char architecture[32];
    snprintf(architecture, sizeof architecture, "-arch=%s_%d", native ? "sm" : "compute",
             nearest_architecture(source->capability));
    options[count++] = architecture;
    options[count++] = "-Xptxas=-v";
    /* NVRTC's own cache starts the driver, and loses the assembler's report on a hit. */
    if (nvrtc_version >= FIRST_VERSION_WITH_CACHE)
        options[count++] = "--no-cache";
    nvrtcResult result = nvrtc.nvrtcCompileProgram(program, count, options);
    free(options);
    return result;
}

static nvrtcResult fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                         nvrtcResult (*get)(nvrtcProgram, char *), char **bytes, size_t *size)
{
    nvrtcResult result = get_size(program, size);
    if (result)
        return result;
    *bytes = calloc(*size + 1, 1);
    return *bytes ? get(program, *bytes) : NVRTC_ERROR_OUT_OF_MEMORY;
}

static nvrtcResult fetch_symbols(nvrtcProgram program, const SmmSource *source, SmmBinary *binary)
{
    int count = length(source->expressions);
    binary->symbols = calloc(count + 1, sizeof *binary->symbols);
    if (!binary->symbols)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    for (int i = 0; i < count; i++) {
        const char *symbol;
        nvrtcResult result = nvrtc.nvrtcGetLoweredName(program, source->expressions[i], &symbol);
        if (result)
            return result;
        binary->symbols[i] = strdup(symbol);
        if (!binary->symbols[i])
            return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    return NVRTC_SUCCESS;
}

static nvrtcResult build(nvrtcProgram program, const SmmSource *source, SmmBinary *binary)
{
    bool native = nearest_architecture(source->capability) == source->capability;
    nvrtcResult compiled = run_compiler(program, source, native);
    size_t size;
    nvrtcResult result =
        fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &binary->log, &size);
    if (compiled || result)
        return compiled ? compiled : result;
    char *image = NULL;
    result = fetch(program, native ? nvrtc.nvrtcGetCUBINSize : nvrtc.nvrtcGetPTXSize,
                   native ? nvrtc.nvrtcGetCUBIN : nvrtc.nvrtcGetPTX, &image, &binary->size);
    binary->image = image;
    return result ? result : fetch_symbols(program, source, binary);
}

gpusmm_status smm_compile_source(const SmmSource *source, SmmBinary *binary)
{
    *binary = (SmmBinary){0};
    int version;
    gpusmm_status status = smm_compiler_version(&version);
    if (status || (status = check_options(source)))
        return status;
    nvrtcProgram program;
    nvrtcResult result =
        nvrtc.nvrtcCreateProgram(&program, source->text, source->name, length(source->header_names),
                                 source->header_texts, source->header_names);
    if (!result) {
        result = build(program, source, binary);
        nvrtc.nvrtcDestroyProgram(&program);
    }
    if (result)
        return smm_fail(GPUSMM_COMPILE_FAILED, "cannot compile %s: %s\n%s", source->name,
                        nvrtc.nvrtcGetErrorString(result), binary->log ? binary->log : "");
    return GPUSMM_OK;
}

void smm_binary_clear(SmmBinary *binary)
{
    for (char **symbol = binary->symbols; symbol && *symbol; symbol++)
        free(*symbol);
    free(binary->symbols);
    free(binary->image);
    free(binary->log);
    *binary = (SmmBinary){0};
}
