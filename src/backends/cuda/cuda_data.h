/* The buffers of a user's kernel. They are kept from point to point, and only ever grow. */
#pragma once

#include "backends/cuda/cuda_program.h"

typedef struct CudaData CudaData;

/* Both arguments are borrowed. */
CudaData *cuda_data_new(const CudaSection *section, Gpu *gpu);
void cuda_data_free(CudaData *data);

/* Make every buffer anew when it is next needed. */
void cuda_data_drop(CudaData *data);

/* Launch the loaded PROGRAM once on the initial data, and note which buffers it changes. Writing
 * just past the end of one is a wrong result. PROGRAM is borrowed for the calls below. */
bool cuda_data_run(CudaData *data, Program *program, GError **error);

/* Further launches, each on the initial data again. */
Work cuda_data_work(CudaData *data);

/* What a reference configuration left in the buffers. */
typedef struct Outputs Outputs;

Outputs *cuda_data_keep_outputs(CudaData *data, GError **error);
size_t outputs_bytes(const Outputs *outputs); /* 0 if the kernel changed nothing that is checked */
void outputs_free(Outputs *outputs);

/* Check the buffers against what their arguments expect, or else against REFERENCE, which may be
 * NULL if none needs it. */
bool cuda_data_verify(CudaData *data, const Outputs *reference, GError **error);
