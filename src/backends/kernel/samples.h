/* The statistics of a kernel's launch times, and when there are enough of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { SAMPLES_MAX = 2048 };

typedef struct {
    double ms[SAMPLES_MAX]; /* in the order measured */
    size_t count;
} Samples;

typedef struct {
    double noise;    /* stop once the median's relative error is this small, */
    double limit_ms; /* or the launches have taken this long, */
    double best_ms;  /* or they are clearly slower than this; 0 for never */
} StopRule;

double samples_median(const Samples *samples);

/* The median's relative standard error, or half the gap between the medians of the earlier and the
 * later launches if that is more: times that still drift are not stable however smooth they are. */
double samples_noise(const Samples *samples);

/* How many launches to time next, or 0 to stop. One launch, with whatever has to precede it, costs
 * about COST_MS. */
size_t samples_wanted(const Samples *samples, const StopRule *rule, double cost_ms);

/* Whether a first launch that took MS is too slow for another to be worth its time. */
bool samples_hopeless(const StopRule *rule, double ms);
