/* What the smm: and cuda: sections have in common: how to time, and the GPU parameters. */
#pragma once

#include "space/space.h"

#define TIMING_KEYS "cache", "noise", "energy", "timeout", "build_timeout"

/* Starts the line of a fingerprint that says what a table is for. */
#define CAPABILITY_LABEL "compute capability: "

/* The metrics besides counters, which gpudse-cuda(5) describes. */
enum {
    METRIC_TIME,
    METRIC_NOISE,
    METRIC_LAUNCHES,
    METRIC_GFLOPS,
    METRIC_BANDWIDTH,
    METRIC_ENERGY,
    METRIC_POWER,
    METRIC_CLOCK,
    METRIC_DRIFT,
    METRIC_SPILLS,
    METRIC_REGISTERS,
    METRIC_SHARED,
    METRIC_CARVEOUT,
    METRIC_BLOCKS,
    METRIC_OCCUPANCY,
    METRIC_SMS,
    METRIC_COUNT
};
extern const char *const metric_names[METRIC_COUNT + 1]; /* NULL-terminated */

static inline bool metric_is_counter(const char *name)
{
    return strstr(name, "__") != NULL;
}

typedef struct {
    bool cold;     /* empty the L2 before each launch */
    double noise;  /* the relative error of the median that is good enough */
    double energy; /* seconds over which to measure it; 0 for not at all */
    double timeout;
    double build_timeout;
} TimingSettings;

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

/* Read VALUE, called WHAT in the error, as a whole number from MIN to MAX. */
bool value_read_whole(Value value, const char *what, double min, double max, int64_t *whole,
                      GError **error);
