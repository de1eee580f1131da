/* The columns in which an export says where its runs came from and what they were for. */
#pragma once

#include "dataset/runs.h"

typedef enum {
    PROVENANCE_GOAL,
    PROVENANCE_RUN_ID,
    PROVENANCE_DEVICE,
    PROVENANCE_FINGERPRINT,
    PROVENANCE_DROPPED,
    PROVENANCE_REVISION,
    PROVENANCE_COUNT
} ProvenanceColumn;

extern const char *const provenance_names[PROVENANCE_COUNT];

/* Such a column has this before its name if a parameter or metric has the name itself. */
#define PROVENANCE_PREFIX "gpudse_"

/* Where a run was measured. The texts are borrowed, and NULL where unknown. */
typedef struct {
    uint64_t uid;
    const char *device, *fingerprint;
} Provenance;

/* UID as "r" and 16 hexadecimal digits, which no spreadsheet takes for a number; NULL for 0. */
const char *uid_format(uint64_t uid, ValueBuffer *buffer);
uint64_t uid_parse(Value cell); /* or 0 */

/* The direction of each objective of SPACE, then its limits: "minimize maximize; error < 1". */
char *goal_format(const Space *space);

/* Whether a reader of the objectives' names alone would take the goal for another. */
bool goal_needs_saying(const Space *space);
