/* Reading a number out of text of any length: the last match of a pattern. */
#pragma once

#include "base/error.h"

#include <regex.h>

/* Compile the POSIX extended expression TEXT. Free with regfree(). */
bool reading_compile(regex_t *pattern, const char *text, GError **error);

typedef struct Reading Reading;

/* PATTERN is borrowed. */
Reading *reading_new(const regex_t *pattern);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

void reading_feed(Reading *reading, const char *bytes, size_t count);
bool reading_feed_file(Reading *reading, const char *path, GError **error);

/* The finite number that the last match's first group spells, or else why there is none. */
bool reading_finish(Reading *reading, double *number, GError **error);
