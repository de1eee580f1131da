/* The buffers of a user's kernel. They are kept from point to point, and only ever grow. */
#pragma once

#include "backends/kernel/device.h"

typedef struct KernelData KernelData;

/* DEVICE is borrowed. */
KernelData *kernel_data_new(Device *device);
void kernel_data_free(KernelData *data);

/* Make every buffer anew when it is next needed. */
void kernel_data_drop(KernelData *data);

/* Launch the loaded PROGRAM once on the initial data, and note which buffers it changes. Writing
 * just past the end of one is a wrong result. PROGRAM is borrowed for the calls below. */
bool kernel_data_run(KernelData *data, Program *program, GError **error);

/* What puts the initial data back, for further launches. */
Restorer kernel_data_restorer(KernelData *data);

/* What a reference configuration left in the buffers. */
typedef struct Outputs Outputs;

Outputs *kernel_data_keep_outputs(KernelData *data, GError **error);
size_t outputs_bytes(const Outputs *outputs); /* 0 if the kernel changed nothing that is checked */
void outputs_free(Outputs *outputs);

/* Check the buffers against what their arguments expect, or else against REFERENCE, which may be
 * NULL if none needs it. */
bool kernel_data_verify(KernelData *data, const Outputs *reference, GError **error);
