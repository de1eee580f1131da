/* The parameters of libgpusmm's kernels, and what follows from them on a given GPU. The library and
 * the tuner both take validity from here. All of it is arithmetic: no CUDA, no state. */
#pragma once

#include <stdbool.h>

#include "gpusmm.h"

typedef enum { SMM_STACK, SMM_BATCHED, SMM_PLANNED } SmmOperation;

/* As tables spell them, NULL-terminated: "stack", "batched"; "f64", "f32", "cf64", "cf32". Plans
 * are not tuned. */
extern const char *const smm_operation_names[];
extern const char *const smm_precision_names[];

/* One of those, or "plan". */
const char *smm_operation_name(SmmOperation operation);

typedef struct {
    const char *real; /* the C type of a part */
    int real_bytes;
    int parts; /* 2 if complex; a multiply-add is then four real ones */
    double epsilon;
} SmmPrecision;

enum { SMM_PRECISION_COUNT = 4 };
extern const SmmPrecision smm_precisions[SMM_PRECISION_COUNT]; /* by gpusmm_precision */

/* What a kernel is compiled for. Tables are tuned with all the flags false. */
typedef struct {
    SmmOperation operation;
    gpusmm_precision precision;
    int m, n, k;
    int capability;                /* 10 major + minor: 90 is Hopper */
    bool transpose_a, transpose_b; /* of a batch */
    bool pointers;                 /* arrays of pointers, not strides */
    bool gaps;                     /* some leading dimension exceeds its matrix */
    bool plain_b;                  /* a stack's B is k x n, not transposed */
    bool conjugate_a, conjugate_b;
} SmmProblem;

typedef enum {
    SMM_SHARED, /* plain loads into shared memory, a block a product */
    SMM_PACKED, /* plain FMA straight from global memory, several products a warp */
    SMM_DIRECT, /* tensor cores straight from global memory */
    SMM_STAGED, /* a pipeline of asynchronous copies into shared memory, with FMA or tensor cores */
} SmmFamily;

typedef enum { SMM_FMA, SMM_M8N8K4, SMM_M16N8K4, SMM_M16N8K8, SMM_M16N8K16 } SmmInstruction;
typedef enum { SMM_LOAD_NORMAL, SMM_LOAD_PREFETCH, SMM_LOAD_STREAMING } SmmLoad;

enum { SMM_PARAMETER_COUNT = 9, SMM_MAX_LEVELS = 6 };

/* A team is the threads that share one product: as many as it has tiles. */
typedef union {
    struct {
        int family;         /* SmmFamily */
        int instruction;    /* SmmInstruction */
        int tile_m, tile_n; /* elements a thread; on tensor cores, instructions a warp */
        int slab;           /* how much of k is fetched at once */
        int stages;         /* how many fetches are in flight */
        int entries;        /* products a team; an argument of the launch, not of the compiler */
        int load;           /* SmmLoad: the cache policy */
        int registers;      /* the cap for a thread */
    };
    int values[SMM_PARAMETER_COUNT]; /* in the order of smm_parameters */
} SmmConfig;

typedef struct {
    const char *name;
    int level_count;
    int levels[SMM_MAX_LEVELS]; /* the candidates, ascending */
    const char *const *labels;  /* for a category, the text of each value, NULL-terminated */
    int lowest, highest;        /* any value in this range may be asked for */
} SmmParameter;

enum { SMM_INSTRUCTION = 1 }; /* its place among them */
extern const SmmParameter smm_parameters[SMM_PARAMETER_COUNT];

/* The index of NAME in the NULL-terminated NAMES, or -1. */
int smm_name_index(const char *const *names, const char *name);

/* "family=staged,instruction=fma,...". */
typedef struct {
    char text[192];
} SmmConfigText;
SmmConfigText smm_config_text(const SmmConfig *config);

/* NULL if CONFIG is valid for PROBLEM; otherwise why not, as static text. Besides those that cannot
 * run, configurations that would run short of registers or that repeat another one's kernel are
 * invalid. */
const char *smm_invalid(const SmmProblem *problem, const SmmConfig *config);

/* What the hardware makes of a configuration: inputs for the tuner's models, all positive. */
enum { SMM_DERIVED_COUNT = 15 };
extern const char *const smm_derived_names[SMM_DERIVED_COUNT];

/* Fill VALUES and return true if CONFIG is valid; return false otherwise. */
bool smm_derive(const SmmProblem *problem, const SmmConfig *config,
                double values[SMM_DERIVED_COUNT]);

/* The configuration to measure gains against: a 2 x 2 register tile over shared memory and 16
 * products a block. Valid for every problem. */
SmmConfig smm_baseline(const SmmProblem *problem);

/* What the library uses where no table applies. Valid for every problem. */
SmmConfig smm_default(const SmmProblem *problem);

/* Plain FMA only, and valid for every problem. It supplies the parameters that a table or a space
 * leaves out, so stored tables depend on it: it must not change. */
SmmConfig smm_fallback(const SmmProblem *problem);
