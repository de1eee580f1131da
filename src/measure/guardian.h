/* A watchdog process that kills our scripts' sessions if we end without doing so, even by SIGKILL.
 */
#pragma once

#include <glib.h>

/* SESSIONS lists the ids of those that are now running, each behind a space. The first call starts
 * the watchdog. Not thread-safe. */
void guardian_protect(const char *sessions);
