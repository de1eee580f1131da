#include "base/metric.h"
#include "cli/listing.h"

enum { MOST_TOP = 1000000 };

static struct {
    char *top, *at, *points, *response;
    gboolean maximize, minimize;
} given;

static const GOptionEntry options[] = {
    {"top", 0, 0, G_OPTION_ARG_FILENAME, &given.top, "points for each problem (default: 1)", "N"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &given.at, "only points with these values",
     "NAME=VALUE,..."},
    {"points", 0, 0, G_OPTION_ARG_FILENAME, &given.points, "predict each row of a CSV file",
     "FILE"},
    {"response", 0, 0, G_OPTION_ARG_FILENAME, &given.response,
     "a metric or an expression, in place of the objective", "EXPR"},
    {"maximize", 0, 0, G_OPTION_ARG_NONE, &given.maximize, "more of that response is better", NULL},
    {"minimize", 0, 0, G_OPTION_ARG_NONE, &given.minimize, "less of it is better", NULL},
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
    report_invalid(study_space(study), points);
    return listing_of_points(invocation, study, points, error);
}

static bool predict_table(const Invocation *invocation, Study *study, TableQuery query,
                          GError **error)
{
    query.seed = invocation->seed;
    return cli_count("--top", given.top, 1, MOST_TOP, &query.top, error) &&
           listing_of_table(invocation, study, &query, error);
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

static bool select_response(Study *study, GError **error)
{
    if (given.maximize && given.minimize)
        return error_usage(error, "give --maximize or --minimize, not both");
    if (!given.response)
        return !(given.maximize || given.minimize) ||
               error_usage(error, "--maximize and --minimize go with --response");
    const Space *space = study_space(study);
    g_autoptr(Runs) runs = study_runs(study, RUNS_CURRENT, error);
    g_autofree double *known = runs ? runs_response(runs, space, given.response, error) : NULL;
    if (!known)
        return false;
    bool stated = given.maximize || given.minimize || given.points, maximize = given.maximize;
    for (size_t j = 0; j < space->n_objectives && !stated; j++)
        if ((stated = g_str_equal(space->objectives[j].text, given.response)))
            maximize = space->objectives[j].maximize;
    bool plain = runs_find_metric(runs, given.response) >= 0;
    MetricKind kind = metric_kind(given.response, space_unit(space, given.response));
    if (!stated && (kind == METRIC_SCORE || (!plain && metric_is_gain(kind))))
        return error_usage(error, "is more of '%s' better, or less? Give --maximize or --minimize",
                           given.response);
    if (!stated) {
        maximize = metric_is_gain(kind);
        notice("the best has the %s %s; %s turns that round", maximize ? "most" : "least",
               given.response, maximize ? "--minimize" : "--maximize");
    }
    g_autofree char *text = plain ? expr_quote(given.response) : g_strdup(given.response);
    return study_select_objective(study, (Criterion){text, maximize}, error);
}

static bool run(const Invocation *invocation, GError **error)
{
    if (given.at && given.points)
        return error_usage(error, "give --at or --points, not both");
    g_autoptr(Study) study = cli_read_study(invocation, invocation->arguments[0], error);
    if (!study || !select_response(study, error))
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
    .takes = TAKES_FORMAT | TAKES_SEED | TAKES_REVISION,
    .own_format = "c",
    .run = run,
};
