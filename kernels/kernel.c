#include "kernel.h"

#include "cache.h"
#include "failure.h"
#include "source.h"

gpusmm_status smm_kernel_compile(const SmmProblem *problem, const SmmConfig *config,
                                 SmmBinary *binary)
{
    *binary = (SmmBinary){0};
    SmmKernelSource kernel;
    gpusmm_status status = smm_kernel_source(problem, config, &kernel);
    return status ? status : smm_compile_source(&kernel.source, binary);
}

static CUresult prepare(SmmKernel *kernel, CUdevice device)
{
    const SmmDriver *driver = smm_driver();
    CUresult result =
        driver->cuLibraryGetKernel(&kernel->handle, kernel->library, SMM_KERNEL_SYMBOL);
    if (!result)
        result = driver->cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                              kernel->shared_bytes, kernel->handle, device);
    if (!result)
        result = driver->cuDeviceGetAttribute(&kernel->multiprocessors,
                                              CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    return result;
}

gpusmm_status smm_kernel_load(const SmmProblem *problem, const SmmConfig *config,
                              const SmmBinary *binary, SmmKernel *kernel)
{
    *kernel = (SmmKernel){.config = *config};
    const char *why = smm_geometry(problem, config, &kernel->geometry);
    if (why)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "%s", why);
    kernel->shared_bytes = kernel->geometry.shared_bytes;

    CUdevice device;
    gpusmm_status status = smm_current_device(&device);
    if (status)
        return status;
    CUresult result = smm_driver()->cuLibraryLoadData(&kernel->library, binary->image, NULL, NULL,
                                                      0, NULL, NULL, 0);
    if (result)
        kernel->library = NULL;
    else
        result = prepare(kernel, device);
    if (result)
        smm_kernel_unload(kernel);
    return smm_driver_check(result, "loading a kernel");
}

/* A cached image that the driver refuses, perhaps a newer toolkit's, is compiled again. */
gpusmm_status smm_kernel_obtain(const SmmProblem *problem, const SmmConfig *config,
                                SmmKernel *kernel)
{
    SmmKernelSource code;
    gpusmm_status status = smm_kernel_source(problem, config, &code);
    if (status)
        return status;
    SmmBinary binary;
    if (smm_cache_read(&code.source, &binary)) {
        status = smm_kernel_load(problem, config, &binary, kernel);
        smm_binary_clear(&binary);
        if (!status)
            return status;
    }
    status = smm_compile_source(&code.source, &binary);
    if (!status)
        status = smm_kernel_load(problem, config, &binary, kernel);
    if (!status)
        smm_cache_write(&code.source, &binary);
    smm_binary_clear(&binary);
    return status;
}

void smm_kernel_unload(SmmKernel *kernel)
{
    if (kernel->library)
        smm_driver()->cuLibraryUnload(kernel->library);
    kernel->library = NULL;
}

CUresult smm_kernel_launch(const SmmKernel *kernel, const SmmCall *call, CUstream stream)
{
    SmmCall argument = *call;
    argument.share =
        smm_share(&kernel->geometry, kernel->config.entries, call->count, kernel->multiprocessors);
    unsigned blocks = (unsigned)smm_grid(&kernel->geometry, call->count, argument.share);
    void *arguments[] = {&argument};
    return smm_driver()->cuLaunchKernel((CUfunction)kernel->handle, blocks, 1, 1,
                                        kernel->geometry.threads, 1, 1, kernel->shared_bytes,
                                        stream, arguments, NULL);
}
