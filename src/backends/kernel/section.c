#include "backends/kernel/section.h"

#include "backends/kernel/declaration.h"

#include <math.h>

enum { MOST_ARGUMENTS = 1024 };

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

/* Add to MAPS one for each argument that NODE describes or declares. */
static bool list_arguments(KernelSection *section, const Node *node, GPtrArray *maps,
                           GError **error)
{
    if (node->kind != NODE_SCALAR) {
        g_ptr_array_add(maps, (Node *)node);
        return true;
    }
    Node *list = declarations_expand(node, error);
    if (list)
        g_ptr_array_add(section->declared, list);
    for (size_t i = 0; list && i < list->count; i++)
        g_ptr_array_add(maps, list->items[i]);
    return list != NULL;
}

static bool read_arguments(KernelSection *section, const char *const *names, GError **error)
{
    const Node *list = node_get(section->space->settings, "arguments");
    g_autoptr(GPtrArray) maps = g_ptr_array_new();
    if (list && list->kind == NODE_SCALAR && !list_arguments(section, list, maps, error))
        return false;
    for (size_t i = 0; list && list->kind == NODE_LIST && i < list->count; i++)
        if (!list_arguments(section, list->items[i], maps, error))
            return false;
    if (list && (list->kind == NODE_MAP || maps->len > MOST_ARGUMENTS))
        return node_fail(
            list, error,
            "arguments takes declarations such as 'float x[n], int n', or a list; at most %d",
            MOST_ARGUMENTS);
    section->n_arguments = maps->len;
    section->arguments = g_new0(Argument, maps->len);
    for (size_t i = 0; i < maps->len; i++) {
        Argument *argument = &section->arguments[i];
        if (!argument_read(maps->pdata[i], names, argument, error))
            return false;
        for (size_t j = 0; j < i; j++)
            if (g_str_equal(section->arguments[j].name, argument->name))
                return node_fail(maps->pdata[i], error, "two arguments are called '%s'",
                                 argument->name);
    }
    return true;
}

static bool read_expressions(KernelSection *section, GError **error)
{
    const Space *space = section->space;
    const Node *node = space->settings;
    g_autofree const char **names = g_new0(const char *, space->n_variables + 2);
    memcpy(names, space->names, space->n_variables * sizeof *names);
    names[space->n_variables] = "granted_sms";
    return read_dimensions(node, section->global ? "global" : "grid", names, section->grid,
                           error) &&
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
static bool check_macro_levels(const KernelSection *section, GError **error)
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

static bool read_defines(KernelSection *section, GError **error)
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

static bool read_reference(KernelSection *section, const Node *map, GError **error)
{
    const Space *space = section->space;
    if (map->kind != NODE_MAP)
        return node_fail(map, error, "reference must be a map such as {tile: 1}");
    section->reference = g_new(Value, space->n_parameters);
    for (size_t i = 0; i < space->n_parameters; i++)
        section->reference[i] = space->parameters[i].default_level;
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

static bool read_verify(KernelSection *section, GError **error)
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

static bool read_compiling(KernelSection *section, GError **error)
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

static bool check_keys(const Space *space, GError **error)
{
    static const char *const keys[] = {
        "source",  "kernel", "grid",    "global", "block", "shared", "arguments", "options",
        "defines", "inputs", "dialect", "verify", "flops", "bytes",  TIMING_KEYS, NULL};
    const Node *node = space->settings;
    if (!node_check_keys(node, keys, error))
        return false;
    if (node_get(node, "grid") && node_get(node, "global"))
        return node_fail(node_get(node, "global"), error, "give either 'grid' or 'global'");
    const char *missing = !node_get(node, "source")  ? "'source'"
                          : !node_get(node, "block") ? "'block'"
                          : !node_get(node, "grid") && !node_get(node, "global")
                              ? "'grid', in blocks, or 'global', in threads"
                              : NULL;
    return !missing || node_fail(node, error, "the %s section needs %s", space->backend, missing);
}

KernelSection *kernel_section_read(const Space *space, const KernelLanguage *language,
                                   GError **error)
{
    if (!check_keys(space, error))
        return NULL;
    g_autoptr(KernelSection) section = g_new0(KernelSection, 1);
    section->space = space;
    section->global = node_get(space->settings, "global") != NULL;
    section->declared = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    bool read = read_compiling(section, error) && read_expressions(section, error) &&
                read_defines(section, error) && read_verify(section, error) &&
                language->finish(section, error);
    return read ? g_steal_pointer(&section) : NULL;
}

void kernel_section_free(KernelSection *section)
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
    g_ptr_array_unref(section->declared);
    g_strfreev(section->options);
    g_strfreev(section->inputs);
    g_free(section->defined);
    g_free(section->reference);
    g_free(section->path);
    g_free(section->source);
    g_free(section->headers_hash);
    g_clear_pointer(&section->folders, g_ptr_array_unref);
    g_clear_pointer(&section->compiler_options, g_ptr_array_unref);
    g_clear_pointer(&section->watch, watch_free);
    g_free(section->fingerprint);
    g_free(section);
}

bool kernel_section_compares(const KernelSection *section, const Argument *argument)
{
    bool marked = false;
    for (size_t i = 0; i < section->n_arguments; i++)
        marked |= section->arguments[i].output;
    return section->verify && argument_is_buffer(argument) && argument->memory != MEMORY_CONSTANT &&
           !argument->expect.given && (argument->output || !marked);
}
