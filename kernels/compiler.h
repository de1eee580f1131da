/* Compile CUDA C++ with NVRTC. It needs no device, and several threads may compile at once. */
#pragma once

#include <stddef.h>

#include "gpusmm.h"

/* Every list is NULL-terminated, and may itself be NULL. */
typedef struct {
    const char *name; /* of the file, for messages */
    const char *text;
    int capability;
    const char *const *options; /* besides the architecture and the resource report */
    const char *const *header_names;
    const char *const *header_texts;
    const char *const *expressions; /* "kernel<3>" or "&table", whose symbols are wanted */
} SmmSource;

/* From the assembler's report on one kernel; all 0 for PTX, of which only the driver knows them. */
typedef struct {
    int registers;
    int static_shared_bytes;
    int stack_bytes;
    int spill_bytes;
} SmmResources;

typedef struct {
    void *image; /* a cubin; PTX for a GPU that is newer than this NVRTC */
    size_t size;
    char *log;      /* also after a failure, unless NVRTC itself is missing */
    char **symbols; /* one for each expression, NULL-terminated */
} SmmBinary;

/* Whatever the result, release BINARY with smm_binary_clear(). */
gpusmm_status smm_compile_source(const SmmSource *source, SmmBinary *binary);
void smm_binary_clear(SmmBinary *binary);

SmmResources smm_binary_resources(const SmmBinary *binary, const char *symbol);

/* NVRTC's version, as 1000 major + 10 minor. */
gpusmm_status smm_compiler_version(int *version);
