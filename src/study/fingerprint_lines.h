/* Comparing fingerprints, which have a "subject: value" line for each thing that results depend on.
 */
#pragma once

#include <stdbool.h>

/* The subjects that differ, as a list; empty if the runs may be mixed. If PARTIAL, BEFORE does not
 * name everything, so that a subject which it lacks is no difference. */
char *fingerprint_change(const char *before, const char *after, bool partial);

/* AFTER, with the metrics and files that only BEFORE has: its runs were measured with those. */
char *fingerprint_merge(const char *before, const char *after);

/* A short name for FINGERPRINT, which exports carry; NULL if it is empty. A revision that came from
 * an export has only that name, on a line of its own. */
#define IMPORTED_LINE "imported: "
char *fingerprint_digest(const char *fingerprint);

/* The value of the "device" line, or NULL. */
char *fingerprint_device(const char *fingerprint);

/* Whether runs of these devices may be mixed. NULL is an unknown device. */
bool devices_alike(const char *a, const char *b);
