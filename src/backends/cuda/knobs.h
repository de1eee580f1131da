/* What the smm: and cuda: sections have in common: an NVIDIA GPU's metrics and parameters. */
#pragma once

#include "backends/kernel/settings.h"

/* Starts the line of a fingerprint that says what a table is for. */
#define CAPABILITY_LABEL "compute capability: "

/* The metrics besides counters and the TIMING_METRICS, which gpudse-cuda(5) describes. */
#define GPU_METRICS                                                                                \
    "energy", "power", "clock", "drift", "spill_bytes", "granted_registers", "granted_shared",     \
        "granted_carveout", "granted_blocks", "granted_occupancy", "granted_sms"

/* Read the TIMING_KEYS of SPACE's section, and check its objective, its GPU parameters and its
 * names against the metrics. COLD is the default state of the cache. */
bool timing_settings_read(const Space *space, bool cold, TimingSettings *settings, GError **error);

/* The GPU parameters: a space's variables gpu_sms, gpu_carveout and so on. */
typedef struct {
    int sms;                /* 0 for all */
    int carveout;           /* percent, or -1 for the driver's choice */
    int blocks;             /* resident on an SM; 0 for as many as fit */
    int registers;          /* 0 for no cap */
    const char *load_cache; /* NULL for the compiler's choice */
} Knobs;

#define KNOBS_DEFAULT ((Knobs){.carveout = -1})

/* The GPU parameters of POINT. */
bool knobs_read(const Space *space, const Value *point, Knobs *knobs, GError **error);

/* The most registers that each of a block's THREADS can have. */
int registers_available(int threads);

/* Add the NVRTC options that KNOBS need, for blocks of THREADS, to OPTIONS, which owns them. */
void knobs_add_options(const Knobs *knobs, int threads, GPtrArray *options);
