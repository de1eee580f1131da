/* Hardware counters of a piece of work, from CUPTI's Range Profiler. */
#pragma once

#include "backends/cuda/counter_set.h"
#include "backends/cuda/gpu.h"

/* The name that CUPTI gives the GPU's chip, such as "GH100". It is CUPTI's to keep. */
const char *counters_chip(const Gpu *gpu, GError **error);

/* The counters of LIST, as for counter_set_choose(), after checking that this user may read them
 * on this GPU. Any error but a usage error means that timing has to do without them. */
CounterSet *counters_open(Gpu *gpu, const char *list, GError **error);

/* Launch WORK, which is one kernel, once for each pass, and fill VALUES, one for each counter. The
 * whole GPU must be in use: CUPTI cannot count in a green context. */
bool counters_read(Gpu *gpu, const CounterSet *set, const Work *work, double *values,
                   GError **error);
