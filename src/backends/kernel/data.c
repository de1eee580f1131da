#include "backends/kernel/data.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { WORD = 8, GUARD_BYTES = 4096, PLACES_SAMPLED = 16, ELEMENTS_A_PLACE = 256 };

/* Device memory; zeroed, it is empty. */
typedef struct {
    DeviceMemory at;
    size_t bytes;
} Block;

/* A buffer argument. */
typedef struct {
    Block live, initial;
    Block expected; /* from its expect: key */
    double typical; /* magnitude in that */
    bool changed;   /* by the last program */
} Slot;

struct KernelData {
    Device *device;
    const DeviceCalls *calls;
    const KernelSection *section;
    Slot *slots; /* for each argument */
    Program *program;
};

typedef struct {
    Block copy; /* empty if the reference left the buffer as it was */
    size_t elements;
    double typical;
} Output;

struct Outputs {
    const KernelData *data;
    size_t count;
    Output each[];
};

KernelData *kernel_data_new(Device *device)
{
    KernelData *data = g_new(KernelData, 1);
    *data = (KernelData){device, device->calls, device->section,
                         g_new0(Slot, device->section->n_arguments), NULL};
    return data;
}

static void block_clear(const KernelData *data, Block *block)
{
    if (block->at)
        data->calls->free(data->device, block->at);
    *block = (Block){0};
}

/* The contents are lost if the block has to grow. */
static bool block_reserve(const KernelData *data, Block *block, size_t bytes, GError **error)
{
    if (block->bytes >= bytes)
        return true;
    block_clear(data, block);
    if (!data->calls->allocate(data->device, bytes, &block->at, error))
        return false;
    block->bytes = bytes;
    return true;
}

void kernel_data_drop(KernelData *data)
{
    for (size_t i = 0; i < data->section->n_arguments; i++) {
        block_clear(data, &data->slots[i].live);
        block_clear(data, &data->slots[i].initial);
        block_clear(data, &data->slots[i].expected);
    }
}

void kernel_data_free(KernelData *data)
{
    kernel_data_drop(data);
    g_free(data->slots);
    g_free(data);
}

static const ArgumentValue *value_of(const KernelData *data, size_t index)
{
    return &data->program->launch->values[index];
}

/* An argument's bytes with the guard behind them, in whole words. */
static size_t extent(const KernelData *data, size_t index)
{
    return (value_of(data, index)->bytes + WORD - 1) / WORD * WORD + GUARD_BYTES;
}

/* An element depends only on the argument's name and its own index, so a larger buffer starts with
 * the contents of a smaller one. */
static bool generate(KernelData *data, size_t index, const Contents *contents, const Block *block,
                     GError **error)
{
    const Argument *argument = &data->section->arguments[index];
    Elements all = {argument->type, block->at, 0, block->bytes / element_size(argument->type)};
    uint64_t seed = g_str_hash(argument->name);
    if (data->calls->fill && !contents->normal && !contents->formula)
        return data->calls->fill(data->device, all, contents->low, contents->width, seed, error);
    g_autofree void *host = g_try_malloc(block->bytes);
    if (!host)
        return point_fail(error, RUN_INVALID, "the host has no room to fill '%s'", argument->name);
    if (contents_generate(contents, all.type, seed, host, all.count,
                          value_of(data, index)->elements, error))
        return data->calls->upload(data->device, block->at, host, block->bytes, error);
    g_prefix_error(error, "cannot fill '%s': ", argument->name);
    return point_blame(error, RUN_INVALID);
}

static bool make_contents(KernelData *data, size_t index, const Contents *contents, Block *block,
                          GError **error)
{
    size_t bytes = extent(data, index), file_bytes = 0;
    const void *file = contents->bytes ? g_bytes_get_data(contents->bytes, &file_bytes) : NULL;
    if (block_reserve(data, block, bytes, error) && generate(data, index, contents, block, error) &&
        (!file_bytes ||
         data->calls->upload(data->device, block->at, file, MIN(file_bytes, bytes), error)))
        return true;
    block_clear(data, block);
    return false;
}

static bool reset_buffer(KernelData *data, size_t index, GError **error)
{
    Slot *slot = &data->slots[index];
    size_t bytes = extent(data, index);
    if (slot->initial.bytes < bytes &&
        !make_contents(data, index, &data->section->arguments[index].fill, &slot->initial, error))
        return false;
    return block_reserve(data, &slot->live, bytes, error) &&
           data->calls->copy(data->device, slot->live.at, slot->initial.at, bytes, error);
}

static bool restore(void *opaque, GError **error)
{
    const KernelData *data = opaque;
    for (size_t i = 0; i < data->section->n_arguments; i++) {
        const Slot *slot = &data->slots[i];
        if (slot->changed && data->section->arguments[i].restore &&
            !data->calls->copy(data->device, slot->live.at, slot->initial.at,
                               value_of(data, i)->bytes, error))
            return false;
    }
    return true;
}

Restorer kernel_data_restorer(KernelData *data)
{
    return (Restorer){restore, data};
}

static bool note_change(KernelData *data, size_t index, GError **error)
{
    Slot *slot = &data->slots[index];
    size_t bytes = value_of(data, index)->bytes, first;
    Elements words = {ELEMENT_UINT64, slot->live.at, 0, extent(data, index) / WORD};
    if (!data->calls->compare(data->device, words, slot->initial.at, 0, 0, &first, error))
        return false;
    slot->changed = first < words.count;
    if (!slot->changed || !data->section->verify)
        return true;
    Elements guard = {ELEMENT_UINT8, slot->live.at, bytes, GUARD_BYTES};
    return data->calls->compare(data->device, guard, slot->initial.at, 0, 0, &first, error) &&
           (first == guard.count ||
            point_fail(error, RUN_WRONG_RESULT, "the kernel writes past the end of '%s'",
                       data->section->arguments[index].name));
}

bool kernel_data_run(KernelData *data, Program *program, GError **error)
{
    data->program = program;
    const KernelSection *section = data->section;
    g_autofree DeviceMemory *buffers = g_new0(DeviceMemory, section->n_arguments);
    for (size_t i = 0; i < section->n_arguments; i++) {
        if (argument_is_buffer(&section->arguments[i]) && !reset_buffer(data, i, error))
            return false;
        buffers[i] = data->slots[i].live.at;
    }
    if (!data->calls->launch(data->device, program, buffers, error))
        return false;
    for (size_t i = 0; i < section->n_arguments; i++)
        if (buffers[i] && !note_change(data, i, error))
            return false;
    return true;
}

static bool download(const KernelData *data, Elements array, size_t start, size_t count, void *to,
                     GError **error)
{
    Elements part = {array.type, array.memory, start * element_size(array.type), count};
    return data->calls->download(data->device, to, part, error);
}

/* The median magnitude of a sample of ARRAY's elements, leaving out zeros. Errors are judged
 * against it as well as against the element, since a result near zero comes of cancellation. */
static bool find_typical(const KernelData *data, Elements array, double *typical, GError **error)
{
    double magnitudes[PLACES_SAMPLED * ELEMENTS_A_PLACE];
    size_t found = 0;
    size_t step = MAX(array.count / PLACES_SAMPLED + 1, ELEMENTS_A_PLACE);
    for (size_t start = 0; start < array.count; start += step) {
        ElementBits elements[ELEMENTS_A_PLACE];
        size_t count = MIN(array.count - start, ELEMENTS_A_PLACE);
        if (!download(data, array, start, count, elements, error))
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

static Elements array_of(const KernelData *data, size_t index, const Block *block)
{
    return (Elements){data->section->arguments[index].type, block->at, 0,
                      value_of(data, index)->elements};
}

Outputs *kernel_data_keep_outputs(KernelData *data, GError **error)
{
    size_t count = data->section->n_arguments;
    Outputs *outputs = g_malloc0(sizeof *outputs + count * sizeof *outputs->each);
    outputs->data = data;
    outputs->count = count;
    for (size_t i = 0; i < count; i++) {
        const Slot *slot = &data->slots[i];
        Output *output = &outputs->each[i];
        size_t bytes = value_of(data, i)->bytes;
        output->elements = value_of(data, i)->elements;
        if (!slot->changed || !kernel_section_compares(data->section, &data->section->arguments[i]))
            continue;
        if (!block_reserve(data, &output->copy, bytes, error) ||
            !data->calls->copy(data->device, output->copy.at, slot->live.at, bytes, error) ||
            !find_typical(data, array_of(data, i, &slot->live), &output->typical, error)) {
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
        block_clear(outputs->data, &outputs->each[i].copy);
    g_free(outputs);
}

static bool compare(KernelData *data, size_t index, DeviceMemory wanted, size_t elements,
                    double typical, GError **error)
{
    static const double usual[] = {
        [ELEMENT_HALF] = 1e-2, [ELEMENT_FLOAT] = 1e-4, [ELEMENT_DOUBLE] = 1e-10};
    const KernelSection *section = data->section;
    Elements got = array_of(data, index, &data->slots[index].live);
    got.count = MIN(got.count, elements);
    double tolerance = isnan(section->tolerance) ? usual[got.type] : section->tolerance;
    size_t first;
    if (!data->calls->compare(data->device, got, wanted, section->absolute + tolerance * typical,
                              tolerance, &first, error))
        return false;
    ElementBits wrong = 0, right = 0;
    return first == got.count ||
           (download(data, got, first, 1, &wrong, error) &&
            download(data, (Elements){.type = got.type, .memory = wanted}, first, 1, &right,
                     error) &&
            element_refuse(got.type, section->arguments[index].name, first, wrong, right, error));
}

static bool compare_expected(KernelData *data, size_t index, GError **error)
{
    Slot *slot = &data->slots[index];
    const Contents *expect = &data->section->arguments[index].expect;
    if (slot->expected.bytes < extent(data, index) &&
        (!make_contents(data, index, expect, &slot->expected, error) ||
         !find_typical(data, array_of(data, index, &slot->expected), &slot->typical, error)))
        return false;
    return compare(data, index, slot->expected.at, SIZE_MAX, slot->typical, error);
}

static bool compare_reference(KernelData *data, size_t index, const Output *output, GError **error)
{
    const Slot *slot = &data->slots[index];
    if (!slot->changed && !output->copy.at)
        return true;
    return compare(data, index, output->copy.at ? output->copy.at : slot->initial.at,
                   output->elements, output->typical, error);
}

bool kernel_data_verify(KernelData *data, const Outputs *reference, GError **error)
{
    const KernelSection *section = data->section;
    for (size_t i = 0; section->verify && i < section->n_arguments; i++) {
        const Argument *argument = &section->arguments[i];
        if (argument->expect.given && !compare_expected(data, i, error))
            return false;
        if (kernel_section_compares(section, argument) &&
            !compare_reference(data, i, &reference->each[i], error))
            return false;
    }
    return true;
}
