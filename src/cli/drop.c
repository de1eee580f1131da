#include "cli/cli.h"

#include <math.h>

static struct {
    char *runs, *where;
    gboolean undo;
} given;

static const GOptionEntry options[] = {
    {"run", 0, 0, G_OPTION_ARG_FILENAME, &given.runs, "these runs, such as 3,17,40-52", "IDS"},
    {"where", 0, 0, G_OPTION_ARG_FILENAME, &given.where,
     "the current revision's runs for which this holds", "EXPR"},
    {"undo", 0, 0, G_OPTION_ARG_NONE, &given.undo, "bring them back", NULL},
    {0},
};

/* The first row of RUNS whose id is at least ID. */
static size_t row_from(const Runs *runs, guint64 id)
{
    size_t low = 0, high = runs->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((guint64)runs->id[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool choose_by_id(const Study *study, const Runs *runs, bool *chosen, GError **error)
{
    g_auto(GStrv) items =
        g_regex_split_simple("\\s*[,\\s]\\s*", g_strstrip(given.runs), G_REGEX_RAW, 0);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) ends = g_regex_split_simple("-|\\.\\.", *item, G_REGEX_RAW, 0);
        guint count = g_strv_length(ends);
        guint64 first, last;
        if (count < 1 || count > 2 ||
            !g_ascii_string_to_unsigned(ends[0], 10, 1, INT64_MAX, &first, NULL) ||
            !g_ascii_string_to_unsigned(ends[count - 1], 10, first, INT64_MAX, &last, NULL))
            return error_usage(
                error, "--run takes numbers and ranges, such as 3,17,40-52, not '%s'", *item);
        size_t start = row_from(runs, first), end = row_from(runs, last + 1);
        if (start == end)
            return error_fail(error, "%s has no run %s", study_path(study), *item);
        while (start < end)
            chosen[start++] = true;
    }
    return true;
}

static bool choose_by_condition(const Study *study, const Runs *runs, bool *chosen, GError **error)
{
    const Space *space = study_space(study);
    size_t n_metrics = runs->metrics->width, own = space->n_variables + n_metrics;
    g_autofree const char **names = g_new0(const char *, own + 3);
    memcpy(names, space->names, space->n_variables * sizeof *names);
    memcpy(names + space->n_variables, runs->names, n_metrics * sizeof *names);
    names[own] = "status";
    names[own + 1] = "run";
    g_autoptr(GError) cause = NULL;
    g_autoptr(Expr) expr = expr_compile(given.where, names, &cause);
    if (!expr)
        return error_usage(error, "in --where='%.100s': %s", given.where, cause->message);
    if (!expr_is_condition(expr) && expr_size(expr) > 1)
        return error_usage(error, "--where takes a condition, such as '%.100s > 0'", given.where);
    g_autofree Value *values = g_new(Value, own + 2);
    for (size_t i = 0; i < runs->count; i++) {
        space_variables(space, points_row(runs->points, i), values);
        memcpy(values + space->n_variables, points_row(runs->metrics, i),
               n_metrics * sizeof *values);
        values[own] = value_from_text(run_status_name(runs->status[i]));
        values[own + 1] = (double)runs->id[i];
        chosen[i] &= (given.runs || runs->revision[i] == study_revision(study)) &&
                     expr_true(expr_eval(expr, values));
    }
    return true;
}

static void print_runs(const Invocation *invocation, const Space *space, const Runs *runs,
                       const bool *chosen)
{
    Printer *printer = cli_point_printer(invocation, space);
    printer_column(printer, "status");
    printer_column(printer, space->objective);
    printer_column(printer, "run");
    for (size_t i = 0; i < runs->count; i++) {
        if (!chosen[i])
            continue;
        printer_values(printer, points_row(runs->points, i), runs->points->width);
        printer_text(printer, run_status_name(runs->status[i]));
        printer_number(printer, runs->objective[i]);
        printer_value(printer, (double)runs->id[i]);
    }
    printer_finish(printer);
}

static bool run(const Invocation *invocation, GError **error)
{
    if (!given.runs && !given.where && !given.undo)
        return error_usage(error, "say which runs, with --run=IDS or --where=EXPR");
    g_autoptr(Study) study = study_open(invocation->arguments[0], STUDY_WRITE, error);
    g_autoptr(Runs) runs = study ? study_runs(study, RUNS_ALL, error) : NULL;
    if (!runs)
        return false;
    g_autofree RunMarks *marks = study_run_marks(study, runs);
    g_autofree bool *chosen = g_new(bool, runs->count + 1);
    memset(chosen, !given.runs, runs->count * sizeof *chosen);
    if ((given.runs && !choose_by_id(study, runs, chosen, error)) ||
        (given.where && !choose_by_condition(study, runs, chosen, error)))
        return false;
    g_autofree int64_t *ids = g_new(int64_t, runs->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        if ((chosen[i] &= marks[i].dropped == (bool)given.undo))
            ids[count++] = runs->id[i];
    if (!study_set_aside(study, ids, count, !given.undo, error))
        return false;
    print_runs(invocation, study_space(study), runs, chosen);
    notice(given.undo ? "brought back %zu run%s" : "set %zu run%s aside; --undo brings runs back",
           count, count == 1 ? "" : "s");
    return true;
}

const Command command_drop = {
    .name = "drop",
    .arguments = "STUDY",
    .summary = "Set runs aside, or bring them back; nothing is deleted.",
    .example = "gpudse drop study.db --where='time < 0.01'",
    .options = options,
    .takes = TAKES_FORMAT,
    .run = run,
};
