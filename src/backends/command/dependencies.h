/* Dependency discovery: the files that a command's results rest on, without a list from the user.
 *
 * A static scan follows the names in the scripts to code, and the names in that code to more. Then
 * inotify adds whatever else is read, and not written, while a step runs. It does not say who read
 * a file, so the code must also suggest the name, or most steps must read it. */
#pragma once

#include "backends/command/section.h"
#include "measure/backend.h"

typedef struct Dependencies Dependencies;

/* LISTED names the files and folders that the fingerprint covers already. It is NULL-terminated. */
Dependencies *dependencies_new(const Space *space, const CommandSection *section,
                               const char *const *listed);
void dependencies_free(Dependencies *self);

/* The lines for those found so far, as in file_states.h. Free with g_free(). */
char *dependencies_list(Dependencies *self);

/* Call these around each build and run. OUTCOME gains what was learned, or is lost if a dependency
 * has been edited. Thread-safe. */
void dependencies_enter(Dependencies *self);
void dependencies_leave(Dependencies *self, bool was_run, Outcome *outcome);
