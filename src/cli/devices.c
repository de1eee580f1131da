/* gpudse devices: the GPUs, whether their counters may be read, and which counters there are. */
#include "config.h"

#include "backends/cuda/absent.h"
#include "cli/cli.h"

static gboolean list_counters;
static char *device, *chip;

static const GOptionEntry options[] = {
    {"counters", 0, 0, G_OPTION_ARG_NONE, &list_counters, "list a GPU's hardware counters instead",
     NULL},
    {"device", 0, 0, G_OPTION_ARG_FILENAME, &device, "only the GPU with this number", "N"},
    {"chip", 0, 0, G_OPTION_ARG_FILENAME, &chip,
     "list the counters of a chip such as GH100, with no GPU", "NAME"},
    {0}};

#ifdef HAVE_CUDA

#include "backends/cuda/counters.h"
#include "backends/cuda/monitor.h"

#include <math.h>

static void print_counter(const char *name, const char *suffix, const char *description,
                          void *printer)
{
    g_autofree char *whole = g_strconcat(name, suffix, NULL);
    printer_text(printer, whole);
    printer_text(printer, description);
}

static bool print_counters(Format format, GError **error)
{
    g_autoptr(Gpu) gpu = chip ? NULL : gpu_open(device, error);
    const char *name = gpu ? counters_chip(gpu, error) : chip;
    g_autoptr(CounterSet) set = name ? counter_set_new(name, NULL, error) : NULL;
    if (!set)
        return false;
    Printer *printer =
        printer_with_columns(format, (const char *const[]){"counter", "description", NULL});
    bool listed = counter_set_visit(set, print_counter, printer, error);
    printer_finish(printer);
    return listed;
}

static const char *yes_or_no(const GpuInfo *info, const char *what, GError *cause)
{
    g_autoptr(GError) taken = cause;
    if (taken)
        notice("GPU %d has no %s: %s", info->index, what, taken->message);
    return taken ? "no" : "yes";
}

static void print_gpu(Printer *printer, Gpu *gpu)
{
    const GpuInfo *info = &gpu->info;
    GError *no_energy = NULL, *no_counters = NULL;
    double millijoules;
    g_autoptr(Monitor) monitor = monitor_open(info->bus_id, &no_energy);
    if (monitor)
        monitor_energy(monitor, &millijoules, &no_energy);
    counter_set_free(counters_open(gpu, "", &no_counters));
    GpuState state = monitor_state(monitor);
    g_autofree char *capability =
        g_strdup_printf("%d.%d", info->capability / 10, info->capability % 10);

    printer_value(printer, info->index);
    printer_text(printer, info->name);
    printer_text(printer, counters_chip(gpu, NULL));
    printer_text(printer, capability);
    printer_value(printer, info->sms);
    printer_value(printer, (double)(info->memory >> 20));
    printer_value(printer, info->l2_bytes >> 10);
    printer_text(printer, monitor_driver(monitor));
    printer_text(printer, yes_or_no(info, "counters", no_counters));
    printer_text(printer, yes_or_no(info, "energy readings", no_energy));
    printer_value(printer, state.processes ? (double)state.processes - 1 : NAN);
    printer_text(printer, state.throttle);
}

static bool print_gpus(Format format, GError **error)
{
    static const char *const columns[] = {
        "device", "name",     "chip",   "compute_capability", "sms",       "memory_mib", "l2_kib",
        "driver", "counters", "energy", "other_processes",    "throttled", NULL};
    int count = gpu_count(error);
    if (count == 0)
        return false;
    Printer *printer = NULL;
    for (int i = 0; i < (device ? 1 : count); i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(Gpu) gpu = gpu_open(device ? device : VALUE_STR(i), device ? error : &cause);
        if (cause)
            notice("GPU %d cannot be used: %s", i, cause->message);
        if (gpu && !printer)
            printer = printer_with_columns(format, columns);
        if (gpu)
            print_gpu(printer, gpu);
    }
    if (!printer)
        return device ? false : error_fail(error, "no usable NVIDIA GPU");
    printer_finish(printer);
    return true;
}

static bool run(const Invocation *invocation, GError **error)
{
    if (chip && device)
        return error_usage(error, "give either --chip or --device");
    return list_counters || chip ? print_counters(invocation->format, error)
                                 : print_gpus(invocation->format, error);
}

#else

static bool run(G_GNUC_UNUSED const Invocation *invocation, GError **error)
{
    return gpu_absent(error);
}

#endif

const Command command_devices = {
    .name = "devices",
    .arguments = "",
    .summary = "Show the GPUs, whether their counters may be read, and which exist.",
    .example = "gpudse devices --counters | grep dram",
    .options = options,
    .takes = TAKES_FORMAT,
    .run = run};
