#include "cli/cli.h"

#include <math.h>

enum { FAILURES_SHOWN = 10 };

static char *run_id;
static gboolean list_pending, list_revisions;

static const GOptionEntry options[] = {
    {"run", 0, 0, G_OPTION_ARG_FILENAME, &run_id, "show one run, with its build log and output",
     "ID"},
    {"pending", 0, 0, G_OPTION_ARG_NONE, &list_pending, "list the points that wait for a run",
     NULL},
    {"revisions", 0, 0, G_OPTION_ARG_NONE, &list_revisions, "list the revisions", NULL},
    {0},
};

/* Named values: a line each on a terminal, one row of CSV, or the members of a JSON object. */
typedef struct {
    const char *name;
    Value value;
} Field;

#define ADD(fields, ...) g_array_append_vals(fields, &(Field){__VA_ARGS__}, 1)

static Value text_or_none(const char *text)
{
    return text ? value_from_text(text) : NAN;
}

static void print_line(const Field *field)
{
    if (isnan(field->value) && !value_is_text(field->value))
        return;
    g_autofree char *text = g_strchomp(g_strdup(VALUE_STR(field->value)));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        printf("%-13s %s\n", line == lines ? field->name : "", *line);
}

static void print_fields(const GArray *array, Format format, Json *json)
{
    const Field *fields = (const Field *)array->data;
    if (format == FORMAT_CSV) {
        Printer *printer = printer_new(stdout, format);
        for (size_t i = 0; i < array->len; i++)
            printer_column(printer, fields[i].name);
        for (size_t i = 0; i < array->len; i++)
            printer_value(printer, fields[i].value);
        printer_finish(printer);
        return;
    }
    for (size_t i = 0; i < array->len; i++)
        if (format == FORMAT_JSON)
            json_value(json, fields[i].name, fields[i].value);
        else
            print_line(&fields[i]);
}

static bool print_run(Study *study, size_t id, Format format, Json *json, GError **error)
{
    g_autoptr(RunDetails) details = study_run_details(study, (int64_t)id, error);
    g_autoptr(Runs) runs = details ? study_runs(study, RUNS_ALL, error) : NULL;
    if (!runs)
        return false;
    size_t row = 0;
    while (runs->id[row] != (int64_t)id)
        row++;
    g_autofree char *point =
        space_format_point(study_space(study), points_row(runs->points, row), runs->points->width);

    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(Field));
    ADD(fields, "run", (double)id);
    ADD(fields, "point", value_from_text(point));
    ADD(fields, "status", value_from_text(run_status_name(runs->status[row])));
    ADD(fields, "note", text_or_none(details->note));
    for (size_t i = 0; runs->names[i]; i++)
        ADD(fields, runs->names[i], points_row(runs->metrics, row)[i]);
    ADD(fields, "revision", runs->revision[row]);
    g_autofree RunMarks *marks = study_run_marks(study, runs);
    if (marks[row].dropped)
        ADD(fields, "dropped", value_from_text("true"));
    ADD(fields, "finished", text_or_none(details->finished));
    ADD(fields, "cost_seconds", runs->seconds[row]);
    ADD(fields, "device", text_or_none(details->device));
    ADD(fields, "driver", text_or_none(details->driver));
    ADD(fields, "log", text_or_none(details->log));
    ADD(fields, "output", text_or_none(details->output));
    if (format == FORMAT_JSON)
        json_begin_object(json, NULL);
    print_fields(fields, format, json);
    return true;
}

/* The latest failures, newest first: below the counts on a terminal, an array in JSON. */
static bool print_failures(Study *study, const Runs *runs, Format format, Json *json,
                           GError **error)
{
    if (format == FORMAT_JSON)
        json_begin_array(json, "latest_failures");
    for (size_t row = runs->count, shown = 0; row-- > 0 && shown < FAILURES_SHOWN;) {
        if (runs->status[row] == RUN_OK)
            continue;
        g_autoptr(RunDetails) details = study_run_details(study, runs->id[row], error);
        if (!details)
            return false;
        g_autofree char *point = space_format_point(
            study_space(study), points_row(runs->points, row), runs->points->width);
        const char *status = run_status_name(runs->status[row]);
        if (format == FORMAT_JSON) {
            json_begin_object(json, NULL);
            json_value(json, "run", (double)runs->id[row]);
            json_text(json, "point", point);
            json_text(json, "status", status);
            json_text(json, "note", details->note);
            json_end_object(json);
        } else {
            printf("%s  run %lld, %s: %s%s%s\n",
                   shown ? "" : "\nLatest failures (--run=ID shows one):\n",
                   (long long)runs->id[row], point, status, details->note ? ", " : "",
                   details->note ? details->note : "");
        }
        shown++;
    }
    if (format == FORMAT_JSON)
        json_end_array(json);
    return true;
}

static bool print_progress(Study *study, Format format, Json *json, GError **error)
{
    g_autoptr(Points) points = study_points(study, error);
    g_autoptr(Points) pending = points ? study_pending(study, false, error) : NULL;
    g_autoptr(Runs) runs = pending ? study_runs(study, RUNS_CURRENT, error) : NULL;
    if (!runs)
        return false;
    size_t dropped = study_dropped_runs(study), earlier = runs->left_out - dropped;
    size_t counts[RUN_STATUS_COUNT] = {0};
    for (size_t i = 0; i < runs->count; i++)
        counts[runs->status[i]]++;

    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(Field));
    ADD(fields, "space", value_from_text(study_space(study)->file));
    ADD(fields, "revision", study_revision(study));
    if (format != FORMAT_CSV)
        ADD(fields, "fingerprint", value_from_text(study_fingerprint(study)));
    ADD(fields, "points", (double)points->count);
    ADD(fields, "pending", (double)pending->count);
    ADD(fields, "runs", (double)runs->count);
    for (int status = 0; status < RUN_STATUS_COUNT; status++)
        if (counts[status] || format != FORMAT_TABLE)
            ADD(fields, run_status_name(status), (double)counts[status]);
    if (earlier || format != FORMAT_TABLE)
        ADD(fields, "earlier_runs", (double)earlier);
    if (dropped || format != FORMAT_TABLE)
        ADD(fields, "dropped", (double)dropped);
    if (format == FORMAT_JSON)
        json_begin_object(json, NULL);
    print_fields(fields, format, json);
    return format == FORMAT_CSV || print_failures(study, runs, format, json, error);
}

static bool print_pending(const Invocation *invocation, Study *study, GError **error)
{
    g_autoptr(Points) pending = study_pending(study, false, error);
    if (!pending)
        return false;
    Printer *printer = cli_point_printer(invocation, study_space(study));
    printer_values(printer, pending->values, pending->count * pending->width);
    printer_finish(printer);
    return true;
}

static bool print_revisions(Study *study, Format format, GError **error)
{
    g_autoptr(GArray) revisions = study_revisions(study, error);
    if (!revisions)
        return false;
    Printer *printer =
        printer_with_columns(format, (const char *[]){"revision", "current", "runs", "first",
                                                      "last", "device", "fingerprint", NULL});
    for (guint i = 0; i < revisions->len; i++) {
        const Revision *revision = &g_array_index(revisions, Revision, i);
        printer_value(printer, revision->id);
        printer_value(printer, value_from_text(revision->current ? "true" : "false"));
        printer_value(printer, (double)revision->runs);
        printer_text(printer, revision->first);
        printer_text(printer, revision->last);
        printer_text(printer, revision->device);
        printer_text(printer, revision->digest);
    }
    printer_finish(printer);
    return true;
}

static bool run(const Invocation *invocation, GError **error)
{
    size_t id = 0;
    if (!cli_count("--run", run_id, 1, INT64_MAX, &id, error))
        return false;
    if ((id > 0) + list_pending + list_revisions > 1)
        return error_usage(error, "give only one of --run, --pending and --revisions");
    g_autoptr(Study) study = cli_read_study(invocation, invocation->arguments[0], error);
    if (study && (list_pending || list_revisions))
        return list_pending ? print_pending(invocation, study, error)
                            : print_revisions(study, invocation->format, error);
    Json json = {.stream = stdout};
    if (!study || !(id ? print_run(study, id, invocation->format, &json, error)
                       : print_progress(study, invocation->format, &json, error)))
        return false;
    if (invocation->format == FORMAT_JSON)
        json_end_object(&json);
    return true;
}

const Command command_status = {
    .name = "status",
    .arguments = "STUDY",
    .summary = "Show a study's progress and failures, or one run.",
    .example = "gpudse status study.db --run=17",
    .options = options,
    .takes = TAKES_FORMAT | TAKES_REVISION,
    .run = run,
};
