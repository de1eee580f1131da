/* Configurations that need no measurement. */
#include "rules.h"

#include "geometry.h"

enum { LARGEST_PACKED_AREA = 64, ROOMY_BLOCKS = 4 };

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

/* Thin the slab until BLOCKS blocks fit in a multiprocessor's shared memory, if they can. */
static SmmConfig fit_shared(const SmmProblem *problem, SmmConfig config, int blocks)
{
    int room = smm_hardware(problem->capability)->shared_bytes / blocks;
    SmmGeometry geometry;
    while (config.slab > 8 &&
           (smm_geometry(problem, &config, &geometry) || geometry.shared_bytes > room))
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

SmmConfig smm_default(const SmmProblem *problem)
{
    return smm_fallback(problem);
}

/* Few threads a product, so that a block has room for a large patch of products. */
SmmConfig smm_planned(const SmmProblem *problem, int instruction)
{
    int area = problem->m * problem->n;
    SmmConfig config = area <= 64 ? tiled(problem, 2, 2) : tiled(problem, 4, area <= 256 ? 4 : 6);
    config.entries = 1;
    /* One block fills a multiprocessor, so only depth hides the latency of short steps. */
    if (config.family == SMM_STAGED && area <= 256 && !is_widest(problem))
        config.stages = 4;
    config = fit_shared(problem, config, 1);
    SmmConfig tensor = config;
    int unit = instruction == SMM_M8N8K4 ? 8 : 16;
    tensor.tile_m = fit_tile(smm_divide_up(problem->m, unit), 32 / unit);
    tensor.tile_n = fit_tile(smm_divide_up(problem->n, 8), 3);
    /* A shallower instruction of the same height needs fewer registers. */
    for (tensor.instruction = instruction; tensor.instruction > SMM_FMA; tensor.instruction--) {
        if (!smm_invalid(problem, &tensor))
            return tensor;
        if (tensor.instruction == SMM_M16N8K4)
            break;
    }
    return config;
}
