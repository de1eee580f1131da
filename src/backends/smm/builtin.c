#include "backends/smm/builtin.h"

#include "backends/cuda/knobs.h"
#include "backends/kernel/timing.h"
#include "backends/smm/smm_section.h"

enum { EVERY_SIZE_UP_TO = 45 };
static const char larger_sizes[] = "48+55+64+72+76+80";

static const char *const *builtin_names(void)
{
    static const char *const names[] = {"smm-stack-f64",    "smm-stack-f32",    "smm-batched-f64",
                                        "smm-batched-f32",  "smm-stack-cf64",   "smm-stack-cf32",
                                        "smm-batched-cf64", "smm-batched-cf32", NULL};
    return names;
}

/* The usual sizes and those of MORE, such as "+67+78". False if the library has no such size. */
static bool append_problem(GString *text, const char *more)
{
    bool offered[GPUSMM_MAX_SIZE + 1] = {false};
    g_autofree char *listed = g_strconcat(larger_sizes, more, NULL);
    g_auto(GStrv) words = g_strsplit(listed, "+", -1);
    for (char **word = words; *word; word++) {
        guint64 size;
        if (!g_ascii_string_to_unsigned(*word, 10, 1, GPUSMM_MAX_SIZE, &size, NULL))
            return false;
        offered[size] = true;
    }
    g_string_append(text, "problem:\n");
    for (const char *name = "mnk"; *name; name++) {
        g_string_append_printf(text, "  %c: [1", *name);
        for (int size = 2; size <= GPUSMM_MAX_SIZE; size++)
            if (size <= EVERY_SIZE_UP_TO || offered[size])
                g_string_append_printf(text, ", %d", size);
        g_string_append(text, "]\n");
    }
    return true;
}

static void append_parameter(GString *text, const SmmParameter *parameter)
{
    g_string_append_printf(text, "  %s: [", parameter->name);
    for (int i = 0; i < parameter->level_count; i++) {
        int level = parameter->levels[i];
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               parameter->labels ? parameter->labels[level] : VALUE_STR(level));
    }
    g_string_append(text, "]\n");
}

static char *builtin_space(const char *name)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^smm-(stack|batched)-(c?f64|c?f32)(?:-sm([7-9]|1[0-9])([0-9]))?([+][+0-9]+|)$",
                    G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, name, 0, &match))
        return NULL;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);

    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_problem(text, parts[5]))
        return NULL;
    g_string_append(text, "parameters:\n");
    for (size_t i = 0; i < SMM_PARAMETER_COUNT; i++)
        append_parameter(text, &smm_parameters[i]);
    g_string_append_printf(text,
                           "objective: {minimize: time}\nsmm:\n  operation: %s\n  precision: %s\n",
                           parts[1], parts[2]);
    if (*parts[3])
        g_string_append_printf(text, "  compute_capability: %s.%s\n", parts[3], parts[4]);
    return g_strdup(text->str);
}

typedef struct {
    SpaceRules rules;
    SmmSection section;
    const char *names[SMM_DERIVED_COUNT + 1];
} SmmRules;

static bool evaluate(const SpaceRules *rules, const Value *point, Value *derived)
{
    SmmProblem problem;
    SmmConfig config;
    if (!smm_section_point(&((const SmmRules *)rules)->section, point, &problem, &config))
        return false;
    return derived ? smm_derive(&problem, &config, derived) : !smm_invalid(&problem, &config);
}

/* What the library does without a table, which is what tuning has to beat. */
static void fill_default(const SpaceRules *rules, Value *point)
{
    const SmmSection *section = &((const SmmRules *)rules)->section;
    SmmProblem problem;
    SmmConfig config;
    if (!smm_section_point(section, point, &problem, &config))
        return;
    config = smm_default(&problem);
    for (size_t i = 0; i < SMM_PARAMETER_COUNT; i++)
        point[section->parameters[i]] =
            smm_parameters[i].labels ? section->labels[i][config.values[i]] : config.values[i];
}

static void free_rules(SpaceRules *rules)
{
    g_free(rules);
}

static SpaceRules *smm_rules(const Space *space, GError **error)
{
    SmmSection section;
    if (!smm_section_read(space, &section, error))
        return NULL;
    SmmRules *self = g_new0(SmmRules, 1);
    memcpy(self->names, smm_derived_names, sizeof smm_derived_names);
    self->section = section;
    self->rules = (SpaceRules){.names = self->names,
                               .evaluate = evaluate,
                               .fill_default = fill_default,
                               .free = free_rules};
    return &self->rules;
}

static char **smm_table_labels(const Space *space, const char *fingerprint)
{
    SmmSection section;
    if (!smm_section_read(space, &section, NULL))
        return g_new0(char *, 1);

    /* Imported runs name no device, so the space has to be taken at its word. */
    const char *line = strstr(fingerprint, CAPABILITY_LABEL);
    const char *measured = line ? line + strlen(CAPABILITY_LABEL) : NULL;
    int declared = section.problem.capability;
    g_autofree char *capability = measured ? g_strndup(measured, strcspn(measured, "\n"))
                                           : g_strdup_printf("%d.%d", declared / 10, declared % 10);
    const char *labels[] = {"table_version",
                            "1",
                            "operation",
                            smm_operation_names[section.problem.operation],
                            "precision",
                            smm_precision_names[section.problem.precision],
                            "compute_capability",
                            capability,
                            NULL};
    return g_strdupv((char **)labels);
}

const SectionHooks smm_hooks = {.rules = smm_rules,
                                .builtin_names = builtin_names,
                                .builtin = builtin_space,
                                .table_labels = smm_table_labels,
                                .unit = timing_unit};
