/* Seeded random inputs for one call, on whichever driver the loader finds, and a float64 reference.
 * Blocks start at odd addresses, A and B have NaN between them, and C is NaN where beta is 0. Each
 * buffer ends with its last block. */
#pragma once

#include <complex.h>
#include <glib.h>

#include "kernel.h"

typedef struct {
    int count;
    double complex alpha, beta; /* of a batch; a real one takes their real parts */
    int base;                   /* of a stack */
    bool sorted;
    bool aligned; /* blocks lie end to end from the start of their buffer */
    bool far;     /* the second block lies over 2 GiB after the first; COUNT is at most 2 */
    int grid;     /* if not 0, the stack is a product of sparse matrices of GRID x GRID blocks */
    guint32 seed;
} TrialOptions;

typedef struct Trial Trial;

/* Make the first device's primary context current, and return its compute capability. */
int trial_open_device(void);

Trial *trial_new(const SmmProblem *problem, TrialOptions options);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Whether the device has room for a trial with the option FAR, which takes up to 24 GiB. */
bool trial_far_fits(const SmmProblem *problem);

const SmmCall *trial_call(const Trial *trial);

/* A stack's entries in host memory. */
gpusmm_stack trial_stack(const Trial *trial);

/* Make the call through the public functions for the problem, on the default stream. */
gpusmm_status trial_run(const Trial *trial);

/* Whether the same call, made while a stream is captured, gives a graph of one kernel. */
bool trial_captures(const Trial *trial);

/* Wait for the device and compare all of C, the gaps too, with the reference. Prints the first
 * difference. */
bool trial_right(const Trial *trial);

/* C as the device has it. */
GBytes *trial_result(const Trial *trial);

/* Put back the C that the trial started with. */
void trial_reset(const Trial *trial);

/* Give the library a table of this one row. */
void trial_load_row(const SmmProblem *problem, const SmmConfig *config);
