#include "cli/cli.h"
#include "doe/two_level.h"
#include "optimise/guided.h"
#include "optimise/sampling.h"

enum { DESIGN_GUIDED = DESIGN_RANDOM + 1, MOST_CENTER = 1000, MOST_RESOLUTION = 10 };

/* In the order of Design. */
static const char *const designs[] = {"optimal", "pb",     "ff",     "full",
                                      "lhs",     "random", "guided", NULL};

static struct {
    char *design, *runs, *resolution, *center, *factors;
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
    Points *points = guided_sample(study, count, request->seed, error);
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
    g_autoptr(Points) points = design == DESIGN_GUIDED ? sample_guided(study, &request, error)
                                                       : sample_design(study, &request, error);
    g_autoptr(Points) added = points ? queue_design(study, points, designs[design], error) : NULL;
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
    .summary = "Add the points of a design to STUDY, and print them.",
    .example = "gpudse sample study.db space.yaml --design=pb --foldover",
    .options = options,
    .takes = TAKES_COLUMNS | TAKES_SEED | TAKES_FORMAT,
    .run = run,
};
