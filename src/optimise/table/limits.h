/* Whether points that were not measured will meet the limits of `subject_to`. */
#pragma once

#include "optimise/study_model.h"

typedef struct LimitModel LimitModel;

/* Models each metric that the limits read: as STUDY does or, if that is NULL, by networks. NULL if
 * SPACE has no limits. Some run must have succeeded. */
LimitModel *limit_model_new(const Space *space, const Runs *runs, Study *study, uint64_t seed);
void limit_model_free(LimitModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LimitModel, limit_model_free)

/* Fill RISK with each point's chance of breaking a limit. Where the predictions themselves break
 * one it is above 1, and grows with the excess. Thread-safe. */
void limit_model_risk(const LimitModel *model, const Points *points, double *risk);
