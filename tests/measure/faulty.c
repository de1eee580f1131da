/* "faulty STUDY" measures like gpudse, but its back end fails inside the worker's own process, as
 * those for GPUs can. The level of the first parameter says how. */
#include "measure/backend.h"
#include "measure/measure.h"
#include "measure/worker.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is(const Value *point, const char *level)
{
    return g_str_equal(VALUE_STR(point[0]), level);
}

static void *faulty_open(const Space *space, const BackendOptions *options G_GNUC_UNUSED,
                         BackendInfo *info, GError **error G_GNUC_UNUSED)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    *info = (BackendInfo){.device = g_strdup("none"), .build_timeout = 0.5, .run_timeout = 0.5};
    return (void *)space;
}

static void *faulty_build(void *state G_GNUC_UNUSED, const Value *point,
                          Outcome *outcome G_GNUC_UNUSED)
{
    if (is(point, "build_fault"))
        abort();
    while (is(point, "build_hang"))
        pause();
    return NULL;
}

static size_t overflow_stack(size_t depth)
{
    volatile char frame[1024] = {0};
    return depth < SIZE_MAX ? overflow_stack(depth + 1) + frame[depth % sizeof frame] : 0;
}

static void faulty_run(void *state G_GNUC_UNUSED, const Value *point, void *built G_GNUC_UNUSED,
                       Outcome *outcome)
{
    static bool poisoned;
    if (is(point, "fault"))
        raise(SIGSEGV);
    while (is(point, "hang"))
        pause();
    puts("a library's chatter");
    outcome_add_metric(outcome, "time", is(point, "overflow") ? (double)overflow_stack(0) : 1);
    poisoned |= is(point, "restart");
    outcome->restart = is(point, "restart");
    if (poisoned)
        outcome_fail(outcome, RUN_CRASHED, "illegal address");
}

static void faulty_close(void *state G_GNUC_UNUSED)
{
}

static const Backend faulty = {.name = "command",
                               .open = faulty_open,
                               .build = faulty_build,
                               .run = faulty_run,
                               .close = faulty_close};
const Backend *const backends[] = {&faulty, NULL};

bool section_at(size_t index, Section *section)
{
    *section = (Section){.name = faulty.name};
    return index == 0;
}

static bool measure(const char *path, GError **error)
{
    MeasureOptions options = {.jobs = 2};
    g_autoptr(Study) study = study_open(path, STUDY_WRITE, error);
    g_autoptr(Coordinator) coordinator = study ? coordinator_start(study, &options, error) : NULL;
    g_autoptr(Points) pending = coordinator ? study_pending(study, false, error) : NULL;
    return pending && coordinator_measure(coordinator, pending, error);
}

int main(int argc, char **argv)
{
    g_assert(argc == 2);
    g_autoptr(GError) error = NULL;
    if (g_str_equal(argv[1], "worker") ? worker_serve(&error) : measure(argv[1], &error))
        return 0;
    notice("%s", error->message);
    return 1;
}
