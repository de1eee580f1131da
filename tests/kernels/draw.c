#include "draw.h"

#include "geometry.h"

enum { PROBLEM_TRIES = 100, CONFIG_TRIES = 1000 };

static const struct {
    SmmFamily family;
    SmmInstruction instruction;
} kinds[KIND_COUNT] = {
    {SMM_SHARED, SMM_FMA},      {SMM_PACKED, SMM_FMA},      {SMM_STAGED, SMM_FMA},
    {SMM_DIRECT, SMM_M8N8K4},   {SMM_DIRECT, SMM_M16N8K4},  {SMM_DIRECT, SMM_M16N8K8},
    {SMM_DIRECT, SMM_M16N8K16}, {SMM_STAGED, SMM_M8N8K4},   {SMM_STAGED, SMM_M16N8K4},
    {SMM_STAGED, SMM_M16N8K8},  {SMM_STAGED, SMM_M16N8K16},
};

static int draw_size(GRand *random)
{
    static const int limits[] = {8, 16, 32, 48, 80, GPUSMM_MAX_SIZE};
    int limit = limits[g_rand_int_range(random, 0, G_N_ELEMENTS(limits))];
    return g_rand_int_range(random, 1, limit + 1);
}

SmmProblem draw_problem(GRand *random, int capability)
{
    SmmProblem problem = {.capability = capability};
    problem.m = draw_size(random);
    problem.n = draw_size(random);
    problem.k = draw_size(random);
    guint32 bits = g_rand_int(random);
    problem.precision = (bits >> 8) % SMM_PRECISION_COUNT;
    problem.operation = bits & 2 ? SMM_STACK : SMM_BATCHED;
    if (problem.operation == SMM_BATCHED) {
        problem.transpose_a = bits & 4;
        problem.transpose_b = bits & 8;
        problem.pointers = bits & 16;
        problem.gaps = bits & 32;
    } else {
        problem.plain_b = bits & 8;
    }
    if (smm_precisions[problem.precision].parts == 2) {
        problem.conjugate_a = smm_a_along_k(&problem) && bits & 64;
        problem.conjugate_b = !smm_b_along_k(&problem) && bits & 128;
    }
    return problem;
}

bool draw_kernel(GRand *random, int kind, int capability, SmmProblem *problem, SmmConfig *config)
{
    for (int attempt = 0; attempt < PROBLEM_TRIES * CONFIG_TRIES; attempt++) {
        if (attempt % CONFIG_TRIES == 0)
            *problem = draw_problem(random, capability);
        for (int i = 0; i < SMM_PARAMETER_COUNT; i++) {
            const SmmParameter *parameter = &smm_parameters[i];
            config->values[i] =
                parameter->levels[g_rand_int_range(random, 0, parameter->level_count)];
        }
        config->family = kinds[kind].family;
        config->instruction = kinds[kind].instruction;
        if (!smm_invalid(problem, config))
            return true;
    }
    return false;
}

char *describe_kernel(const SmmProblem *problem, const SmmConfig *config)
{
    return g_strdup_printf(
        "%s %s %dx%dx%d%s%s%s%s%s%s%s %s", smm_operation_name(problem->operation),
        smm_precision_names[problem->precision], problem->m, problem->n, problem->k,
        problem->transpose_a ? " transpose_a" : "", problem->transpose_b ? " transpose_b" : "",
        problem->pointers ? " pointers" : "", problem->gaps ? " gaps" : "",
        problem->plain_b ? " plain_b" : "", problem->conjugate_a ? " conjugate_a" : "",
        problem->conjugate_b ? " conjugate_b" : "", smm_config_text(config).text);
}
