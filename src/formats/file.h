/* A user's text file, gzipped or not. */
#pragma once

#include "base/error.h"

/* What messages call PATH, where "-" is standard input. */
const char *file_name(const char *path);

/* The UTF-8 text in PATH, without a byte-order mark. Free with g_free(). */
char *file_read_text(const char *path, GError **error);

/* The line of TEXT that AT is on, from 1. */
size_t text_line(const char *text, const char *at);
