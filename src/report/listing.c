#include "report/listing.h"

#include "analysis/verdict.h"
#include "optimise/table/columns.h"
#include "report/html.h"

#include <math.h>

enum { LEADERS_SHOWN = 5, ROWS_SHOWN = 12, PARAMETERS_SHOWN = 20 };

/* Leaves out what is as in LIKE, unless that is NULL. */
static void write_point(const Space *space, GString *html, const Value *point, const Value *like,
                        size_t first, size_t end)
{
    g_string_append(html, "<code>");
    const char *separator = "";
    for (size_t i = first; i < end; i++)
        if (!(like && value_equal(point[i], like[i])) && space_applies(space, point, i)) {
            html_append(html, "%s%s=%s", separator, space->names[i], VALUE_STR(point[i]));
            separator = ", ";
        }
    g_string_append(html, "</code>");
}

void listing_point(const Space *space, GString *html, const Value *point, size_t first, size_t end)
{
    write_point(space, html, point, NULL, first, end);
}

static void write_heading(const Space *space, GString *html, const char *name)
{
    g_autofree char *label = findings_label(space, name);
    html_append(html, "<th class=\"n\">%s</th>", label);
}

/* The other objectives, and what the limits read. */
static bool is_shown(const Space *space, const MetricColumns *columns, size_t c)
{
    return c && (c < space->n_objectives ||
                 (*space->limits &&
                  g_strv_contains((const char *const *)space->metrics, columns->names->pdata[c])));
}

typedef struct {
    Points *points;
    Prediction figures[ROWS_SHOWN];
    bool measured[ROWS_SHOWN];
    GPtrArray *remarks;
    bool one_point;   /* serves them all, and is not shown */
    bool differences; /* from the first point are shown in place of the others */
} Rows;

static Rows rows_new(const Space *space)
{
    return (Rows){points_new(space->n_parameters),
                  .remarks = g_ptr_array_new_with_free_func(g_free)};
}

static void rows_add(Rows *rows, const Value *point, Prediction figure, bool measured, char *remark)
{
    size_t row = points_append(rows->points, point);
    rows->figures[row] = figure;
    rows->measured[row] = measured;
    g_ptr_array_add(rows->remarks, remark);
}

/* Frees ROWS. A point takes one cell, which wraps, so that no width cuts a column off. */
static void write_rows(const Findings *findings, Rows *rows, GString *html)
{
    const Space *space = findings->space;
    size_t first = findings->one_problem ? 0 : space->n_problem;
    g_auto(MetricColumns) columns = metric_columns(findings->study, findings->runs, rows->points,
                                                   rows->figures, rows->measured, findings->seed);
    g_string_append(html, first ? "<div class=\"wide\"><table><tr><th>problem</th>"
                                : "<div class=\"wide\"><table><tr>");
    for (size_t c = 0; c < columns.names->len; c++)
        if (!c || is_shown(space, &columns, c))
            write_heading(space, html, columns.names->pdata[c]);
    html_append(html, "<th>%s</th></tr>\n", rows->one_point ? "source" : "point");
    for (size_t i = 0; i < rows->points->count; i++) {
        const Value *point = points_row(rows->points, i);
        Prediction figure = rows->figures[i];
        g_string_append(html, first ? "<tr><td>" : "<tr>");
        if (first) {
            listing_point(space, html, point, 0, first);
            g_string_append(html, "</td>");
        }
        html_append(html, "<td class=\"n\">%s", FIGURE(figure.predicted));
        if (figure.lower < figure.upper)
            html_append(html, " <small>%s to %s</small>", FIGURE(figure.lower),
                        FIGURE(figure.upper));
        g_string_append(html, "</td>");
        for (size_t c = 0; c < columns.names->len; c++)
            if (is_shown(space, &columns, c))
                html_append(html, "<td class=\"n\">%s</td>",
                            FIGURE(((double *)columns.values->pdata[c])[i]));
        g_string_append(html, "<td>");
        write_point(space, html, point,
                    rows->one_point || (i && rows->differences) ? rows->points->values : NULL,
                    first, space->n_parameters);
        html_append(html, " <small>%s</small></td></tr>\n", (char *)rows->remarks->pdata[i]);
    }
    g_string_append(html, "</table></div>\n");
    points_free(rows->points);
    g_ptr_array_unref(rows->remarks);
}

static bool has_intervals(const Rows *rows)
{
    bool any = false;
    for (size_t i = 0; i < rows->points->count; i++)
        any |= rows->figures[i].lower < rows->figures[i].upper;
    return any;
}

void listing_leaders(const Findings *findings, GString *html)
{
    const Ranking *ranking = findings->ranking;
    Rows rows = rows_new(findings->space);
    rows.differences = true;
    for (size_t i = 0; i < MIN(ranking->count, LEADERS_SHOWN); i++) {
        const Standing *s = &ranking->standings[i];
        const char *remark = s->excess > 0  ? "; breaks a limit"
                             : i && s->tied ? "; ties with the best"
                                            : "";
        rows_add(&rows, s->point, (Prediction){s->median, s->lower, s->upper}, true,
                 g_strdup_printf("%zu run%s%s", s->runs, s->runs == 1 ? "" : "s", remark));
    }
    html_append(html,
                "<h2>Leaders</h2>\n<p class=\"aside\">The median of each point's runs%s. After the "
                "first, a point shows only where it differs.</p>\n",
                has_intervals(&rows) ? ", with a 95% confidence interval of that median" : "");
    write_rows(findings, &rows, html);
}

void listing_rows(const Findings *findings, const ParameterTable *table, GString *html)
{
    size_t count = table->points->count, shown = MIN(count, ROWS_SHOWN);
    Rows rows = rows_new(findings->space);
    rows.one_point =
        findings->space->aggregate && findings->space->n_objectives == 1 && !table->unmet;
    for (size_t i = 0; i < shown; i++) {
        size_t row = i * (count - 1) / MAX(shown - 1, 1);
        rows_add(&rows, points_row(table->points, row), table->predictions[row],
                 table->measured[row], g_strdup(table->measured[row] ? "measured" : "predicted"));
    }
    html_append(html, "<h2>%s</h2>\n<p class=\"aside\">",
                table->unmet                        ? "The nearest"
                : findings->space->n_objectives > 1 ? "The Pareto front"
                : rows.one_point                    ? "That point on each problem"
                                                    : "The table");
    if (shown < count)
        html_append(html, "%zu of its %zu rows; 'gpudse predict' prints them all. ", shown, count);
    if (has_intervals(&rows))
        html_append(html, "The range is a 95%% interval for the %s of one more run.",
                    findings->objective);
    g_string_append(html, "</p>\n");
    write_rows(findings, &rows, html);
}

static void write_effects(const Space *space, const char *objective, const Effects *effects,
                          GString *html)
{
    g_autofree char *label = findings_label(space, objective), *method = verdict_method(effects);
    g_autofree char *pairs = verdict_interactions(space, effects);
    html_append(html,
                "<h2>What changes %s</h2>\n<p class=\"aside\">The difference is between the best "
                "and the worst level, with its 95%% interval. %s</p>\n"
                "<div class=\"wide\"><table><tr><th>parameter</th><th class=\"n\">share of "
                "variance</th><th>best</th><th>worst</th><th>difference</th></tr>\n",
                label, method);
    g_autoptr(GPtrArray) mains = verdict_ranking(effects);
    for (size_t i = 0; i < MIN(mains->len, PARAMETERS_SHOWN); i++) {
        const Effect *effect = mains->pdata[i];
        bool clear = verdict_is_clear(effect);
        g_autofree char *share = verdict_share(effect->share),
                        *size = verdict_size(effects, effect);
        g_autofree char *best = verdict_level(space, effect, effect->best);
        g_autofree char *worst = verdict_level(space, effect, effect->worst);
        html_append(html, "<tr class=\"%s\"><td><code>%s</code></td><td class=\"n\">%s</td>",
                    clear ? "clear" : "aside", effect->name, share);
        if (clear)
            html_append(html, "<td>%s</td><td>%s</td><td>%s</td></tr>\n", best, worst, size);
        else
            html_append(html, "<td colspan=\"3\">%s</td></tr>\n", size);
    }
    g_string_append(html, "</table></div>\n");
    if (mains->len > PARAMETERS_SHOWN)
        html_append(html, "<p class=\"aside\">'gpudse fit --effects' lists the other %u.</p>\n",
                    mains->len - PARAMETERS_SHOWN);
    if (pairs)
        html_append(html, "<p>%s</p>\n", pairs);
}

void listing_effects(Findings *findings, GString *html)
{
    const Space *space = findings->space;
    if (findings_effects(findings))
        write_effects(space, findings->objective, findings->effects, html);
    for (size_t j = 1; j < space->n_objectives && findings->effects->count; j++) {
        Criterion objective = space->objectives[j];
        g_autofree double *values = findings_values(findings, objective.text);
        if (!values)
            continue;
        g_autoptr(Surrogate) surrogate = surrogate_of_response(
            findings->study, findings->runs, objective.text, findings->seed, NULL);
        g_autoptr(EffectsEstimator) estimator =
            effects_estimator_new(space, findings->runs, values, objective.maximize, surrogate);
        g_autoptr(Effects) effects = effects_estimate(estimator, NULL);
        if (effects->count)
            write_effects(space, objective.text, effects, html);
    }
}
