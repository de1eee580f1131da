/* What a metric's name says about it, and which of its values are measurements. */
#pragma once

#include <stdbool.h>

typedef enum {
    METRIC_UNKNOWN,
    METRIC_TIME,   /* positive, and less is better: time_ms, latency, cycles */
    METRIC_JOULES, /* the same: energy_j */
    METRIC_RATE,   /* positive, and more is better: GFLOP/s, throughput */
    METRIC_COST,   /* less is better: error, power */
    METRIC_GAIN,   /* more is better: accuracy, fitness */
    METRIC_SCORE,  /* some want more of it and some less: score, perf */
    METRIC_SPREAD  /* describes another metric: stddev */
} MetricKind;

/* UNIT may be NULL. */
MetricKind metric_kind(const char *name, const char *unit);

static inline bool metric_is_positive(MetricKind kind)
{
    return kind == METRIC_TIME || kind == METRIC_JOULES || kind == METRIC_RATE;
}

static inline bool metric_is_gain(MetricKind kind)
{
    return kind == METRIC_RATE || kind == METRIC_GAIN;
}

static inline bool metric_is_loss(MetricKind kind)
{
    return kind == METRIC_TIME || kind == METRIC_JOULES || kind == METRIC_COST;
}

/* Whether VALUE is what programs write in place of a result, such as a time of -1 or 1e20. */
bool metric_marks_failure(MetricKind kind, double value);

/* The nanoseconds in a UNIT of time, such as "ms" or "usecond"; 0 for any other text. */
double time_unit_nanoseconds(const char *unit);

/* The short spelling of a UNIT of time; any other text as it is. */
const char *time_unit_symbol(const char *unit);

/* NAME as lower-case words between spaces: "kernelTime/call" is "kernel time per call". */
char *name_words(const char *name);
