#include "backends/smm/smm_section.h"

#include "backends/cuda/knobs.h"

#include <math.h>

enum { MOST_PRODUCTS = 100000000 };

static bool read_choice(const Node *section, const char *key, const char *const *names, int *choice,
                        GError **error)
{
    const char *text = "";
    if (!node_read_text(section, key, &text, error))
        return false;
    *choice = smm_name_index(names, text);
    if (*choice >= 0)
        return true;
    g_autofree char *others = g_strjoinv(", ", (char **)names + 1);
    return node_fail(*text ? node_get(section, key) : section, error,
                     "the smm section needs '%s: %s', or another of: %s", key, names[0], others);
}

static bool check_level(const SmmParameter *parameter, Value level, GError **error)
{
    int64_t whole;
    if (!parameter->labels)
        return value_read_whole(level, parameter->name, parameter->lowest, parameter->highest,
                                &whole, error);
    if (smm_name_index(parameter->labels, VALUE_STR(level)) >= 0)
        return true;
    g_autofree char *hint = suggestion(VALUE_STR(level), parameter->labels);
    return error_fail(error, "libgpusmm has no %s '%s'%s", parameter->name, VALUE_STR(level), hint);
}

/* Every parameter has to be there, so that a table says all about the kernel that was measured. */
static bool find_parameter(const Space *space, const SmmParameter *parameter, size_t *index,
                           GError **error)
{
    for (*index = 0; *index < space->n_parameters; ++*index) {
        const Parameter *own = &space->parameters[*index];
        if (!g_str_equal(own->name, parameter->name))
            continue;
        for (size_t i = 0; i < own->levels->count; i++)
            if (!check_level(parameter, own->levels->values[i], error))
                return node_locate(space->settings, error);
        return true;
    }
    return node_fail(space->settings, error,
                     "an smm space needs the parameter '%s'; gpudse-smm(5) lists them all",
                     parameter->name);
}

static bool find_parameters(const Space *space, SmmSection *section, GError **error)
{
    static const char *const sizes[] = {"m", "n", "k"};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        SmmParameter size = {.name = sizes[i], .lowest = 1, .highest = GPUSMM_MAX_SIZE};
        if (!find_parameter(space, &size, &section->sizes[i], error))
            return false;
    }
    for (size_t i = 0; i < SMM_PARAMETER_COUNT; i++) {
        const SmmParameter *parameter = &smm_parameters[i];
        if (!find_parameter(space, parameter, &section->parameters[i], error))
            return false;
        for (size_t j = 0; parameter->labels && parameter->labels[j]; j++)
            section->labels[i][j] = value_from_text(parameter->labels[j]);
    }
    return true;
}

bool smm_section_read(const Space *space, SmmSection *section, GError **error)
{
    static const char *const keys[] = {"operation", "precision", "compute_capability",
                                       "count",     TIMING_KEYS, NULL};
    const Node *node = space->settings;
    int operation, precision;
    double capability = SMM_DEFAULT_CAPABILITY / 10.0;
    *section = (SmmSection){0};
    if (!node_check_keys(node, keys, error) ||
        !read_choice(node, "operation", smm_operation_names, &operation, error) ||
        !read_choice(node, "precision", smm_precision_names, &precision, error) ||
        !node_read_number(node, "compute_capability", 7, 20, &capability, error) ||
        !node_read_int(node, "count", 1, MOST_PRODUCTS, &section->count, error))
        return false;
    section->problem = (SmmProblem){
        .operation = operation, .precision = precision, .capability = (int)lround(10 * capability)};
    return find_parameters(space, section, error);
}

static bool to_int(Value value, int *out)
{
    if (!(fabs(value) <= G_MAXINT))
        return false;
    *out = (int)value;
    return *out == value;
}

static bool to_label(const Value *labels, int highest, Value value, int *out)
{
    for (*out = 0; *out <= highest; ++*out)
        if (value_bits(value) == value_bits(labels[*out]))
            return true;
    return false;
}

bool smm_section_point(const SmmSection *section, const Value *point, SmmProblem *problem,
                       SmmConfig *config)
{
    *problem = section->problem;
    for (size_t i = 0; i < SMM_PARAMETER_COUNT; i++) {
        const SmmParameter *parameter = &smm_parameters[i];
        Value value = point[section->parameters[i]];
        if (parameter->labels
                ? !to_label(section->labels[i], parameter->highest, value, &config->values[i])
                : !to_int(value, &config->values[i]))
            return false;
    }
    return to_int(point[section->sizes[0]], &problem->m) &&
           to_int(point[section->sizes[1]], &problem->n) &&
           to_int(point[section->sizes[2]], &problem->k);
}
