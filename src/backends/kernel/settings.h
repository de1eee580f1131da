/* The keys that say how a kernel is timed, on any device. */
#pragma once

#include "space/space.h"

#define TIMING_KEYS "cache", "noise", "energy", "timeout", "build_timeout"

typedef struct {
    bool cold;     /* empty the last-level cache before each launch */
    double noise;  /* the relative error of the median that is good enough */
    double energy; /* seconds over which to measure it; 0 for not at all */
    double timeout;
    double build_timeout;
} TimingSettings;

static inline bool metric_is_counter(const char *name)
{
    return strstr(name, "__") != NULL;
}

/* Read the TIMING_KEYS of SPACE's section, and check its objective and its names against the
 * NULL-terminated METRICS that the device measures, and any counter if it has COUNTERS. COLD is the
 * default state of the cache. */
bool timing_read(const Space *space, const char *const *metrics, bool counters, bool cold,
                 TimingSettings *settings, GError **error);

/* Read VALUE, called WHAT in the error, as a whole number from MIN to MAX. */
bool value_read_whole(Value value, const char *what, double min, double max, int64_t *whole,
                      GError **error);
