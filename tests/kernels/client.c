/* Run one FP64 stack and check it.
 *
 * Usage: client M N K [OLD NEW]
 * With OLD and NEW, the first OLD in the kernels' headers is replaced, to plant a fault.
 * Exit status: 0 right, 1 wrong, 2 bad usage, 3 the library failed. */
#include <stdio.h>
#include <stdlib.h>

#include "source.h"
#include "trial.h"

enum { WRONG = 1, USAGE = 2, FAILED = 3 };

static GStrv edit_headers(const char *const *texts, const char *old, const char *new)
{
    GStrv edited = g_strdupv((GStrv)texts);
    for (GStrv at = edited; *at; at++)
        if (strstr(*at, old)) {
            GString *text = g_string_new(*at);
            g_string_replace(text, old, new, 1);
            g_free(*at);
            *at = g_string_free(text, FALSE);
            return edited;
        }
    fprintf(stderr, "the kernels have no '%s'\n", old);
    exit(USAGE);
}

static gpusmm_status run_edited(const SmmProblem *problem, const Trial *trial, const char *old,
                                const char *new)
{
    SmmConfig config = smm_default(problem);
    SmmKernelSource code;
    if (smm_kernel_source(problem, &config, &code))
        return GPUSMM_BAD_ARGUMENT;
    g_auto(GStrv) texts = edit_headers(code.source.header_texts, old, new);
    code.source.header_texts = (const char *const *)texts;
    SmmBinary binary;
    static SmmKernel kernel; /* stays loaded until the launch has been checked */
    gpusmm_status status = smm_compile_source(&code.source, &binary);
    if (!status)
        status = smm_kernel_load(problem, &config, &binary, &kernel);
    smm_binary_clear(&binary);
    if (status)
        return status;
    return smm_driver_check(smm_kernel_launch(&kernel, trial_call(trial), NULL), "launching");
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 6) {
        fputs("Usage: client M N K [OLD NEW]\n", stderr);
        return USAGE;
    }
    const SmmProblem problem = {.m = (int)strtol(argv[1], NULL, 10),
                                .n = (int)strtol(argv[2], NULL, 10),
                                .k = (int)strtol(argv[3], NULL, 10),
                                .capability = trial_open_device()};
    g_autoptr(Trial) trial = trial_new(&problem, (TrialOptions){.count = 40, .sorted = true});
    if (argc == 6 ? run_edited(&problem, trial, argv[4], argv[5]) : trial_run(trial)) {
        fprintf(stderr, "%s\n", gpusmm_last_error());
        return FAILED;
    }
    return trial_right(trial) ? EXIT_SUCCESS : WRONG;
}
