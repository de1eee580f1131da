/* T1, the tuning problems of Kernel Tuner and KTT. */
#pragma once

#include "space/space.h"

/* The text of a space file for the T1 TEXT that was read from PATH in FOLDER. A kernel that cannot
 * be measured is left out, with a notice. Free with g_free(). */
char *t1_translate(const char *text, const char *path, const char *folder, GError **error);

/* MAP's entry for KEY if it is of that KIND, or NULL and an error. */
const Node *t1_require(const Node *map, const char *key, NodeKind kind, GError **error);

/* Append the "cuda" or "opencl" section for the KernelSpecification KERNEL. SPACE has the
 * parameters. */
bool t1_append_kernel(GString *yaml, const Node *kernel, const Space *space, GError **error);
