/* The one argument of every kernel. Both the host and the device code include this. */
#pragma once

enum {
    SMM_WARP = 32,
    SMM_SECTOR_BYTES = 32, /* what L2 reads or writes at once */
    SMM_LINE_BYTES = 128,  /* of L1, and the width of its banks */
    SMM_MAX_PATCH = 4,
    SMM_INTERLEAVED_TEAMS = 32, /* without shared memory, this many teams take turns in a batch */
    SMM_UNUSED = -1,
};

/* The blocks of C that one thread block of a plan owns, a team each. */
typedef struct {
    int first_step, steps;
    int c[SMM_MAX_PATCH * SMM_MAX_PATCH];
} SmmPatch;

/* Blocks of A and B that a patch loads together, and the pair that each of its teams multiplies:
 * a + SMM_MAX_PATCH b. */
typedef struct {
    int a[SMM_MAX_PATCH], b[SMM_MAX_PATCH];
    signed char pair[SMM_MAX_PATCH * SMM_MAX_PATCH];
} SmmStep;

typedef struct {
    const void *a, *b; /* the matrices, or arrays of pointers to them */
    void *c;
    int count; /* of products; in a plan, of patches */
    int share; /* products a team; the launch sets it */

    /* A stack. */
    const int *entries;
    int base;

    /* A batch. The leading dimensions are read only where there are gaps. */
    int lda, ldb, ldc;
    long long stride_a, stride_b, stride_c;
    double alpha, beta;
    double alpha_imaginary, beta_imaginary;

    /* A plan. */
    const SmmPatch *patches;
    const SmmStep *steps;
} SmmCall;
