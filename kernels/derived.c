/* A first-order model of a kernel on one multiprocessor. Its values only have to move with the true
 * time: the tuner's models learn the rest. */
#include "geometry.h"

/* DBCSR's usual stack, and how many of its entries in a row add into one block of C. */
enum { TYPICAL_COUNT = 16005, TYPICAL_RUN = 16 };
enum { MEMORY_LATENCY = 800, L1_BYTES_PER_CLOCK = 128 };

const char *const smm_derived_names[SMM_DERIVED_COUNT] = {
    "threads",          /* a block */
    "needed_registers", /* a thread */
    "occupancy",        /* the fraction of a multiprocessor's threads that are resident */
    "waves",            /* how often a typical launch fills the GPU */
    "padding",          /* multiply-adds issued over those needed */
    "bytes_in_flight",  /* a multiprocessor */
    "product_bytes",    /* to and from the L2 cache */
    "memory_clocks",    /* this and the rest: clocks that a product takes, by each limit */
    "math_clocks",
    "operand_clocks",
    "latency_clocks",
    "roofline_clocks", /* the largest of the four */
};

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static int resident_blocks(const SmmHardware *hardware, const SmmGeometry *g)
{
    int blocks = smm_min(hardware->blocks, hardware->threads / g->threads);
    blocks =
        smm_min(blocks, SMM_REGISTER_FILE / (smm_round_up(g->least_registers, 8) * g->threads));
    return smm_min(blocks, hardware->shared_bytes / (g->shared_bytes + SMM_RESERVED_SHARED));
}

/* Each panel reads its own part of A and B; a stack updates C once for a run of entries. */
static double product_elements(const SmmProblem *problem, const SmmConfig *config,
                               const SmmGeometry *g)
{
    double updates =
        problem->operation == SMM_STACK ? 1.0 / config->entries + 1.0 / TYPICAL_RUN : 1;
    return (double)problem->k * (problem->m * g->n.panels + problem->n * g->m.panels) +
           updates * problem->m * problem->n;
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
    int blocks = resident_blocks(hardware, &g);
    int panels = g.m.panels * g.n.panels;
    double waves =
        (double)smm_grid(&g, TYPICAL_COUNT, config->entries) / (blocks * hardware->multiprocessors);

    double teams_a_block = g.operand_bytes ? 1.0 / panels : (double)g.threads / g.team_threads;
    double idle = g.operand_bytes ? (double)g.threads / g.team_threads : 1;
    double tiles = idle * panels * g.m.members * g.n.members;
    int tile_m = config->tile_m * g.unit_m;
    int tile_n = config->tile_n * g.unit_n;
    int padded_k = g.unit_k > 1 ? smm_round_up(problem->k, 4) : problem->k;
    double issued = tiles * tile_m * tile_n * padded_k;

    double traffic = bytes * product_elements(problem, config, &g);
    int fetches = config->family == SMM_STAGED ? config->stages - 1 : config->stages;
    double in_flight = (waves < 1 ? waves : 1) * blocks * teams_a_block * fetches * g.depth *
                       bytes * (problem->m * g.n.panels + problem->n * g.m.panels);

    double memory = traffic / hardware->bytes_per_clock;
    int parts = smm_precisions[problem->precision].parts;
    double math = issued * parts * parts / math_rate(hardware, problem, config);
    double operand = tiles * (tile_m + tile_n) * padded_k * bytes / L1_BYTES_PER_CLOCK;
    double latency = traffic / in_flight * MEMORY_LATENCY;
    const double all[SMM_DERIVED_COUNT] = {
        g.threads,
        g.least_registers,
        (double)blocks * g.threads / hardware->threads,
        waves,
        issued / (problem->m * problem->n * problem->k),
        in_flight,
        traffic,
        memory,
        math,
        operand,
        latency,
        larger(larger(memory, math), larger(operand, latency)),
    };
    for (int i = 0; i < SMM_DERIVED_COUNT; i++)
        values[i] = all[i];
    return true;
}
