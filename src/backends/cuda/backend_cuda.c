/* The cuda back end: a user's kernel, compiled by NVRTC with each point's values as macros. */
#include "config.h"

#include "backends/cuda/absent.h"
#include "backends/cuda/cuda_section.h"

static bool check(const Space *space, GError **error)
{
    g_autoptr(CudaSection) section = cuda_section_read(space, error);
    return section != NULL;
}

#ifdef HAVE_CUDA

#include "backends/cuda/cuda_reference.h"
#include "backends/cuda/harness.h"

/* A kernel with a race may well be right the second time. */
enum { CHECKS_TO_CLEAR = 5 };

typedef struct {
    CudaSection *section;
    Harness *harness;
    CudaData *data;
    References *references; /* or NULL */
    bool handled;           /* some kernel has had the chance to spoil the data */
} State;

static void *open_backend(const Space *space, const BackendOptions *options, BackendInfo *info,
                          GError **error)
{
    g_autoptr(CudaSection) section = cuda_section_read(space, error);
    if (!section || !cuda_files_load(section, error))
        return NULL;
    Harness *harness =
        harness_open(space, &section->timing, options, section->fingerprint, info, error);
    if (!harness)
        return NULL;
    State *state = g_new0(State, 1);
    state->section = g_steal_pointer(&section);
    state->harness = harness;
    state->data = cuda_data_new(state->section, harness_gpu(harness));
    state->references = references_new(state->section, harness_gpu(harness), state->data);
    return state;
}

static void close_backend(void *data)
{
    State *state = data;
    references_free(state->references);
    cuda_data_free(state->data);
    harness_close(state->harness);
    cuda_section_free(state->section);
    g_free(state);
}

static void *build(void *data, const Value *point, Outcome *outcome)
{
    const State *state = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = program_build(state->section, &harness_gpu(state->harness)->info,
                                               point, outcome->log, &error);
    if (program && state->references)
        references_build(state->references, point, outcome->log, &error);
    if (error)
        outcome_set_error(outcome, error);
    watch_check(state->section->watch, outcome);
    return error || outcome->lost ? NULL : g_steal_pointer(&program);
}

static void release(G_GNUC_UNUSED void *state, void *program)
{
    program_free(program);
}

static void drop_data(State *state)
{
    cuda_data_drop(state->data);
    if (state->references)
        references_drop_outputs(state->references);
    state->handled = false;
}

static bool check_once(State *state, Program *program, GError **error)
{
    const Outputs *reference = NULL;
    state->handled = true;
    if (state->references &&
        !(reference = references_outputs(state->references, program->point, error)))
        return false;
    if (!cuda_data_run(state->data, program, error))
        return false;
    if (cuda_data_verify(state->data, reference, error))
        return true;
    if (reference) {
        g_autofree char *text = references_describe(state->references, program->point);
        g_prefix_error(error, "unlike the reference %s: ", text);
    }
    return false;
}

/* An earlier kernel may have written where it should not without a fault, so a point that fails on
 * used data gets another chance on new. */
static bool check_output(State *state, Program *program, GError **error)
{
    g_autoptr(GError) cause = NULL;
    bool used = state->handled;
    if (check_once(state, program, &cause))
        return true;
    if (used && g_error_matches(cause, POINT_ERROR, RUN_WRONG_RESULT)) {
        g_clear_error(&cause);
        drop_data(state);
        for (int i = 0; i < CHECKS_TO_CLEAR && check_once(state, program, &cause); i++)
            ;
    }
    if (!cause)
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static void run(void *data, const Value *point, void *built, Outcome *outcome)
{
    State *state = data;
    Program *program = built;
    g_autoptr(GError) error = NULL;
    if (!harness_begin(state->harness, &program->variant.knobs, &error) ||
        !program_load(program, state->section, harness_gpu(state->harness), &error) ||
        !check_output(state, program, &error) ||
        !harness_measure(state->harness, point, &program->variant, cuda_data_work(state->data),
                         outcome, &error))
        outcome_set_error(outcome, error);
    program_unload(program);
}

#endif

const Backend backend_cuda = {.name = "cuda", .check = check, GPU_BACKEND_CALLS};
