/* The Pareto front, for each pair of objectives. */
#include "dataset/pareto.h"
#include "report/plot.h"

#include <gsl/gsl_sort_double.h>

enum { MOST_PANELS = 6 };

/* What a measured point is, for one pair of objectives. */
typedef enum { KIND_PAIR, KIND_FRONT, KIND_BEATEN, KIND_BROKEN, KINDS } FrontKind;

static const struct {
    const char *name, *title, *style;
} kinds[KINDS] = {
    {"front", "front of this pair", "linespoints lt 2 pt 7 ps 0.7"},
    {"other_front", "front of all", "points lt 3 pt 9 ps 0.8"},
    {"dominated", "others", "points ls 1"},
    {"breaks_limit", "breaks a limit", "points lc 'gray40' pt 2 ps 0.7"},
};

static void label_axis(const Findings *findings, Sketch *sketch, const char *axis, size_t objective,
                       const double *values, size_t count)
{
    const Space *space = findings->space;
    g_autofree char *name = findings_label(space, space->objectives[objective].text);
    g_autofree char *label = g_strdup_printf(
        "%s; %s is better", name, space->objectives[objective].maximize ? "more" : "less");
    sketch_axis(sketch, axis, label, values, count);
}

/* ROW counts the data's rows. */
static void sketch_pair(const Findings *findings, Sketch *sketch, size_t problem, size_t a,
                        size_t b, const bool *front, size_t *row)
{
    const Space *space = findings->space;
    const Ranking *ranking = findings->contest;
    size_t first = ranking->first[problem], count = ranking->first[problem + 1] - first;
    g_autofree bool *own = pareto_front(space, ranking, 1U << a | 1U << b);
    g_autofree double *x = g_new(double, count), *y = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        x[i] = ranking->standings[first + i].objectives[a];
        y[i] = ranking->standings[first + i].objectives[b];
    }
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_index(order, x, 1, count);
    label_axis(findings, sketch, "x", a, x, count);
    label_axis(findings, sketch, "y", b, y, count);
    size_t skipped = space->aggregate ? 0 : space->n_problem;
    g_autofree char *title =
        space_format_point(space, points_row(ranking->problems, problem), skipped);
    sketch_line(sketch, "set title %s", sketch_quote(sketch, "%s", title));

    g_autofree char *pair =
        g_strdup_printf("%s:%s", space->objectives[a].text, space->objectives[b].text);
    /* An aggregate's configurations are held as points of one problem, which is left out. */
    g_autofree char *held = space_format_point(space, points_row(ranking->problems, problem),
                                               space->n_problem - skipped);
    size_t hidden = *held ? strlen(held) + 1 : 0;
    const char *separator = "plot";
    for (size_t kind = KINDS, start = *row; kind-- > 0; start = *row) {
        for (size_t k = 0; k < count; k++) {
            size_t i = order[k], at = first + i;
            FrontKind found = own[at]                             ? KIND_PAIR
                              : front[at]                         ? KIND_FRONT
                              : ranking->standings[at].excess > 0 ? KIND_BROKEN
                                                                  : KIND_BEATEN;
            if (found != kind || (kind >= KIND_BEATEN && k % (count / MOST_MARKS + 1)))
                continue;
            g_autofree char *point =
                space_format_point(space, ranking->standings[at].point, space->n_parameters);
            printer_text(sketch->data, pair);
            printer_values(sketch->data, (double[]){x[i], y[i]}, 2);
            printer_text(sketch->data, kinds[kind].name);
            printer_text(sketch->data, point + MIN(hidden, strlen(point)));
            ++*row;
        }
        if (*row == start)
            continue;
        g_string_append_printf(
            sketch->script, "%s DATA skip 1 every ::%zu::%zu using 2:3 with %s title '%s'",
            separator, start, *row - 1, kinds[kind].style,
            space->n_objectives == 2 && kind == KIND_PAIR ? "the front" : kinds[kind].title);
        separator = ", \\\n ";
    }
    g_string_append_c(sketch->script, '\n');
}

static bool sketch_front(Findings *findings, Sketch *sketch)
{
    const Space *space = findings->space;
    const Ranking *ranking = findings->contest;
    size_t n = space->n_objectives, pairs = n * (n - 1) / 2;
    if (!pairs || !ranking->count)
        return false;
    size_t problems = MIN(ranking->problems->count, MOST_PANELS / pairs), row = 0;
    g_autofree bool *front = pareto_front(space, ranking, ALL_OBJECTIVES);
    sketch_columns(sketch, "pair", "x", "y", "kind", "point", NULL);
    sketch_line(sketch, "set key above maxrows 2 samplen 1");
    sketch_panels(sketch, problems * pairs, 2, 400);
    for (size_t p = 0; p < problems; p++)
        for (size_t a = 0; a < n; a++)
            for (size_t b = a + 1; b < n; b++)
                sketch_pair(findings, sketch, p * ranking->problems->count / problems, a, b, front,
                            &row);
    g_string_append(sketch->caption,
                    space->aggregate
                        ? "Each configuration that has run on every problem, by its aggregates."
                        : "The median of each measured point.");
    g_string_append(sketch->caption,
                    " Along a front, one objective improves only at the other's cost.");
    if (problems < ranking->problems->count)
        g_string_append_printf(sketch->caption, " %zu of the %zu problems are shown.", problems,
                               ranking->problems->count);
    return true;
}

const Plot plot_front = {"front", "Trade-offs", "two objectives or more, and a point that has them",
                         sketch_front};
