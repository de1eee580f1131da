/* The cuda: section of a space, which gpudse-cuda(5) describes. None of this touches a device. */
#pragma once

#include "backends/kernel/argument.h"
#include "backends/kernel/settings.h"
#include "measure/watch.h"

typedef struct {
    const Space *space;
    TimingSettings timing;
    const char *kernel;
    char **options;
    char **inputs;
    bool *defined;     /* for each variable, whether it becomes a macro */
    bool kernel_tuner; /* define what Kernel Tuner does */

    /* These expressions read the space's variables and then granted_sms. Any may be NULL. */
    Expr *grid[3], *block[3], *shared, *flops, *bytes;
    size_t n_arguments;
    Argument *arguments;

    bool verify;
    double tolerance; /* NaN for each type's own */
    double absolute;
    Value *reference; /* a point whose problem is to be filled in; NULL if any will do */

    /* Set by cuda_files_load(). */
    char *path; /* of the source */
    char *source;
    GPtrArray *compiler_options; /* the user's, with folders made absolute */
    Watch *watch; /* on the included files, which the compiler reads anew for each point */
    char *fingerprint;
} CudaSection;

/* Reads no file, so that a space can be counted and sampled without its kernel. */
CudaSection *cuda_section_read(const Space *space, GError **error);
void cuda_section_free(CudaSection *section);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CudaSection, cuda_section_free)

/* Read the source, what it includes and the arguments' files. */
bool cuda_files_load(CudaSection *section, GError **error);

/* Whether the reference configuration's output is what ARGUMENT is checked against. */
bool cuda_section_compares(const CudaSection *section, const Argument *argument);

/* How one point is launched. */
typedef struct {
    unsigned grid[3], block[3];
    int threads;
    int shared;
    double flops, bytes; /* NaN if unknown */
    ArgumentValue values[];
} Launch;

/* Fails if no GPU could make the launch. Free with g_free(). */
Launch *cuda_section_launch(const CudaSection *section, const Value *point, int sms,
                            GError **error);

/* The source behind the point's macros. Free with g_free(). */
char *cuda_section_source(const CudaSection *section, const Value *point, const Launch *launch);
