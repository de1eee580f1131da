/* A metric that is added to a study is read from the output that its runs have kept. */
#pragma once

#include "study/study.h"

/* Fill in the metrics that the current revision has gained since it had the fingerprint BEFORE. */
bool reread_metrics(Study *study, const char *before, GError **error);
