#include "backends/kernel/reference.h"

enum { CANDIDATES = 16, SHARE_OF_MEMORY = 4 };

typedef struct {
    GMutex building;    /* guards the next five */
    Points *candidates; /* NULL until the first is compiled */
    size_t next;        /* of them */
    Program *program;
    GError *error; /* why there is no program */
    GString *log;
    Outputs *outputs;
} Reference;

struct References {
    const KernelSection *section;
    Device *device;
    KernelData *data;
    size_t skipped;
    GMutex lock; /* of the next two */
    Points *problems;
    GPtrArray *each;
    size_t kept_bytes;
    bool warned;
};

static void reference_free(Reference *reference, const Device *device)
{
    g_mutex_clear(&reference->building);
    points_free(reference->candidates);
    g_clear_pointer(&reference->program, device->calls->discard);
    g_clear_error(&reference->error);
    g_string_free(reference->log, true);
    outputs_free(reference->outputs);
    g_free(reference);
}

References *references_new(Device *device, KernelData *data, size_t skipped)
{
    const KernelSection *section = device->section;
    bool needed = false;
    for (size_t i = 0; i < section->n_arguments; i++)
        needed |= kernel_section_compares(section, &section->arguments[i]);
    if (!needed)
        return NULL;
    References *references = g_new(References, 1);
    *references = (References){.section = section,
                               .device = device,
                               .data = data,
                               .skipped = section->reference ? 0 : skipped,
                               .problems = points_new(section->space->n_problem),
                               .each = g_ptr_array_new()};
    g_mutex_init(&references->lock);
    return references;
}

void references_free(References *references)
{
    if (!references)
        return;
    g_mutex_clear(&references->lock);
    points_free(references->problems);
    for (guint i = 0; i < references->each->len; i++)
        reference_free(references->each->pdata[i], references->device);
    g_ptr_array_unref(references->each);
    g_free(references);
}

static Reference *find(References *references, const Value *problem)
{
    g_autoptr(GMutexLocker) G_GNUC_UNUSED locker = g_mutex_locker_new(&references->lock);
    size_t index = points_intern(references->problems, problem);
    if (index == references->each->len) {
        Reference *reference = g_new0(Reference, 1);
        g_mutex_init(&reference->building);
        reference->log = g_string_new(NULL);
        g_ptr_array_add(references->each, reference);
    }
    return references->each->pdata[index];
}

/* The configurations to try, in an order that is the same in every worker and on every day. */
static Points *list_candidates(const KernelSection *section, const Value *problem)
{
    const Space *space = section->space;
    g_autofree Value *first = g_new(Value, space->n_parameters);
    for (size_t i = 0; i < space->n_parameters; i++)
        first[i] = i < space->n_problem ? problem[i]
                   : section->reference ? section->reference[i]
                                        : space->parameters[i].default_level;
    Points *candidates = points_new(space->n_parameters);
    if (section->reference || space_valid(space, first))
        points_append(candidates, first);
    if (section->reference)
        return candidates;
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    g_autoptr(Points) drawn = space_draw(space, problem, CANDIDATES, candidates, rng);
    for (size_t i = 0; i < drawn->count; i++)
        points_append(candidates, points_row(drawn, i));
    return candidates;
}

static void blame_reference(const Space *space, const Value *point, GError **error)
{
    g_autofree char *text = space_format_point(space, point, space->n_parameters);
    g_prefix_error(error, "the reference %s failed: ", text);
}

/* Compile candidates until one builds. With none left, the last one's error stays. */
static void compile_next(const References *references, Reference *reference)
{
    Device *device = references->device;
    while (!reference->program && reference->next < reference->candidates->count) {
        const Value *candidate = points_row(reference->candidates, reference->next++);
        g_clear_error(&reference->error);
        g_string_truncate(reference->log, 0);
        reference->program =
            device->calls->compile(device, candidate, reference->log, &reference->error);
        blame_reference(references->section->space, candidate, &reference->error);
        if (reference->error && reference->error->domain != POINT_ERROR)
            return;
    }
}

static void compile_first(const References *references, Reference *reference, const Value *problem)
{
    if (reference->candidates)
        return;
    reference->candidates = list_candidates(references->section, problem);
    size_t count = reference->candidates->count;
    reference->next = count ? MIN(references->skipped, count - 1) : 0;
    point_fail(&reference->error, RUN_INVALID,
               "this problem has no valid point to be the reference");
    compile_next(references, reference);
}

void references_start(References *references, const Value *point)
{
    Reference *reference = find(references, point);
    if (!g_mutex_trylock(&reference->building))
        return;
    compile_first(references, reference, point);
    g_mutex_unlock(&reference->building);
}

bool references_finish(References *references, const Value *point, GString *log, GError **error)
{
    Reference *reference = find(references, point);
    g_autoptr(GMutexLocker) G_GNUC_UNUSED locker = g_mutex_locker_new(&reference->building);
    compile_first(references, reference, point);
    if (reference->error)
        g_string_append(log, reference->log->str);
    if (reference->error)
        g_propagate_error(error, g_error_copy(reference->error));
    return reference->program != NULL;
}

void references_drop_outputs(References *references)
{
    g_autoptr(GMutexLocker) G_GNUC_UNUSED locker = g_mutex_locker_new(&references->lock);
    for (guint i = 0; i < references->each->len; i++)
        g_clear_pointer(&((Reference *)references->each->pdata[i])->outputs, outputs_free);
    references->kept_bytes = 0;
}

static Outputs *run(const References *references, Program *program, GError **error)
{
    const DeviceCalls *calls = references->device->calls;
    bool ran = (!calls->load || calls->load(references->device, program, error)) &&
               kernel_data_run(references->data, program, error);
    Outputs *outputs = ran ? kernel_data_keep_outputs(references->data, error) : NULL;
    if (calls->unload)
        calls->unload(program);
    blame_reference(references->section->space, program->point, error);
    return outputs;
}

/* A candidate that cannot launch, or that writes past a buffer, makes way for the next. */
static bool run_candidates(const References *references, Reference *reference, GError **error)
{
    g_autoptr(GMutexLocker) G_GNUC_UNUSED locker = g_mutex_locker_new(&reference->building);
    while (reference->program) {
        g_autoptr(GError) cause = NULL;
        if ((reference->outputs = run(references, reference->program, &cause)))
            return true;
        if (cause->domain != POINT_ERROR || point_is_fatal(cause) ||
            reference->next == reference->candidates->count) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        g_clear_pointer(&reference->program, references->device->calls->discard);
        compile_next(references, reference);
    }
    g_propagate_error(error, g_error_copy(reference->error));
    return false;
}

const Outputs *references_outputs(References *references, const Value *point, GError **error)
{
    Reference *reference = find(references, point);
    if (reference->outputs)
        return reference->outputs;
    if (references->kept_bytes > references->device->memory / SHARE_OF_MEMORY)
        references_drop_outputs(references);
    if (!run_candidates(references, reference, error))
        return NULL;
    references->kept_bytes += outputs_bytes(reference->outputs);
    if (outputs_bytes(reference->outputs) == 0 && !references->warned) {
        notice("the reference leaves every output as it was, so checking against it shows little; "
               "do the inputs need 'fill: random'?");
        references->warned = true;
    }
    return reference->outputs;
}

char *references_describe(References *references, const Value *point)
{
    const Space *space = references->section->space;
    return space_format_point(space, find(references, point)->program->point, space->n_parameters);
}
