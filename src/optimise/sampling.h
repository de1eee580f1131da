/* The designs of `gpudse sample` that need no model. */
#pragma once

#include "study/study.h"

enum { SAMPLE_MOST_POINTS = 2000000, SAMPLE_MOST_OPTIMAL = 10000 };

typedef enum {
    DESIGN_OPTIMAL,
    DESIGN_PB,
    DESIGN_FF,
    DESIGN_FULL,
    DESIGN_LHS,
    DESIGN_RANDOM
} Design;

typedef struct {
    Design design;
    size_t runs;       /* 0 for the design's default */
    size_t resolution; /* the least that a fraction may have, or 0 */
    bool foldover;
    size_t center;
    const char *factors; /* "A,B", "top:N", or NULL for all */
    uint64_t seed;
} SampleRequest;

/* Valid points for STUDY, which is not changed. Only a two-level design may have a point more than
 * once, and only that or a full one may have points that the study has. Texts that describe the
 * design are appended to NOTES. */
Points *sample_design(Study *study, const SampleRequest *request, GPtrArray *notes, GError **error);

/* The runs of a design whose size the user left open. */
size_t sample_usual_runs(size_t factors);
