/* One rank of a job, whose threads all make the same calls at once: a stack of 13 x 9 x 5, and
 * CALLS batches of 5 x 5 x 5. Each call has 10 products.
 *
 * Usage: rank THREADS CALLS [kill]
 * With "kill", it waits as long again, makes one more batch and ends without running exit handlers.
 * Exit status: 0 right, 1 wrong, 2 bad usage. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trial.h"

enum { MAX_THREADS = 16 };

static const SmmProblem stack = {SMM_STACK, GPUSMM_F64, 13, 9, 5, .capability = 0};
static const SmmProblem batch = {SMM_BATCHED, GPUSMM_COMPLEX_F64, 5, 5, 5, .capability = 0};

static void call(const SmmProblem *problem, long times)
{
    g_autoptr(Trial) trial = trial_new(problem, (TrialOptions){.count = 10, .alpha = I});
    for (long i = 0; i < times; i++)
        if (trial_run(trial) != GPUSMM_OK) {
            fprintf(stderr, "%s\n", gpusmm_last_error());
            _exit(EXIT_FAILURE);
        }
    if (!trial_right(trial))
        _exit(EXIT_FAILURE);
}

static void *work(void *calls)
{
    trial_open_device();
    call(&stack, 1);
    call(&batch, *(long *)calls);
    return NULL;
}

int main(int argc, char **argv)
{
    long count = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MAX_THREADS) {
        fputs("Usage: rank THREADS CALLS [kill]\n", stderr);
        return 2;
    }
    gint64 started = g_get_monotonic_time();
    long calls = strtol(argv[2], NULL, 10);
    GThread *threads[MAX_THREADS];
    for (long i = 0; i < count; i++)
        threads[i] = g_thread_new(NULL, work, &calls);
    for (long i = 0; i < count; i++)
        g_thread_join(threads[i]);
    if (argc > 3) {
        /* Longer than all before it, whatever the machine's load. */
        g_usleep(g_get_monotonic_time() - started + G_USEC_PER_SEC);
        trial_open_device();
        call(&batch, 1);
        _exit(EXIT_SUCCESS);
    }
    /* A child's exit must not count the parent's calls again. */
    if (fork() == 0)
        exit(EXIT_SUCCESS);
    wait(NULL);
    return EXIT_SUCCESS;
}
