/* Timing a kernel on any device: batches of launches, until a stopping rule is met. */
#pragma once

#include "backends/kernel/samples.h"
#include "measure/backend.h"

/* The metrics of timing_report(). */
#define TIMING_METRICS "time", "noise", "launches", "gflops", "bandwidth"

typedef struct {
    double ms;    /* the median of a launch */
    double noise; /* as samples_noise() */
    size_t launches;
    double carveout; /* KB of each SM that were shared memory; NaN if the timer cannot tell */
} Timing;

/* Make COUNT launches, and put the time of each in MS. */
typedef bool LaunchTimer(void *data, size_t count, double *ms, GError **error);

/* Launch until RULE says to stop. The first launch warms up, and counts only if it shows that the
 * kernel is hopeless. FIRST_MS is its time if it has been made already, or else NaN. */
bool timing_take(LaunchTimer *timer, void *data, const StopRule *rule, double first_ms,
                 Timing *timing, GError **error);

/* FLOPS and BYTES are those of a launch, or NaN. */
void timing_report(const Timing *timing, double flops, double bytes, Outcome *outcome);

/* The unit of a METRIC that a kernel back end measures, or NULL: a SectionHooks call. */
const char *timing_unit(const char *metric);

/* For a GPU that has been idle for IDLE_TIME, and whose clocks may have dropped. */
extern const StopRule warm_up_rule;
#define IDLE_TIME G_TIME_SPAN_SECOND

/* The best time so far of each problem. Where the fastest point wins, the others need not be timed
 * exactly. */
typedef struct BestTimes BestTimes;

BestTimes *best_times_new(const Space *space);
void best_times_free(BestTimes *best);

/* The rule for timing POINT to a relative error of NOISE. */
StopRule best_times_rule(BestTimes *best, const Value *point, double noise);
void best_times_add(BestTimes *best, const Value *point, double ms);
