/* The opencl back end: a user's kernel, compiled by the device's driver with each point's values as
 * macros. */
#include "config.h"

#include "backends/kernel/timing.h"
#include "backends/opencl/absent.h"
#include "backends/opencl/device.h"

static bool finish_section(KernelSection *section, GError **error)
{
    static const char *const metrics[] = {TIMING_METRICS, "granted_shared", "granted_sms", NULL};
    const Space *space = section->space;
    const Node *shared = node_get(space->settings, "shared");
    const Node *energy = node_get(space->settings, "energy");
    if (shared)
        return node_fail(shared, error,
                         "OpenCL has no 'shared'; pass an argument with 'memory: local'");
    if (energy)
        return node_fail(energy, error, "OpenCL cannot measure energy");
    for (size_t i = 0; i < section->n_arguments; i++)
        if (section->arguments[i].lanes == 3)
            section->arguments[i].lanes = 4; /* as OpenCL C lays it out */
    return timing_read(space, metrics, false, false, &section->timing, error);
}

static const KernelLanguage language = {finish_section};
static const SectionHooks hooks = {.unit = timing_unit};

static bool check(const Space *space, GError **error)
{
    g_autoptr(KernelSection) section = kernel_section_read(space, &language, error);
    return section != NULL;
}

#ifndef HAVE_OPENCL
Device *opencl_device_open(G_GNUC_UNUSED const KernelSection *section,
                           G_GNUC_UNUSED const BackendOptions *options,
                           G_GNUC_UNUSED BackendInfo *info, GError **error)
{
    opencl_absent(error);
    return NULL;
}
#endif

static void *open_backend(const Space *space, const BackendOptions *options, BackendInfo *info,
                          GError **error)
{
    return runner_open(&language, opencl_device_open, space, options, info, error);
}

const Backend backend_opencl = {
    .name = "opencl", .hooks = &hooks, .check = check, .open = open_backend, RUNNER_CALLS};
