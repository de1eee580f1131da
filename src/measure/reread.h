/* A metric that is added to a study is read from the output that its runs have kept. */
#pragma once

#include "study/study.h"

/* Let a metric that no run has ever found take its new pattern from FINGERPRINT without that
 * starting a revision. */
bool reread_forget_patterns(Study *study, const char *fingerprint, GError **error);

/* Fill in the metrics that the current revision has gained since it had the fingerprint BEFORE, and
 * those that the objective needs. */
bool reread_metrics(Study *study, const char *before, GError **error);
