/* A process that compiles OpenCL kernels for a worker. */
#include "config.h"

#include "backends/opencl/absent.h"
#include "cli/cli.h"

#ifdef HAVE_OPENCL
#include "backends/opencl/precompiler.h"
#endif

static bool run(G_GNUC_UNUSED const Invocation *invocation, GError **error)
{
#ifdef HAVE_OPENCL
    return precompiler_serve(invocation->arguments[0], error);
#else
    return opencl_absent(error);
#endif
}

const Command command_precompiler = {
    .name = "precompiler",
    .arguments = "DEVICE",
    .run = run,
};
