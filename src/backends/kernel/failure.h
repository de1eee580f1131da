/* Errors that are a point's own doing, as opposed to the machine's. */
#pragma once

#include "measure/backend.h"

/* An error in this domain is the point's own doing, and its code is the RunStatus that the point
 * earns. Any other error is the machine's. */
#define POINT_ERROR g_quark_from_static_string("gpudse-point")
bool point_fail(GError **error, RunStatus status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Make the error that is set the point's; returns false. */
bool point_blame(GError **error, RunStatus status);

/* Whether ERROR is a kernel's fault or hang, after which its process cannot use the device. */
bool point_is_fatal(const GError *error);

/* Make ERROR the outcome: a failed point, or a lost run if it was the machine's doing. */
void outcome_set_error(Outcome *outcome, const GError *error);
