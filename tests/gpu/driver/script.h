/* Stand-ins for the driver calls that only gpudse makes, for CUPTI and for NVML. They extend the
 * test driver of tests/kernels, and sit in its folder.
 *
 * Nothing here is timed. A launch is said to take 10 us for each of its blocks on the whole device,
 * and longer on a part of it. The first launch of a kernel takes ten times that. gpudse's sweep
 * takes 40 ms, which keeps warming up short. A copy on the device takes 1 ns a byte. These
 * variables, read at each use, change the script:
 *
 * TEST_GPU_HOST       a text that makes the devices' UUIDs differ from those of other tests
 * TEST_GPU_SLOWDOWN   a factor on every time (1)
 * TEST_GPU_NOISE      times vary by up to this fraction (0)
 * TEST_GPU_LOG        a file that gains "NAME SMS SHARED CARVEOUT" for each launch
 * TEST_GPU_LOST       a file; once it exists the device is gone. It appears after
 * TEST_GPU_LIFETIME   this many launches of kernels other than gpudse's own
 * TEST_GPU_FAULT      a file; the next such kernel removes it and faults
 * TEST_GPU_TRACE      "refused", "untimed", or "spoilt" by reading counters
 * TEST_GPU_COUNTERS   "forbidden", or "gaps" if even an automatic range spans those of its launch
 * TEST_GPU_THROTTLED  how many more readings show a power cap (0)
 * TEST_GPU_PROCESSES  with a context on the device (1)
 * TEST_GPU_WATTS      what the board draws (200); it has no energy count if this is 0
 * TEST_GPU_ENERGY     the share of that which the energy count sees (1) */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "../../kernels/driver/device.h"

typedef struct {
    uint64_t start, end; /* ns on the script's clock */
    unsigned carveout_bytes;
} ScriptedLaunch;

/* The stand-in CUPTI sets this. */
extern void (*script_observer)(const ScriptedLaunch *launch);

static inline double script_number(const char *name, double otherwise)
{
    const char *text = g_getenv(name);
    return text ? g_ascii_strtod(text, NULL) : otherwise;
}

static inline bool script_is(const char *name, const char *value)
{
    return g_strcmp0(g_getenv(name), value) == 0;
}
