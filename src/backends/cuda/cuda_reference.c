#include "backends/cuda/cuda_reference.h"

enum { CANDIDATES = 16, SHARE_OF_MEMORY = 4 };

typedef struct {
    GMutex building;
    Program *program;
    GError *error; /* why there is no program */
    Outputs *outputs;
} Reference;

struct References {
    const CudaSection *section;
    Gpu *gpu;
    CudaData *data;
    GMutex lock; /* of the next two */
    Points *problems;
    GPtrArray *each;
    size_t kept_bytes;
    bool warned;
};

static void reference_free(void *data)
{
    Reference *reference = data;
    g_mutex_clear(&reference->building);
    program_free(reference->program);
    g_clear_error(&reference->error);
    outputs_free(reference->outputs);
    g_free(reference);
}

References *references_new(const CudaSection *section, Gpu *gpu, CudaData *data)
{
    bool needed = false;
    for (size_t i = 0; i < section->n_arguments; i++)
        needed |= cuda_section_compares(section, &section->arguments[i]);
    if (!needed)
        return NULL;
    References *references = g_new(References, 1);
    *references = (References){.section = section,
                               .gpu = gpu,
                               .data = data,
                               .problems = points_new(section->space->n_problem),
                               .each = g_ptr_array_new_with_free_func(reference_free)};
    g_mutex_init(&references->lock);
    return references;
}

void references_free(References *references)
{
    if (!references)
        return;
    g_mutex_clear(&references->lock);
    points_free(references->problems);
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
        g_ptr_array_add(references->each, reference);
    }
    return references->each->pdata[index];
}

/* The configurations to try, in an order that is the same in every worker and on every day. */
static Points *list_candidates(const CudaSection *section, const Value *problem)
{
    const Space *space = section->space;
    g_autofree Value *first = g_new(Value, space->n_parameters);
    for (size_t i = 0; i < space->n_parameters; i++)
        first[i] = i < space->n_problem ? problem[i]
                   : section->reference ? section->reference[i]
                                        : space->parameters[i].levels->values[0];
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

static void compile(const References *references, Reference *reference, const Value *problem,
                    GString *log)
{
    const CudaSection *section = references->section;
    g_autoptr(Points) candidates = list_candidates(section, problem);
    g_autoptr(GString) own_log = g_string_new(NULL);
    point_fail(&reference->error, RUN_INVALID,
               "this problem has no valid point to be the reference");
    for (size_t i = 0; i < candidates->count && !reference->program; i++) {
        const Value *candidate = points_row(candidates, i);
        g_clear_error(&reference->error);
        g_string_truncate(own_log, 0);
        reference->program =
            program_build(section, &references->gpu->info, candidate, own_log, &reference->error);
        blame_reference(section->space, candidate, &reference->error);
    }
    if (!reference->program)
        g_string_append(log, own_log->str);
}

bool references_build(References *references, const Value *point, GString *log, GError **error)
{
    Reference *reference = find(references, point);
    g_autoptr(GMutexLocker) G_GNUC_UNUSED locker = g_mutex_locker_new(&reference->building);
    if (!reference->program && !reference->error)
        compile(references, reference, point, log);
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

const Outputs *references_outputs(References *references, const Value *point, GError **error)
{
    Reference *reference = find(references, point);
    if (reference->outputs)
        return reference->outputs;
    if (references->kept_bytes > references->gpu->info.memory / SHARE_OF_MEMORY)
        references_drop_outputs(references);

    Program *program = reference->program;
    if (program_load(program, references->section, references->gpu, error) &&
        cuda_data_run(references->data, program, error))
        reference->outputs = cuda_data_keep_outputs(references->data, error);
    program_unload(program);
    if (!reference->outputs) {
        blame_reference(references->section->space, program->point, error);
        return NULL;
    }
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
