/* A first-order model of a kernel on one multiprocessor. Its values only have to move with the true
 * time: the tuner's models learn the rest. */
#include "counts.h"

/* DBCSR's usual stack, and the blocks of A, of B and of C that it touches. */
enum { TYPICAL_COUNT = 16005, TYPICAL_OPERANDS = 9000, TYPICAL_RESULTS = 1000 };
enum { MEMORY_LATENCY = 800, L2_OVER_MEMORY_BANDWIDTH = 2 };

const char *const smm_derived_names[SMM_DERIVED_COUNT] = {
    "threads",           /* a block */
    "needed_registers",  /* a thread, as the assembler is likely to allot them */
    "register_pressure", /* what it would like over the cap; spills begin somewhat above 1 */
    "occupancy",         /* the fraction of a multiprocessor's threads that are resident */
    "waves",             /* how often a typical launch fills the GPU */
    "padding",           /* multiply-adds issued over those needed */
    "bytes_in_flight",   /* a multiprocessor */
    "product_bytes",     /* to and from the L2 cache, in whole sectors, with atomics twice */
    "memory_clocks",     /* this and the rest: clocks that a product takes, by each limit */
    "l2_clocks",
    "math_clocks",
    "operand_clocks", /* the wavefronts of L1 and shared memory */
    "issue_clocks",
    "latency_clocks",
    "roofline_clocks", /* the largest of the six */
};

static double larger(double a, double b)
{
    return a > b ? a : b;
}

/* Registers are granted in eights, from each scheduler's part of the file. */
static int resident_blocks(const SmmHardware *hardware, const SmmGeometry *g, int registers)
{
    int warps = SMM_REGISTER_FILE / SMM_SCHEDULERS / (smm_round_up(registers, 8) * SMM_WARP) *
                SMM_SCHEDULERS;
    int blocks =
        smm_min(hardware->blocks, smm_min(hardware->threads, warps * SMM_WARP) / g->threads);
    return smm_min(blocks, hardware->shared_bytes / (g->shared_bytes + SMM_RESERVED_SHARED));
}

/* The share of a product's bytes that come from device memory. A stack uses its blocks again, and
 * about half of L2 keeps them. */
static double miss_rate(const SmmHardware *hardware, const SmmProblem *p)
{
    double elements =
        (double)TYPICAL_OPERANDS * p->k * (p->m + p->n) + TYPICAL_RESULTS * p->m * p->n;
    double kept = 0.5 * (hardware->l2_mib << 20) / (elements * smm_element_bytes(p->precision));
    return p->operation == SMM_STACK ? larger(0.1, 1 - kept) : 1;
}

static double math_rate(const SmmHardware *hardware, const SmmProblem *problem,
                        const SmmConfig *config)
{
    if (config->instruction == SMM_FMA)
        return smm_precisions[problem->precision].real_bytes == 8 ? hardware->fp64_rate
                                                                  : hardware->fp32_rate;
    bool half_rate = config->instruction == SMM_M8N8K4 && problem->capability == 90;
    return half_rate ? hardware->tensor_rate / 2 : hardware->tensor_rate;
}

bool smm_derive(const SmmProblem *problem, const SmmConfig *config,
                double values[SMM_DERIVED_COUNT])
{
    SmmGeometry g;
    if (smm_geometry(problem, config, &g))
        return false;
    const SmmHardware *hardware = smm_hardware(problem->capability);
    int bytes = smm_element_bytes(problem->precision);
    int parts = smm_precisions[problem->precision].parts;
    int wanted = smm_wanted_registers(problem, config, &g);
    int registers = smm_min(wanted, config->registers);
    int blocks = resident_blocks(hardware, &g, registers);
    int share = smm_share(&g, config->entries, TYPICAL_COUNT, hardware->multiprocessors);
    double waves =
        (double)smm_grid(&g, TYPICAL_COUNT, share) / (blocks * hardware->multiprocessors);
    SmmCounts counts = smm_counts(problem, config, &g, share);

    double teams_a_block =
        g.operand_bytes ? 1.0 / (g.m.panels * g.n.panels) : (double)g.threads / g.team_threads;
    int fetches = config->family == SMM_STAGED ? config->stages - 1 : config->stages;
    double in_flight = (waves < 1 ? waves : 1) * blocks * teams_a_block * fetches * g.depth *
                       bytes * (problem->m * g.n.panels + problem->n * g.m.panels);

    double memory = counts.memory_bytes * miss_rate(hardware, problem) / hardware->bytes_per_clock;
    double l2 = counts.l2_bytes / (L2_OVER_MEMORY_BANDWIDTH * hardware->bytes_per_clock);
    double math = counts.multiply_adds * parts * parts / math_rate(hardware, problem, config);
    double issue = counts.instructions / SMM_SCHEDULERS;
    double latency = counts.memory_bytes / in_flight * MEMORY_LATENCY;
    const double all[SMM_DERIVED_COUNT] = {
        g.threads,
        registers,
        (double)wanted / config->registers,
        (double)blocks * g.threads / hardware->threads,
        waves,
        counts.multiply_adds / (problem->m * problem->n * problem->k),
        in_flight,
        counts.l2_bytes,
        memory,
        l2,
        math,
        counts.wavefronts,
        issue,
        latency,
        larger(larger(larger(memory, l2), larger(math, counts.wavefronts)), larger(issue, latency)),
    };
    for (int i = 0; i < SMM_DERIVED_COUNT; i++)
        values[i] = all[i];
    return true;
}
