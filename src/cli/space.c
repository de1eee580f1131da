/* gpudse space: check a space and describe it. */
#include "cli/cli.h"
#include "measure/backend.h"
#include "space/level_order.h"

enum { LEVELS_SHOWN = 12 };

typedef struct {
    double combinations;
    double valid;
    bool exact;
} Size;

static const char *role(const Space *space, size_t p)
{
    return p < space->n_problem ? "problem" : "parameter";
}

static void print_names(Json *json, const char *key, char *const *names)
{
    json_begin_array(json, key);
    for (; *names; names++)
        json_text(json, NULL, *names);
    json_end_array(json);
}

static void print_json(const Space *space, const Size *size)
{
    Json json = {.stream = stdout};
    json_begin_object(&json, NULL);
    json_value(&json, "valid", size->valid);
    json_bool(&json, "exact", size->exact);
    json_value(&json, "combinations", size->combinations);
    json_text(&json, "objective", space->objective);
    json_bool(&json, "maximize", space->maximize);
    json_bool(&json, "aggregate", space->aggregate);
    json_begin_array(&json, "objectives");
    for (size_t i = 0; i < space->n_objectives; i++) {
        json_begin_object(&json, NULL);
        json_text(&json, "objective", space->objectives[i].text);
        json_bool(&json, "maximize", space->objectives[i].maximize);
        json_end_object(&json);
    }
    json_end_array(&json);
    print_names(&json, "subject_to", space->limits);
    json_text(&json, "backend", space->backend);
    json_begin_array(&json, "parameters");
    for (size_t p = 0; p < space->n_parameters; p++) {
        const Points *levels = space->parameters[p].levels;
        json_begin_object(&json, NULL);
        json_text(&json, "name", space->names[p]);
        json_text(&json, "role", role(space, p));
        json_bool(&json, "continuous", space->parameters[p].continuous);
        json_bool(&json, "conditional", space->parameters[p].conditional);
        if (space->parameters[p].has_default)
            json_value(&json, "default", space->parameters[p].default_level);
        json_begin_array(&json, "levels");
        for (size_t i = 0; i < levels->count; i++)
            json_value(&json, NULL, levels->values[i]);
        json_end_array(&json);
        json_end_object(&json);
    }
    json_end_array(&json);
    print_names(&json, "derived", space->names + space->n_parameters);
    json_end_object(&json);
}

static void print_rows(const Space *space, Format format)
{
    Printer *printer = printer_new(stdout, format);
    printer_column(printer, "name");
    printer_column(printer, "role");
    printer_column(printer, "count");
    printer_column(printer, "levels");
    for (size_t p = 0; p < space->n_parameters; p++) {
        const Points *levels = space->parameters[p].levels;
        g_autofree char *text = parameter_describe(
            &space->parameters[p], format == FORMAT_TABLE ? LEVELS_SHOWN : SIZE_MAX);
        printer_text(printer, space->names[p]);
        printer_text(printer, role(space, p));
        printer_value(printer, (double)levels->count);
        printer_text(printer, text);
    }
    printer_finish(printer);
}

/* On a terminal the summary is part of the result; beside CSV it is a message. */
static void print_summary(const Space *space, const Size *size, Format format)
{
    g_autofree char *valid = size->exact ? g_strdup(VALUE_STR(size->valid))
                                         : g_strdup_printf("about %.2g (an estimate)", size->valid);
    if (!size->exact && space_blind_tries(space))
        notice("valid points are very rare: %.2g combinations were tried at random",
               space_blind_tries(space));
    g_autofree char *goal = space_describe_goal(space);
    g_autofree char *summary = g_strdup_printf("%s of %s combinations are valid; %s; %s back end",
                                               valid, VALUE_STR(size->combinations), goal,
                                               space->backend ? space->backend : "no");
    if (format != FORMAT_TABLE) {
        notice("%s", summary);
        return;
    }
    g_autofree char *derived = g_strjoinv(", ", space->names + space->n_parameters);
    if (*derived)
        printf("\nDerived: %s", derived);
    printf("\n%s\n", summary);
}

static bool run(const Invocation *invocation, GError **error)
{
    g_autoptr(Space) space = space_load(invocation->arguments[0], &invocation->columns, error);
    if (!space || !backend_check(space, error))
        return false;
    if (invocation->own_format) {
        fputs(space->text, stdout);
        return true;
    }
    Size size = {.combinations = 1};
    for (size_t p = 0; p < space->n_parameters; p++)
        size.combinations *= (double)space->parameters[p].levels->count;
    size.valid = space_count(space, &size.exact);
    if (invocation->format == FORMAT_JSON) {
        print_json(space, &size);
    } else {
        print_rows(space, invocation->format);
        print_summary(space, &size, invocation->format);
    }
    return true;
}

const Command command_space = {
    .name = "space",
    .arguments = "SPACE",
    .summary = "Check a space, describe it and count its valid points.",
    .example = "gpudse space space.yaml --format=json",
    .takes = TAKES_FORMAT | TAKES_COLUMNS,
    .own_format = "yaml",
    .run = run,
};
