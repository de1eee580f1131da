/* The cuda back end: a user's kernel, compiled by NVRTC with each point's values as macros. */
#include "config.h"

#include "backends/cuda/absent.h"
#include "backends/cuda/knobs.h"
#include "backends/cuda/language.h"
#include "backends/kernel/timing.h"

static bool finish_section(KernelSection *section, GError **error)
{
    const Space *space = section->space;
    if (!section->kernel)
        return node_fail(space->settings, error, "the cuda section needs 'kernel'");
    for (size_t i = 0; i < section->n_arguments; i++)
        if (section->arguments[i].memory == MEMORY_LOCAL)
            return node_fail(node_get(space->settings, "arguments"), error,
                             "'%s' is local memory, which CUDA does not pass; give its bytes as "
                             "'shared'",
                             section->arguments[i].name);
    return timing_settings_read(space, !section->kernel_tuner, &section->timing, error);
}

const KernelLanguage cuda_language = {finish_section};
static const SectionHooks hooks = {.unit = timing_unit};

static bool check(const Space *space, GError **error)
{
    g_autoptr(KernelSection) section = kernel_section_read(space, &cuda_language, error);
    return section != NULL;
}

#ifdef HAVE_CUDA

#include "backends/cuda/device.h"

static void *open_backend(const Space *space, const BackendOptions *options, BackendInfo *info,
                          GError **error)
{
    return runner_open(&cuda_language, cuda_device_open, space, options, info, error);
}

const Backend backend_cuda = {
    .name = "cuda", .hooks = &hooks, .check = check, .open = open_backend, RUNNER_CALLS};

#else

const Backend backend_cuda = {.name = "cuda", .hooks = &hooks, .check = check, .open = open_absent};

#endif
