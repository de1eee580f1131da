/* The one rule for whether a run gave a result, be it measured, imported or replayed. */
#pragma once

#include "space/space.h"

/* Why a run of POINT that ended well, with these COUNT metrics, is no result; or NULL if it is one.
 * Free with g_free(). */
char *run_fault(const Space *space, const Value *point, size_t count, const char *const *names,
                const double *metrics);

/* The same for many runs, whose metrics have the NULL-terminated NAMES. */
typedef struct Validity Validity;

Validity *validity_new(const Space *space, const char *const *names);
void validity_free(Validity *validity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Validity, validity_free)

/* The run's objective, or NaN if it is no result. Then *FAULT, unless FAULT is NULL, says why. */
double validity_check(Validity *validity, const Value *point, const double *metrics, char **fault);

/* Whether METRICS has every one that the space's objectives and limits read. */
bool validity_complete(const Validity *validity, const double *metrics);
