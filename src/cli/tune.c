#include "cli/listing.h"

#include "base/error.h"
#include "optimise/focus.h"
#include "optimise/strategy.h"
#include "optimise/tune.h"

#include <math.h>

enum { MOST_POINTS = 100000000 };
#define MOST_SECONDS (366 * 86400.0)

static struct {
    char *budget, *time, *goal, *method, *focus, *from;
} given;

static const GOptionEntry entries[] = {
    {"budget", 0, 0, G_OPTION_ARG_FILENAME, &given.budget,
     "stop at this many distinct points (default: 200; more for tables)", "N"},
    {"time", 0, 0, G_OPTION_ARG_FILENAME, &given.time, "stop after this long: 90s, 20m, 1h30m",
     "TIME"},
    {"goal", 0, 0, G_OPTION_ARG_FILENAME, &given.goal,
     "each problem's optimum (default), or a predictor of the space", "best|model"},
    {"method", 0, 0, G_OPTION_ARG_FILENAME, &given.method,
     "two-tier is screening, a fraction and regression", "auto|two-tier"},
    {"focus", 0, 0, G_OPTION_ARG_FILENAME, &given.focus,
     "the problems to tune by measuring: sizes, or a log of a workload", "LIST|FILE"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &given.from,
     "learn from another study, such as another GPU's", "STUDY"},
    {0}};

/* Seconds in a text such as "1h30m", or NaN. A unit is required: schedulers read a bare number as
 * minutes, and sleep(1) as seconds. */
static double parse_duration(const char *text)
{
    static const char units[] = "smhd";
    static const double seconds[] = {1, 60, 3600, 86400};
    double total = 0;
    while (*text) {
        size_t length = strspn(text, "0123456789.");
        g_autofree char *digits = g_strndup(text, length);
        const char *unit = text[length] ? strchr(units, text[length]) : NULL;
        double number;
        if (!unit || !number_parse(digits, &number))
            return NAN;
        total += number * seconds[unit - units];
        text += length + 1;
    }
    return total;
}

static bool read_deadline(int64_t *deadline, GError **error)
{
    if (!given.time)
        return true;
    double seconds = parse_duration(given.time);
    if (!(seconds > 0 && seconds <= MOST_SECONDS))
        return error_usage(error,
                           "--time takes a duration with units, such as 90s, 20m, 1h30m or 2d, "
                           "of up to a year, not '%s'",
                           given.time);
    *deadline = g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);
    return true;
}

static bool read_options(TuneOptions *options, GError **error)
{
    g_autofree const char **goals = strategy_goals();
    g_autofree const char **methods = strategy_methods();
    int goal = cli_choice("--goal", given.goal, goals, error);
    int method = goal < 0 ? -1 : cli_choice("--method", given.method, methods, error);
    if (method < 0)
        return false;
    options->goal = goals[goal];
    options->method = methods[method];
    const StrategyRow *plan = strategy_find(NULL, options->goal, options->method);
    if ((given.focus || given.from) && plan && !plan->searches)
        return error_usage(error,
                           "%s steers the search for the optimum, so it cannot go with --%s=%s",
                           given.focus ? "--focus" : "--from", goal ? "goal" : "method",
                           goal ? options->goal : options->method);
    return cli_count("--budget", given.budget, 1, MOST_POINTS, &options->budget, error) &&
           read_deadline(&options->deadline, error);
}

static bool run_tune(const Invocation *invocation, GError **error)
{
    TuneOptions options = {.measure = &invocation->measure, .seed = invocation->seed};
    if (!read_options(&options, error))
        return false;
    g_autoptr(Study) from = NULL;
    if (given.from && !(options.from = from = study_open(given.from, STUDY_READ, error)))
        return false;
    g_autoptr(Study) study = cli_open_study(invocation, error);
    if (!study)
        return false;
    g_autoptr(Focus) focus = NULL;
    if (given.focus) {
        if (!(focus = focus_read(study_space(study), given.focus, error)))
            return false;
        for (guint i = 0; i < focus->notes->len; i++)
            notice("%s", (const char *)focus->notes->pdata[i]);
        options.focus = focus->problems;
        options.weights = focus->weights;
    }
    TableQuery query = {.after_search = true, .seed = invocation->seed};
    bool waiting;
    return tune_study(study, &options, &waiting, error) &&
           (waiting || listing_of_table(invocation, study, &query, error));
}

const Command command_tune = {
    .name = "tune",
    .arguments = "STUDY [SPACE]",
    .summary = "Search for the best point, or a table of them, in few runs.",
    .example = "gpudse tune study.db space.yaml --budget=100",
    .options = entries,
    .takes = TAKES_FORMAT | TAKES_SEED | TAKES_COLUMNS | TAKES_MEASURE,
    .run = run_tune,
};
