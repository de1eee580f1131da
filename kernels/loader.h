/* NVIDIA's libraries are opened at run time, so that a program starts where there is no GPU.
 * Failures leave their cause in gpusmm_last_error(). */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "gpusmm.h"

/* Given "#define CALLS(X) X(cuInit) X(cuMemAlloc)", "struct { CALLS(SMM_CALL_FIELD) }" declares a
 * pointer for each call and "{CALLS(SMM_CALL_NAME) NULL}" names them. Both follow cuda.h's renaming
 * macros, so api->cuMemAlloc is cuMemAlloc_v2. */
#define SMM_CALL_FIELD(name) __typeof__(name) *(name);
#define SMM_CALL_NAME(name) SMM_QUOTE(name),
#define SMM_QUOTE(name) #name

/* The folders of a CUDA toolkit that may hold include, lib64 or lib; NULL-terminated. */
extern const char *const smm_toolkit_parts[];

/* Open SONAME from the loader's path, or else from the toolkit used for the build or the one that
 * CUDA_HOME names, and fill CALLS, a struct of SMM_CALL_FIELDs, with the NULL-terminated NAMES. The
 * library stays open. */
bool smm_load_calls(const char *soname, const char *const *names, void *calls);
