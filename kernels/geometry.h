/* How a configuration divides a product among threads and memory. The kernels are given these
 * numbers as defines, so that they are worked out in one place. */
#pragma once

#include "device/call.h"
#include "tuning.h"

/* One multiprocessor and its share of the memory system, from NVIDIA's published figures. */
typedef struct {
    int shared_bytes; /* of which each resident block loses SMM_RESERVED_SHARED */
    int threads, blocks;
    int multiprocessors;         /* on the usual card of this kind */
    double fp64_rate, fp32_rate; /* multiply-adds a clock */
    double tensor_rate;          /* the same for FP64 tensor cores */
    double bytes_per_clock;      /* from device memory */
    int l2_mib;                  /* of the whole card */
} SmmHardware;

enum { SMM_SCHEDULERS = 4, SMM_REGISTER_FILE = 65536, SMM_RESERVED_SHARED = 1024 };
enum { SMM_MAX_PACKED_THREADS = 64 }; /* in a team */
enum { SMM_MIN_PANEL_TILE = 4 };      /* tile_m tile_n, where a product spans several blocks */

const SmmHardware *smm_hardware(int capability);

/* Cards outside the data centre have a few FP64 units, tensor or not, only so that code runs. */
static inline bool smm_has_fast_fp64(const SmmHardware *hardware)
{
    return 2 * hardware->tensor_rate >= hardware->fp32_rate;
}

/* One side of a product: A and the rows of C, or B and its columns. */
typedef struct {
    int members;  /* threads of a team along this side; on tensor cores, warps */
    int panel;    /* the rows or columns that a team covers, padding included */
    int panels;   /* how many blocks it takes to cover them all */
    int pitch;    /* elements from one line of a slab in shared memory to the next */
    int elements; /* of such a slab */
} SmmSide;

typedef struct {
    int unit_m, unit_n, unit_k; /* one instruction's shape */
    SmmSide m, n;
    int depth, slabs; /* k is cut into this many slabs of this depth; the last may be thinner */
    int patch;        /* a block holds patch x patch teams; above 1 only in a plan */
    int team_threads;
    int threads;
    int teams;           /* in a block, if each is one warp or the whole block; otherwise 0 */
    int turns;           /* this many teams take turns in a batch */
    int operand_bytes;   /* of shared memory, for A and B */
    int shared_bytes;    /* with the buffers that coalesce C, if there are any */
    int least_registers; /* that a thread needs; a lower cap is invalid */
} SmmGeometry;

/* NULL, or why CONFIG is invalid; GEOMETRY is then unusable. */
const char *smm_geometry(const SmmProblem *problem, const SmmConfig *config, SmmGeometry *geometry);

/* The blocks that COUNT products take when each team has SHARE of them. */
long long smm_grid(const SmmGeometry *geometry, int count, int share);

/* ENTRIES, but less where COUNT products would then leave some of the MULTIPROCESSORS idle. */
int smm_share(const SmmGeometry *geometry, int entries, int count, int multiprocessors);

/* Whether k is the contiguous index of an operand. */
static inline bool smm_a_along_k(const SmmProblem *problem)
{
    return problem->transpose_a;
}

static inline bool smm_b_along_k(const SmmProblem *problem)
{
    return problem->operation == SMM_BATCHED ? !problem->transpose_b : problem->plain_b;
}

static inline int smm_element_bytes(gpusmm_precision precision)
{
    return smm_precisions[precision].real_bytes * smm_precisions[precision].parts;
}

static inline int smm_min(int a, int b)
{
    return a < b ? a : b;
}

static inline int smm_max(int a, int b)
{
    return a > b ? a : b;
}

static inline int smm_divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

static inline int smm_round_up(int a, int b)
{
    return smm_divide_up(a, b) * b;
}
