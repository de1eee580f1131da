/* gpu-bench: the campaign's measurements that are not tuning. Each job prints CSV. */
#pragma once

#include "backends/cuda/support.h"
#include "backends/cuda/timer.h"

#include <stdio.h>

/* ARGUMENTS are as many as the job's row in main.c asks for. */
typedef bool Job(Gpu *gpu, char **arguments, GError **error);

/* checks.c */
Job check_mma, check_self_test, check_timers, check_counters, check_energy, check_partitions,
    check_carveout;

Job measure_roofs;   /* roofs.c */
Job measure_library; /* library.c */
Job measure_plan;    /* plans.c */

/* Read TEXT as a whole number from MIN to MAX. */
bool read_whole(const char *text, int min, int max, int *out, GError **error);

static inline bool library_check(gpusmm_status status, GError **error)
{
    return status == GPUSMM_OK || error_fail(error, "%s", gpusmm_last_error());
}

/* timing.c */

/* The median time of a launch, by the timer that gpudse would choose. */
bool time_median(Gpu *gpu, Work work, double *ms, GError **error);

/* The mean time of LAUNCHES back to back between one pair of events, after three to warm up.
 * Short rows are repeated, and their median taken. */
bool time_in_a_row(Gpu *gpu, Work work, int launches, double *ms, GError **error);

/* Keep the GPU busy until its clocks are up. */
bool warm_up(Gpu *gpu, GError **error);

/* probes.c */

enum { PROBE_THREADS = 256, PROBE_CHAINS = 8, PROBE_ITEM_BYTES = 16 };

/* A launch of one of the kernels in probes.cu. */
typedef struct {
    CUkernel kernel;
    unsigned blocks, threads;
    void **arguments;
} Probe;

bool probe_find(Gpu *gpu, const char *name, Probe *probe, GError **error);
Work probe_work(Probe *probe);

/* A copy of random data from one buffer to another. */
typedef struct {
    Buffer to, from;
    size_t items;
    void *arguments[3];
    Probe probe;
} Copy;

Copy *copy_new(Gpu *gpu, size_t bytes, GError **error);
void copy_free(Copy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Copy, copy_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffer, buffer_clear)

/* The FP64 tensor-core instructions, closed by one without a name. */
typedef struct {
    const char *name;
    int rows, depth; /* 8 columns */
    int capability;  /* the least that has it */
} TensorShape;
extern const TensorShape tensor_shapes[];
