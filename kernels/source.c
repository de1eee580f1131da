#include "source.h"

#include <stdio.h>

#include "failure.h"
#include "hash.h"
#include "kernel.h"

static const char main_text[] = {
#include "kernels/device/gpusmm.cu.inc"
};

static const char *const header_names[] = {
    "call.h",       "gpusmm_ptx.cuh", "element.cuh", "products.cuh", "tile.cuh", "output.cuh",
    "unshared.cuh", "pipeline.cuh",   "staged.cuh",  "planned.cuh",  NULL,
};

// clang-format off
static const char *const header_texts[] = {
    (const char[]){
#include "kernels/device/call.h.inc"
    }, (const char[]){
#include "kernels/device/gpusmm_ptx.cuh.inc"
    }, (const char[]){
#include "kernels/device/element.cuh.inc"
    }, (const char[]){
#include "kernels/device/products.cuh.inc"
    }, (const char[]){
#include "kernels/device/tile.cuh.inc"
    }, (const char[]){
#include "kernels/device/output.cuh.inc"
    }, (const char[]){
#include "kernels/device/unshared.cuh.inc"
    }, (const char[]){
#include "kernels/device/pipeline.cuh.inc"
    }, (const char[]){
#include "kernels/device/staged.cuh.inc"
    }, (const char[]){
#include "kernels/device/planned.cuh.inc"
    }, NULL,
};
// clang-format on

uint64_t smm_source_hash(void)
{
    return smm_hash_texts(smm_hash(0, main_text, sizeof main_text), header_texts);
}

static void write_options(const SmmProblem *problem, const SmmConfig *config, const SmmGeometry *g,
                          SmmKernelSource *kernel)
{
    const SmmPrecision *precision = &smm_precisions[problem->precision];
    const struct {
        const char *name;
        int value;
    } defines[] = {
        {"BATCHED", problem->operation == SMM_BATCHED},
        {"PLANNED", problem->operation == SMM_PLANNED},
        {"POINTERS", problem->pointers},
        {"GAPS", problem->gaps},
        {"A_ALONG_K", smm_a_along_k(problem)},
        {"B_ALONG_K", smm_b_along_k(problem)},
        {"CONJUGATE_A", problem->conjugate_a},
        {"CONJUGATE_B", problem->conjugate_b},
        {"PARTS", precision->parts},
        {"M", problem->m},
        {"N", problem->n},
        {"K", problem->k},
        {"SHARED_MEMORY", g->operand_bytes > 0},
        {"TILE_M", config->tile_m},
        {"TILE_N", config->tile_n},
        {"STAGES", config->stages},
        {"LOAD_PREFETCH", config->load == SMM_LOAD_PREFETCH},
        {"LOAD_STREAMING", config->load == SMM_LOAD_STREAMING},
        {"REGISTERS", config->registers},
        {"UNIT_M", g->unit_m},
        {"UNIT_N", g->unit_n},
        {"UNIT_K", g->unit_k},
        {"MEMBERS_M", g->m.members},
        {"MEMBERS_N", g->n.members},
        {"PANEL_M", g->m.panel},
        {"PANEL_N", g->n.panel},
        {"PANELS_M", g->m.panels},
        {"PANELS_N", g->n.panels},
        {"PITCH_M", g->m.pitch},
        {"PITCH_N", g->n.pitch},
        {"ELEMENTS_M", g->m.elements},
        {"ELEMENTS_N", g->n.elements},
        {"DEPTH", g->depth},
        {"SLABS", g->slabs},
        {"PATCH", g->patch},
        {"TEAM_THREADS", g->team_threads},
        {"TEAMS", g->teams},
        {"COALESCED", g->shared_bytes > g->operand_bytes},
        {"BUFFER_OFFSET", g->operand_bytes},
        {"THREADS", g->threads},
    };
    size_t count = sizeof defines / sizeof *defines;
    _Static_assert(sizeof defines / sizeof *defines + 4 <= SMM_MAX_DEFINES, "too many defines");
    for (size_t i = 0; i < count; i++) {
        snprintf(kernel->defines[i], SMM_DEFINE_LENGTH, "-D%s=%d", defines[i].name,
                 defines[i].value);
        kernel->options[i] = kernel->defines[i];
    }
    snprintf(kernel->defines[count], SMM_DEFINE_LENGTH, "-DREAL=%s", precision->real);
    kernel->options[count] = kernel->defines[count];
    count++;
    kernel->options[count++] = "-std=c++17";
    kernel->options[count++] = "-minimal";
    kernel->options[count++] = "-default-device"; /* for generic lambdas */
    kernel->options[count] = NULL;
}

gpusmm_status smm_kernel_source(const SmmProblem *problem, const SmmConfig *config,
                                SmmKernelSource *kernel)
{
    SmmGeometry geometry;
    const char *why = smm_geometry(problem, config, &geometry);
    if (why)
        return smm_fail(GPUSMM_BAD_ARGUMENT, "%s", why);
    write_options(problem, config, &geometry, kernel);
    kernel->source = (SmmSource){.name = "gpusmm.cu",
                                 .text = main_text,
                                 .capability = problem->capability,
                                 .options = kernel->options,
                                 .header_names = header_names,
                                 .header_texts = header_texts};
    return GPUSMM_OK;
}
