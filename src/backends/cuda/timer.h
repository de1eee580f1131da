/* The time and the power of a piece of work. */
#pragma once

#include "backends/cuda/gpu.h"
#include "backends/cuda/monitor.h"
#include "backends/kernel/timing.h"

typedef enum {
    TIMER_CUPTI, /* the kernels' own start and end */
    TIMER_EVENTS /* includes a few microseconds of launching, but works under other tools */
} Timer;

/* The timer that GPUDSE_TIMER names. Otherwise CUPTI if a trial shows that it works, or else
 * events, with a notice. */
bool timer_choose(Gpu *gpu, Timer *timer, GError **error);

/* Launch WORK until RULE says to stop, as timing_take() does. */
bool timer_measure(Gpu *gpu, Timer timer, const Work *work, const StopRule *rule, Timing *timing,
                   GError **error);

/* The board's mean power while WORK, which takes MS, repeats for about SECONDS. */
bool timer_measure_power(Gpu *gpu, const Monitor *monitor, const Work *work, double ms,
                         double seconds, double *watts, GError **error);
