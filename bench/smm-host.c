/* What libgpusmm costs on the host, in CPU time. It needs NVRTC but no GPU, so the driver's part in
 * loading and launching a kernel is left out. Arguments are ignored. */
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cache.h"
#include "kernels/table.h"
#include "schedule.h"
#include "slots.h"
#include "source.h"
#include "tests/kernels/draw.h"

enum { HOPPER = 90, TABLE_SIDE = 45, TABLE_ROWS = TABLE_SIDE * TABLE_SIDE * TABLE_SIDE };

static double seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void must(bool done)
{
    if (!done) {
        fprintf(stderr, "smm-host: %s\n", gpusmm_last_error());
        exit(EXIT_FAILURE);
    }
}

static void report(const char *what, double value, const char *unit, const char *target)
{
    printf("%-58s %9.3g %-3s %s\n", what, value, unit, target);
}

static SmmProblem table_problem(int row)
{
    return (SmmProblem){.m = 1 + row % TABLE_SIDE,
                        .n = 1 + row / TABLE_SIDE % TABLE_SIDE,
                        .k = 1 + row / TABLE_SIDE / TABLE_SIDE,
                        .capability = HOPPER};
}

/* COLD is the time of a compile, and CACHED that of reading it back. */
static void time_kernel(const SmmProblem *problem, double *cold, double *cached)
{
    SmmConfig config = smm_default(problem);
    SmmKernelSource code;
    SmmBinary binary;
    double start = seconds();
    must(!smm_kernel_source(problem, &config, &code) && !smm_compile_source(&code.source, &binary));
    smm_cache_write(&code.source, &binary);
    smm_binary_clear(&binary);
    double middle = seconds();
    must(!smm_kernel_source(problem, &config, &code) && smm_cache_read(&code.source, &binary));
    smm_binary_clear(&binary);
    *cold = middle - start;
    *cached = seconds() - middle;
}

static void time_compiles(void)
{
    static const int sizes[] = {4, 5, 9, 13, 23, 32, 45, 64, 80, 256};
    const int count = 4 * G_N_ELEMENTS(sizes);
    double start = seconds();
    int version;
    must(!smm_compiler_version(&version));
    report("loading NVRTC, once in a process that compiles", 1e3 * (seconds() - start), "ms", "");
    double sum = 0, slowest = 0, slowest_cached = 0;
    for (int i = 0; i < count; i++) {
        int size = sizes[i / 4];
        const SmmProblem problem = {i % 2, i / 2 % 2, size, size, size, .capability = HOPPER};
        double cold, cached;
        time_kernel(&problem, &cold, &cached);
        sum += cold;
        slowest = MAX(slowest, cold);
        slowest_cached = MAX(slowest_cached, cached);
    }
    report("cold compile, mean of 40 kernels", 1e3 * sum / count, "ms", "target: under 200");
    report("cold compile, slowest", 1e3 * slowest, "ms", "");
    report("from the disk cache, slowest", 1e3 * slowest_cached, "ms", "target: under 2");
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* The tuner's needed_registers against the assembler's report. */
static void check_registers(void)
{
    enum { KERNELS = 110 };
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    double errors[KERNELS];
    for (int i = 0; i < KERNELS; i++) {
        SmmProblem p;
        SmmConfig config;
        double values[SMM_DERIVED_COUNT];
        do {
            must(draw_kernel(random, i % KIND_COUNT, HOPPER, &p, &config));
            p = (SmmProblem){p.operation, p.precision, p.m, p.n, p.k, .capability = HOPPER};
        } while (!smm_derive(&p, &config, values));
        SmmBinary binary;
        must(!smm_kernel_compile(&p, &config, &binary));
        errors[i] =
            fabs(values[1] / smm_binary_resources(&binary, SMM_KERNEL_SYMBOL).registers - 1);
        smm_binary_clear(&binary);
    }
    qsort(errors, KERNELS, sizeof *errors, ascending);
    report("needed_registers, median error on 110 random kernels", 100 * errors[KERNELS / 2], "%",
           "");
}

static void time_look_ups(void)
{
    enum { SHAPES = 4096, ROUNDS = 2000 };
    static SmmProblem problems[SHAPES];
    for (int i = 0; i < SHAPES; i++)
        problems[i] = table_problem(i * 22);
    double start = seconds();
    for (int i = 0; i < SHAPES * ROUNDS; i++)
        must(smm_slot(&problems[i % SHAPES], 0));
    report("look-up among 4,096 kernels", 1e9 * (seconds() - start) / SHAPES / ROUNDS, "ns",
           "target: under 100");
}

static void time_table(void)
{
    g_autoptr(GString) text = g_string_new(
        "table_version,operation,precision,compute_capability,m,n,k,family,"
        "instruction,tile_m,tile_n,slab,stages,entries,load,registers,source,predicted\n");
    for (int i = 0; i < TABLE_ROWS; i++) {
        SmmProblem p = table_problem(i);
        g_string_append_printf(
            text, "1,stack,f64,9.0,%d,%d,%d,staged,m16n8k8,1,3,32,3,16,normal,128,predicted,1.5\n",
            p.m, p.n, p.k);
    }
    double start = seconds();
    SmmTable *table;
    must(!smm_table_parse(text->str, "table", &table));
    double parsed = seconds();
    SmmProblem first = table_problem(0);
    SmmConfig config;
    must(smm_table_find(table, &first, &config));
    report("finding its row for a new kernel, at worst", 1e3 * (seconds() - parsed), "ms", "");
    report("parsing a table of 91,125 rows", 1e3 * (parsed - start), "ms", "");
    smm_table_free(table);
}

static void time_derived_values(void)
{
    enum { ROUNDS = 50 };
    double start = seconds();
    for (int i = 0; i < TABLE_ROWS; i++) {
        SmmProblem problem = table_problem(i);
        SmmConfig config = smm_fallback(&problem);
        double values[SMM_DERIVED_COUNT];
        for (config.entries = 2; config.entries < 2 + ROUNDS; config.entries++)
            must(smm_derive(&problem, &config, values));
    }
    report("validity and derived values of a valid point",
           1e9 * (seconds() - start) / TABLE_ROWS / ROUNDS, "ns", "");
}

static void time_planning(void)
{
    enum { GRID = 96, SIZE = 23, ELEMENTS = SIZE * SIZE };
    static bool present[2][GRID * GRID];
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    for (int i = 0; i < 2 * GRID * GRID; i++)
        present[i % 2][i / 2] = g_rand_double(random) < 0.8;
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, 3 * sizeof(int32_t));
    for (int i = 0; i < GRID * GRID * GRID; i++) {
        int c = i / GRID, a = c / GRID * GRID + i % GRID, b = c % GRID * GRID + i % GRID;
        const int32_t entry[] = {a * ELEMENTS, b * ELEMENTS, c * ELEMENTS};
        if (present[0][a] && present[1][b])
            g_array_append_val(entries, entry);
    }
    const gpusmm_stack stack = {SIZE, SIZE, SIZE, (int)entries->len, (int32_t *)entries->data};
    SmmSchedule schedule;
    double start = seconds();
    must(!smm_schedule(&stack, SMM_MAX_PATCH, smm_hardware(HOPPER)->multiprocessors, &schedule));
    report("planning 96 x 96 blocks, 80% occupied", 1e3 * (seconds() - start), "ms", "");
    smm_schedule_clear(&schedule);
}

int main(void)
{
    g_autofree char *cache = g_dir_make_tmp("smm-host-XXXXXX", NULL);
    if (!cache || !g_setenv("GPUSMM_CACHE", cache, TRUE)) {
        perror("smm-host: cannot make a temporary folder");
        return EXIT_FAILURE;
    }
    time_compiles();
    check_registers();
    time_look_ups();
    time_table();
    time_derived_values();
    time_planning();
    char *remove[] = {"rm", "-r", cache, NULL};
    return !g_spawn_sync(NULL, remove, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                         NULL);
}
