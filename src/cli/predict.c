#include "cli/cli.h"
#include "optimise/table/table.h"
#include "space/section.h"

enum { MOST_TOP = 1000000 };

static struct {
    char *top, *at, *points;
} given;

static const GOptionEntry options[] = {
    {"top", 0, 0, G_OPTION_ARG_FILENAME, &given.top, "points for each problem (default: 1)", "N"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &given.at, "only points with these values",
     "NAME=VALUE,..."},
    {"points", 0, 0, G_OPTION_ARG_FILENAME, &given.points, "predict each row of a CSV file",
     "FILE"},
    {0},
};

static void report_invalid(const Space *space, const Points *points)
{
    size_t invalid = 0;
    for (size_t i = 0; i < points->count; i++)
        invalid += !space_allows(space, points_row(points, i));
    if (invalid)
        notice("%zu of %zu points break a constraint of the space, and are predicted all the same",
               invalid, points->count);
}

static bool predict_points(const Invocation *invocation, Study *study, const Points *points,
                           GError **error)
{
    if (given.top || invocation->own_format)
        return error_usage(error, "%s applies to a table, not to whole points",
                           given.top ? "--top" : "--format=c");
    g_autoptr(Runs) runs = study_runs(study, RUNS_CURRENT, error);
    g_autoptr(Surrogate) surrogate =
        runs ? surrogate_of_study(study, runs, invocation->seed, error) : NULL;
    if (!surrogate)
        return false;
    report_invalid(study_space(study), points);
    g_autofree Prediction *predictions = g_new(Prediction, points->count);
    surrogate_predict(surrogate, points, predictions);

    Printer *printer = cli_point_printer(invocation, study_space(study));
    printer_column(printer, "predicted");
    printer_column(printer, "lower");
    printer_column(printer, "upper");
    for (size_t i = 0; i < points->count; i++) {
        printer_values(printer, points_row(points, i), points->width);
        printer_number(printer, predictions[i].predicted);
        printer_number(printer, predictions[i].lower);
        printer_number(printer, predictions[i].upper);
    }
    printer_finish(printer);
    return true;
}

static bool predict_table(const Invocation *invocation, Study *study, TableQuery query,
                          GError **error)
{
    query.seed = invocation->seed;
    if (!cli_count("--top", given.top, 1, MOST_TOP, &query.top, error))
        return false;
    if (!invocation->own_format)
        return table_print_study(study, &query, invocation->format, error);
    g_autoptr(ParameterTable) table = table_of_study(study, &query, error);
    if (!table)
        return false;
    table_print_notes(table);
    g_auto(GStrv) labels = section_table_labels(study_space(study), study_fingerprint(study));
    table_print_c(table, study_space(study), labels, stdout);
    return true;
}

/* The problems that have the NAMED values of POINT, and any of the space's for the rest. */
static Points *problems_at(const Space *space, const Value *point, const bool *named,
                           GError **error)
{
    bool whole = !memchr(named, false, space->n_problem);
    g_autoptr(Points) all = whole ? NULL : table_problems(space, error);
    if (!whole && !all)
        return NULL;
    g_autoptr(Points) problems = points_new(space->n_problem);
    g_autoptr(Points) moved = points_new(space->n_problem); /* for values that are not levels */
    if (whole)
        points_append(problems, point);
    for (size_t p = 0; all && p < all->count; p++) {
        Value *problem = points_row(all, p);
        bool matches = true;
        for (size_t i = 0; i < space->n_problem; i++)
            if (named[i]) {
                matches &= value_equal(problem[i], point[i]);
                problem[i] = point[i];
            }
        points_add(matches ? problems : moved, problem);
    }
    return problems->count ? g_steal_pointer(&problems) : g_steal_pointer(&moved);
}

/* Fill in the parameters that are not NAMED; false if one of them leaves a choice. */
static bool complete_point(const Space *space, Value *point, const bool *named)
{
    for (size_t i = 0; i < space->n_parameters; i++) {
        const Points *levels = space->parameters[i].levels;
        if (!named[i] && levels->count > 1)
            return false;
        point[i] = named[i] ? point[i] : levels->values[0];
    }
    return true;
}

static bool predict_at(const Invocation *invocation, Study *study, GError **error)
{
    const Space *space = study_space(study);
    g_autofree Value *point = g_new0(Value, space->n_parameters);
    g_autofree bool *named = g_new0(bool, space->n_parameters);
    if (!space_parse_point(space, given.at, point, named, error))
        return false;
    bool holds = memchr(named + space->n_problem, true, space->n_parameters - space->n_problem);
    if (!holds || !complete_point(space, point, named)) {
        g_autoptr(Space) part = holds ? space_hold(space, point, named, error) : NULL;
        g_autoptr(Points) problems =
            part || !holds ? problems_at(space, point, named, error) : NULL;
        return problems && predict_table(invocation, study,
                                         (TableQuery){.problems = problems, .part = part}, error);
    }
    g_autoptr(Points) points = points_new(space->n_parameters);
    points_append(points, point);
    return predict_points(invocation, study, points, error);
}

static bool run(const Invocation *invocation, GError **error)
{
    if (given.at && given.points)
        return error_usage(error, "give --at or --points, not both");
    g_autoptr(Study) study = study_open(invocation->arguments[0], STUDY_READ, error);
    if (!study)
        return false;
    if (given.at)
        return predict_at(invocation, study, error);
    if (!given.points)
        return predict_table(invocation, study, (TableQuery){0}, error);
    g_autoptr(Points) points = points_read(given.points, study_space(study), error);
    return points && predict_points(invocation, study, points, error);
}

const Command command_predict = {
    .name = "predict",
    .arguments = "STUDY",
    .summary = "Print the best point for each problem, or predict given points.",
    .example = "gpudse predict --at=m=23,n=23,k=23 --top=5 study.db",
    .options = options,
    .takes = TAKES_FORMAT | TAKES_SEED,
    .own_format = "c",
    .run = run,
};
