#include "geometry.h"

#include <limits.h>
#include <stddef.h>

enum {
    KIB = 1024,
    UNSHARED_THREADS = 128, /* where teams are small, the size of a block hardly matters */
    MAX_DIRECT_WARPS = 16,
    SMALL_BUFFER_BYTES = 8 * KIB,
    LARGE_BUFFER_BYTES = 48 * KIB,
    MAX_UNROLLED_FMAS = 512,
};

const SmmHardware *smm_hardware(int capability)
{
    static const SmmHardware turing = {64 * KIB, 1024, 16, 40, 2, 64, 2, 5, 4};
    static const SmmHardware a100 = {164 * KIB, 2048, 32, 108, 32, 64, 64, 10, 40};
    static const SmmHardware h100 = {228 * KIB, 2048, 32, 132, 64, 128, 128, 13, 50};
    static const SmmHardware b200 = {228 * KIB, 2048, 32, 148, 64, 128, 64, 27, 126};
    static const SmmHardware b300 = {228 * KIB, 2048, 32, 160, 2, 128, 2, 25, 126};
    static const SmmHardware graphics = {100 * KIB, 1536, 16, 84, 2, 128, 2, 5, 6};
    switch (capability) {
    case 80:
        return &a100;
    case 90:
        return &h100;
    case 100:
        return &b200;
    case 103:
        return &b300;
    default:
        return capability < 80 ? &turing : &graphics;
    }
}

static bool uses_shared_memory(const SmmConfig *config)
{
    return config->family == SMM_SHARED || config->family == SMM_STAGED;
}

static const char *check_ranges(const SmmProblem *problem, const SmmConfig *config)
{
    if (smm_min(smm_min(problem->m, problem->n), problem->k) < 1 ||
        smm_max(smm_max(problem->m, problem->n), problem->k) > GPUSMM_MAX_SIZE)
        return "m, n and k must be from 1 to 256";
    for (int i = 0; i < SMM_PARAMETER_COUNT; i++)
        if (config->values[i] < smm_parameters[i].lowest ||
            config->values[i] > smm_parameters[i].highest)
            return "a parameter is out of range";
    return config->slab & (config->slab - 1) ? "slab must be a power of two" : NULL;
}

static const char *check_family(const SmmConfig *config, int capability)
{
    bool tensor = config->instruction != SMM_FMA;
    if (config->family != SMM_STAGED && tensor != (config->family == SMM_DIRECT))
        return "this family does not use this instruction";
    if (config->family == SMM_SHARED && config->stages != 1)
        return "the shared family has one stage";
    if (config->family == SMM_STAGED && config->stages < 2)
        return "the staged family needs two stages or more";
    if (config->family == SMM_STAGED && config->load == SMM_LOAD_STREAMING)
        return "asynchronous copies have no streaming form";
    if (capability < 80 && (tensor || config->family == SMM_STAGED))
        return "needs compute capability 8.0";
    if (capability < 90 && config->instruction > SMM_M8N8K4)
        return "this instruction needs compute capability 9.0";
    return NULL;
}

/* Cut k into slabs of nearly equal depth, in whole groups of four for 16-byte copies and for the
 * tensor cores. */
static const char *cut_slabs(const SmmProblem *problem, const SmmConfig *config, SmmGeometry *g)
{
    static const int unit_k[] = {1, 4, 4, 8, 16};
    g->unit_m = config->instruction == SMM_FMA ? 1 : config->instruction == SMM_M8N8K4 ? 8 : 16;
    g->unit_n = config->instruction == SMM_FMA ? 1 : 8;
    g->unit_k = unit_k[config->instruction];
    if (config->slab > 8 && config->slab >= 2 * problem->k)
        return "half the slab would hold all of k";
    g->slabs = smm_divide_up(problem->k, config->slab);
    g->depth = g->slabs == 1 ? problem->k : smm_round_up(smm_divide_up(problem->k, g->slabs), 4);
    if (g->unit_k >= g->depth + 4)
        return "the instruction is deeper than the slab";
    if (config->stages > config->entries * g->slabs + 1 && problem->operation != SMM_PLANNED)
        return "more stages than there is work for";
    return NULL;
}

/* Cover EXTENT with tiles; false if the next smaller level of tile would need no more members. */
static bool cover(int extent, int unit, int tile, SmmSide *side)
{
    int units = smm_divide_up(extent, unit);
    side->members = smm_divide_up(units, tile);
    side->panel = side->members * tile * unit;
    side->panels = 1;
    int smaller = tile <= 4 ? tile - 1 : (tile - 1) / 2 * 2;
    return side->members * smaller < units;
}

/* Split C into panels, as square as they come, until a team has at most MOST members. */
static void split(SmmGeometry *g, int most)
{
    const SmmSide whole[] = {g->m, g->n};
    while (g->m.members * g->n.members > most) {
        bool columns = g->m.members == 1 || (g->n.members > 1 && g->n.panel > g->m.panel);
        SmmSide *side = columns ? &g->n : &g->m;
        const SmmSide *all = &whole[columns];
        side->panels = smm_divide_up(all->members, side->members - 1);
        side->members = smm_divide_up(all->members, side->panels);
        side->panel = all->panel / all->members * side->members;
    }
}

/* The least odd multiple of STEP that is at least LENGTH. */
static int odd_multiple(int length, int step)
{
    return (smm_divide_up(length, step) | 1) * step;
}

/* A slab keeps the orientation it has in global memory, with a pitch that is free of bank conflicts
 * and keeps 16-byte alignment. Tiles that overhang the matrix read on into whatever follows. */
static void lay_out(SmmSide *side, int extent, bool along_k, const SmmGeometry *g, int bytes)
{
    int vector = 16 / bytes;
    bool tensor = g->unit_k > 1;
    if (along_k) {
        side->pitch = odd_multiple(g->depth, tensor ? 4 : vector);
        side->elements = side->panel * side->pitch;
        return;
    }
    int length = smm_min(side->panel, extent);
    side->pitch = tensor ? odd_multiple(length, 2 * vector) : smm_round_up(length, vector);
    side->elements = (g->depth - 1) * side->pitch + smm_round_up(side->panel, vector);
}

/* In a block. Registers are granted in eights, to four warps at a time. */
static int most_threads(const SmmConfig *config)
{
    return smm_min(1024, SMM_REGISTER_FILE / smm_round_up(config->registers, 8) / 128 * 128);
}

static const char *fit_shared(const SmmProblem *problem, const SmmConfig *config, SmmGeometry *g)
{
    int lanes = g->unit_k > 1 ? SMM_WARP : 1;
    int most = most_threads(config);
    if (g->m.members * g->n.members * lanes > most) {
        if (config->tile_m * config->tile_n < SMM_MIN_PANEL_TILE && g->m.members > 1 &&
            g->n.members > 1)
            return "the tile is too small for a product that spans several blocks";
        split(g, most / lanes);
    }
    g->team_threads = g->m.members * g->n.members * lanes;

    int bytes = smm_element_bytes(problem->precision);
    lay_out(&g->m, problem->m, smm_a_along_k(problem), g, bytes);
    lay_out(&g->n, problem->n, smm_b_along_k(problem), g, bytes);
    int pair = config->stages * (g->m.elements + g->n.elements) * bytes;
    int room = smm_hardware(problem->capability)->shared_bytes - SMM_RESERVED_SHARED;
    if (pair > room)
        return "not enough shared memory";
    g->patch = problem->operation == SMM_PLANNED ? SMM_MAX_PATCH : 1;
    while (g->patch * g->patch * g->team_threads > most || g->patch * pair > room)
        g->patch--;
    g->threads = smm_round_up(g->patch * g->patch * g->team_threads, SMM_WARP);
    g->teams = g->patch == 1;
    g->turns = 1;
    g->operand_bytes = g->patch * pair;
    return NULL;
}

static const char *fit_unshared(const SmmProblem *problem, const SmmConfig *config, SmmGeometry *g)
{
    int members = g->m.members * g->n.members;
    bool packed = config->family == SMM_PACKED;
    if (members > (packed ? SMM_MAX_PACKED_THREADS : MAX_DIRECT_WARPS))
        return "the product has too many tiles for this family";
    if (config->stages > 1 && (g->slabs > 1 || config->stages > config->entries))
        return "in this family each stage holds a whole product of the team's own";
    if (packed && config->tile_m * config->tile_n * g->depth * config->stages > MAX_UNROLLED_FMAS)
        return "the unrolled loop is too long";
    g->team_threads = packed ? members : members * SMM_WARP;
    /* The warps of a team share their operands through L1 only if they are in one block. */
    bool own_block = !packed && members > 1 && g->team_threads <= most_threads(config);
    g->threads = own_block ? g->team_threads : UNSHARED_THREADS;
    g->teams = own_block || g->team_threads == SMM_WARP ? g->threads / g->team_threads : 0;
    g->turns = problem->operation == SMM_BATCHED ? SMM_INTERLEAVED_TEAMS : 1;
    g->patch = 1;
    g->operand_bytes = 0;
    g->m.pitch = g->m.elements = g->n.pitch = g->n.elements = 0;
    return NULL;
}

/* The bytes of a block's buffers for coalescing C. 0 where its tiles write whole sectors anyway, C
 * is not one run of memory, or it would take more room than it is worth. */
static int buffer_bytes(const SmmProblem *problem, const SmmConfig *config, const SmmGeometry *g)
{
    bool tensor = g->unit_k > 1;
    int bytes = smm_element_bytes(problem->precision);
    int run = tensor ? 8 : g->m.members;
    if (problem->operation == SMM_PLANNED || problem->gaps || config->family == SMM_PACKED ||
        g->m.panels * g->n.panels > 1 || (run | problem->m) * bytes % SMM_SECTOR_BYTES == 0)
        return 0;
    int sum_bytes = tensor ? 8 * smm_precisions[problem->precision].parts : bytes;
    int size = g->teams * problem->m * problem->n * sum_bytes;
    int room = smm_hardware(problem->capability)->shared_bytes - SMM_RESERVED_SHARED;
    bool mostly_c = problem->k * (problem->m + problem->n) <= problem->m * problem->n;
    int most = mostly_c ? LARGE_BUFFER_BYTES : SMALL_BUFFER_BYTES;
    return size <= smm_min(most, room - g->operand_bytes) ? size : 0;
}

/* Accumulators, the operands in flight, and an allowance for addresses and counters. */
static int estimate_registers(const SmmProblem *problem, const SmmConfig *config,
                              const SmmGeometry *g)
{
    bool tensor = g->unit_k > 1;
    const SmmPrecision *precision = &smm_precisions[problem->precision];
    int words = (tensor ? 2 : precision->real_bytes / 4) * precision->parts;
    int rows = tensor ? config->tile_m * g->unit_m / 8 : config->tile_m;
    int accumulators = rows * config->tile_n * (tensor ? 2 : 1);
    int slice = rows + config->tile_n;
    if (uses_shared_memory(config))
        return 40 + words * (accumulators + slice * (tensor ? g->unit_k / 4 : 1));
    int slices = tensor ? smm_divide_up(g->depth, 4) : g->depth;
    return 24 + 4 * config->stages + words * (accumulators + slice * slices * config->stages);
}

const char *smm_geometry(const SmmProblem *problem, const SmmConfig *config, SmmGeometry *geometry)
{
    const char *why = check_family(config, problem->capability);
    if (why || (why = check_ranges(problem, config)) ||
        (why = cut_slabs(problem, config, geometry)))
        return why;
    geometry->least_registers = estimate_registers(problem, config, geometry);
    if (geometry->least_registers > config->registers)
        return "not enough registers";
    if (!cover(problem->m, geometry->unit_m, config->tile_m, &geometry->m) ||
        !cover(problem->n, geometry->unit_n, config->tile_n, &geometry->n))
        return "a smaller tile would need no more threads";
    why = (uses_shared_memory(config) ? fit_shared : fit_unshared)(problem, config, geometry);
    if (!why)
        geometry->shared_bytes = geometry->operand_bytes + buffer_bytes(problem, config, geometry);
    return why;
}

const char *smm_invalid(const SmmProblem *problem, const SmmConfig *config)
{
    SmmGeometry geometry;
    return smm_geometry(problem, config, &geometry);
}

long long smm_grid(const SmmGeometry *geometry, int count, int share)
{
    long long teams = ((count - 1) / ((long long)share * geometry->turns) + 1) * geometry->turns;
    if (geometry->operand_bytes)
        return teams * geometry->m.panels * geometry->n.panels;
    return (teams * geometry->team_threads + geometry->threads - 1) / geometry->threads;
}

/* A multiprocessor wants a team for each of its schedulers, and a warp's worth of small teams. */
int smm_share(const SmmGeometry *geometry, int entries, int count, int multiprocessors)
{
    int wanted = multiprocessors * SMM_SCHEDULERS * smm_divide_up(SMM_WARP, geometry->team_threads);
    wanted = smm_divide_up(wanted, geometry->m.panels * geometry->n.panels);
    int share = wanted ? smm_min(entries, (count - 1) / wanted + 1) : entries;
    while (smm_grid(geometry, count, share) > INT_MAX)
        share *= 2;
    return share;
}
