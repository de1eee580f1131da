#include "backends/cuda/monitor.h"

#include "backends/cuda/library.h"
#include "backends/cuda/nvml_calls.h"

#include <math.h>

#define NVML_CALLS(X)                                                                              \
    X(nvmlInit_v2)                                                                                 \
    X(nvmlShutdown)                                                                                \
    X(nvmlErrorString)                                                                             \
    X(nvmlSystemGetDriverVersion)                                                                  \
    X(nvmlDeviceGetHandleByPciBusId_v2)                                                            \
    X(nvmlDeviceGetMaxClockInfo)                                                                   \
    X(nvmlDeviceGetClockInfo)                                                                      \
    X(nvmlDeviceGetCurrentClocksEventReasons)                                                      \
    X(nvmlDeviceGetComputeRunningProcesses_v3)                                                     \
    X(nvmlDeviceGetPowerUsage)                                                                     \
    X(nvmlDeviceGetTotalEnergyConsumption)

static struct {
    NVML_CALLS(SMM_CALL_FIELD)
} nvml;

struct Monitor {
    NvmlDevice *device;
    char driver[80];
    unsigned top_clock; /* MHz */
};

static bool check(int result, const char *what, GError **error)
{
    return result == NVML_SUCCESS ||
           error_fail(error, "NVML cannot %s: %s", what, nvml.nvmlErrorString(result));
}

Monitor *monitor_open(const char *bus_id, GError **error)
{
    static const char *const names[] = {NVML_CALLS(SMM_CALL_NAME) NULL};
    if (!library_load("libnvidia-ml.so.1", names, &nvml, error) ||
        !check(nvml.nvmlInit_v2(), "start", error))
        return NULL;
    g_autoptr(Monitor) monitor = g_new0(Monitor, 1);
    if (!check(nvml.nvmlDeviceGetHandleByPciBusId_v2(bus_id, &monitor->device), "find the GPU",
               error) ||
        !check(nvml.nvmlSystemGetDriverVersion(monitor->driver, sizeof monitor->driver),
               "read the driver's version", error))
        return NULL;
    if (nvml.nvmlDeviceGetMaxClockInfo(monitor->device, NVML_CLOCK_SM, &monitor->top_clock) !=
        NVML_SUCCESS)
        monitor->top_clock = G_MAXUINT;
    return g_steal_pointer(&monitor);
}

void monitor_close(Monitor *monitor)
{
    if (monitor)
        nvml.nvmlShutdown();
    g_free(monitor);
}

static const char *throttle_cause(unsigned long long reasons)
{
    if (reasons & (NVML_SOFTWARE_THERMAL | NVML_HARDWARE_THERMAL))
        return "temperature";
    if (reasons & (NVML_POWER_CAP | NVML_POWER_BRAKE))
        return "power";
    return reasons & NVML_HARDWARE_SLOWDOWN ? "hardware" : NULL;
}

GpuState monitor_state(const Monitor *monitor)
{
    GpuState state = {.clock = NAN};
    if (!monitor)
        return state;
    unsigned long long reasons = 0;
    if (nvml.nvmlDeviceGetCurrentClocksEventReasons(monitor->device, &reasons) == NVML_SUCCESS)
        state.throttle = throttle_cause(reasons);
    unsigned clock, count = 0;
    if (nvml.nvmlDeviceGetClockInfo(monitor->device, NVML_CLOCK_SM, &clock) == NVML_SUCCESS)
        state.clock = clock;
    if (state.clock >= monitor->top_clock && !(reasons & NVML_HARDWARE_SLOWDOWN))
        state.throttle = NULL; /* a limit that holds nothing down */
    /* Only the count is of use: in a container, NVML's process ids are not ours. */
    if (nvml.nvmlDeviceGetComputeRunningProcesses_v3(monitor->device, &count, NULL) ==
        NVML_INSUFFICIENT_SIZE)
        state.processes = count;
    return state;
}

const char *monitor_driver(const Monitor *monitor)
{
    return monitor ? monitor->driver : NULL;
}

bool monitor_energy(const Monitor *monitor, double *millijoules, GError **error)
{
    unsigned long long total = 0;
    if (!monitor)
        return error_fail(error, "NVML is not available");
    if (!check(nvml.nvmlDeviceGetTotalEnergyConsumption(monitor->device, &total),
               "read this GPU's energy", error))
        return false;
    *millijoules = (double)total;
    return true;
}

bool monitor_power(const Monitor *monitor, double *watts, GError **error)
{
    unsigned milliwatts = 0;
    if (!check(nvml.nvmlDeviceGetPowerUsage(monitor->device, &milliwatts), "read this GPU's power",
               error))
        return false;
    *watts = milliwatts / 1000.0;
    return true;
}
