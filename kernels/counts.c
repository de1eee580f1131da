#include "counts.h"

enum { TYPICAL_RUN = 16 }; /* entries in a row that add into one block of C, in DBCSR */
enum { FEWEST_REGISTERS = 24 };

/* The kernel that is counted, and what several of its counts depend on. */
typedef struct {
    const SmmProblem *problem;
    const SmmConfig *config;
    const SmmGeometry *g;
    bool tensor;
    int bytes;      /* of an element */
    int rows;       /* of A that a thread holds */
    int slices;     /* into which a thread's operands cut k */
    double warps;   /* that multiply one product; a fraction where teams share a warp */
    double updates; /* of C, for a product */
} Kernel;

static double at_least(double value, double least)
{
    return value > least ? value : least;
}

/* The mean number of sectors under COUNT elements that start at a multiple of STEP elements. */
static double sectors(const Kernel *kernel, int count, int step)
{
    int alignment = (step * kernel->bytes | SMM_SECTOR_BYTES);
    alignment &= -alignment;
    return (smm_round_up(count * kernel->bytes, alignment) + SMM_SECTOR_BYTES - alignment) /
           (double)SMM_SECTOR_BYTES;
}

/* Each panel reads its own part of A and B, and so does each block that a team straddles. */
static double sectors_read(const Kernel *kernel)
{
    const SmmGeometry *g = kernel->g;
    int a = kernel->problem->m * kernel->problem->k, b = kernel->problem->n * kernel->problem->k;
    bool straddles = !g->operand_bytes && g->threads % g->team_threads;
    return (sectors(kernel, a, a) * g->n.panels + sectors(kernel, b, b) * g->m.panels) *
           (straddles ? 1 + 0.5 * g->team_threads / g->threads : 1);
}

/* In one update of C. Unless it is coalesced, each instruction writes short runs of a column. */
static double sectors_written(const Kernel *kernel)
{
    int m = kernel->problem->m, n = kernel->problem->n;
    if (kernel->g->shared_bytes > kernel->g->operand_bytes)
        return sectors(kernel, m * n, m * n);
    int run = smm_min(m, kernel->tensor ? 8 : kernel->g->m.members);
    if (run == m && kernel->config->family == SMM_PACKED)
        return kernel->config->tile_n * sectors(kernel, m * kernel->g->n.members, m);
    int whole = m / run;
    return n * (whole * sectors(kernel, run, run | m) +
                (m % run ? sectors(kernel, m % run, run | m) : 0));
}

/* The wavefronts of a warp's load of one element a lane, from an operand with this PITCH. */
static double load_wavefronts(const Kernel *kernel, int pitch)
{
    double least = kernel->bytes / 4.0;
    if (kernel->config->family != SMM_DIRECT)
        return at_least(0.75 * least, 1);
    int offset = pitch * kernel->bytes % SMM_LINE_BYTES;
    return least * (offset == 0 ? 4 : pitch <= 8 || offset % 64 == 32 ? 1 : 1.7);
}

/* The loads of B that a thread's tile takes: adjacent columns in shared memory come together. */
static double loads_of_b(const Kernel *kernel)
{
    int tile = kernel->config->tile_n;
    if (kernel->tensor || !kernel->g->operand_bytes)
        return tile;
    int width = tile | 16 / kernel->bytes;
    return (double)tile / (width & -width);
}

/* A warp's copies of one operand into shared memory, which are as wide as its lines allow. */
static double copies(const Kernel *kernel, int extent, bool along_k, int panels)
{
    int widths = kernel->config->stages == 1
                     ? 1
                     : (along_k ? kernel->problem->k : extent) | 16 / kernel->bytes;
    return 1.25 * panels * extent * kernel->problem->k / (widths & -widths) / SMM_WARP;
}

static double all_copies(const Kernel *kernel)
{
    const SmmProblem *p = kernel->problem;
    if (!kernel->g->operand_bytes)
        return 0;
    return copies(kernel, p->m, smm_a_along_k(p), kernel->g->n.panels) +
           copies(kernel, p->n, smm_b_along_k(p), kernel->g->m.panels);
}

static double wavefronts(const Kernel *kernel)
{
    const SmmProblem *p = kernel->problem;
    const SmmConfig *config = kernel->config;
    double a = kernel->rows * load_wavefronts(kernel, smm_a_along_k(p) ? p->k : p->m);
    double b = config->tile_n * load_wavefronts(kernel, smm_b_along_k(p) ? p->k : p->n);
    if (config->family != SMM_DIRECT && kernel->tensor)
        a = kernel->rows * kernel->bytes / 4.0, b = config->tile_n * kernel->bytes / 4.0;
    else if (!kernel->tensor && kernel->g->operand_bytes)
        b = at_least(loads_of_b(kernel), config->tile_n * kernel->bytes / 8.0);
    double lines = sectors_read(kernel) * SMM_SECTOR_BYTES / SMM_LINE_BYTES;
    /* A copy fills a line of L1, reads it and writes shared memory; the widest ones bypass L1. */
    double arriving = !kernel->g->operand_bytes
                          ? lines
                          : at_least(lines, all_copies(kernel) * (kernel->bytes / 2.0 + 1));
    return kernel->warps * kernel->slices * (a + b) + arriving +
           kernel->updates * sectors_written(kernel) / 2;
}

/* The overheads were fitted to the instructions that the kernels execute on Hopper. */
static double instructions(const Kernel *kernel)
{
    enum { PER_COPY = 4, PER_SLAB = 70, PER_PRODUCT = 30 };
    const SmmConfig *config = kernel->config;
    int parts = smm_precisions[kernel->problem->precision].parts;
    double math = parts * parts * config->tile_m * config->tile_n *
                  (kernel->tensor ? 4.0 / kernel->g->unit_k : 1);
    double loads = (kernel->rows + loads_of_b(kernel)) * (kernel->tensor ? 2 : 1);
    double overhead = kernel->g->operand_bytes ? PER_SLAB * kernel->g->slabs : PER_PRODUCT;
    return kernel->warps * (kernel->slices * (math + loads) + overhead) +
           PER_COPY * all_copies(kernel);
}

static Kernel describe(const SmmProblem *problem, const SmmConfig *config, const SmmGeometry *g,
                       int share)
{
    bool tensor = g->unit_k > 1;
    int threads = g->operand_bytes ? g->threads * g->m.panels * g->n.panels : g->team_threads;
    double stack_updates = 1.0 / share + (1 - 1.0 / share) / TYPICAL_RUN;
    return (Kernel){.problem = problem,
                    .config = config,
                    .g = g,
                    .tensor = tensor,
                    .bytes = smm_element_bytes(problem->precision),
                    .rows = tensor ? config->tile_m * g->unit_m / 8 : config->tile_m,
                    .slices = tensor ? smm_divide_up(problem->k, 4) : problem->k,
                    .warps = (double)threads / SMM_WARP,
                    .updates = problem->operation == SMM_STACK ? stack_updates : 1};
}

SmmCounts smm_counts(const SmmProblem *problem, const SmmConfig *config, const SmmGeometry *g,
                     int share)
{
    const Kernel kernel = describe(problem, config, g, share);
    int m = problem->m, n = problem->n;
    int a_slice = kernel.tensor ? 8 * 8 * 4 : SMM_WARP;
    double written = kernel.updates * (problem->operation == SMM_STACK ? 2 : 1);
    return (SmmCounts){
        .multiply_adds = kernel.warps * kernel.slices * kernel.rows * config->tile_n * a_slice,
        .memory_bytes = kernel.bytes *
                        (problem->k * (m * g->n.panels + n * g->m.panels) + kernel.updates * m * n),
        .l2_bytes = SMM_SECTOR_BYTES * (sectors_read(&kernel) + written * sectors_written(&kernel)),
        .wavefronts = wavefronts(&kernel),
        .instructions = instructions(&kernel)};
}

/* Twice the binary logarithm, rounded down. */
static int half_octaves(int value)
{
    return 31 - __builtin_clz(value * value);
}

/* A linear regression on what ptxas 13.0 reported for 700 random configurations on Hopper. The
 * assembler spends registers on running loads ahead, so the least that a thread needs is only the
 * first term. bench/smm-host gives the error on other configurations. */
int smm_wanted_registers(const SmmProblem *problem, const SmmConfig *config, const SmmGeometry *g)
{
    enum { TERMS = 7 };
    static const double coefficients[2][2][TERMS] = {
        {{-10.03, 0.93, -0.39, 1.17, 0.87, -0.62, 7.68},  /* packed */
         {-15.42, 0.65, 0.21, 1.40, 0.56, 8.06, 7.54}},   /* direct */
        {{-15.20, 0.94, -0.55, 2.58, 3.69, -0.13, -1.95}, /* shared memory and FMA */
         {-23.04, 0.99, -0.29, 1.51, 2.45, 4.22, 2.52}},  /* shared memory and tensor cores */
    };
    const Kernel kernel = describe(problem, config, g, 1);
    int words = kernel.bytes / 4;
    int sum_words = kernel.tensor ? 4 * smm_precisions[problem->precision].parts : words;
    int accumulators = kernel.rows * config->tile_n * sum_words;
    const int terms[TERMS] = {1,
                              g->least_registers,
                              accumulators,
                              half_octaves(accumulators),
                              half_octaves(kernel.tensor ? smm_divide_up(g->depth, 4) : g->depth),
                              words,
                              problem->operation == SMM_STACK};
    double sum = 0.5;
    for (int i = 0; i < TERMS; i++)
        sum += coefficients[g->operand_bytes > 0][kernel.tensor][i] * terms[i];
    return smm_max(FEWEST_REGISTERS, (int)sum);
}
