/* One GPU: its context, its stream and its memory. One thread uses it.
 *
 * This, support.h, timer.h, counters.h and monitor.h need neither a space nor a study, so any
 * program can measure with them. */
#pragma once

#include "backends/cuda/cuda_library.h"

typedef struct {
    int index;
    CUdevice device;
    char name[256];
    char uuid[33]; /* in hexadecimal; each MIG instance has its own */
    char bus_id[32];
    int capability; /* 10 major + minor */
    int sms;
    int threads_per_sm;
    int shared_per_block; /* bytes, at most */
    int l2_bytes;
    size_t memory;
    int cuda_version; /* the driver's, as 1000 major + 10 minor */
} GpuInfo;

/* How many GPUs there are: at least one, or 0 and an error. */
int gpu_count(GError **error);

/* The SMs that work runs on: all of them, or those of a green context. */
typedef struct {
    CUgreenCtx green;
    CUcontext context;
    CUstream stream;
    int sms;
} Partition;

typedef struct {
    GpuInfo info;
    Partition *whole;
    Partition *current;
    GPtrArray *partitions;
    struct Support *support;
} Gpu;

/* DEVICE is a GPU's number, or NULL for the first. */
Gpu *gpu_open(const char *device, GError **error);
void gpu_close(Gpu *gpu);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gpu, gpu_close)

/* Run later work on SMS of the SMs, or on all if that is 0. The driver rounds up: the number
 * granted is gpu->current->sms. */
bool gpu_use_sms(Gpu *gpu, int sms, GError **error);

/* Wait for the work queued so far. This is where a kernel's fault usually shows. */
bool gpu_wait(const Gpu *gpu, GError **error);

/* Something to measure. Both functions only queue work on gpu->current->stream. */
typedef struct {
    bool (*launch)(Gpu *gpu, void *data, GError **error);  /* the same kernels each time */
    bool (*restore)(Gpu *gpu, void *data, GError **error); /* only copies; may be NULL */
    void *data;
    int kernels; /* that a launch queues; 0 if unknown, as for a library's call */
    bool cold;   /* the L2 is emptied before each launch */
} Work;

/* Queue what precedes a launch of WORK. That includes one kernel if it is cold. */
bool gpu_prepare(Gpu *gpu, const Work *work, GError **error);

/* Device memory; zeroed, it is empty. */
typedef struct {
    CUdeviceptr at;
    size_t bytes;
} Buffer;

/* Make room for BYTES. The contents are lost if the buffer has to grow. */
bool buffer_reserve(Buffer *buffer, size_t bytes, GError **error);
void buffer_clear(Buffer *buffer);

/* These copy in the stream's order, and are done with the host's memory on return. */
bool gpu_upload(const Gpu *gpu, CUdeviceptr to, const void *from, size_t bytes, GError **error);
bool gpu_download(const Gpu *gpu, void *to, CUdeviceptr from, size_t bytes, GError **error);
bool gpu_copy(const Gpu *gpu, CUdeviceptr to, CUdeviceptr from, size_t bytes, GError **error);
