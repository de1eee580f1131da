/* A stand-in NVML that follows the script. */
#include "backends/cuda/nvml_calls.h"
#include "script.h"

enum {
    NOT_SUPPORTED = 3,
    ENERGY_STEP_MICROSECONDS = 20000,
    MEGAHERTZ = 1500,
    CAPPED_MEGAHERTZ = 900
};

static bool capped;

int nvmlInit_v2(void)
{
    return NVML_SUCCESS;
}

int nvmlShutdown(void)
{
    return NVML_SUCCESS;
}

const char *nvmlErrorString(int result)
{
    return result == NOT_SUPPORTED ? "Not Supported" : "Unknown Error";
}

int nvmlSystemGetDriverVersion(char *version, unsigned length)
{
    g_strlcpy(version, "stand-in", length);
    return NVML_SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, NvmlDevice **device)
{
    *device = (NvmlDevice *)&capped;
    return g_str_has_prefix(bus_id, "0000:") ? NVML_SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetCurrentClocksEventReasons(G_GNUC_UNUSED NvmlDevice *device,
                                           unsigned long long *reasons)
{
    enum { IDLE = 0x1 };
    int left = (int)script_number("TEST_GPU_THROTTLED", 0);
    g_autofree char *fewer = g_strdup_printf("%d", left - 1);
    capped = left > 0;
    if (capped)
        g_setenv("TEST_GPU_THROTTLED", fewer, true);
    *reasons = IDLE | (capped ? NVML_POWER_CAP : 0);
    return NVML_SUCCESS;
}

int nvmlDeviceGetClockInfo(G_GNUC_UNUSED NvmlDevice *device, int clock, unsigned *megahertz)
{
    *megahertz = capped ? CAPPED_MEGAHERTZ : MEGAHERTZ;
    return clock == NVML_CLOCK_SM ? NVML_SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetMaxClockInfo(G_GNUC_UNUSED NvmlDevice *device, int clock, unsigned *megahertz)
{
    *megahertz = MEGAHERTZ;
    return clock == NVML_CLOCK_SM ? NVML_SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetComputeRunningProcesses_v3(G_GNUC_UNUSED NvmlDevice *device, unsigned *count,
                                            G_GNUC_UNUSED void *processes)
{
    unsigned room = *count;
    *count = (unsigned)script_number("TEST_GPU_PROCESSES", 1);
    return *count > room ? NVML_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

int nvmlDeviceGetPowerUsage(G_GNUC_UNUSED NvmlDevice *device, unsigned *milliwatts)
{
    *milliwatts = (unsigned)(1000 * script_number("TEST_GPU_WATTS", 200));
    return *milliwatts ? NVML_SUCCESS : NOT_SUPPORTED;
}

/* Like the real count, this one moves in steps. */
int nvmlDeviceGetTotalEnergyConsumption(G_GNUC_UNUSED NvmlDevice *device,
                                        unsigned long long *millijoules)
{
    int64_t now = g_get_monotonic_time();
    double watts = script_number("TEST_GPU_WATTS", 200);
    double counted = watts * script_number("TEST_GPU_ENERGY", 1);
    *millijoules =
        (unsigned long long)(counted * 1e-3 * (double)(now - now % ENERGY_STEP_MICROSECONDS));
    return watts > 0 ? NVML_SUCCESS : NOT_SUPPORTED;
}
