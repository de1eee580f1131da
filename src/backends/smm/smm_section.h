/* The smm: section of a space, and its parameters as libgpusmm knows them. */
#pragma once

#include "space/space.h"
#include "tuning.h"

enum { SMM_DEFAULT_CAPABILITY = 90 };

typedef struct {
    SmmProblem problem; /* but for m, n and k */
    int count;          /* products a launch; 0 for the usual workload */
    size_t sizes[3];    /* where m, n and k are in a point */
    size_t parameters[SMM_PARAMETER_COUNT];
    Value labels[SMM_PARAMETER_COUNT][SMM_MAX_LEVELS];
} SmmSection;

/* Reads only the parameters and the settings of SPACE. */
bool smm_section_read(const Space *space, SmmSection *section, GError **error);

/* False if a value of POINT is neither a label of the library's nor a whole number. */
bool smm_section_point(const SmmSection *section, const Value *point, SmmProblem *problem,
                       SmmConfig *config);
