/* Finished builds, each shared by all the points that would build the same. Thread-safe. */
#pragma once

#include "measure/backend.h"

typedef struct {
    char *folder;     /* with what it made; NULL if it failed */
    Outcome *outcome; /* of the build alone */
} Build;

typedef struct Builds Builds;

/* Beyond MOST_BYTES of disk, the builds that have gone unused for longest are removed. */
Builds *builds_new(uint64_t most_bytes);
void builds_free(Builds *builds);

/* The build for KEY, once it is finished. If there is none, *IS_NEW is set, and the caller must
 * fill it in and call builds_finish(). Either way it stays until builds_release(). */
Build *builds_acquire(Builds *builds, const char *key, bool *is_new);
void builds_finish(Builds *builds, Build *build);
void builds_release(Builds *builds, Build *build);

/* Remove all that are not in use, to make room. */
void builds_clear(Builds *builds);
