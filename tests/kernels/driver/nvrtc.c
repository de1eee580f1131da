/* A stand-in NVRTC. The real one compiles first, and gives the errors, the log and the symbols. The
 * image is then the same source, built by the host's C++ compiler for the test driver; with
 * sanitizers if this process has them. */
#include "config.h"

#include <dlfcn.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <nvrtc.h>
#include <stdbool.h>
#include <string.h>

#include "compiler.h"

#define REAL(name) ((__typeof__(name) *)dlsym(real_library(), #name))

struct _nvrtcProgram {
    nvrtcProgram real;
    GPtrArray *files; /* a name, then its text; the main source is first */
    GPtrArray *expressions;
    GString *log;
    char *image;
    size_t size;
};

static void *real_library(void)
{
    void *library = dlopen(NVRTC_LIBRARY, RTLD_NOW);
    if (!library)
        g_error("%s", dlerror());
    return library;
}

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    return REAL(nvrtcVersion)(major, minor);
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
    return REAL(nvrtcGetErrorString)(result);
}

nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs)
{
    return REAL(nvrtcGetNumSupportedArchs)(numArchs);
}

nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs)
{
    return REAL(nvrtcGetSupportedArchs)(supportedArchs);
}

static void add_file(nvrtcProgram program, const char *name, const char *text)
{
    g_autoptr(GRegex) dynamic =
        g_regex_new("extern\\s+__shared__([^;]*?)(\\w+)\\s*\\[\\s*\\]", 0, 0, NULL);
    g_ptr_array_add(program->files, g_strdup(name));
    g_ptr_array_add(program->files,
                    g_regex_replace(dynamic, text, -1, 0, "\\1 *\\2 = emu::Shared()", 0, NULL));
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *prog, const char *src, const char *name,
                               int numHeaders, const char *const *headers,
                               const char *const *includeNames)
{
    nvrtcProgram real;
    nvrtcResult result =
        REAL(nvrtcCreateProgram)(&real, src, name, numHeaders, headers, includeNames);
    if (result)
        return result;
    *prog = g_new(struct _nvrtcProgram, 1);
    **prog = (struct _nvrtcProgram){.real = real,
                                    .files = g_ptr_array_new_with_free_func(g_free),
                                    .expressions = g_ptr_array_new_with_free_func(g_free),
                                    .log = g_string_new("")};
    add_file(*prog, "emulated.cc", src);
    for (int i = 0; i < numHeaders; i++)
        add_file(*prog, includeNames[i], headers[i]);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *prog)
{
    nvrtcResult result = REAL(nvrtcDestroyProgram)(&(*prog)->real);
    g_ptr_array_unref((*prog)->files);
    g_ptr_array_unref((*prog)->expressions);
    g_string_free((*prog)->log, TRUE);
    g_free((*prog)->image);
    g_clear_pointer(prog, g_free);
    return result;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram prog, const char *const name_expression)
{
    g_ptr_array_add(prog->expressions, g_strdup(name_expression));
    return REAL(nvrtcAddNameExpression)(prog->real, name_expression);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram prog, const char *const name_expression,
                                const char **lowered_name)
{
    return REAL(nvrtcGetLoweredName)(prog->real, name_expression, lowered_name);
}

static void add_symbol(GString *text, nvrtcProgram program, const char *expression,
                       const char *symbol)
{
    SmmResources used = smm_binary_resources(&(SmmBinary){.log = program->log->str}, symbol);
    g_string_append_printf(text, "emu::symbol<(%s%s)>({\"%s\", %d, %d, %d}),\n",
                           *expression == '&' ? "" : "&", expression, symbol, used.registers,
                           used.static_shared_bytes, used.stack_bytes);
}

/* Add each name that PATTERN's group matches in REPORT. */
static void add_matches(GString *text, nvrtcProgram program, const char *pattern,
                        const char *report)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, report, 0, 0);
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        add_symbol(text, program, parts[i], parts[i]);
}

/* End the main source with a table of the named expressions, the extern "C" kernels and the
 * __constant__ variables. */
static void add_symbol_table(nvrtcProgram program)
{
    GString *text = g_string_new(program->files->pdata[1]);
    g_string_append(text, "\n[[gnu::visibility(\"default\")]] EmuSymbol emu_symbols[] = {\n");
    for (guint i = 0; i < program->expressions->len; i++) {
        const char *symbol;
        if (!nvrtcGetLoweredName(program, program->expressions->pdata[i], &symbol))
            add_symbol(text, program, program->expressions->pdata[i], symbol);
    }
    add_matches(text, program, "Compiling entry function '(?!_Z)(\\w+)'", program->log->str);
    size_t size = 1;
    nvrtcGetPTXSize(program, &size);
    g_autofree char *ptx = g_malloc0(size);
    nvrtcGetPTX(program, ptx);
    add_matches(text, program, "\\.const \\.align \\d+ \\.\\w+ (?!_)(\\w+)", ptx);
    g_string_append(text, "{}};\n");
    g_free(program->files->pdata[1]);
    program->files->pdata[1] = g_string_free(text, FALSE);
}

static void add_quoted(GString *command, const char *flag, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s%s", flag, quoted);
}

/* The emulation's folder comes first, so that its headers replace those of the same name. */
static char *host_command(const char *folder, int count, const char *const *options)
{
    static const char *const passed[][2] = {
        {"-D", "-D"}, {"--define-macro=", "-D"}, {"-I", "-I"}, {"--include-path=", "-I"}};
    GString *command = g_string_new(TEST_CXX " -std=c++17 -w -shared -fPIC -fvisibility=hidden"
                                             " -fno-exceptions -fno-strict-aliasing -nostdlib");
    if (dlsym(RTLD_DEFAULT, "__asan_init"))
        g_string_append(command,
                        " -fsanitize=address,alignment -fsanitize-undefined-trap-on-error");
    add_quoted(command, "-I", TEST_EMULATION_DIR);
    add_quoted(command, "-include ", TEST_EMULATION_DIR "/cuda.hh");
    add_quoted(command, "-I", folder);
    for (int i = 0; i < count; i++)
        for (size_t j = 0; j < G_N_ELEMENTS(passed); j++)
            if (g_str_has_prefix(options[i], passed[j][0]))
                add_quoted(command, passed[j][1], options[i] + strlen(passed[j][0]));
    add_quoted(command, "", folder);
    g_string_append(command, "/emulated.cc -lm");
    add_quoted(command, "", TEST_DRIVER_DIR "/libcuda.so.1");
    add_quoted(command, "-o ", folder);
    g_string_append(command, "/emulated.so");
    return g_string_free(command, FALSE);
}

static bool build_in(const char *folder, nvrtcProgram program, const char *command, GError **error)
{
    for (guint i = 0; i < program->files->len; i += 2) {
        g_autofree char *path = g_build_filename(folder, program->files->pdata[i], NULL);
        if (!g_file_set_contents_full(path, program->files->pdata[i + 1], -1, 0, 0600, error))
            return false;
    }
    g_autofree char *messages = NULL;
    if (!g_spawn_command_line_sync(command, NULL, &messages, NULL, error))
        return false;
    g_string_append(program->log, messages);
    g_autofree char *path = g_build_filename(folder, "emulated.so", NULL);
    return g_file_get_contents(path, &program->image, &program->size, error);
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
}

static nvrtcResult build_for_host(nvrtcProgram program, int count, const char *const *options)
{
    add_symbol_table(program);
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("test-nvrtc-XXXXXX", &error);
    if (folder) {
        g_autofree char *command = host_command(folder, count, options);
        build_in(folder, program, command, &error);
        remove_folder(folder);
    }
    if (error)
        g_string_append_printf(program->log, "cannot emulate this: %s\n", error->message);
    return error ? NVRTC_ERROR_COMPILATION : NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options)
{
    for (int i = 0; i < numOptions; i++)
        if (g_strcmp0(options[i], g_getenv("TEST_DRIVER_REFUSE")) == 0)
            return NVRTC_ERROR_COMPILATION;
    nvrtcResult result = REAL(nvrtcCompileProgram)(prog->real, numOptions, options);
    size_t size = 1;
    REAL(nvrtcGetProgramLogSize)(prog->real, &size);
    g_autofree char *log = g_malloc0(size);
    REAL(nvrtcGetProgramLog)(prog->real, log);
    g_string_assign(prog->log, log);
    return result ? result : build_for_host(prog, numOptions, options);
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram prog, size_t *logSizeRet)
{
    *logSizeRet = prog->log->len + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram prog, char *log)
{
    memcpy(log, prog->log->str, prog->log->len + 1);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram prog, size_t *cubinSizeRet)
{
    *cubinSizeRet = prog->size;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram prog, char *cubin)
{
    memcpy(cubin, prog->image, prog->size);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet)
{
    return REAL(nvrtcGetPTXSize)(prog->real, ptxSizeRet);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *ptx)
{
    return REAL(nvrtcGetPTX)(prog->real, ptx);
}
