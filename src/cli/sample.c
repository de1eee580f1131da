#include "cli/cli.h"
#include "doe/two_level.h"
#include "optimise/guided.h"
#include "optimise/sampling.h"

enum { DESIGN_GUIDED = DESIGN_RANDOM + 1, MOST_CENTER = 1000, MOST_RESOLUTION = 10 };

/* In the order of Design. */
static const char *const designs[] = {"optimal", "pb",     "ff",     "full",
                                      "lhs",     "random", "guided", NULL};

static struct {
    char *design, *runs, *resolution, *center, *factors, *points, **at;
    gboolean foldover;
} given;

static const GOptionEntry options[] = {
    {"design", 0, 0, G_OPTION_ARG_FILENAME, &given.design, "default: optimal",
     "pb|ff|full|optimal|lhs|random|guided"},
    {"runs", 0, 0, G_OPTION_ARG_FILENAME, &given.runs, "the size of the design", "N"},
    {"resolution", 0, 0, G_OPTION_ARG_FILENAME, &given.resolution,
     "of a fraction, such as 5 or V (default: IV)", "R"},
    {"foldover", 0, 0, G_OPTION_ARG_NONE, &given.foldover, "add a two-level design's mirror image",
     NULL},
    {"center", 0, 0, G_OPTION_ARG_FILENAME, &given.center,
     "add centre points to a two-level design", "N"},
    {"factors", 0, 0, G_OPTION_ARG_FILENAME, &given.factors,
     "vary only these, or the N strongest so far", "A,B|top:N"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.at,
     "in place of a design: this point, or one more run of it", "NAME=VALUE,..."},
    {"points", 0, 0, G_OPTION_ARG_FILENAME, &given.points, "the same for each row of a table",
     "FILE"},
    {0}};

static bool read_resolution(size_t *resolution, GError **error)
{
    for (size_t r = 3; given.resolution && r <= MOST_RESOLUTION; r++)
        if (g_ascii_strcasecmp(given.resolution, doe_numeral(r)) == 0) {
            *resolution = r;
            return true;
        }
    return cli_count("--resolution", given.resolution, 3, MOST_RESOLUTION, resolution, error);
}

static bool check_options(int design, size_t runs, GError **error)
{
    if ((given.at || given.points) && (given.design || given.runs || given.factors))
        return error_usage(
            error, "%s names the points, so it cannot go with --design, --runs or --factors",
            given.at ? "--at" : "--points");
    bool two_level = design == DESIGN_PB || design == DESIGN_FF;
    const char *misplaced = given.resolution && design != DESIGN_FF    ? "--resolution"
                            : given.foldover && !two_level             ? "--foldover"
                            : given.center && !two_level               ? "--center"
                            : given.runs && design == DESIGN_FULL      ? "--runs"
                            : given.factors && design == DESIGN_GUIDED ? "--factors"
                                                                       : NULL;
    if (misplaced)
        return error_usage(error, "%s does not apply to --design=%s", misplaced, designs[design]);
    if (design == DESIGN_PB && (runs % 4 || runs > PB_MOST_RUNS))
        return error_usage(error, "--design=pb takes a multiple of 4 runs up to %d, not %zu",
                           PB_MOST_RUNS, runs);
    if (design == DESIGN_FF && ((runs & (runs - 1)) || runs > FRACTION_MOST_RUNS))
        return error_usage(error, "--design=ff takes a power of 2 runs up to %d, not %zu",
                           FRACTION_MOST_RUNS, runs);
    if ((design == DESIGN_OPTIMAL || design == DESIGN_GUIDED) && runs > SAMPLE_MOST_OPTIMAL)
        return error_usage(error, "--design=%s takes up to %d runs, not %zu; use --design=lhs",
                           designs[design], SAMPLE_MOST_OPTIMAL, runs);
    return true;
}

static Points *sample_guided(Study *study, const SampleRequest *request, GError **error)
{
    size_t count =
        request->runs ? request->runs : sample_usual_runs(study_space(study)->n_parameters);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    Points *points = guided_sample(study, count, request->seed, notes, error);
    for (size_t i = 0; i < notes->len; i++)
        notice("%s", (char *)notes->pdata[i]);
    if (points && points->count < request->runs)
        notice("%zu points were asked for, but only %zu valid ones are left", count, points->count);
    return points;
}

/* Queue the rows of DESIGN that are new to the study, with their replicates, and return them. */
static Points *queue_design(Study *study, const Points *design, const char *origin, GError **error)
{
    g_autoptr(Points) distinct = points_new(design->width), replicates = points_new(design->width);
    for (size_t i = 0; i < design->count; i++)
        points_add(distinct, points_row(design, i));
    g_autoptr(Points) added =
        study_begin(study, error) ? study_add_points(study, distinct, origin, error) : NULL;
    if (!added)
        return NULL;
    g_autoptr(Points) rows = points_new(design->width);
    for (size_t i = 0; i < design->count; i++) {
        const Value *point = points_row(design, i);
        if (points_find(added, point) < 0)
            continue;
        if (points_find(rows, point) >= 0)
            points_append(replicates, point);
        points_append(rows, point);
    }
    if (!study_repeat_points(study, replicates, origin, error) || !study_commit(study, error))
        return NULL;
    if (rows->count < design->count)
        notice("%zu of the design's %zu runs were in the study already",
               design->count - rows->count, design->count);
    return g_steal_pointer(&rows);
}

/* A parameter may be left out if it has one level, or a default, or does not apply. */
static bool add_named_point(const Space *space, const char *text, Points *points, GError **error)
{
    g_autofree Value *point = g_new(Value, space->n_parameters);
    g_autofree bool *named = g_new0(bool, space->n_parameters);
    for (size_t p = 0; p < space->n_parameters; p++)
        point[p] = space->parameters[p].default_level;
    if (!space_parse_point(space, text, point, named, error))
        return false;
    space_settle(space, point);
    for (size_t p = 0; p < space->n_parameters; p++) {
        const Parameter *parameter = &space->parameters[p];
        if (!named[p] && !parameter->has_default && parameter->levels->count > 1 &&
            space_applies(space, point, p))
            return error_usage(error, "--at=%s gives '%s' no value, and it has no default", text,
                               parameter->name);
    }
    points_append(points, point);
    return true;
}

static bool check_point(const Space *space, const Value *point, GError **error)
{
    if (space_valid(space, point))
        return true;
    g_autofree char *text = space_format_point(space, point, space->n_parameters);
    return error_fail(error, "%s is not a valid point of %s: %s", text, space->file,
                      space_allows(space, point) ? "its table has no such row"
                                                 : "it breaks a constraint");
}

static Points *queue_given(Study *study, GError **error)
{
    const Space *space = study_space(study);
    g_autoptr(Points) points =
        given.points ? points_read(given.points, space, error) : points_new(space->n_parameters);
    for (char **text = given.at; points && text && *text; text++)
        if (!add_named_point(space, *text, points, error))
            return NULL;
    size_t beside = 0;
    for (size_t i = 0; points && i < points->count; i++) {
        const Value *point = points_row(points, i);
        if (!check_point(space, point, error))
            return NULL;
        bool on_levels = true;
        for (size_t p = 0; p < points->width; p++)
            on_levels &= parameter_contains(&space->parameters[p], point[p]);
        beside += !on_levels;
    }
    if (beside)
        notice("%zu of these points have a value that is no level of the space", beside);
    return points && study_request_points(study, points, "given", error) ? g_steal_pointer(&points)
                                                                         : NULL;
}

static Points *queue_sampled(Study *study, const SampleRequest *request, GError **error)
{
    int design = (int)request->design;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Points) points = design == DESIGN_GUIDED
                                   ? sample_guided(study, request, error)
                                   : sample_design(study, request, notes, error);
    for (size_t i = 0; i < notes->len; i++)
        notice("%s", (char *)notes->pdata[i]);
    return points ? queue_design(study, points, designs[design], error) : NULL;
}

static bool run(const Invocation *invocation, GError **error)
{
    SampleRequest request = {
        .foldover = given.foldover, .factors = given.factors, .seed = invocation->seed};
    int design = cli_choice("--design", given.design, designs, error);
    if (design < 0 ||
        !cli_count("--runs", given.runs, 1, SAMPLE_MOST_POINTS, &request.runs, error) ||
        !cli_count("--center", given.center, 0, MOST_CENTER, &request.center, error) ||
        !read_resolution(&request.resolution, error) || !check_options(design, request.runs, error))
        return false;
    request.design = (Design)design;
    g_autoptr(Study) study = cli_open_study(invocation, error);
    if (!study)
        return false;
    g_autoptr(Points) added = given.at || given.points ? queue_given(study, error)
                                                       : queue_sampled(study, &request, error);
    if (!added)
        return false;
    Printer *printer = cli_point_printer(invocation, study_space(study));
    printer_values(printer, added->values, added->count * added->width);
    printer_finish(printer);
    return true;
}

const Command command_sample = {
    .name = "sample",
    .arguments = "STUDY [SPACE]",
    .summary = "Add the points of a design, or given ones, to STUDY and print them.",
    .example = "gpudse sample study.db space.yaml --design=pb --foldover",
    .options = options,
    .takes = TAKES_COLUMNS | TAKES_SEED | TAKES_FORMAT,
    .run = run,
};
