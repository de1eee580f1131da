/* For each problem, the configuration whose output the others must match. It is compiled once, and
 * its output stays on the device for as long as there is room. */
#pragma once

#include "backends/kernel/data.h"

typedef struct References References;

/* NULL if the device's section needs none. DEVICE and DATA are borrowed. Where the section names no
 * reference, the first SKIPPED candidates are known to crash or hang. */
References *references_new(Device *device, KernelData *data, size_t skipped);
void references_free(References *references);

/* Compile the reference for POINT's problem, unless that is done or another thread is at it. */
void references_start(References *references, const Value *point);

/* Wait for that build. If it failed, the compiler's messages are added to LOG. */
bool references_finish(References *references, const Value *point, GString *log, GError **error);

/* The output of that reference, which is run if need be. It lasts until the next call. */
const Outputs *references_outputs(References *references, const Value *point, GError **error);

/* "name=value,...". Free with g_free(). */
char *references_describe(References *references, const Value *point);

/* Run each reference again when it is next needed. */
void references_drop_outputs(References *references);
