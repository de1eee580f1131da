#include "backends/cuda/device.h"

#include "backends/cuda/harness.h"
#include "backends/cuda/program.h"
#include "backends/cuda/support.h"

typedef struct {
    Device base;
    Harness *harness;
    Gpu *gpu;
    /* The last launch. */
    const CudaProgram *program;
    CUdeviceptr *buffers; /* for each argument */
    void **parameters;
    Restorer restorer;
} CudaDevice;

static Gpu *gpu_of(Device *device)
{
    return ((CudaDevice *)device)->gpu;
}

static void close_device(Device *device)
{
    CudaDevice *self = (CudaDevice *)device;
    harness_close(self->harness);
    g_free(self->buffers);
    g_free(self->parameters);
    g_free(self);
}

static bool allocate(G_GNUC_UNUSED Device *device, size_t bytes, DeviceMemory *memory,
                     GError **error)
{
    Buffer buffer = {0};
    bool reserved = buffer_reserve(&buffer, bytes, error);
    *memory = buffer.at;
    return reserved;
}

static void free_memory(G_GNUC_UNUSED Device *device, DeviceMemory memory)
{
    buffer_clear(&(Buffer){.at = memory});
}

static bool upload(Device *device, DeviceMemory to, const void *from, size_t bytes, GError **error)
{
    return gpu_upload(gpu_of(device), to, from, bytes, error);
}

static bool download(Device *device, void *to, Elements from, GError **error)
{
    return gpu_download(gpu_of(device), to, from.memory + from.offset,
                        from.count * element_size(from.type), error);
}

static bool copy(Device *device, DeviceMemory to, DeviceMemory from, size_t bytes, GError **error)
{
    return gpu_copy(gpu_of(device), to, from, bytes, error);
}

static Array array_of(Elements elements)
{
    return (Array){elements.type, elements.memory + elements.offset, elements.count};
}

static bool fill(Device *device, Elements to, double low, double width, uint64_t seed,
                 GError **error)
{
    return support_fill(gpu_of(device), array_of(to), low, width, seed, error);
}

static bool compare(Device *device, Elements got, DeviceMemory wanted, double absolute,
                    double relative, size_t *first, GError **error)
{
    return support_compare(gpu_of(device), array_of(got), wanted + got.offset, absolute, relative,
                           first, error);
}

static Program *compile(Device *device, const Value *point, GString *log, GError **error)
{
    return (Program *)cuda_program_build(device->section, &gpu_of(device)->info, point, log, error);
}

static void discard(Program *program)
{
    cuda_program_free((CudaProgram *)program);
}

static bool begin(Device *device, const Program *program, GError **error)
{
    return harness_begin(((CudaDevice *)device)->harness,
                         &((const CudaProgram *)program)->variant.knobs, error);
}

static bool load(Device *device, Program *program, GError **error)
{
    return cuda_program_load((CudaProgram *)program, device->section, gpu_of(device), error);
}

static void unload(Program *program)
{
    cuda_program_unload((CudaProgram *)program);
}

/* Copy the argument INDEX into the __constant__ variable whose symbol is NAME. */
static bool set_symbol(CudaDevice *self, size_t index, const char *name, GError **error)
{
    const Argument *argument = &self->base.section->arguments[index];
    const ArgumentValue *value = &self->program->base.launch->values[index];
    CUdeviceptr symbol;
    size_t room;
    CUresult found = cuda.cuLibraryGetGlobal(&symbol, &room, self->program->library, name);
    if (found == CUDA_ERROR_NOT_FOUND) /* this point has no use for it */
        return true;
    if (!cuda_check(found, "cuLibraryGetGlobal", error))
        return false;
    if (room < value->bytes)
        return point_fail(error, RUN_INVALID, "__constant__ '%s' has room for %zu bytes, not %zu",
                          argument->name, room, value->bytes);
    return argument->value ? gpu_upload(self->gpu, symbol, value->scalar, value->bytes, error)
                           : gpu_copy(self->gpu, symbol, self->buffers[index], value->bytes, error);
}

static bool launch_again(Gpu *gpu, void *data, GError **error)
{
    const CudaDevice *self = data;
    const Variant *variant = &self->program->variant;
    const Launch *launch = self->program->base.launch;
    const unsigned *grid = launch->grid, *block = launch->block;
    return cuda_check_request(cuda.cuLaunchKernel((CUfunction)variant->kernel, grid[0], grid[1],
                                                  grid[2], block[0], block[1], block[2],
                                                  variant->shared, gpu->current->stream,
                                                  self->parameters, NULL),
                              "launching the kernel", error);
}

static bool launch(Device *device, Program *program, const DeviceMemory *buffers, GError **error)
{
    CudaDevice *self = (CudaDevice *)device;
    self->program = (const CudaProgram *)program;
    void **parameter = self->parameters;
    char **symbol = self->program->binary.symbols + 1;
    for (size_t i = 0; i < device->section->n_arguments; i++) {
        const Argument *argument = &device->section->arguments[i];
        bool passed = argument->memory != MEMORY_CONSTANT;
        self->buffers[i] = buffers[i];
        if (argument->memory != MEMORY_GLOBAL &&
            !set_symbol(self, i, passed ? argument->name : *symbol++, error))
            return false;
        if (passed)
            *parameter++ =
                argument->value ? (void *)program->launch->values[i].scalar : &self->buffers[i];
    }
    return launch_again(self->gpu, self, error) && gpu_wait(self->gpu, error);
}

static bool restore(G_GNUC_UNUSED Gpu *gpu, void *data, GError **error)
{
    const CudaDevice *self = data;
    return self->restorer.call(self->restorer.data, error);
}

static bool measure(Device *device, Program *program, Restorer restorer, Outcome *outcome,
                    GError **error)
{
    CudaDevice *self = (CudaDevice *)device;
    self->restorer = restorer;
    return harness_measure(self->harness, program->point, &self->program->variant,
                           (Work){.launch = launch_again, .restore = restore, .data = self},
                           outcome, error);
}

static const DeviceCalls calls = {.close = close_device,
                                  .allocate = allocate,
                                  .free = free_memory,
                                  .upload = upload,
                                  .download = download,
                                  .copy = copy,
                                  .fill = fill,
                                  .compare = compare,
                                  .compile = compile,
                                  .discard = discard,
                                  .begin = begin,
                                  .load = load,
                                  .unload = unload,
                                  .launch = launch,
                                  .measure = measure};

Device *cuda_device_open(const KernelSection *section, const BackendOptions *options,
                         BackendInfo *info, GError **error)
{
    Harness *harness =
        harness_open(section->space, &section->timing, options, section->fingerprint, info, error);
    if (!harness)
        return NULL;
    Gpu *gpu = harness_gpu(harness);
    CudaDevice *self = g_new(CudaDevice, 1);
    *self = (CudaDevice){.base = {&calls, section, gpu->info.memory},
                         .harness = harness,
                         .gpu = gpu,
                         .buffers = g_new0(CUdeviceptr, section->n_arguments),
                         .parameters = g_new0(void *, section->n_arguments)};
    return &self->base;
}
