#include "cli/cli.h"

#include "analysis/compare.h"

#include <math.h>

#define DEFAULT_TOLERANCE 2.0 /* percent */

static struct {
    char *revision, *response, *tolerance;
    gboolean maximize, each;
} given;

static const GOptionEntry options[] = {
    {"revision", 0, 0, G_OPTION_ARG_FILENAME, &given.revision,
     "of A, and of B (default: the current ones; of one study, its last two)", "N[,M]"},
    {"response", 0, 0, G_OPTION_ARG_FILENAME, &given.response,
     "a metric or an expression, in place of A's objectives", "EXPR"},
    {"maximize", 0, 0, G_OPTION_ARG_NONE, &given.maximize, "more of that response is better", NULL},
    {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &given.tolerance,
     "a change this small counts as none (default: 2)", "PERCENT"},
    {"each", 0, 0, G_OPTION_ARG_NONE, &given.each, "print a row for each point", NULL},
    {0},
};

static const char *const verdict_names[] = {"unsure", "same", "better", "worse"};
static const char *const winner_names[] = {"stays", "unsure", "changes"};

/* A study at one revision. */
typedef struct {
    Study *study;
    Runs *runs;
    char *name;
} Source;

static void source_clear(Source *source)
{
    runs_free(source->runs);
    study_close(source->study);
    g_free(source->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static bool read_tolerance(double *tolerance, GError **error)
{
    if (!given.tolerance)
        return true;
    g_autofree char *number = g_strdup(given.tolerance);
    if (g_str_has_suffix(number, "%"))
        number[strlen(number) - 1] = '\0';
    return (number_parse(number, tolerance) && *tolerance >= 0) ||
           error_usage(error, "--tolerance takes a percentage from 0 up, such as 5, not '%s'",
                       given.tolerance);
}

static bool read_revisions(size_t revisions[SIDES], GError **error)
{
    g_auto(GStrv) words = g_strsplit(given.revision ? given.revision : "", ",", SIDES);
    for (int side = 0; words[side]; side++)
        if (!cli_count("--revision", words[side], 1, G_MAXINT, &revisions[side], error))
            return false;
    return true;
}

/* The latest revision with runs, other than the one that STUDY is read at. */
static bool find_other_revision(Study *study, size_t *revision, GError **error)
{
    g_autoptr(GArray) all = study_revisions(study, error);
    for (guint i = 0; all && i < all->len; i++) {
        const Revision *other = &g_array_index(all, Revision, i);
        if (other->runs && other->id != study_revision(study))
            *revision = other->id;
    }
    return all && (*revision || error_usage(error,
                                            "%s has no other revision with runs; name a "
                                            "second study",
                                            study_path(study)));
}

static bool open_source(Source *source, const char *path, size_t revision, bool numbered,
                        GError **error)
{
    source->study = study_open(path, STUDY_READ, error);
    if (!source->study || !study_select_revision(source->study, (int)revision, error) ||
        !(source->runs = study_runs(source->study, RUNS_CURRENT, error)))
        return false;
    source->name = numbered || revision
                       ? g_strdup_printf("revision %d of %s", study_revision(source->study), path)
                       : g_strdup(path);
    return source->runs->count || error_fail(error, "%s has no runs", source->name);
}

static bool open_sources(char **paths, Source *a, Source *b, GError **error)
{
    size_t revisions[SIDES] = {0};
    bool one = !paths[1] || g_str_equal(paths[0], paths[1]);
    if (!read_revisions(revisions, error) ||
        !open_source(b, paths[!one], revisions[SIDE_B], one, error) ||
        (one && !revisions[SIDE_A] && !find_other_revision(b->study, &revisions[SIDE_A], error)))
        return false;
    if (one && (int)revisions[SIDE_A] == study_revision(b->study))
        return error_usage(error, "A and B are both %s; --revision=N,M names two", b->name);
    return open_source(a, paths[0], revisions[SIDE_A], one, error);
}

/* The direction that either space gives CRITERION's response, on which they must agree. */
static bool settle_direction(const Side sides[SIDES], Criterion *criterion, GError **error)
{
    const Side *stated = NULL;
    for (const Side *side = sides; side < sides + SIDES; side++)
        for (size_t i = 0; i < side->space->n_objectives; i++) {
            const Criterion *own = &side->space->objectives[i];
            if (given.maximize || !g_str_equal(own->text, criterion->text))
                continue;
            if (stated && own->maximize != criterion->maximize)
                return error_fail(error,
                                  "%s %s %s, but %s does not; if more is better, give "
                                  "--response and --maximize",
                                  side->name, own->maximize ? "maximizes" : "minimizes", own->text,
                                  stated->name);
            stated = side;
            criterion->maximize = own->maximize;
        }
    return true;
}

static void print_change(Printer *printer, const Change *change)
{
    const double numbers[] = {change->a, change->b, change->percent, change->lower, change->upper};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        printer_number(printer, numbers[i]);
    printer_text(printer, verdict_names[change->verdict]);
}

/* The parameters of POINT that are not its problem's, or NULL. */
static char *format_configuration(const Space *space, const Value *point)
{
    if (!point)
        return NULL;
    g_autofree char *problem = space_format_point(space, point, space->n_problem);
    g_autofree char *whole = space_format_point(space, point, space->n_parameters);
    const char *rest = whole + strlen(problem);
    return g_strdup(rest + (*rest == ','));
}

static void print_finding(Printer *printer, const Space *space, const char *response,
                          const Finding *finding, bool best)
{
    for (size_t p = 0; p < space->n_problem; p++)
        printer_value(printer, finding->problem ? finding->problem[p] : NAN);
    printer_text(printer, response);
    printer_text(printer, best ? "best" : "mean");
    print_change(printer, best ? &finding->best : &finding->mean);
    printer_value(printer, best ? NAN : (double)finding->points);
    printer_value(printer, best ? NAN : (double)finding->broken);
    printer_value(printer, best ? NAN : (double)finding->mended);
    printer_text(printer, best ? winner_names[finding->winner] : NULL);
    printer_number(printer, best ? finding->loss : NAN);
    for (int side = 0; side < SIDES; side++) {
        g_autofree char *winner = format_configuration(space, best ? finding->winners[side] : NULL);
        printer_text(printer, winner);
    }
}

/* A column that a parameter's name already heads gets a trailing underscore. */
static Printer *start_printer(Format format, const Space *space)
{
    static const char *const summary[] = {
        "response", "of",     "value_a", "value_b", "change", "lower",    "upper",    "verdict",
        "points",   "broken", "mended",  "winner",  "loss",   "winner_a", "winner_b", NULL};
    static const char *const each[] = {"response", "value_a", "value_b", "change", "lower",
                                       "upper",    "verdict", "runs_a",  "runs_b", NULL};
    size_t count = given.each ? space->n_parameters : space->n_problem;
    Printer *printer = printer_new(stdout, format);
    for (size_t p = 0; p < count; p++)
        printer_column(printer, space->names[p]);
    for (const char *const *name = given.each ? each : summary; *name; name++) {
        g_autofree char *own =
            g_strconcat(*name, (size_t)space_find(space, *name) < count ? "_" : "", NULL);
        printer_column(printer, own);
    }
    return printer;
}

static void print_comparison(Printer *printer, const char *response, const Comparison *comparison)
{
    const Pairs *pairs = comparison->pairs;
    for (size_t i = 0; !given.each && i < 2 * comparison->count; i++)
        print_finding(printer, pairs->space, response, &comparison->findings[i / 2], i % 2);
    for (size_t i = 0; given.each && i < pairs->count; i++) {
        const Pair *pair = &pairs->pairs[i];
        Change change = comparison_of_pair(comparison, pair);
        printer_values(printer, pair->point, pairs->points->width);
        printer_text(printer, response);
        print_change(printer, &change);
        printer_value(printer, (double)pair->runs[SIDE_A]);
        printer_value(printer, (double)pair->runs[SIDE_B]);
    }
}

static char *describe_change(const Change *change)
{
    if (isnan(change->lower))
        return g_strdup_printf("%+.3g%%, with no repeated run to judge that by", change->percent);
    return g_strdup_printf("%+.3g%% (95%% confidence interval %+.3g%% to %+.3g%%): %s",
                           change->percent, change->lower, change->upper,
                           verdict_names[change->verdict]);
}

static void announce_winners(const Comparison *comparison)
{
    const Finding *all = comparison->findings;
    const Space *space = comparison->pairs->space;
    g_autofree char *old = format_configuration(space, all->winners[SIDE_A]);
    g_autofree char *new = format_configuration(space, all->winners[SIDE_B]);
    if (comparison->count > 1 && !space->aggregate) {
        size_t counts[WINNER_CHANGES + 1] = {0};
        for (size_t i = 1; i < comparison->count; i++)
            counts[all[i].winner]++;
        notice("the winner changes in %zu of %zu problems, and perhaps in %zu more",
               counts[WINNER_CHANGES], comparison->count - 1, counts[WINNER_UNSURE]);
    } else if (old && all->winner == WINNER_STAYS) {
        notice("the winner among them stays %s", old);
    } else if (old && new) {
        notice(all->winner == WINNER_CHANGES ? "the winner among them changes from %s to %s"
                                             : "%s gives way to %s, but noise could explain that",
               old, new);
    }
}

static void announce(const Side sides[SIDES], const char *response, const Comparison *comparison)
{
    const Finding *all = comparison->findings;
    const size_t *unpaired = comparison->pairs->unpaired;
    g_autofree char *mean = describe_change(&all->mean);
    g_autofree char *best = describe_change(&all->best);
    if (all->points)
        notice("from %s to %s, the mean %s of %zu common point%s changes by %s", sides[SIDE_A].name,
               sides[SIDE_B].name, response, all->points, all->points == 1 ? "" : "s", mean);
    if (all->points > 1 && !isnan(all->best.percent))
        notice("the best changes by %s", best);
    announce_winners(comparison);
    if (unpaired[SIDE_A] || unpaired[SIDE_B])
        notice("points left out, since only one side measured them: %zu of A, %zu of B",
               unpaired[SIDE_A], unpaired[SIDE_B]);
}

/* A loss past the tolerance that nothing can confirm or refute must not pass for a success. */
static bool check_change(const Comparison *comparison, const char *response, const char *kind,
                         const Finding *finding, const Change *change, GError **error)
{
    const Pairs *pairs = comparison->pairs;
    double loss = pairs->maximize ? -change->percent : change->percent;
    if (change->verdict != VERDICT_WORSE && !(isnan(change->lower) && loss > comparison->tolerance))
        return true;
    g_autofree char *problem = space_format_point(pairs->space, finding->problem,
                                                  finding->problem ? pairs->space->n_problem : 0);
    const char *at = *problem ? " at " : "";
    if (isnan(loss))
        return error_fail(error, "regression: no point of B meets the limits%s%s", at, problem);
    return error_fail(error, "%s: the %s %s%s%s is %.1f%% worse, past the tolerance of %g%%",
                      change->verdict == VERDICT_WORSE
                          ? "regression"
                          : "perhaps a regression; repeat some runs to tell",
                      kind, response, at, problem, loss, comparison->tolerance);
}

static bool check_regression(const Comparison *comparison, const char *response, GError **error)
{
    const Pairs *pairs = comparison->pairs;
    for (const Pair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++)
        if (!pair->runs[SIDE_B]) {
            g_autofree char *point =
                space_format_point(pairs->space, pair->point, pairs->points->width);
            return error_fail(error,
                              "regression: points that work in A fail in B (%zu), such as %s",
                              comparison->findings->broken, point);
        }
    for (size_t i = 0; i < comparison->count; i++) {
        const Finding *finding = &comparison->findings[i];
        if (!check_change(comparison, response, "mean", finding, &finding->mean, error) ||
            !check_change(comparison, response, "best", finding, &finding->best, error))
            return false;
    }
    return true;
}

static bool run(const Invocation *invocation, GError **error)
{
    if (given.maximize && !given.response)
        return error_usage(error, "--maximize goes with --response");
    double tolerance = DEFAULT_TOLERANCE;
    g_auto(Source) a = {0};
    g_auto(Source) b = {0};
    if (!read_tolerance(&tolerance, error) || !open_sources(invocation->arguments, &a, &b, error))
        return false;
    const Space *space = study_space(a.study);
    const Side sides[] = {{a.name, space, a.runs}, {b.name, study_space(b.study), b.runs}};
    const Criterion *criteria =
        given.response ? &(Criterion){given.response, given.maximize} : space->objectives;
    size_t count = given.response ? 1 : space->n_objectives;

    g_autoptr(GPtrArray) comparisons =
        g_ptr_array_new_with_free_func((GDestroyNotify)comparison_free);
    for (size_t i = 0; i < count; i++) {
        Criterion criterion = criteria[i];
        Pairs *pairs = settle_direction(sides, &criterion, error)
                           ? pairs_new(sides, criterion.text, criterion.maximize, error)
                           : NULL;
        if (!pairs)
            return false;
        g_ptr_array_add(comparisons, comparison_new(pairs, tolerance));
    }
    Printer *printer = start_printer(invocation->format, space);
    for (size_t i = 0; i < count; i++)
        print_comparison(printer, criteria[i].text, comparisons->pdata[i]);
    printer_finish(printer);
    fflush(stdout);
    for (size_t i = 0; i < count; i++)
        announce(sides, criteria[i].text, comparisons->pdata[i]);
    for (size_t i = 0; i < count; i++)
        if (!check_regression(comparisons->pdata[i], criteria[i].text, error))
            return false;
    return true;
}

const Command command_compare = {
    .name = "compare",
    .arguments = "A [B]",
    .summary = "Say whether B is better than A, and fail if it is worse.",
    .example = "gpudse compare gcc12.db gcc13.db --tolerance=5",
    .options = options,
    .takes = TAKES_FORMAT,
    .run = run,
};
