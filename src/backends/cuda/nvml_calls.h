/* The few NVML calls that gpudse makes. NVML comes with the driver, but its header is missing from
 * many toolkits. Each call but the last returns NVML_SUCCESS or an error's number. */
#pragma once

typedef struct NvmlDevice NvmlDevice;

enum { NVML_SUCCESS = 0, NVML_INSUFFICIENT_SIZE = 7 };
enum { NVML_CLOCK_SM = 1 };

/* Reasons for lower clocks. */
enum {
    NVML_POWER_CAP = 0x4,
    NVML_HARDWARE_SLOWDOWN = 0x8,
    NVML_SOFTWARE_THERMAL = 0x20,
    NVML_HARDWARE_THERMAL = 0x40,
    NVML_POWER_BRAKE = 0x80
};

int nvmlInit_v2(void);
int nvmlShutdown(void);
int nvmlSystemGetDriverVersion(char *version, unsigned length);
int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, NvmlDevice **device);
int nvmlDeviceGetClockInfo(NvmlDevice *device, int clock, unsigned *megahertz);
int nvmlDeviceGetMaxClockInfo(NvmlDevice *device, int clock, unsigned *megahertz);
int nvmlDeviceGetCurrentClocksEventReasons(NvmlDevice *device, unsigned long long *reasons);
int nvmlDeviceGetComputeRunningProcesses_v3(NvmlDevice *device, unsigned *count, void *processes);
int nvmlDeviceGetTotalEnergyConsumption(NvmlDevice *device, unsigned long long *millijoules);
int nvmlDeviceGetPowerUsage(NvmlDevice *device, unsigned *milliwatts);
const char *nvmlErrorString(int result);
