/* Guided sampling: one batch of what tuning would measure next. */
#pragma once

#include "study/study.h"

/* Up to COUNT new valid points for STUDY, chosen as a batch beside the points still pending; fewer
 * only if the space has no more. The study is not changed. NOTES gets new texts for the user. */
Points *guided_sample(Study *study, size_t count, uint64_t seed, GPtrArray *notes, GError **error);
