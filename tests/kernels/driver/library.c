/* Loading and launching. An image is a shared object from the stand-in NVRTC. */
#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "device.h"

enum { DEFAULT_SHARED = 48 * 1024, MAX_GRID_YZ = 65535, MAX_BLOCK_Z = 64 };

struct CUlib_st {
    void *handle;
    struct CUkern_st *symbols; /* variables too; the last has no symbol */
};

void (*device_launch_hook)(const Launch *launch);

static void *open_image(const void *image)
{
    const ElfW(Ehdr) *header = image;
    if (strncmp(image, ELFMAG, SELFMAG) != 0)
        return NULL;
    ssize_t size = (ssize_t)header->e_shoff + header->e_shnum * header->e_shentsize;
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("test-driver-XXXXXX.so", &path, NULL);
    if (file < 0)
        return NULL;
    void *handle = write(file, image, size) == size ? dlopen(path, RTLD_NOW) : NULL;
    close(file);
    unlink(path);
    return handle;
}

// NOLINTBEGIN(readability-non-const-parameter): cuda.h sets the signatures
CUresult cuLibraryLoadData(CUlibrary *library, const void *code,
                           G_GNUC_UNUSED CUjit_option *jitOptions,
                           G_GNUC_UNUSED void **jitOptionsValues,
                           G_GNUC_UNUSED unsigned numJitOptions,
                           G_GNUC_UNUSED CUlibraryOption *libraryOptions,
                           G_GNUC_UNUSED void **libraryOptionValues,
                           G_GNUC_UNUSED unsigned numLibraryOptions)
// NOLINTEND(readability-non-const-parameter)
{
    void *handle = open_image(code);
    if (!handle)
        return CUDA_ERROR_INVALID_IMAGE;
    const EmuSymbol *symbols = dlsym(handle, "emu_symbols");
    int count = 0;
    while (symbols[count].name)
        count++;
    *library = g_new(struct CUlib_st, 1);
    **library = (struct CUlib_st){handle, g_new0(struct CUkern_st, count + 1)};
    for (int i = 0; i < count; i++)
        (*library)->symbols[i] =
            (struct CUkern_st){&symbols[i], DEFAULT_SHARED - symbols[i].static_shared_bytes, -1};
    return CUDA_SUCCESS;
}

CUresult cuLibraryUnload(CUlibrary library)
{
    dlclose(library->handle);
    g_free(library->symbols);
    g_free(library);
    return CUDA_SUCCESS;
}

static CUkernel find(CUlibrary library, const char *name, bool kernel)
{
    for (CUkernel at = library->symbols; at->symbol; at++)
        if (strcmp(at->symbol->name, name) == 0 && kernel == (at->symbol->run != NULL))
            return at;
    return NULL;
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
    *pKernel = find(library, name, true);
    return *pKernel ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* A __device__ variable is found only if it was named to the compiler as an expression. */
CUresult cuLibraryGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name)
{
    CUkernel variable = find(library, name, false);
    if (!variable)
        return CUDA_ERROR_NOT_FOUND;
    *dptr = (CUdeviceptr)variable->symbol->address;
    *bytes = variable->symbol->size;
    return device_status();
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel)
{
    *pFunc = (CUfunction)kernel;
    return device_status();
}

/* The offsets take every argument to be aligned to its size, up to 8. */
CUresult cuKernelGetParamInfo(CUkernel kernel, size_t paramIndex, size_t *paramOffset,
                              size_t *paramSize)
{
    size_t end = 0;
    for (size_t i = 0; i <= paramIndex; i++) {
        *paramSize = kernel->symbol->argument_sizes[i];
        if (!*paramSize)
            return CUDA_ERROR_INVALID_VALUE;
        size_t alignment = MIN(*paramSize, 8);
        *paramOffset = (end + alignment - 1) / alignment * alignment;
        end = *paramOffset + *paramSize;
    }
    return CUDA_SUCCESS;
}

/* Registers are granted in eights, to four warps at a time. */
static int max_threads(CUkernel kernel)
{
    int registers = MAX(8, (kernel->symbol->registers + 7) / 8 * 8);
    int file = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
    return MIN(EMU_MAX_THREADS, file / registers / (4 * EMU_WARP) * (4 * EMU_WARP));
}

CUresult cuKernelGetAttribute(int *pi, CUfunction_attribute attrib, CUkernel kernel, CUdevice dev)
{
    switch (attrib) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *pi = max_threads(kernel);
        break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        *pi = kernel->symbol->static_shared_bytes;
        break;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        *pi = kernel->symbol->stack_bytes;
        break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
        *pi = kernel->symbol->registers;
        break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        *pi = kernel->max_dynamic_shared_bytes;
        break;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
        *pi = kernel->carveout;
        break;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
    return cuDeviceGet(&dev, dev);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attrib, int val, CUkernel kernel, CUdevice dev)
{
    int room = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
               kernel->symbol->static_shared_bytes;
    if (attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && val >= 0 && val <= room)
        kernel->max_dynamic_shared_bytes = val;
    else if (attrib == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT && val >= -1 &&
             val <= 100)
        kernel->carveout = val;
    else
        return CUDA_ERROR_INVALID_VALUE;
    return cuDeviceGet(&dev, dev);
}

static CUresult check_launch(const Launch *launch)
{
    const EmuIndex *grid = &launch->grid;
    double threads = (double)launch->block.x * launch->block.y * launch->block.z;
    if (!grid->x || !grid->y || !grid->z || grid->x > INT_MAX || grid->y > MAX_GRID_YZ ||
        grid->z > MAX_GRID_YZ || threads < 1 || threads > EMU_MAX_THREADS ||
        launch->block.z > MAX_BLOCK_Z ||
        launch->shared_bytes > (unsigned)launch->kernel->max_dynamic_shared_bytes)
        return CUDA_ERROR_INVALID_VALUE;
    return threads > max_threads(launch->kernel) ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
                                                 : CUDA_SUCCESS;
}

/* As on a GPU, a kernel's fault is reported by the next call and not by this one. */
CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    G_LOCK_DEFINE_STATIC(device);
    const Launch launch = {.kernel = (CUkernel)f,
                           .grid = {gridDimX, gridDimY, gridDimZ},
                           .block = {blockDimX, blockDimY, blockDimZ},
                           .shared_bytes = sharedMemBytes,
                           .stream = hStream,
                           .arguments = kernelParams};
    if (capture_launch(hStream))
        return CUDA_SUCCESS;
    CUresult result = extra ? CUDA_ERROR_NOT_SUPPORTED : capture_check_stream(hStream);
    if (result || (result = check_launch(&launch)))
        return result;
    G_LOCK(device);
    device_set_fault(fibers_run(&launch));
    if (device_launch_hook && !device_status())
        device_launch_hook(&launch);
    G_UNLOCK(device);
    return CUDA_SUCCESS;
}
