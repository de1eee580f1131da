#include "backends/cuda/knobs.h"

#include "backends/kernel/timing.h"

enum { KNOB_SMS, KNOB_CARVEOUT, KNOB_BLOCKS, KNOB_REGISTERS, KNOB_LOAD_CACHE };

static const char *const knob_names[] = {"gpu_sms",       "gpu_carveout",   "gpu_blocks",
                                         "gpu_registers", "gpu_load_cache", NULL};

static const char *const load_caches[] = {"default", "ca", "cg", "cs", "lu", "cv", NULL};

/* On every GPU that CUDA 12 and 13 support. */
enum { REGISTERS_PER_QUARTER = 16384, REGISTER_STEP = 8, FEWEST_REGISTERS = 24, WARP = 32 };

static bool read_int(int knob, Value value, int min, int max, int *out, GError **error)
{
    int64_t whole = 0;
    if (!value_read_whole(value, knob_names[knob], min, max, &whole, error))
        return false;
    *out = (int)whole;
    return true;
}

static bool read_load_cache(Value value, Knobs *knobs, GError **error)
{
    for (size_t i = 0; load_caches[i]; i++)
        if (g_str_equal(VALUE_STR(value), load_caches[i])) {
            knobs->load_cache = i > 0 ? load_caches[i] : NULL;
            return true;
        }
    g_autofree char *choices = g_strjoinv(", ", (char **)load_caches);
    return error_fail(error, "%s must be one of %s, not '%s'", knob_names[KNOB_LOAD_CACHE], choices,
                      VALUE_STR(value));
}

static bool read_knob(int knob, Value value, Knobs *knobs, GError **error)
{
    switch (knob) {
    case KNOB_SMS:
        return read_int(knob, value, 0, 4096, &knobs->sms, error);
    case KNOB_CARVEOUT:
        return read_int(knob, value, -1, 100, &knobs->carveout, error);
    case KNOB_BLOCKS:
        return read_int(knob, value, 0, 32, &knobs->blocks, error);
    case KNOB_REGISTERS:
        return value == 0 || read_int(knob, value, FEWEST_REGISTERS, 255, &knobs->registers, error);
    default:
        return read_load_cache(value, knobs, error);
    }
}

bool knobs_read(const Space *space, const Value *point, Knobs *knobs, GError **error)
{
    g_autofree Value *variables = g_new(Value, space->n_variables);
    space_variables(space, point, variables);
    *knobs = KNOBS_DEFAULT;
    for (int knob = 0; knob_names[knob]; knob++) {
        int index = space_find(space, knob_names[knob]);
        if (index >= 0 && !read_knob(knob, variables[index], knobs, error))
            return false;
    }
    return true;
}

static bool check_variable(const Space *space, size_t index, GError **error)
{
    const char *name = space->names[index];
    for (int knob = 0; knob_names[knob]; knob++) {
        if (!g_str_equal(name, knob_names[knob]))
            continue;
        const Points *levels = index < space->n_parameters ? space->parameters[index].levels : NULL;
        for (size_t i = 0; levels && i < levels->count; i++)
            if (!read_knob(knob, levels->values[i], &KNOBS_DEFAULT, error))
                return false;
        return true;
    }
    if (!g_str_has_prefix(name, "gpu_"))
        return true;
    g_autofree char *hint = suggestion(name, knob_names);
    return error_fail(
        error, "names that start with gpu_ are for GPU parameters, and '%s' is none%s", name, hint);
}

bool timing_settings_read(const Space *space, bool cold, TimingSettings *settings, GError **error)
{
    static const char *const metrics[] = {TIMING_METRICS, GPU_METRICS, NULL};
    for (size_t i = 0; i < space->n_variables; i++)
        if (!check_variable(space, i, error)) {
            g_prefix_error(error, "%s: ", space->file);
            return false;
        }
    return timing_read(space, metrics, true, cold, settings, error);
}

int registers_available(int threads)
{
    int warps_per_quarter = (threads + 4 * WARP - 1) / (4 * WARP);
    return REGISTERS_PER_QUARTER / (warps_per_quarter * WARP) / REGISTER_STEP * REGISTER_STEP;
}

void knobs_add_options(const Knobs *knobs, int threads, GPtrArray *options)
{
    if (knobs->registers) {
        /* ptxas ignores the cap under __launch_bounds__ unless it is told to override them. It
         * then no longer keeps a block within the register file, so the cap has to. */
        int cap = MIN(knobs->registers, registers_available(threads));
        g_ptr_array_add(options, g_strdup_printf("--maxrregcount=%d", cap));
        g_ptr_array_add(options, g_strdup("-Xptxas=--override-directive-values"));
    }
    if (knobs->load_cache)
        g_ptr_array_add(options, g_strdup_printf("-Xptxas=-dlcm=%s", knobs->load_cache));
}
