/* gpudse devices: the GPUs and OpenCL devices, whether their counters may be read, and which
 * counters there are. */
#include "config.h"

#include "backends/cuda/absent.h"
#include "backends/opencl/absent.h"
#include "cli/cli.h"

#include <math.h>

static gboolean list_counters;
static char *device, *chip, *backend;

static const GOptionEntry options[] = {
    {"counters", 0, 0, G_OPTION_ARG_NONE, &list_counters, "list a GPU's hardware counters instead",
     NULL},
    {"device", 0, 0, G_OPTION_ARG_FILENAME, &device, "only the device with this number", "N"},
    {"backend", 0, 0, G_OPTION_ARG_FILENAME, &backend, "only the devices of this back end",
     "cuda|opencl"},
    {"chip", 0, 0, G_OPTION_ARG_FILENAME, &chip,
     "list the counters of a chip such as GH100, with no GPU", "NAME"},
    {0}};

/* The table, which starts with its first row. */
typedef struct {
    Format format;
    Printer *printer;
} Listing;

G_GNUC_UNUSED static Printer *next_row(Listing *listing)
{
    static const char *const columns[] = {
        "device", "name",     "chip",   "compute_capability", "sms",       "memory_mib", "l2_kib",
        "driver", "counters", "energy", "other_processes",    "throttled", "backend",    NULL};
    if (!listing->printer)
        listing->printer = printer_with_columns(listing->format, columns);
    return listing->printer;
}

#ifdef HAVE_CUDA

#include "backends/cuda/counters.h"
#include "backends/cuda/monitor.h"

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
    printer_text(printer, "cuda");
}

static bool print_gpus(Listing *listing, GError **error)
{
    int count = gpu_count(error);
    if (count == 0)
        return false;
    for (int i = 0; i < (device ? 1 : count); i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(Gpu) gpu = gpu_open(device ? device : VALUE_STR(i), device ? error : &cause);
        if (cause)
            notice("GPU %d cannot be used: %s", i, cause->message);
        if (gpu)
            print_gpu(next_row(listing), gpu);
    }
    return listing->printer || (!device && error_fail(error, "no usable NVIDIA GPU"));
}

#else

static bool print_counters(G_GNUC_UNUSED Format format, GError **error)
{
    return gpu_absent(error);
}

static bool print_gpus(G_GNUC_UNUSED Listing *listing, GError **error)
{
    return gpu_absent(error);
}

#endif

#ifdef HAVE_OPENCL

#include "backends/opencl/runtime.h"

static bool print_opencl(Listing *listing, GError **error)
{
    g_autoptr(GArray) devices = opencl_devices(error);
    guint first;
    if (!devices || !opencl_choose(devices, device, &first, error))
        return false;
    for (guint i = first; i < (device ? first + 1 : devices->len); i++) {
        const OpenclInfo *info = &g_array_index(devices, OpenclInfo, i);
        Printer *printer = next_row(listing);
        printer_value(printer, i);
        printer_text(printer, info->name);
        printer_values(printer, (Value[]){NAN, NAN, info->compute_units, info->memory >> 20, NAN},
                       5);
        printer_text(printer, info->driver);
        printer_text(printer, "no");
        printer_text(printer, "no");
        printer_values(printer, (Value[]){NAN, NAN}, 2);
        printer_text(printer, "opencl");
    }
    return true;
}

#else

static bool print_opencl(G_GNUC_UNUSED Listing *listing, GError **error)
{
    return opencl_absent(error);
}

#endif

static bool run(const Invocation *invocation, GError **error)
{
    enum { CUDA_ONLY, OPENCL_ONLY };
    int only = cli_choice("--backend", backend, (const char *[]){"cuda", "opencl", NULL}, error);
    if (only < 0)
        return false;
    if (chip && device)
        return error_usage(error, "give either --chip or --device");
    if (list_counters || chip)
        return only == OPENCL_ONLY ? error_usage(error, "OpenCL has no counters")
                                   : print_counters(invocation->format, error);

    Listing listing = {invocation->format, NULL};
    g_autoptr(GError) no_cuda = NULL;
    g_autoptr(GError) no_opencl = NULL;
    if (only == CUDA_ONLY)
        print_gpus(&listing, backend ? error : &no_cuda);
    if (!backend || only == OPENCL_ONLY)
        print_opencl(&listing, backend ? error : &no_opencl);
    if (no_cuda)
        notice("%s", no_cuda->message);
    if (!listing.printer)
        return no_opencl && error_fail(error, "%s", no_opencl->message);
    printer_finish(listing.printer);
    return true;
}

const Command command_devices = {
    .name = "devices",
    .arguments = "",
    .summary = "Show the GPUs and OpenCL devices, and which counters may be read.",
    .example = "gpudse devices --counters | grep dram",
    .options = options,
    .takes = TAKES_FORMAT,
    .run = run};
