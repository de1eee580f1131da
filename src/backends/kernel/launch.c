#include "backends/kernel/launch.h"

#include "backends/kernel/failure.h"

#include <math.h>

/* With UNITS, each size is in those, rounded up. */
static bool evaluate_dimensions(Expr *const *dimensions, const char *name, const double *largest,
                                const unsigned *units, const Value *variables, unsigned *sizes,
                                GError **error)
{
    for (size_t i = 0; i < 3; i++) {
        g_autofree char *what = g_strdup_printf("%s.%c", name, "xyz"[i]);
        Value value = dimensions[i] ? expr_eval(dimensions[i], variables) : 1;
        int64_t size;
        if (!value_read_whole(units && isfinite(value) ? ceil(value / units[i]) : value, what, 1,
                              largest[i], &size, error))
            return false;
        sizes[i] = (unsigned)size;
    }
    return true;
}

static bool evaluate(const KernelSection *section, const Value *variables,
                     const LaunchLimits *limits, Launch *launch, GError **error)
{
    int64_t shared = 0, threads;
    const unsigned *block = launch->block;
    if (!evaluate_dimensions(section->block, "block", limits->block, NULL, variables, launch->block,
                             error) ||
        !evaluate_dimensions(section->grid, "grid", limits->grid, section->global ? block : NULL,
                             variables, launch->grid, error) ||
        !value_read_whole((double)block[0] * block[1] * block[2],
                          "the number of threads in a block", 1, limits->threads, &threads,
                          error) ||
        (section->shared && !value_read_whole(expr_eval(section->shared, variables), "shared", 0,
                                              1e9, &shared, error)))
        return false;
    launch->threads = (int)threads;
    launch->shared = (int)shared;
    launch->flops = section->flops ? expr_eval(section->flops, variables) : NAN;
    launch->bytes = section->bytes ? expr_eval(section->bytes, variables) : NAN;
    for (size_t i = 0; i < section->n_arguments; i++)
        if (!argument_evaluate(&section->arguments[i], variables, &launch->values[i], error))
            return false;
    return true;
}

Launch *launch_plan(const KernelSection *section, const Value *point, const LaunchLimits *limits,
                    GError **error)
{
    g_autofree Value *variables = g_new(Value, section->space->n_variables + 1);
    space_variables(section->space, point, variables);
    variables[section->space->n_variables] = limits->sms;
    g_autofree Launch *launch =
        g_malloc0(sizeof *launch + section->n_arguments * sizeof *launch->values);
    if (evaluate(section, variables, limits, launch, error))
        return g_steal_pointer(&launch);
    point_blame(error, RUN_INVALID);
    return NULL;
}

static void define_kernel_tuner(const Space *space, const Launch *launch, GString *source)
{
    g_string_append(source, "#define kernel_tuner 1\n");
    for (size_t i = 0; i < 6; i++) {
        g_autofree char *name =
            g_strdup_printf("%s_size_%c", i < 3 ? "grid" : "block", "xyz"[i % 3]);
        if (space_find(space, name) < 0)
            g_string_append_printf(source, "#define %s %u\n", name,
                                   i < 3 ? launch->grid[i] : launch->block[i - 3]);
    }
}

char *launch_source(const KernelSection *section, const Value *point, const Launch *launch)
{
    const Space *space = section->space;
    g_autofree Value *variables = g_new(Value, space->n_variables);
    space_variables(space, point, variables);
    /* Not -D: those macros would also rewrite the declarations that the compiler includes by
     * itself. */
    GString *source = g_string_new(NULL);
    for (size_t i = 0; i < space->n_variables; i++)
        if (section->defined[i])
            g_string_append_printf(source, "#define %s %s\n", space->names[i],
                                   VALUE_STR(variables[i]));
    if (section->kernel_tuner)
        define_kernel_tuner(space, launch, source);
    /* NVIDIA's OpenCL caches a program by its text, and would miss an edited header. */
    g_autofree char *name = g_strescape(section->path, NULL);
    g_string_append_printf(source, "/* %s */\n#line 1 \"%s\"\n", section->headers_hash, name);
    g_string_append(source, section->source);
    return g_string_free(source, false);
}
