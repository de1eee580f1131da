#include "backends/kernel/runner.h"

#include "backends/kernel/reference.h"

/* A kernel with a race may well be right the second time. */
enum { CHECKS_TO_CLEAR = 5 };

/* Leaders are run again and again, so the last programs are kept. */
enum { PROGRAMS_KEPT = 64 };

typedef struct {
    KernelSection *section;
    Device *device;
    KernelData *data;
    References *references; /* or NULL */
    bool handled;           /* some kernel has had the chance to spoil the data */
    GMutex lock;            /* of the next */
    GQueue kept;            /* Programs that are not in use, the latest first */
} Runner;

void *runner_open(const KernelLanguage *language, DeviceOpener *open, const Space *space,
                  const BackendOptions *options, BackendInfo *info, GError **error)
{
    g_autoptr(KernelSection) section = kernel_section_read(space, language, error);
    Device *device =
        section && kernel_section_load(section, error) ? open(section, options, info, error) : NULL;
    if (!device)
        return NULL;
    Runner *runner = g_new0(Runner, 1);
    runner->section = g_steal_pointer(&section);
    runner->device = device;
    g_mutex_init(&runner->lock);
    runner->data = kernel_data_new(device);
    runner->references = references_new(device, runner->data, options->setbacks);
    return runner;
}

void runner_close(void *state)
{
    Runner *runner = state;
    g_queue_clear_full(&runner->kept, (GDestroyNotify)runner->device->calls->discard);
    g_mutex_clear(&runner->lock);
    references_free(runner->references);
    kernel_data_free(runner->data);
    runner->device->calls->close(runner->device);
    kernel_section_free(runner->section);
    g_free(runner);
}

static Program *take_kept(Runner *runner, const Value *point)
{
    g_autoptr(GMutexLocker) G_GNUC_UNUSED locker = g_mutex_locker_new(&runner->lock);
    size_t bytes = runner->section->space->n_parameters * sizeof *point;
    for (GList *item = runner->kept.head; item; item = item->next) {
        Program *program = item->data;
        if (memcmp(program->point, point, bytes) == 0) {
            g_queue_delete_link(&runner->kept, item);
            return program;
        }
    }
    return NULL;
}

void *runner_build(void *state, const Value *point, Outcome *outcome)
{
    Runner *runner = state;
    g_autoptr(GError) error = NULL;
    if (runner->references)
        references_start(runner->references, point);
    Program *program = take_kept(runner, point);
    if (!program)
        program = runner->device->calls->compile(runner->device, point, outcome->log, &error);
    if (program && runner->references)
        references_finish(runner->references, point, outcome->log, &error);
    if (error)
        outcome_set_error(outcome, error);
    watch_check(runner->section->watch, outcome);
    if (program && (error || outcome->lost))
        runner_release(state, g_steal_pointer(&program));
    return program;
}

void runner_release(void *state, void *built)
{
    Runner *runner = state;
    g_autoptr(GMutexLocker) G_GNUC_UNUSED locker = g_mutex_locker_new(&runner->lock);
    g_queue_push_head(&runner->kept, built);
    if (runner->kept.length > PROGRAMS_KEPT)
        runner->device->calls->discard(g_queue_pop_tail(&runner->kept));
}

static void drop_data(Runner *runner)
{
    kernel_data_drop(runner->data);
    if (runner->references)
        references_drop_outputs(runner->references);
    runner->handled = false;
}

static bool check_once(Runner *runner, Program *program, GError **error)
{
    const Outputs *reference = NULL;
    runner->handled = true;
    if (runner->references &&
        !(reference = references_outputs(runner->references, program->point, error)))
        return false;
    if (!kernel_data_run(runner->data, program, error))
        return false;
    if (kernel_data_verify(runner->data, reference, error))
        return true;
    if (reference) {
        g_autofree char *text = references_describe(runner->references, program->point);
        g_prefix_error(error, "unlike the reference %s: ", text);
    }
    return false;
}

/* An earlier kernel may have written where it should not without a fault, so a point that fails on
 * used data gets another chance on new. */
static bool check_output(Runner *runner, Program *program, GError **error)
{
    g_autoptr(GError) cause = NULL;
    bool used = runner->handled;
    if (check_once(runner, program, &cause))
        return true;
    if (used && g_error_matches(cause, POINT_ERROR, RUN_WRONG_RESULT)) {
        g_clear_error(&cause);
        drop_data(runner);
        for (int i = 0; i < CHECKS_TO_CLEAR && check_once(runner, program, &cause); i++)
            ;
    }
    if (!cause)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

void runner_prepare(void *state, void *built, Outcome *outcome)
{
    Runner *runner = state;
    const Program *program = built;
    const DeviceCalls *calls = runner->device->calls;
    g_autoptr(GError) error = NULL;
    if (calls->begin && !calls->begin(runner->device, program, &error)) {
        outcome_set_error(outcome, error);
    } else if (runner->references &&
               !references_outputs(runner->references, program->point, &error)) {
        outcome_set_error(outcome, error);
        outcome->lost |= outcome->restart;
    }
}

void runner_run(void *state, G_GNUC_UNUSED const Value *point, void *built, Outcome *outcome)
{
    Runner *runner = state;
    Device *device = runner->device;
    const DeviceCalls *calls = device->calls;
    Program *program = built;
    g_autoptr(GError) error = NULL;
    if ((calls->load && !calls->load(device, program, &error)) ||
        !check_output(runner, program, &error) ||
        !calls->measure(device, program, kernel_data_restorer(runner->data), outcome, &error))
        outcome_set_error(outcome, error);
    if (calls->unload)
        calls->unload(program);
}
