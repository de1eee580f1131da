#include "cli/cli.h"
#include "measure/pool.h"
#include "study/validity.h"

static char *at;

typedef struct {
    const Invocation *invocation;
    const Space *space;
    RunStatus status;
} Trial;

/* Make POINT valid by changing only the values that were not GIVEN. */
static bool complete_point(const Space *space, Value *point, const bool *given, uint64_t seed)
{
    enum { DRAWS = 2000 };
    space_settle(space, point);
    if (space_valid(space, point))
        return true;
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    g_autoptr(Points) drawn = space_draw(space, NULL, DRAWS, NULL, rng);
    for (size_t row = 0; row < drawn->count; row++) {
        for (size_t i = 0; i < space->n_parameters; i++)
            if (!given[i])
                point[i] = points_row(drawn, row)[i];
        space_settle(space, point);
        if (space_valid(space, point))
            return true;
    }
    return false;
}

static Points *choose_point(const Space *space, uint64_t seed, GError **error)
{
    g_autofree Value *point = g_new(Value, space->n_parameters);
    g_autofree bool *given = g_new0(bool, space->n_parameters);
    for (size_t i = 0; i < space->n_parameters; i++)
        point[i] = space->parameters[i].default_level;
    if (at && !space_parse_point(space, at, point, given, error))
        return NULL;
    if (!complete_point(space, point, given, seed)) {
        error_fail(error, "found no valid point%s%s in %s", at ? " with " : "", at ? at : "",
                   space->file);
        return NULL;
    }
    Points *points = points_new(space->n_parameters);
    points_append(points, point);
    return points;
}

static void show_text(const char *title, const GString *text)
{
    if (text->len)
        fprintf(stderr, "--- %s\n%s%s", title, text->str,
                g_str_has_suffix(text->str, "\n") ? "" : "\n");
}

static int64_t show_result(void *data, const Result *result, GError **error G_GNUC_UNUSED)
{
    Trial *trial = data;
    const Outcome *outcome = result->outcome;
    g_autofree char *fault = outcome->status != RUN_OK
                                 ? NULL
                                 : run_fault(trial->space, result->point, outcome->names->len,
                                             (const char *const *)outcome->names->pdata,
                                             (double *)outcome->metrics->data);
    trial->status = fault ? RUN_NO_RESULT : outcome->status;
    if (!backend_find(trial->space, NULL)->echoes) {
        show_text("build", outcome->log);
        show_text("run", outcome->output);
    }
    if (fault || outcome->note->len)
        notice("%s: %s", run_status_name(trial->status), fault ? fault : outcome->note->str);
    Printer *printer = cli_point_printer(trial->invocation, trial->space);
    printer_column(printer, "status");
    for (size_t i = 0; i < outcome->names->len; i++)
        printer_column(printer, outcome->names->pdata[i]);
    printer_values(printer, result->point, trial->space->n_parameters);
    printer_text(printer, run_status_name(trial->status));
    for (size_t i = 0; i < outcome->names->len; i++)
        printer_number(printer, g_array_index(outcome->metrics, double, i));
    printer_finish(printer);
    return 1;
}

static bool run(const Invocation *invocation, GError **error)
{
    g_autoptr(Space) space = space_load(invocation->arguments[0], &invocation->columns, error);
    g_autoptr(Points) points = space ? choose_point(space, invocation->seed, error) : NULL;
    if (!points)
        return false;
    if (invocation->measure.submit)
        return error_usage(error,
                           "'try' waits for its point; to run it on a node, use --launcher=srun");
    MeasureOptions options = invocation->measure;
    options.verbose = true;
    g_autoptr(WorkerPool) pool = pool_start(space, &options, error);
    if (!pool)
        return false;
    g_autofree char *point = space_format_point(space, points->values, space->n_parameters);
    notice("%s on %s", point, pool_info(pool)->device);
    Trial trial = {invocation, space, RUN_NO_RESULT};
    Sink sink = {.add = show_result, .data = &trial};
    return pool_measure(pool, points, INT64_MAX, &sink, error) && pool_finish(pool, error) &&
           (trial.status == RUN_OK ||
            error_fail(error, "the point failed: %s", run_status_name(trial.status)));
}

const Command command_try = {
    .name = "try",
    .arguments = "SPACE",
    .summary = "Build and run one point of SPACE, showing everything and storing nothing.",
    .example = "gpudse try space.yaml --at=block=64,tile=2",
    .options = (const GOptionEntry[]){{"at", 0, 0, G_OPTION_ARG_FILENAME, &at,
                                       "the point (default: the defaults, or first levels)",
                                       "NAME=VALUE,..."},
                                      {0}},
    .takes = TAKES_FORMAT | TAKES_SEED | TAKES_COLUMNS | TAKES_MEASURE,
    .run = run,
};
