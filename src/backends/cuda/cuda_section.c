#include "backends/cuda/cuda_section.h"

#include <math.h>

/* On every GPU that CUDA 12 and 13 support. */
static const double largest_grid[3] = {2147483647, 65535, 65535};
static const double largest_block[3] = {1024, 1024, 64};
enum { MOST_THREADS = 1024, MOST_ARGUMENTS = 1024 };

static bool read_dimensions(const Node *section, const char *key, const char *const *names,
                            Expr **dimensions, GError **error)
{
    const Node *node = node_get(section, key);
    if (node->kind != NODE_LIST)
        return node_read_expr(node, names, &dimensions[0], error);
    if (node->count < 1 || node->count > 3)
        return node_fail(node, error,
                         "%s has one to three dimensions; quote an expression with a comma", key);
    for (size_t i = 0; i < node->count; i++)
        if (!node_read_expr(node->items[i], names, &dimensions[i], error))
            return false;
    return true;
}

static bool read_arguments(CudaSection *section, const char *const *names, GError **error)
{
    const Node *list = node_get(section->space->settings, "arguments");
    if (!list)
        return true;
    if (list->kind != NODE_LIST || list->count > MOST_ARGUMENTS)
        return node_fail(list, error, "arguments must be a list of at most %d", MOST_ARGUMENTS);
    section->n_arguments = list->count;
    section->arguments = g_new0(Argument, list->count);
    for (size_t i = 0; i < list->count; i++) {
        Argument *argument = &section->arguments[i];
        if (!argument_read(list->items[i], names, argument, error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (g_str_equal(section->arguments[j].name, argument->name))
                return node_fail(list->items[i], error, "two arguments are called '%s'",
                                 argument->name);
    }
    return true;
}

static bool read_expressions(CudaSection *section, GError **error)
{
    const Space *space = section->space;
    const Node *node = space->settings;
    g_autofree const char **names = g_new0(const char *, space->n_variables + 2);
    memcpy(names, space->names, space->n_variables * sizeof *names);
    names[space->n_variables] = "granted_sms";
    return read_dimensions(node, "grid", names, section->grid, error) &&
           read_dimensions(node, "block", names, section->block, error) &&
           node_read_expr(node_get(node, "shared"), names, &section->shared, error) &&
           node_read_expr(node_get(node, "flops"), names, &section->flops, error) &&
           node_read_expr(node_get(node, "bytes"), names, &section->bytes, error) &&
           read_arguments(section, names, error);
}

static int find_variable(const Space *space, const Node *node, const char *name, GError **error)
{
    int index = space_find(space, name);
    if (index < 0) {
        g_autofree char *hint = suggestion(name, (const char *const *)space->names);
        node_fail(node, error, "the space has no '%s'%s", name, hint);
    }
    return index;
}

/* A level goes into a macro as it is, so it must end where the line does. */
static bool check_macro_levels(const CudaSection *section, GError **error)
{
    const Space *space = section->space;
    for (size_t i = 0; i < space->n_parameters; i++) {
        const Parameter *parameter = &space->parameters[i];
        if (!section->defined[i] || !parameter->categorical)
            continue;
        for (size_t j = 0; j < parameter->levels->count; j++)
            if (g_regex_match_simple("[\\r\\n]|/\\*|\\\\\\s*$",
                                     VALUE_STR(parameter->levels->values[j]), G_REGEX_RAW, 0))
                return node_fail(space->settings, error,
                                 "a level of '%s' has a line break, a comment or a final "
                                 "backslash, so it cannot be a macro",
                                 parameter->name);
    }
    return true;
}

static bool is_identifier(const char *name)
{
    return g_regex_match_simple("^[A-Za-z_]\\w*$", name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

static bool read_defines(CudaSection *section, GError **error)
{
    const Space *space = section->space;
    g_auto(GStrv) listed = NULL;
    if (!node_read_texts(space->settings, "defines", &listed, error))
        return false;
    section->defined = g_new0(bool, space->n_variables);
    for (size_t i = 0; listed && listed[i]; i++) {
        int index = find_variable(space, node_get(space->settings, "defines"), listed[i], error);
        if (index < 0)
            return false;
        if (!is_identifier(listed[i]))
            return node_fail(node_get(space->settings, "defines"), error,
                             "'%s' cannot name a macro", listed[i]);
        section->defined[index] = true;
    }
    /* A macro called n would wreck the declaration of an argument called n. */
    for (size_t i = 0; !listed && i < space->n_variables; i++) {
        section->defined[i] = is_identifier(space->names[i]);
        for (size_t j = 0; j < section->n_arguments; j++)
            section->defined[i] &= !g_str_equal(space->names[i], section->arguments[j].name);
    }
    return check_macro_levels(section, error);
}

static bool read_reference(CudaSection *section, const Node *map, GError **error)
{
    const Space *space = section->space;
    if (map->kind != NODE_MAP)
        return node_fail(map, error, "reference must be a map such as {tile: 1}");
    section->reference = g_new(Value, space->n_parameters);
    for (size_t i = 0; i < space->n_parameters; i++)
        section->reference[i] = space->parameters[i].levels->values[0];
    for (size_t i = 0; i < map->count; i++) {
        const Node *item = map->items[i];
        const char *text = NULL;
        int index = find_variable(space, item, item->key, error);
        if (index < 0 || !node_read_text(map, item->key, &text, error))
            return false;
        if ((size_t)index < space->n_problem || (size_t)index >= space->n_parameters)
            return node_fail(item, error,
                             "a reference sets only the parameters being tuned, not '%s'",
                             item->key);
        section->reference[index] = parameter_parse(&space->parameters[index], text);
    }
    return true;
}

static bool read_verify(CudaSection *section, GError **error)
{
    static const char *const keys[] = {"reference", "tolerance", "absolute", NULL};
    const Node *node = node_get(section->space->settings, "verify");
    section->verify = true;
    section->tolerance = NAN;
    if (!node || node->kind == NODE_SCALAR)
        return node_read_bool(section->space->settings, "verify", &section->verify, error);
    return node_check_keys(node, keys, error) &&
           node_read_number(node, "tolerance", 0, 1, &section->tolerance, error) &&
           node_read_number(node, "absolute", 0, G_MAXFLOAT, &section->absolute, error) &&
           (!node_get(node, "reference") ||
            read_reference(section, node_get(node, "reference"), error));
}

static bool read_compiling(CudaSection *section, GError **error)
{
    const Node *node = section->space->settings;
    const char *dialect = NULL, *source = NULL;
    if (!node_read_text(node, "source", &source, error) ||
        !node_read_text(node, "kernel", &section->kernel, error) ||
        !node_read_texts(node, "options", &section->options, error) ||
        !node_read_texts(node, "inputs", &section->inputs, error) ||
        !node_read_text(node, "dialect", &dialect, error))
        return false;
    section->kernel_tuner = dialect != NULL;
    return !dialect || g_str_equal(dialect, "kernel_tuner") ||
           node_fail(node_get(node, "dialect"), error, "the only dialect is kernel_tuner");
}

CudaSection *cuda_section_read(const Space *space, GError **error)
{
    enum { REQUIRED = 4 };
    static const char *const keys[] = {"source",    "kernel",  "grid",    "block",     "shared",
                                       "arguments", "options", "defines", "inputs",    "dialect",
                                       "verify",    "flops",   "bytes",   TIMING_KEYS, NULL};
    if (!node_check_keys(space->settings, keys, error))
        return NULL;
    for (size_t i = 0; i < REQUIRED; i++)
        if (!node_get(space->settings, keys[i])) {
            node_fail(space->settings, error, "the cuda section needs '%s'", keys[i]);
            return NULL;
        }

    g_autoptr(CudaSection) section = g_new0(CudaSection, 1);
    section->space = space;
    bool read = read_compiling(section, error) && read_expressions(section, error) &&
                read_defines(section, error) && read_verify(section, error) &&
                timing_settings_read(space, !section->kernel_tuner, &section->timing, error);
    return read ? g_steal_pointer(&section) : NULL;
}

void cuda_section_free(CudaSection *section)
{
    if (!section)
        return;
    for (size_t i = 0; i < 3; i++) {
        expr_free(section->grid[i]);
        expr_free(section->block[i]);
    }
    expr_free(section->shared);
    expr_free(section->flops);
    expr_free(section->bytes);
    for (size_t i = 0; i < section->n_arguments; i++)
        argument_clear(&section->arguments[i]);
    g_free(section->arguments);
    g_strfreev(section->options);
    g_strfreev(section->inputs);
    g_free(section->defined);
    g_free(section->reference);
    g_free(section->path);
    g_free(section->source);
    g_clear_pointer(&section->compiler_options, g_ptr_array_unref);
    g_clear_pointer(&section->watch, watch_free);
    g_free(section->fingerprint);
    g_free(section);
}

bool cuda_section_compares(const CudaSection *section, const Argument *argument)
{
    bool marked = false;
    for (size_t i = 0; i < section->n_arguments; i++)
        marked |= section->arguments[i].output;
    return section->verify && !argument->value && argument->passed && !argument->expect.given &&
           (argument->output || !marked);
}

static bool evaluate_dimensions(Expr *const *dimensions, const char *name, const double *largest,
                                const Value *variables, unsigned *sizes, GError **error)
{
    for (size_t i = 0; i < 3; i++) {
        g_autofree char *what = g_strdup_printf("%s.%c", name, "xyz"[i]);
        int64_t size = 1;
        if (dimensions[i] && !value_read_whole(expr_eval(dimensions[i], variables), what, 1,
                                               largest[i], &size, error))
            return false;
        sizes[i] = (unsigned)size;
    }
    return true;
}

Launch *cuda_section_launch(const CudaSection *section, const Value *point, int sms, GError **error)
{
    g_autofree Value *variables = g_new(Value, section->space->n_variables + 1);
    space_variables(section->space, point, variables);
    variables[section->space->n_variables] = sms;

    g_autofree Launch *launch =
        g_malloc0(sizeof *launch + section->n_arguments * sizeof *launch->values);
    int64_t shared = 0, threads;
    if (!evaluate_dimensions(section->block, "block", largest_block, variables, launch->block,
                             error) ||
        !evaluate_dimensions(section->grid, "grid", largest_grid, variables, launch->grid, error) ||
        !value_read_whole(launch->block[0] * launch->block[1] * launch->block[2],
                          "the number of threads in a block", 1, MOST_THREADS, &threads, error) ||
        (section->shared && !value_read_whole(expr_eval(section->shared, variables), "shared", 0,
                                              1e9, &shared, error)))
        return NULL;
    launch->threads = (int)threads;
    launch->shared = (int)shared;
    launch->flops = section->flops ? expr_eval(section->flops, variables) : NAN;
    launch->bytes = section->bytes ? expr_eval(section->bytes, variables) : NAN;
    for (size_t i = 0; i < section->n_arguments; i++)
        if (!argument_evaluate(&section->arguments[i], variables, &launch->values[i], error))
            return NULL;
    return g_steal_pointer(&launch);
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

char *cuda_section_source(const CudaSection *section, const Value *point, const Launch *launch)
{
    const Space *space = section->space;
    g_autofree Value *variables = g_new(Value, space->n_variables);
    space_variables(space, point, variables);
    /* Not -D: those macros would also rewrite the declarations that NVRTC includes by itself. */
    GString *source = g_string_new(NULL);
    for (size_t i = 0; i < space->n_variables; i++)
        if (section->defined[i])
            g_string_append_printf(source, "#define %s %s\n", space->names[i],
                                   VALUE_STR(variables[i]));
    if (section->kernel_tuner)
        define_kernel_tuner(space, launch, source);
    g_string_append(source, "#line 1\n");
    g_string_append(source, section->source);
    return g_string_free(source, false);
}
