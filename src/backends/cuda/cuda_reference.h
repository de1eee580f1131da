/* For each problem, the configuration whose output the others must match. It is compiled once, and
 * its output stays on the device for as long as there is room. */
#pragma once

#include "backends/cuda/cuda_data.h"

typedef struct References References;

/* NULL if SECTION needs none. The arguments are borrowed. */
References *references_new(const CudaSection *section, Gpu *gpu, CudaData *data);
void references_free(References *references);

/* Compile the reference for POINT's problem unless that is done. Any thread may call it. */
bool references_build(References *references, const Value *point, GString *log, GError **error);

/* The output of that reference, which is run if need be. It lasts until the next call. */
const Outputs *references_outputs(References *references, const Value *point, GError **error);

/* "name=value,...". Free with g_free(). */
char *references_describe(References *references, const Value *point);

/* Run each reference again when it is next needed. */
void references_drop_outputs(References *references);
