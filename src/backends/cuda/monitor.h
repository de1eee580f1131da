/* What NVML says of a GPU. It only reads; nothing here changes the device. */
#pragma once

#include "base/error.h"

typedef struct Monitor Monitor;

/* BUS_ID is CUDA's, such as "0000:3B:00.0": the two libraries number the GPUs differently. */
Monitor *monitor_open(const char *bus_id, GError **error);
void monitor_close(Monitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Monitor, monitor_close)

/* What NVML cannot tell is NaN, NULL or 0. */
typedef struct {
    double clock;         /* of the SMs, in MHz */
    const char *throttle; /* why the clocks are held down, or NULL */
    unsigned processes;   /* with a compute context, this one included */
} GpuState;

/* These two take a NULL monitor as one that knows nothing. */
GpuState monitor_state(const Monitor *monitor);
const char *monitor_driver(const Monitor *monitor); /* its release, such as "580.95.05", or NULL */

/* The whole board's use so far. The count moves about ten times a second. */
bool monitor_energy(const Monitor *monitor, double *millijoules, GError **error);

/* What the whole board draws. On most GPUs since Ampere it is the mean of the last second. */
bool monitor_power(const Monitor *monitor, double *watts, GError **error);
