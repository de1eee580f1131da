/* A response as a function of a run: one of its metrics, or an expression over its metrics and
 * its point's variables. */
#pragma once

#include "space/space.h"

typedef struct Objective Objective;

/* RESPONSE is NULL for the space's objective. METRICS is NULL-terminated. */
Objective *objective_new(const Space *space, const char *response, const char *const *metrics,
                         GError **error);
void objective_free(Objective *objective);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Objective, objective_free)

/* A finite number, or NaN. */
double objective_eval(Objective *objective, const Value *point, const double *metrics);

bool objective_uses(const Objective *objective, size_t metric);
