#include "cli/cli.h"

#include "formats/t4.h"

static gboolean all;

static const GOptionEntry options[] = {
    {"all", 0, 0, G_OPTION_ARG_NONE, &all,
     "also the runs of other revisions, with a column that tells them apart", NULL},
    {0},
};

typedef struct {
    const Space *space;
    const Runs *runs;
    const RunMarks *marks;
    const Provenance *provenance;
    const char *goal;
    bool shown[PROVENANCE_COUNT];
} Export;

static Provenance *trace_runs(const Runs *runs, const RunMarks *marks, const GArray *revisions)
{
    Provenance *provenance = g_new0(Provenance, runs->count + 1);
    for (size_t i = 0; i < runs->count; i++) {
        provenance[i].uid = marks[i].uid;
        for (guint k = 0; k < revisions->len; k++) {
            const Revision *revision = &g_array_index(revisions, Revision, k);
            if (revision->id == runs->revision[i])
                provenance[i] = (Provenance){marks[i].uid, revision->device, revision->digest};
        }
    }
    return provenance;
}

/* A study of plain imports has nothing to say about its runs but their values. */
static void choose_columns(Export *export)
{
    bool traced = false;
    for (size_t i = 0; i < export->runs->count; i++) {
        const Provenance *run = &export->provenance[i];
        traced |= run->uid || run->device || run->fingerprint;
        export->shown[PROVENANCE_DROPPED] |= export->marks[i].dropped;
    }
    export->shown[PROVENANCE_GOAL] = goal_needs_saying(export->space);
    export->shown[PROVENANCE_RUN_ID] = export->shown[PROVENANCE_DEVICE] = traced;
    export->shown[PROVENANCE_FINGERPRINT] = traced;
    export->shown[PROVENANCE_REVISION] = all;
}

static bool name_is_taken(const Export *export, const char *name)
{
    for (char **taken = export->space->names; *taken; taken++)
        if (g_ascii_strcasecmp(*taken, name) == 0)
            return true;
    for (char **taken = export->runs->names; *taken; taken++)
        if (g_ascii_strcasecmp(*taken, name) == 0)
            return true;
    return false;
}

static void print_provenance(Printer *printer, const Export *export, size_t run)
{
    const Provenance *provenance = &export->provenance[run];
    ValueBuffer buffer;
    const char *texts[] = {export->goal, uid_format(provenance->uid, &buffer), provenance->device,
                           provenance->fingerprint, export->marks[run].dropped ? "yes" : "no"};
    for (size_t which = 0; which < G_N_ELEMENTS(texts); which++)
        if (export->shown[which])
            printer_text(printer, texts[which]);
    if (export->shown[PROVENANCE_REVISION])
        printer_value(printer, export->runs->revision[run]);
}

/* The objectives come first, each a metric or a column of its own. */
static void print_runs(const Invocation *invocation, const Export *export)
{
    const Space *space = export->space;
    const Runs *runs = export->runs;
    Printer *printer = cli_point_printer(invocation, space);
    printer_column(printer, "status");
    ssize_t metrics[MOST_OBJECTIVES];
    g_autofree bool *printed = g_new0(bool, runs->metrics->width + 1);
    for (size_t k = 0; k < space->n_objectives; k++) {
        const char *name = space->objectives[k].text;
        g_autofree char *own = space_find(space, name) < 0 ? NULL : expr_quote(name);
        printer_column(printer, own ? own : name);
        if ((metrics[k] = runs_find_metric(runs, name)) >= 0)
            printed[metrics[k]] = true;
    }
    for (size_t m = 0; runs->names[m]; m++)
        if (!printed[m])
            printer_column(printer, runs->names[m]);
    for (int which = 0; which < PROVENANCE_COUNT; which++) {
        const char *name = provenance_names[which];
        g_autofree char *own =
            g_strconcat(name_is_taken(export, name) ? PROVENANCE_PREFIX : "", name, NULL);
        if (export->shown[which])
            printer_column(printer, own);
    }

    for (size_t i = 0; i < runs->count; i++) {
        const double *values = points_row(runs->metrics, i);
        printer_values(printer, points_row(runs->points, i), runs->points->width);
        printer_text(printer, run_status_name(runs->status[i]));
        for (size_t k = 0; k < space->n_objectives; k++)
            printer_value(printer,
                          metrics[k] < 0 ? runs_objective(runs, i, k) : values[metrics[k]]);
        for (size_t m = 0; runs->names[m]; m++)
            if (!printed[m])
                printer_value(printer, values[m]);
        print_provenance(printer, export, i);
    }
    printer_finish(printer);
}

static bool run(const Invocation *invocation, GError **error)
{
    if (all && invocation->own_format)
        return error_usage(error, "--all needs a column for the revision, which T4 does not have");
    if (all && invocation->revision)
        return error_usage(error, "give --all or --revision, not both");
    g_autoptr(Study) study = cli_read_study(invocation, invocation->arguments[0], error);
    g_autoptr(Runs) runs = study ? study_runs(study, all ? RUNS_ALL : RUNS_REVISION, error) : NULL;
    g_autofree RunMarks *marks = runs ? study_run_marks(study, runs) : NULL;
    g_autoptr(GArray) revisions = runs ? study_revisions(study, error) : NULL;
    if (!revisions)
        return false;
    if (runs->left_out)
        notice("%zu runs of other revisions, of points no longer in the space or set aside are "
               "left out; --all prints them too",
               runs->left_out);
    g_autofree Provenance *provenance = trace_runs(runs, marks, revisions);
    g_autofree char *goal = goal_format(study_space(study));
    Export export = {study_space(study), runs, marks, provenance, goal, {false}};
    choose_columns(&export);
    if (invocation->own_format)
        t4_write(stdout, export.space, runs, provenance);
    else
        print_runs(invocation, &export);
    return true;
}

const Command command_export = {
    .name = "export",
    .arguments = "STUDY",
    .summary = "Print every run, in measuring order.",
    .example = "gpudse export study.db > runs.csv",
    .options = options,
    .takes = TAKES_FORMAT | TAKES_REVISION,
    .own_format = "t4",
    .run = run,
};
