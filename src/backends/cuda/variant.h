/* One point's kernel, and what it gets of an SM. */
#pragma once

#include "backends/cuda/gpu.h"
#include "backends/cuda/knobs.h"
#include "compiler.h"

typedef struct {
    Knobs knobs;
    SmmResources resources;
    int threads;
    int shared;          /* dynamic bytes, to which variant_configure() adds the padding */
    double flops, bytes; /* of a launch; NaN if unknown */
    CUkernel kernel;
    int blocks; /* resident on an SM; set by variant_configure() */
} Variant;

/* Say why the compile that left BINARY failed, as the point's error; returns false. */
bool variant_refuse_build(const SmmBinary *binary, GError **error);

/* Refuse VARIANT as invalid if the compiler's report shows that it cannot launch. Needs no kernel.
 */
bool variant_check(const Variant *variant, const GpuInfo *gpu, GError **error);

/* Give the loaded kernel its shared memory, carve-out and number of resident blocks. */
bool variant_configure(Variant *variant, const GpuInfo *gpu, GError **error);
