/* Configurations that need no measurement. The default's thresholds were picked by hand, with a
 * cost model of Hopper's machine code; no GPU has confirmed them. */
#include "rules.h"

#include <limits.h>

#include "geometry.h"

enum { LARGEST_PACKED_AREA = 64, ROOMY_BLOCKS = 4 };

/* The tensor cores cut C into squares of 8 x 8 elements. */
enum { SQUARE = 8, MOST_DIRECT_SQUARES = 16, MOST_DIRECT_K = 32, MOST_TEAM_WARPS = 8 };

/* An element of four registers leaves room for fewer of them. */
static bool is_widest(const SmmProblem *problem)
{
    return smm_element_bytes(problem->precision) == 16;
}

/* The smallest level of tile that covers UNITS with as few members as the level MOST does. */
static int fit_tile(int units, int most)
{
    int tile = smm_divide_up(units, smm_divide_up(units, most));
    return tile == 5 || tile == 7 ? tile + 1 : tile;
}

/* The deepest slab, up to MOST, that is of use. */
static int fit_slab(int k, int most)
{
    int slab = 8;
    while (slab < k && slab < most)
        slab *= 2;
    return slab;
}

/* Thin the slab until BLOCKS blocks fit in a multiprocessor's shared memory, if they can. With FMA
 * only the operands count, which keeps the fallback independent of how C is written. */
static SmmConfig fit_shared(const SmmProblem *problem, SmmConfig config, int blocks)
{
    int room = smm_hardware(problem->capability)->shared_bytes / blocks;
    SmmGeometry g;
    while (config.slab > 8 &&
           (smm_geometry(problem, &config, &g) ||
            (config.instruction == SMM_FMA ? g.operand_bytes : g.shared_bytes) > room))
        config.slab /= 2;
    return config;
}

SmmConfig smm_baseline(const SmmProblem *problem)
{
    SmmConfig config = {.family = SMM_SHARED,
                        .tile_m = fit_tile(problem->m, 2),
                        .tile_n = fit_tile(problem->n, 2),
                        .slab = fit_slab(problem->k, 64),
                        .stages = 1,
                        .entries = 16,
                        .registers = is_widest(problem) ? 128 : 64};
    return fit_shared(problem, config, 1);
}

static SmmConfig packed(const SmmProblem *problem)
{
    int most = problem->m * problem->n > SMM_WARP ? 2 : 1;
    return (SmmConfig){.family = SMM_PACKED,
                       .tile_m = fit_tile(problem->m, most),
                       .tile_n = fit_tile(problem->n, most),
                       .slab = fit_slab(problem->k, 8),
                       .stages = problem->k <= 8 && most == 1 ? 2 : 1,
                       .entries = 4,
                       .registers = is_widest(problem) ? 255 : 128};
}

/* FMA from shared memory, with tiles of at most MOST_M x MOST_N. */
static SmmConfig tiled(const SmmProblem *problem, int most_m, int most_n)
{
    if (is_widest(problem)) {
        most_m = 2;
        most_n = smm_min(most_n, 4);
    }
    bool asynchronous = problem->capability >= 80;
    return (SmmConfig){.family = asynchronous ? SMM_STAGED : SMM_SHARED,
                       .tile_m = fit_tile(problem->m, most_m),
                       .tile_n = fit_tile(problem->n, most_n),
                       .slab = fit_slab(problem->k, 32),
                       .stages = asynchronous ? 2 : 1,
                       .entries = problem->operation == SMM_STACK ? 8 : 4,
                       .registers = 128};
}

/* Tiles grow with the product: larger ones read less shared memory, but leave fewer threads. */
SmmConfig smm_fallback(const SmmProblem *problem)
{
    int area = problem->m * problem->n;
    if (area <= LARGEST_PACKED_AREA)
        return packed(problem);
    int most_m = area <= 128 ? 2 : area <= 576 ? 3 : 4;
    int most_n = area <= 128                                                 ? 2
                 : area > 1024 && smm_element_bytes(problem->precision) == 4 ? 8
                                                                             : 4;
    return fit_shared(problem, tiled(problem, most_m, most_n), ROOMY_BLOCKS);
}

static int count_squares(const SmmProblem *problem)
{
    return smm_divide_up(problem->m, SQUARE) * smm_divide_up(problem->n, SQUARE);
}

/* Whether a warp would spend longer on a product's addresses than memory does on its bytes. */
static bool is_slight(const SmmProblem *problem)
{
    int bytes = smm_element_bytes(problem->precision);
    int operands = bytes * problem->k * (problem->m + problem->n);
    if (problem->operation == SMM_BATCHED)
        return operands + bytes * problem->m * problem->n < 320 + 96 * count_squares(problem);
    return operands < 256 && problem->m * problem->n <= LARGEST_PACKED_AREA;
}

/* A thread has part of one row, so that a team writes runs of whole columns. */
static SmmConfig packed_rows(const SmmProblem *problem)
{
    SmmConfig config = packed(problem);
    int members_n = smm_max(1, SMM_MAX_PACKED_THREADS / problem->m);
    config.tile_m = 1;
    config.tile_n =
        fit_tile(problem->n, smm_max(config.tile_n, smm_divide_up(problem->n, members_n)));
    return config;
}

/* A tiny product would be mostly padding. FP32 goes through the FP64 tensor cores because they read
 * far fewer operands, which a batch of large products has no need of. */
static bool suits_tensor_cores(const SmmProblem *problem)
{
    const SmmHardware *hardware = smm_hardware(problem->capability);
    if (!smm_has_fast_fp64(hardware) || problem->m * problem->n <= 16)
        return false;
    if (smm_precisions[problem->precision].real_bytes == sizeof(double))
        return true;
    return hardware->tensor_rate >= hardware->fp32_rate && count_squares(problem) > 1 &&
           (problem->operation != SMM_BATCHED || smm_min(problem->m, problem->n) < 48);
}

static SmmInstruction fit_instruction(const SmmProblem *problem)
{
    if (problem->m <= SQUARE || problem->capability < 90)
        return SMM_M8N8K4;
    return problem->k <= 4 ? SMM_M16N8K4 : SMM_M16N8K8;
}

/* The squares that a warp may hold. A stack of small products needs several warps for each, or its
 * long shares would leave too few warps; a large product must not need too many. */
static int most_squares(const SmmProblem *problem)
{
    int parts = smm_precisions[problem->precision].parts;
    int work = count_squares(problem) * parts;
    if (work <= 4 && problem->operation == SMM_STACK)
        return 2;
    return (work <= 16 ? 8 : work <= 36 ? 12 : work <= 64 ? 16 : work <= 128 ? 24 : 32) / parts;
}

/* The tile of at most MOST squares with the fewest operands to read and squares to multiply. */
static void fit_tensor_tile(const SmmProblem *problem, int most, SmmConfig *config)
{
    int height = config->instruction == SMM_M8N8K4 ? 1 : 2;
    int units_m = smm_divide_up(problem->m, SQUARE * height);
    int units_n = smm_divide_up(problem->n, SQUARE);
    int least = INT_MAX;
    for (int i = 1; i * height <= 8; i++)
        for (int j = 1; j <= 8 && i * height * j <= most; j++) {
            if (fit_tile(units_m, i) != i || fit_tile(units_n, j) != j)
                continue;
            int warps = smm_divide_up(units_m, i) * smm_divide_up(units_n, j);
            int cost =
                warps * (i * height + j + i * height * j) * smm_divide_up(warps, MOST_TEAM_WARPS);
            if (cost < least && (warps <= MOST_TEAM_WARPS || i * j >= SMM_MIN_PANEL_TILE)) {
                least = cost;
                config->tile_m = i;
                config->tile_n = j;
            }
        }
}

/* Lines that lie a whole number of L1's lines apart share its banks. Shared memory is padded. */
static bool suits_direct(const SmmProblem *problem)
{
    int squares = count_squares(problem);
    int bytes = smm_element_bytes(problem->precision);
    int pitch_a = smm_a_along_k(problem) ? problem->k : problem->m;
    int pitch_b = smm_b_along_k(problem) ? problem->k : problem->n;
    bool conflicts = pitch_a * bytes % SMM_LINE_BYTES == 0 && pitch_b * bytes % SMM_LINE_BYTES == 0;
    return squares <= MOST_DIRECT_SQUARES && problem->k <= MOST_DIRECT_K &&
           !(conflicts && squares >= 4);
}

/* A stack's shares are long, since each ends with atomics on a block of C. */
static SmmConfig tensor(const SmmProblem *problem)
{
    int stack_entries = count_squares(problem) == 1 ? 16 : 32;
    SmmConfig config = {.family = SMM_DIRECT,
                        .instruction = fit_instruction(problem),
                        .slab = fit_slab(problem->k, MOST_DIRECT_K),
                        .stages = 4,
                        .entries = problem->operation == SMM_STACK ? stack_entries : 4,
                        .registers = 255};
    fit_tensor_tile(problem, most_squares(problem), &config);
    SmmGeometry g;
    /* A batch's short share must not end in a round that is mostly empty. */
    for (; suits_direct(problem) && config.stages > 0; config.stages--)
        if ((config.entries > 4 || config.entries % config.stages == 0) &&
            !smm_geometry(problem, &config, &g) &&
            g.least_registers <= (config.stages > 1 ? 128 : 192))
            return config;
    config.family = SMM_STAGED;
    config.stages = 3;
    return fit_shared(problem, config, count_squares(problem) <= 64 ? ROOMY_BLOCKS : 2);
}

SmmConfig smm_default(const SmmProblem *problem)
{
    bool suited = suits_tensor_cores(problem);
    if (problem->operation == SMM_PLANNED)
        return smm_planned(problem, suited ? fit_instruction(problem) : SMM_FMA);
    SmmConfig config = packed_rows(problem);
    if (!is_slight(problem) || smm_invalid(problem, &config))
        config = suited ? tensor(problem) : smm_fallback(problem);
    return smm_invalid(problem, &config) ? smm_fallback(problem) : config;
}

/* One warp a product where its registers allow, so that a block holds a large patch. The cap leaves
 * the compiler about a quarter more than the least, or it would spill. */
static SmmConfig planned_tensor(const SmmProblem *problem, int instruction)
{
    SmmConfig config = {.family = SMM_STAGED,
                        .instruction = instruction,
                        .slab = fit_slab(problem->k, 32),
                        .stages = 3,
                        .entries = 1,
                        .registers = 255};
    int parts = smm_precisions[problem->precision].parts;
    fit_tensor_tile(problem, (count_squares(problem) * parts <= 12 ? 12 : 16) / parts, &config);
    config = fit_shared(problem, config, 1);
    SmmGeometry g;
    if (!smm_geometry(problem, &config, &g))
        config.registers = g.least_registers <= 104 ? 128 : g.least_registers <= 136 ? 168 : 255;
    return config;
}

/* Few threads a product, so that a block has room for a large patch of products. */
static SmmConfig planned_fma(const SmmProblem *problem)
{
    int area = problem->m * problem->n;
    SmmConfig config = area <= 64 ? tiled(problem, 2, 2) : tiled(problem, 4, area <= 256 ? 4 : 6);
    config.entries = 1;
    /* One block fills a multiprocessor, so only depth hides the latency of short steps. */
    if (config.family == SMM_STAGED && area <= 256 && !is_widest(problem))
        config.stages = 4;
    return fit_shared(problem, config, 1);
}

SmmConfig smm_planned(const SmmProblem *problem, int instruction)
{
    /* A warp for each small product would spend its time on the schedule. */
    if (instruction == SMM_FMA || problem->m * problem->n <= 256)
        return planned_fma(problem);
    /* The shallowest instruction of the same height needs the fewest registers. */
    SmmConfig config = planned_tensor(problem, smm_min(instruction, SMM_M16N8K4));
    return smm_invalid(problem, &config) ? planned_fma(problem) : config;
}
