/* The cuda: or opencl: section of a space, which gpudse-cuda(5) describes. None of this touches a
 * device. */
#pragma once

#include "backends/kernel/argument.h"
#include "backends/kernel/settings.h"
#include "measure/watch.h"

typedef struct KernelSection KernelSection;

/* What sets one back end's section apart. */
typedef struct {
    /* Refuse what the language lacks, and read the timing settings. */
    bool (*finish)(KernelSection *section, GError **error);
} KernelLanguage;

struct KernelSection {
    const Space *space;
    TimingSettings timing;
    const char *kernel; /* or NULL */
    char **options;
    char **inputs;
    bool *defined;     /* for each variable, whether it becomes a macro */
    bool kernel_tuner; /* define what Kernel Tuner does */

    /* These expressions read the space's variables and then granted_sms. Any may be NULL. */
    Expr *grid[3], *block[3], *shared, *flops, *bytes;
    bool global; /* the grid is given in threads, and not in blocks */
    size_t n_arguments;
    Argument *arguments;
    GPtrArray *declared; /* the Nodes that declarations of arguments expand to */

    bool verify;
    double tolerance; /* NaN for each type's own */
    double absolute;
    Value *reference; /* a point whose problem is to be filled in; NULL if any will do */

    /* Set by kernel_section_load(). */
    char *path; /* of the source */
    char *source;
    char *headers_hash;          /* of the included files */
    GPtrArray *folders;          /* absolute; where includes are looked for */
    GPtrArray *compiler_options; /* the user's, but for those that name such folders */
    Watch *watch; /* on the included files, which the compiler reads anew for each point */
    char *fingerprint;
};

/* Reads no file, so that a space can be counted and sampled without its kernel. */
KernelSection *kernel_section_read(const Space *space, const KernelLanguage *language,
                                   GError **error);
void kernel_section_free(KernelSection *section);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelSection, kernel_section_free)

/* Read the source, what it includes and the arguments' files. */
bool kernel_section_load(KernelSection *section, GError **error);

/* Whether the reference configuration's output is what ARGUMENT is checked against. */
bool kernel_section_compares(const KernelSection *section, const Argument *argument);
