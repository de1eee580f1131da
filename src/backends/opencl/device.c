#include "backends/opencl/device.h"

#include "backends/kernel/timing.h"
#include "backends/opencl/compiler.h"
#include "backends/opencl/memory.h"
#include "backends/opencl/precompiler.h"
#include "backends/opencl/signature.h"

#include <fcntl.h>
#include <unistd.h>

/* Runs on a CPU differ by more than this anyway. */
#define CPU_NOISE 0.02

/* GPU drivers report a first-level cache as the size of the cache, so a sweep is at least this. */
#define LEAST_GPU_SWEEP ((size_t)512 << 20)
enum { CACHES_SWEPT = 2, SWEEP_ITEM_BYTES = 16 };

typedef struct {
    Program base;
    cl_kernel kernel;
    cl_uint n_parameters;
    cl_ulong local_bytes;
} OpenclProgram;

typedef struct {
    OpenclMemory memory;
    char *options;
    Precompiler *precompiler; /* or NULL */
    BestTimes *best;
    double noise;
    int64_t busy_at;

    cl_kernel sweep; /* empties the cache; NULL if that stays warm */
    cl_mem lines;
    size_t sweep_items;

    /* The last launch. */
    const OpenclProgram *program;
    double first_ms;
    Restorer restorer;
} OpenclDevice;

static bool is_cpu(const OpenclDevice *self)
{
    return self->memory.queue.info.type & CL_DEVICE_TYPE_CPU;
}

static void close_device(Device *device)
{
    OpenclDevice *self = (OpenclDevice *)device;
    if (self->sweep)
        opencl.clReleaseKernel(self->sweep);
    if (self->lines)
        opencl.clReleaseMemObject(self->lines);
    precompiler_free(self->precompiler);
    opencl_queue_close(&self->memory.queue);
    best_times_free(self->best);
    g_free(self->options);
    g_free(self);
}

static void discard(Program *program)
{
    if (((OpenclProgram *)program)->kernel)
        opencl.clReleaseKernel(((OpenclProgram *)program)->kernel);
    g_free(program->point);
    g_free(program->launch);
    g_free(program);
}

static bool build(const OpenclDevice *self, OpenclProgram *program, GString *log, GError **error)
{
    const KernelSection *section = self->memory.base.section;
    const OpenclQueue *queue = &self->memory.queue;
    const OpenclInfo *info = &queue->info;
    const size_t *block = info->largest_block;
    const LaunchLimits limits = {{G_MAXUINT, G_MAXUINT, G_MAXUINT},
                                 {block[0], block[1], block[2]},
                                 info->most_threads,
                                 (int)info->compute_units};
    Launch *launch = program->base.launch =
        launch_plan(section, program->base.point, &limits, error);
    if (!launch)
        return false;
    g_autofree char *source = launch_source(section, program->base.point, launch);
    if (self->precompiler &&
        !precompiler_run(self->precompiler, section, launch, source, self->options, log, error))
        return false;
    program->kernel = opencl_compile(queue, source, self->options,
                                     section->kernel ? section->kernel : "", log, error);
    return program->kernel && signature_bind(info, program->kernel, section, launch,
                                             &program->n_parameters, &program->local_bytes, error);
}

static Program *compile(Device *device, const Value *point, GString *log, GError **error)
{
    OpenclProgram *program = g_new0(OpenclProgram, 1);
    program->base.point = g_memdup2(point, device->section->space->n_parameters * sizeof *point);
    if (build((OpenclDevice *)device, program, log, error))
        return &program->base;
    discard(&program->base);
    return NULL;
}

/* A launch that was accepted and then fails has faulted, whatever code the driver has for that. */
static bool finish(const OpenclDevice *self, const cl_event *events, size_t count, double *ms,
                   GError **error)
{
    cl_int code = opencl.clFinish(self->memory.queue.queue);
    for (size_t i = 0; code == CL_SUCCESS && i < count; i++)
        opencl.clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof code, &code,
                              NULL);
    if (!opencl_check(code, "the kernel faulted", error))
        return point_blame(error, RUN_CRASHED);
    for (size_t i = 0; i < count; i++) {
        cl_ulong start, end;
        if (!OPENCL(error, clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_START,
                    sizeof start, &start, NULL) ||
            !OPENCL(error, clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_END, sizeof end,
                    &end, NULL))
            return false;
        if (end < start)
            return error_fail(error, "the driver's profiling event ends before it starts");
        ms[i] = (double)MAX(end - start, 1) * 1e-6;
    }
    return true;
}

static bool prepare_launch(const OpenclDevice *self, GError **error)
{
    return (!self->restorer.call || self->restorer.call(self->restorer.data, error)) &&
           (!self->sweep || OPENCL(error, clEnqueueNDRangeKernel, self->memory.queue.queue,
                                   self->sweep, 1, NULL, &self->sweep_items, NULL, 0, NULL, NULL));
}

static bool time_launches(void *data, size_t count, double *ms, GError **error)
{
    const OpenclDevice *self = data;
    const Launch *launch = self->program->base.launch;
    g_autofree cl_event *events = g_new0(cl_event, count);
    size_t queued = 0;
    while (queued < count && prepare_launch(self, error) &&
           opencl_enqueue(&self->memory.queue, self->program->kernel, launch->grid, launch->block,
                          &events[queued], error))
        queued++;
    bool timed = queued == count && finish(self, events, count, ms, error);
    for (size_t i = 0; i < queued; i++)
        opencl.clReleaseEvent(events[i]);
    return timed;
}

static bool launch(Device *device, Program *program, const DeviceMemory *buffers, GError **error)
{
    OpenclDevice *self = (OpenclDevice *)device;
    self->program = (const OpenclProgram *)program;
    self->restorer = (Restorer){0};
    for (cl_uint i = 0; i < self->program->n_parameters; i++) {
        cl_mem buffer = memory_buffer(buffers[i]);
        if (buffer && !opencl_check_request(
                          opencl.clSetKernelArg(self->program->kernel, i, sizeof buffer, &buffer),
                          "giving the kernel a buffer", error))
            return false;
    }
    return time_launches(self, 1, &self->first_ms, error);
}

static bool measure(Device *device, Program *program, Restorer restorer, Outcome *outcome,
                    GError **error)
{
    OpenclDevice *self = (OpenclDevice *)device;
    self->restorer = restorer;
    StopRule rule = best_times_rule(self->best, program->point, self->noise);
    Timing timing;
    bool idle = !is_cpu(self) && g_get_monotonic_time() - self->busy_at > IDLE_TIME;
    if ((idle &&
         !timing_take(time_launches, self, &warm_up_rule, self->first_ms, &timing, error)) ||
        !timing_take(time_launches, self, &rule, idle ? timing.ms : self->first_ms, &timing, error))
        return false;
    self->busy_at = g_get_monotonic_time();
    best_times_add(self->best, program->point, timing.ms);
    timing_report(&timing, program->launch->flops, program->launch->bytes, outcome);
    outcome_add_metric(outcome, "granted_shared", (double)self->program->local_bytes);
    outcome_add_metric(outcome, "granted_sms", self->memory.queue.info.compute_units);
    return true;
}

static const DeviceCalls calls = {.close = close_device,
                                  .allocate = memory_allocate,
                                  .free = memory_free,
                                  .upload = memory_upload,
                                  .download = memory_download,
                                  .copy = memory_copy,
                                  .compare = memory_compare,
                                  .compile = compile,
                                  .discard = discard,
                                  .launch = launch,
                                  .measure = measure};

/* The sweep only reads, so that the next kernel finds no dirty lines to write back. */
static bool open_sweep(OpenclDevice *self, GError **error)
{
    static const char source[] = "kernel void sweep(global uint4 *lines) {\n"
                                 "    size_t i = get_global_id(0);\n"
                                 "    if (any(lines[i] != 0)) lines[i] = 0;\n"
                                 "}\n";
    const OpenclQueue *queue = &self->memory.queue;
    size_t bytes =
        MAX(CACHES_SWEPT * queue->info.cache_bytes, is_cpu(self) ? 1 << 20 : LEAST_GPU_SWEEP);
    bytes = MIN(bytes, queue->info.memory / 8) >> 16 << 16;
    self->sweep_items = bytes / SWEEP_ITEM_BYTES;
    g_autoptr(GString) log = g_string_new(NULL);
    return (self->sweep = opencl_compile(queue, source, "", "", log, error)) &&
           (self->lines = opencl_allocate(queue, bytes, error)) &&
           OPENCL(error, clEnqueueFillBuffer, queue->queue, self->lines, &(cl_uint){0},
                  sizeof(cl_uint), 0, bytes, 0, NULL, NULL) &&
           OPENCL(error, clSetKernelArg, self->sweep, 0, sizeof self->lines, &self->lines);
}

/* Runtimes disagree on quotes in options, so a folder with a space in its path goes by a descriptor
 * of this process, which stays open. */
static void append_folder(GString *options, const char *folder)
{
    if (!strpbrk(folder, " \t\n\"'\\")) {
        g_string_append_printf(options, " -I%s", folder);
        return;
    }
    int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        g_string_append_printf(options, " -I/proc/%d/fd/%d", getpid(), fd);
}

static char *join_options(const KernelSection *section)
{
    GString *options = g_string_new("-cl-kernel-arg-info");
    for (guint i = 0; i < section->folders->len; i++)
        append_folder(options, section->folders->pdata[i]);
    for (guint i = 0; i < section->compiler_options->len; i++)
        g_string_append_printf(options, " %s", (char *)section->compiler_options->pdata[i]);
    return g_string_free(options, false);
}

static void describe(const OpenclDevice *self, BackendInfo *info)
{
    const KernelSection *section = self->memory.base.section;
    const OpenclInfo *device = &self->memory.queue.info;
    info->device = g_strdup(device->name);
    info->driver = g_strdup(device->driver);
    info->device_id = *device->uuid && !is_cpu(self) ? g_strdup(device->uuid) : NULL;
    info->fingerprint = g_strdup_printf(
        "compute units: %u\ncompiler: %s\ncache: %s\n%s", device->compute_units, device->driver,
        section->timing.cold ? "cold" : "warm", section->fingerprint);
    info->build_timeout = section->timing.build_timeout;
    info->run_timeout = section->timing.timeout;
    info->times_host = is_cpu(self);
    info->faults_anywhere = true;
}

Device *opencl_device_open(const KernelSection *section, const BackendOptions *options,
                           BackendInfo *info, GError **error)
{
    if (options->counters)
        notice("measuring without counters: OpenCL has none");
    OpenclDevice *self = g_new0(OpenclDevice, 1);
    OpenclQueue *queue = &self->memory.queue;
    if (!opencl_queue_open(queue, options->device, error) ||
        (section->timing.cold && !open_sweep(self, error))) {
        close_device(&self->memory.base);
        return NULL;
    }
    self->memory.base = (Device){&calls, section, queue->info.memory};
    self->options = join_options(section);
    self->precompiler = precompiler_new(queue);
    self->best = best_times_new(section->space);
    self->noise = is_cpu(self) && !node_get(section->space->settings, "noise")
                      ? CPU_NOISE
                      : section->timing.noise;
    describe(self, info);
    return &self->memory.base;
}
