#include "backends/cuda/cuda_data.h"

#include "backends/cuda/support.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { WORD = 8, GUARD_BYTES = 4096, PLACES_SAMPLED = 16, ELEMENTS_A_PLACE = 256 };

/* A buffer argument. */
typedef struct {
    Buffer live, initial;
    Buffer expected; /* from its expect: key */
    double typical;  /* magnitude in that */
    bool changed;    /* by the last program */
} Slot;

struct CudaData {
    const CudaSection *section;
    Gpu *gpu;
    Slot *slots; /* for each argument */
    Program *program;
    void **parameters;
};

typedef struct {
    Buffer copy; /* empty if the reference left the buffer as it was */
    size_t elements;
    double typical;
} Output;

struct Outputs {
    size_t count;
    Output each[];
};

CudaData *cuda_data_new(const CudaSection *section, Gpu *gpu)
{
    CudaData *data = g_new(CudaData, 1);
    *data = (CudaData){section, gpu, g_new0(Slot, section->n_arguments), NULL,
                       g_new0(void *, section->n_arguments)};
    return data;
}

void cuda_data_drop(CudaData *data)
{
    for (size_t i = 0; i < data->section->n_arguments; i++) {
        buffer_clear(&data->slots[i].live);
        buffer_clear(&data->slots[i].initial);
        buffer_clear(&data->slots[i].expected);
    }
}

void cuda_data_free(CudaData *data)
{
    cuda_data_drop(data);
    g_free(data->slots);
    g_free(data->parameters);
    g_free(data);
}

static const ArgumentValue *value_of(const CudaData *data, size_t index)
{
    return &data->program->launch->values[index];
}

/* An argument's bytes with the guard behind them, in whole words. */
static size_t extent(const CudaData *data, size_t index)
{
    return (value_of(data, index)->bytes + WORD - 1) / WORD * WORD + GUARD_BYTES;
}

/* An element depends only on the argument's name and its own index, so a larger buffer starts with
 * the contents of a smaller one. */
static bool make_contents(CudaData *data, size_t index, const Contents *contents, Buffer *buffer,
                          GError **error)
{
    const Argument *argument = &data->section->arguments[index];
    size_t bytes = extent(data, index), file_bytes = 0;
    const void *file = contents->bytes ? g_bytes_get_data(contents->bytes, &file_bytes) : NULL;
    if (!buffer_reserve(buffer, bytes, error))
        return false;
    Array array = {argument->type, buffer->at, bytes / element_size(argument->type)};
    return support_fill(data->gpu, array, contents->low, contents->width,
                        g_str_hash(argument->name), error) &&
           gpu_upload(data->gpu, buffer->at, file, MIN(file_bytes, bytes), error);
}

static bool set_symbol(CudaData *data, size_t index, const char *name, GError **error)
{
    const Argument *argument = &data->section->arguments[index];
    const ArgumentValue *value = value_of(data, index);
    CUdeviceptr symbol;
    size_t room;
    CUresult found = cuda.cuLibraryGetGlobal(&symbol, &room, data->program->library, name);
    if (found == CUDA_ERROR_NOT_FOUND) /* this point has no use for it */
        return true;
    if (!cuda_check(found, "cuLibraryGetGlobal", error))
        return false;
    if (room < value->bytes)
        return point_fail(error, RUN_INVALID, "__constant__ '%s' has room for %zu bytes, not %zu",
                          argument->name, room, value->bytes);
    return argument->value
               ? gpu_upload(data->gpu, symbol, value->scalar, value->bytes, error)
               : gpu_copy(data->gpu, symbol, data->slots[index].initial.at, value->bytes, error);
}

static bool reset_buffer(CudaData *data, size_t index, GError **error)
{
    Slot *slot = &data->slots[index];
    size_t bytes = extent(data, index);
    if (slot->initial.bytes < bytes &&
        !make_contents(data, index, &data->section->arguments[index].fill, &slot->initial, error))
        return false;
    return buffer_reserve(&slot->live, bytes, error) &&
           gpu_copy(data->gpu, slot->live.at, slot->initial.at, bytes, error);
}

static bool bind(CudaData *data, GError **error)
{
    void **parameter = data->parameters;
    char **symbol = data->program->binary.symbols + 1;
    for (size_t i = 0; i < data->section->n_arguments; i++) {
        const Argument *argument = &data->section->arguments[i];
        const char *name = argument->passed ? argument->name : *symbol++;
        if ((!argument->value && !reset_buffer(data, i, error)) ||
            (argument->symbol && !set_symbol(data, i, name, error)))
            return false;
        if (argument->passed)
            *parameter++ = argument->value ? (void *)data->program->launch->values[i].scalar
                                           : &data->slots[i].live.at;
    }
    return true;
}

static bool launch(Gpu *gpu, void *opaque, GError **error)
{
    const CudaData *data = opaque;
    const Variant *variant = &data->program->variant;
    const unsigned *grid = data->program->launch->grid, *block = data->program->launch->block;
    return cuda_check_request(cuda.cuLaunchKernel((CUfunction)variant->kernel, grid[0], grid[1],
                                                  grid[2], block[0], block[1], block[2],
                                                  variant->shared, gpu->current->stream,
                                                  data->parameters, NULL),
                              "launching the kernel", error);
}

static bool restore(Gpu *gpu, void *opaque, GError **error)
{
    const CudaData *data = opaque;
    for (size_t i = 0; i < data->section->n_arguments; i++) {
        const Slot *slot = &data->slots[i];
        if (slot->changed && data->section->arguments[i].restore &&
            !gpu_copy(gpu, slot->live.at, slot->initial.at, value_of(data, i)->bytes, error))
            return false;
    }
    return true;
}

Work cuda_data_work(CudaData *data)
{
    return (Work){.launch = launch, .restore = restore, .data = data};
}

static bool note_change(CudaData *data, size_t index, GError **error)
{
    Slot *slot = &data->slots[index];
    size_t bytes = value_of(data, index)->bytes, first;
    Array words = {ELEMENT_UINT64, slot->live.at, extent(data, index) / WORD};
    if (!support_compare(data->gpu, words, slot->initial.at, 0, 0, &first, error))
        return false;
    slot->changed = first < words.count;
    if (!slot->changed || !data->section->verify)
        return true;
    Array guard = {ELEMENT_UINT8, slot->live.at + bytes, GUARD_BYTES};
    return support_compare(data->gpu, guard, slot->initial.at + bytes, 0, 0, &first, error) &&
           (first == guard.count ||
            point_fail(error, RUN_WRONG_RESULT, "the kernel writes past the end of '%s'",
                       data->section->arguments[index].name));
}

bool cuda_data_run(CudaData *data, Program *program, GError **error)
{
    data->program = program;
    if (!bind(data, error) || !launch(data->gpu, data, error) || !gpu_wait(data->gpu, error))
        return false;
    for (size_t i = 0; i < data->section->n_arguments; i++)
        if (!data->section->arguments[i].value && !note_change(data, i, error))
            return false;
    return true;
}

/* The median magnitude of a sample of ARRAY's elements, leaving out zeros. Errors are judged
 * against it as well as against the element, since a result near zero comes of cancellation. */
static bool find_typical(const Gpu *gpu, Array array, double *typical, GError **error)
{
    double magnitudes[PLACES_SAMPLED * ELEMENTS_A_PLACE];
    size_t found = 0, size = element_size(array.type);
    size_t step = MAX(array.count / PLACES_SAMPLED + 1, ELEMENTS_A_PLACE);
    for (size_t start = 0; start < array.count; start += step) {
        ElementBits elements[ELEMENTS_A_PLACE];
        size_t count = MIN(array.count - start, ELEMENTS_A_PLACE);
        if (!gpu_download(gpu, elements, array.at + start * size, count * size, error))
            return false;
        for (size_t i = 0; i < count; i++) {
            double magnitude =
                fabs(element_decode(array.type, element_get(array.type, elements, i)));
            if (magnitude > 0 && isfinite(magnitude))
                magnitudes[found++] = magnitude;
        }
    }
    *typical = found ? gsl_stats_median(magnitudes, 1, found) : 0;
    return true;
}

static Array array_of(const CudaData *data, size_t index, const Buffer *buffer)
{
    return (Array){data->section->arguments[index].type, buffer->at,
                   value_of(data, index)->elements};
}

Outputs *cuda_data_keep_outputs(CudaData *data, GError **error)
{
    size_t count = data->section->n_arguments;
    Outputs *outputs = g_malloc0(sizeof *outputs + count * sizeof *outputs->each);
    outputs->count = count;
    for (size_t i = 0; i < count; i++) {
        const Slot *slot = &data->slots[i];
        Output *output = &outputs->each[i];
        size_t bytes = value_of(data, i)->bytes;
        output->elements = value_of(data, i)->elements;
        if (!slot->changed || !cuda_section_compares(data->section, &data->section->arguments[i]))
            continue;
        if (!buffer_reserve(&output->copy, bytes, error) ||
            !gpu_copy(data->gpu, output->copy.at, slot->live.at, bytes, error) ||
            !find_typical(data->gpu, array_of(data, i, &slot->live), &output->typical, error)) {
            outputs_free(outputs);
            return NULL;
        }
    }
    return outputs;
}

size_t outputs_bytes(const Outputs *outputs)
{
    size_t bytes = 0;
    for (size_t i = 0; i < outputs->count; i++)
        bytes += outputs->each[i].copy.bytes;
    return bytes;
}

void outputs_free(Outputs *outputs)
{
    for (size_t i = 0; outputs && i < outputs->count; i++)
        buffer_clear(&outputs->each[i].copy);
    g_free(outputs);
}

static bool compare(CudaData *data, size_t index, CUdeviceptr wanted, size_t elements,
                    double typical, GError **error)
{
    static const double usual[] = {
        [ELEMENT_HALF] = 1e-2, [ELEMENT_FLOAT] = 1e-4, [ELEMENT_DOUBLE] = 1e-10};
    const CudaSection *section = data->section;
    Array got = array_of(data, index, &data->slots[index].live);
    got.count = MIN(got.count, elements);
    double tolerance = isnan(section->tolerance) ? usual[got.type] : section->tolerance;
    return support_verify(data->gpu, section->arguments[index].name, got, wanted,
                          section->absolute + tolerance * typical, tolerance, error);
}

static bool compare_expected(CudaData *data, size_t index, GError **error)
{
    Slot *slot = &data->slots[index];
    const Contents *expect = &data->section->arguments[index].expect;
    if (slot->expected.bytes < extent(data, index) &&
        (!make_contents(data, index, expect, &slot->expected, error) ||
         !find_typical(data->gpu, array_of(data, index, &slot->expected), &slot->typical, error)))
        return false;
    return compare(data, index, slot->expected.at, SIZE_MAX, slot->typical, error);
}

static bool compare_reference(CudaData *data, size_t index, const Output *output, GError **error)
{
    const Slot *slot = &data->slots[index];
    if (!slot->changed && !output->copy.at)
        return true;
    return compare(data, index, output->copy.at ? output->copy.at : slot->initial.at,
                   output->elements, output->typical, error);
}

bool cuda_data_verify(CudaData *data, const Outputs *reference, GError **error)
{
    const CudaSection *section = data->section;
    for (size_t i = 0; section->verify && i < section->n_arguments; i++) {
        const Argument *argument = &section->arguments[i];
        if (argument->expect.given && !compare_expected(data, i, error))
            return false;
        if (cuda_section_compares(section, argument) &&
            !compare_reference(data, i, &reference->each[i], error))
            return false;
    }
    return true;
}
