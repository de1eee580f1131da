/* Every kernel family against a float64 reference, on whichever driver the loader finds: the test
 * driver, or a real card.
 *
 * Usage: families [ROUNDS [SEED]]
 * A round draws a shape, a layout and a valid configuration for each family and instruction, then a
 * public call and a plan, which are also captured in a graph. Prints a line for each, and exits
 * with 1 if any was wrong. */
#include <stdio.h>
#include <stdlib.h>

#include "draw.h"
#include "trial.h"

static TrialOptions draw_options(GRand *random, const SmmProblem *problem, int turn)
{
    static const double complex factors[] = {1, -0.75 + 0.5 * I, 2.5 - I};
    int most = CLAMP(300000 / (problem->m * problem->n * problem->k), 3, 300);
    return (TrialOptions){.count = g_rand_int_range(random, turn ? 1 : most / 2 + 1, most + 1),
                          .alpha = factors[g_rand_int_range(random, 0, 3)],
                          .beta = turn % 2 ? factors[g_rand_int_range(random, 0, 3)] : 0,
                          .base = g_rand_boolean(random),
                          .sorted = turn % 2 == 0,
                          .aligned = turn == 1,
                          .seed = g_rand_int(random)};
}

static bool launches_right(const SmmProblem *problem, const SmmKernel *kernel, TrialOptions options)
{
    g_autoptr(Trial) trial = trial_new(problem, options);
    if (smm_driver_check(smm_kernel_launch(kernel, trial_call(trial), NULL), "launching")) {
        fprintf(stderr, "%s\n", gpusmm_last_error());
        return false;
    }
    return trial_right(trial);
}

static bool far_launch_right(const SmmProblem *problem, const SmmKernel *kernel)
{
    if (trial_far_fits(problem))
        return launches_right(problem, kernel,
                              (TrialOptions){.count = 2, .alpha = 1, .beta = 1, .far = true});
    puts("skipped the next kernel's trial of blocks that lie far apart: too little memory is free");
    return true;
}

static bool kernel_right(GRand *random, const SmmProblem *problem, const SmmConfig *config)
{
    SmmBinary binary;
    SmmKernel kernel;
    bool right = smm_kernel_compile(problem, config, &binary) == GPUSMM_OK &&
                 smm_kernel_load(problem, config, &binary, &kernel) == GPUSMM_OK;
    smm_binary_clear(&binary);
    if (!right) {
        fprintf(stderr, "%s\n", gpusmm_last_error());
        return false;
    }
    kernel.multiprocessors = 0; /* or these few products would never share a team */
    right = launches_right(problem, &kernel, draw_options(random, problem, 0)) &&
            launches_right(problem, &kernel, draw_options(random, problem, 1)) &&
            far_launch_right(problem, &kernel);
    smm_kernel_unload(&kernel);
    return right;
}

static bool call_right(const SmmProblem *problem, TrialOptions options)
{
    g_autoptr(Trial) trial = trial_new(problem, options);
    if (trial_run(trial) == GPUSMM_OK && trial_captures(trial))
        return trial_right(trial);
    fprintf(stderr, "%s\n", gpusmm_last_error());
    return false;
}

/* Plans take their instruction from a table. Enough blocks for whole patches, where that is quick.
 */
static bool plan_right(GRand *random, SmmProblem problem, const SmmConfig *config)
{
    trial_load_row(&problem, config);
    problem.operation = SMM_PLANNED;
    problem.plain_b = problem.conjugate_b = false;
    TrialOptions options = draw_options(random, &problem, g_rand_boolean(random));
    int volume = problem.m * problem.n * problem.k;
    options.grid = volume < 20000 ? 9 : volume < 200000 ? 4 : 0;
    return call_right(&problem, options);
}

static bool report(bool right, const char *how, const SmmProblem *problem, const SmmConfig *config)
{
    g_autofree char *text = describe_kernel(problem, config);
    printf("%s %s %s\n", right ? "right" : "WRONG", how, text);
    fflush(stdout);
    return right;
}

static bool round_right(GRand *random, int capability)
{
    bool right = true;
    SmmProblem problem;
    SmmConfig config;
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (draw_kernel(random, kind, capability, &problem, &config))
            right &= report(kernel_right(random, &problem, &config), "kernel", &problem, &config);

    problem = draw_problem(random, capability);
    config = smm_default(&problem);
    right &=
        report(call_right(&problem, draw_options(random, &problem, 0)), "call", &problem, &config);

    while (!draw_kernel(random, g_rand_int_range(random, 0, KIND_COUNT), capability, &problem,
                        &config) ||
           problem.operation != SMM_STACK)
        continue;
    return report(plan_right(random, problem, &config), "plan", &problem, &config) && right;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 10;
    g_autoptr(GRand) random = g_rand_new_with_seed(argc > 2 ? strtoul(argv[2], NULL, 10) : 0);
    if (rounds < 1 || argc > 3) {
        fputs("Usage: families [ROUNDS [SEED]]\n", stderr);
        return 2;
    }
    int capability = trial_open_device();
    bool right = true;
    for (long i = 0; i < rounds; i++)
        right &= round_right(random, capability);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
