/* usage: search-trial RECORDING FIRST_SEED SEEDS RUNS [SETTING=VALUE]...
 *
 * Replays the search on a recording inside one process, which is many times quicker than a tune
 * command for each seed. It prints a line for each seed: the share reached after 25, 50, 100, ...
 * RUNS. That is the share of the optimum's speed or, with two responses, of the true front's
 * hypervolume, in logarithms, up to a corner a tenth beyond the front. Responses are minimised.
 *
 * The settings are the fields of SearchMethod, and
 *   response=A,B  the columns
 *   width=N       points chosen at a time
 *   from=FILE     a table of runs that guides the search
 *   random=1      random points in place of the search */
#include "dataset/narrow.h"
#include "formats/recording.h"
#include "optimise/strategy.h"
#include "optimise/strategy_best.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_MARK = 25 };

typedef struct {
    SearchMethod method;
    Columns columns;
    size_t width;
    const char *from;
    bool random;
} Settings;

static void *or_exit(void *result, GError *const *error)
{
    if (!result) {
        g_printerr("search-trial: %s\n", (*error)->message);
        exit(1);
    }
    return result;
}

static bool set(Settings *settings, char *word)
{
    char *value = strchr(word, '=');
    if (!value++)
        return false;
    double number = g_ascii_strtod(value, NULL);
    if (g_str_has_prefix(word, "warps="))
        settings->method.warps = (unsigned)number;
    else if (g_str_has_prefix(word, "gain="))
        settings->method.gain = number;
    else if (g_str_has_prefix(word, "products="))
        settings->method.products = number != 0;
    else if (g_str_has_prefix(word, "ridge="))
        settings->method.ridge = number != 0;
    else if (g_str_has_prefix(word, "boundary="))
        settings->method.boundary = number;
    else if (g_str_has_prefix(word, "response="))
        settings->columns.response = value;
    else if (g_str_has_prefix(word, "width="))
        settings->width = (size_t)number;
    else if (g_str_has_prefix(word, "from="))
        settings->from = value;
    else if (g_str_has_prefix(word, "random="))
        settings->random = number != 0;
    else
        return false;
    return true;
}

/* The space that replays PATH, and in *ALL its rows. */
static Space *load(const char *path, const Columns *columns, Runs **all)
{
    GError *error = NULL;
    Space *space = or_exit(space_load(path, columns, &error), &error);
    g_autoptr(Recording) recording = or_exit(recording_of_space(space, &error), &error);
    *all = narrow_runs_new(space);
    for (size_t i = 0; i < recording->points->count; i++) {
        const Value *point = points_row(recording->points, i);
        const double *values = points_row(recording->values, i);
        if (recording->status[i] == RUN_OK)
            narrow_runs_add_outcome(*all, point, values, values);
        else
            narrow_runs_add(*all, point, recording->status[i], NAN);
    }
    return space;
}

/* The logarithms of the two objectives on the front of the first COUNT RUNS, left to right. */
static Points *front_of(const Runs *runs, size_t count)
{
    g_autoptr(Points) logs = points_new(2);
    for (size_t i = 0; i < count; i++)
        if (runs->status[i] == RUN_OK)
            points_append(
                logs, (Value[]){log(runs_objective(runs, i, 0)), log(runs_objective(runs, i, 1))});
    points_sort(logs, 0);
    Points *front = points_new(2);
    for (size_t i = 0; i < logs->count; i++)
        if (!i || points_row(logs, i)[1] < points_row(front, front->count - 1)[1])
            points_append(front, points_row(logs, i));
    return front;
}

/* The best speed of the first COUNT RUNS or, given the TRUE front, their hypervolume. */
static double merit(const Runs *runs, size_t count, const Points *truth)
{
    double merit = 0;
    if (!truth) {
        for (size_t i = 0; i < count; i++)
            merit = fmax(merit, 1 / runs->objective[i]);
        return merit;
    }
    const Value *left = truth->values, *low = points_row(truth, truth->count - 1);
    double right = low[0] + 0.1 * (low[0] - left[0]), top = left[1] + 0.1 * (left[1] - low[1]);
    g_autoptr(Points) front = front_of(runs, count);
    for (size_t i = 0; i < front->count; i++) {
        const Value *at = points_row(front, i);
        merit += fmax(right - at[0], 0) * fmax(top - at[1], 0);
        top = fmin(top, at[1]);
    }
    return merit;
}

/* Search until the budget is spent, or the speed BEST is reached. */
static Runs *search(SearchContext context, const Settings *settings, const Runs *all, double best)
{
    Runs *runs = narrow_runs_new(context.space);
    context.runs = runs;
    context.taken = runs->points;
    void *state = strategy_best_open(settings->method);
    g_autoptr(gsl_rng) rng = random_new(context.seed, 0);
    for (bool more = true; more;) {
        g_autoptr(Points) batch = settings->random
                                      ? space_draw(context.space, NULL, context.budget, NULL, rng)
                                      : strategy_best.propose(state, &context, NULL);
        for (size_t i = 0; i < batch->count; i++)
            narrow_runs_copy(runs, all, points_find(all->points, points_row(batch, i)));
        more =
            batch->count && runs->count < context.budget && merit(runs, runs->count, NULL) < best;
    }
    strategy_best.close(state);
    return runs;
}

int main(int argc, char **argv)
{
    Settings settings = {.method = SEARCH_METHOD};
    bool usable = argc >= 5;
    for (int i = 5; i < argc; i++)
        usable &= set(&settings, argv[i]);
    if (!usable) {
        g_printerr("usage: search-trial RECORDING FIRST_SEED SEEDS RUNS [SETTING=VALUE]...\n");
        return 2;
    }
    g_autoptr(Runs) all = NULL, earlier = NULL;
    g_autoptr(Space) space = load(argv[1], &settings.columns, &all);
    g_autoptr(Space) theirs =
        settings.from ? load(settings.from, &settings.columns, &earlier) : NULL;
    g_autoptr(Points) truth = space->n_objectives > 1 ? front_of(all, all->count) : NULL;
    double best = merit(all, all->count, truth);
    SearchContext context = {.space = space,
                             .prior_space = theirs,
                             .prior_runs = earlier,
                             .budget = strtoul(argv[4], NULL, 10),
                             .width = settings.width,
                             .seed = strtoul(argv[2], NULL, 10)};
    for (size_t seeds = strtoul(argv[3], NULL, 10); seeds--; context.seed++) {
        g_autoptr(Runs) runs = search(context, &settings, all, truth ? INFINITY : best);
        for (size_t mark = FIRST_MARK; mark <= context.budget; mark *= 2)
            printf("%.4f%c", merit(runs, MIN(mark, runs->count), truth) / best,
                   2 * mark <= context.budget ? ' ' : '\n');
    }
    return 0;
}
