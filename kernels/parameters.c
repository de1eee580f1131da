/* The names and levels of the parameters. */
#include <float.h>
#include <stdio.h>
#include <string.h>

#include "tuning.h"

const char *const smm_operation_names[] = {"stack", "batched", NULL};
const char *const smm_precision_names[] = {"f64", "f32", "cf64", "cf32", NULL};

const SmmPrecision smm_precisions[SMM_PRECISION_COUNT] = {
    [GPUSMM_F64] = {"double", 8, 1, DBL_EPSILON},
    [GPUSMM_F32] = {"float", 4, 1, FLT_EPSILON},
    [GPUSMM_COMPLEX_F64] = {"double", 8, 2, DBL_EPSILON},
    [GPUSMM_COMPLEX_F32] = {"float", 4, 2, FLT_EPSILON},
};

static const char *const families[] = {"shared", "packed", "direct", "staged", NULL};
static const char *const instructions[] = {"fma", "m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16", NULL};
static const char *const loads[] = {"normal", "prefetch", "streaming", NULL};

const SmmParameter smm_parameters[SMM_PARAMETER_COUNT] = {
    {"family", 4, {0, 1, 2, 3}, families, 0, 3},
    {"instruction", 5, {0, 1, 2, 3, 4}, instructions, 0, 4},
    {"tile_m", 6, {1, 2, 3, 4, 6, 8}, NULL, 1, 8},
    {"tile_n", 6, {1, 2, 3, 4, 6, 8}, NULL, 1, 8},
    {"slab", 4, {8, 16, 32, 64}, NULL, 8, 64},
    {"stages", 4, {1, 2, 3, 4}, NULL, 1, 4},
    {"entries", 6, {1, 2, 4, 8, 16, 32}, NULL, 1, 1024},
    {"load", 3, {0, 1, 2}, loads, 0, 2},
    {"registers", 3, {64, 128, 255}, NULL, 32, 255},
};

const char *smm_operation_name(SmmOperation operation)
{
    return operation == SMM_PLANNED ? "plan" : smm_operation_names[operation];
}

int smm_name_index(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

SmmConfigText smm_config_text(const SmmConfig *config)
{
    SmmConfigText out = {""};
    for (int i = 0; i < SMM_PARAMETER_COUNT; i++) {
        const SmmParameter *parameter = &smm_parameters[i];
        int value = config->values[i];
        size_t used = strlen(out.text);
        char number[16];
        snprintf(number, sizeof number, "%d", value);
        bool labelled = parameter->labels && value >= 0 && value <= parameter->highest;
        snprintf(out.text + used, sizeof out.text - used, "%s%s=%s", i ? "," : "", parameter->name,
                 labelled ? parameter->labels[value] : number);
    }
    return out;
}
