#include "report/answer.h"

#include "analysis/explanation.h"
#include "optimise/table/aggregate.h"
#include "report/html.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { LEADERS_SHOWN = 5 };

/* A model that leaves more of the variance than this explains nothing. */
static const double UNEXPLAINED = 0.9;

/* A smaller factor would be printed as 1. */
static const double LEAST_GAIN = 1.005;

static void write_point(const Findings *findings, GString *html, const Value *point, size_t first)
{
    const Space *space = findings->space;
    g_string_append(html, "<code>");
    for (size_t i = first; i < space->n_parameters; i++)
        html_append(html, "%s%s=%s", i > first ? ", " : "", space->names[i], VALUE_STR(point[i]));
    g_string_append(html, "</code>");
}

static void write_gain(const Findings *findings, GString *html, double best, double usual)
{
    if (best > 0 && usual > 0)
        html_append(html, "%.3g times better",
                    findings->space->maximize ? best / usual : usual / best);
    else
        html_append(html, "better by %.4g", fabs(best - usual));
}

/* The values come before the parameters, which may not all fit on the page. */
static void begin_table(const Findings *findings, GString *html, const char *remark)
{
    html_append(html, "<div class=\"wide\"><table><tr><th>%s</th><th>95%% interval</th><th>%s</th>",
                findings->objective, remark);
    for (size_t i = 0; i < findings->space->n_parameters; i++)
        html_append(html, "<th>%s</th>", findings->space->names[i]);
    g_string_append(html, "</tr>\n");
}

static void write_row(const Findings *findings, GString *html, const Value *point, Prediction value,
                      const char *remark)
{
    html_append(html, "<tr><td>%.4g</td><td>", value.predicted);
    if (value.lower < value.upper)
        html_append(html, "%.4g to %.4g", value.lower, value.upper);
    html_append(html, "</td><td>%s</td>", remark);
    for (size_t i = 0; i < findings->space->n_parameters; i++)
        html_append(html, "<td>%s</td>", VALUE_STR(point[i]));
    g_string_append(html, "</tr>\n");
}

/* Say how good the model is. Returns whether it was tested and explains nothing. */
static bool write_accuracy(Findings *findings, GString *html)
{
    const Runs *runs = findings->runs;
    const double *held_out = findings_held_out(findings);
    if (!held_out) {
        html_append(html, "<p>There is no model: %s.</p>\n", findings->no_surrogate->message);
        return false;
    }
    Misses misses = misses_measure(held_out, runs->objective, runs->count);
    if (isnan(misses.rms))
        return false;
    bool relative = !isnan(misses.percent);
    html_append(html,
                "<p>On runs that it had not seen, the model is off by %.3g%s on average.</p>\n",
                relative ? misses.percent : misses.rms, relative ? "%" : "");

    g_autofree double *measured = g_new(double, runs->count);
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        if (runs->status[i] == RUN_OK)
            measured[count++] = runs->objective[i];
    return misses.rms * misses.rms >=
           UNEXPLAINED * gsl_stats_tss(measured, 1, count) / (double)count;
}

static void write_certainty(Findings *findings, GString *html)
{
    const Ranking *ranking = findings->ranking;
    bool unexplained = write_accuracy(findings, html);
    size_t ties = ranking_ties(ranking, 0);
    g_string_append(html, "<p>");
    if (isnan(ranking->noise))
        g_string_append(html, "No point has run twice, so the noise is unknown. ");
    else
        html_append(html, "Runs of one point vary by %.2g%s. ",
                    ranking->noise * (ranking->relative ? 100 : 1), ranking->relative ? "%" : "");
    if (ties > 1)
        html_append(html, "<b>The leaders cannot be told apart:</b> %zu points tie.", ties);
    else if (isnan(ranking->noise) && unexplained)
        g_string_append(html, "The parameters explain none of the differences between runs, so "
                              "<b>the leaders cannot be told apart</b> from noise.");
    else if (!isnan(ranking->noise) && ranking->count > 1)
        g_string_append(html, "Its lead over the next point is more than noise.");
    g_string_append(html, "</p>\n");
}

static void write_best_point(Findings *findings, GString *html)
{
    const Ranking *ranking = findings->ranking;
    const Standing *leader = ranking->standings;
    g_string_append(html, "<div class=\"answer\"><p>The best point measured is ");
    write_point(findings, html, leader->point, 0);
    html_append(html, "</p>\n<p>Its %s is <b>%.4g</b>", findings->objective, leader->median);
    if (ranking->count > 2) {
        g_string_append(html, ", which is <b>");
        write_gain(findings, html, leader->median, ranking->standings[ranking->count / 2].median);
        html_append(html, "</b> than the median of the %zu points that succeeded", ranking->count);
    }
    g_string_append(html, ".</p>\n");
    write_certainty(findings, html);

    const ParameterTable *table = findings_table(findings);
    if (table && !table->measured[0]) {
        html_append(html, "<p>The model expects %.4g of a point not yet measured: ",
                    table->predictions[0].predicted);
        write_point(findings, html, points_row(table->points, 0), 0);
        g_string_append(html, "</p>\n");
    }
    g_string_append(html, "</div>\n<h2>Leaders</h2>\n");
    begin_table(findings, html, "runs");
    for (size_t i = 0; i < MIN(ranking->count, LEADERS_SHOWN); i++) {
        const Standing *s = &ranking->standings[i];
        g_autofree char *runs = g_strdup_printf("%s%zu", i && s->tied ? "tied; " : "", s->runs);
        write_row(findings, html, s->point, (Prediction){s->median, s->lower, s->upper}, runs);
    }
    g_string_append(html, "</table></div>\n");
}

/* The geometric mean of the predictions for POINTS; not finite unless all are positive. */
static double predicted_mean(const Surrogate *surrogate, const Points *points)
{
    g_autofree double *values = g_new(double, points->count);
    surrogate_mean(surrogate, points, values);
    double sum = 0;
    for (size_t i = 0; i < points->count; i++)
        sum += log(values[i]);
    return exp(sum / (double)points->count);
}

static void write_table_gain(const Findings *findings, const ParameterTable *table, GString *html)
{
    TableGain gain = table->gain;
    if (!isfinite(gain.factor))
        return;
    if (gain.factor >= LEAST_GAIN)
        html_append(html, "<p>It is expected to be <b>%.3g times better</b>", gain.factor);
    else
        g_string_append(html, "<p>It is expected to be <b>no better</b>");
    html_append(html,
                " (by the geometric mean over %zu problems) than using its commonest "
                "configuration throughout: ",
                gain.problems);
    write_point(findings, html, points_row(table->points, gain.row), findings->space->n_problem);
    g_string_append(html, "</p>\n");
}

/* The gain of one point for all problems over a point drawn at random. */
static void write_aggregate(Findings *findings, const ParameterTable *table, GString *html)
{
    enum { DRAWN = 2000 };
    html_append(html, "<p>The best point over all problems, by %s mean, is ",
                findings->ranking->relative ? "geometric" : "arithmetic");
    write_point(findings, html, points_row(table->points, 0), findings->space->n_problem);
    g_string_append(html, "</p>\n");
    g_autoptr(Observations) observations = observations_new(findings->space, findings->runs);
    size_t ties = aggregate_ties(observations);
    if (ties > 1)
        html_append(html, "<p><b>The leaders cannot be told apart:</b> %zu points tie.</p>\n",
                    ties);
    if (!findings_surrogate(findings))
        return;
    g_autoptr(gsl_rng) rng = random_new(findings->seed, 0);
    g_autoptr(Points) drawn = space_draw(findings->space, NULL, DRAWN, NULL, rng);
    double best = predicted_mean(findings->surrogate, table->points);
    double usual = predicted_mean(findings->surrogate, drawn);
    if (!(best > 0 && usual > 0))
        return;
    g_string_append(html, "<p>The model puts it at <b>");
    write_gain(findings, html, best, usual);
    g_string_append(html, "</b> than the average valid point.</p>\n");
}

static void write_table(Findings *findings, const ParameterTable *table, GString *html)
{
    size_t count = table->points->count, measured = 0;
    for (size_t i = 0; i < count; i++)
        measured += table->measured[i];
    g_string_append(html, "<div class=\"answer\">");
    if (findings->space->aggregate) {
        write_aggregate(findings, table, html);
    } else {
        html_append(html,
                    "<p>The table has the best point for <b>%zu problems</b>: %zu measured, "
                    "%zu predicted.</p>\n",
                    count, measured, count - measured);
        write_table_gain(findings, table, html);
    }
    write_accuracy(findings, html);

    size_t shown = MIN(count, PROBLEMS_SHOWN);
    html_append(html,
                "</div>\n<h2>The table</h2>\n<p class=\"aside\">%zu of its %zu rows; "
                "'gpudse predict' prints them all.</p>\n",
                shown, count);
    begin_table(findings, html, "source");
    for (size_t i = 0; i < shown; i++) {
        size_t row = i * (count - 1) / MAX(shown - 1, 1);
        write_row(findings, html, points_row(table->points, row), table->predictions[row],
                  table->measured[row] ? "measured" : "predicted");
    }
    g_string_append(html, "</table></div>\n");
}

void answer_write(Findings *findings, GString *html)
{
    const Runs *runs = findings->runs;
    html_append(html, "<p class=\"aside\">%zu runs, %zu of them failed; revision %d.", runs->count,
                runs->count - findings->by_status[RUN_OK], study_revision(findings->study));
    if (runs->left_out)
        html_append(html, " %zu earlier runs are left out.", runs->left_out);
    g_string_append(html, "</p>\n");

    if (!findings->ranking->count) {
        g_string_append(html, "<div class=\"answer\"><p>No point has succeeded.</p></div>\n");
        return;
    }
    g_autoptr(Points) only_problem = space_problems(findings->space, 1);
    if (only_problem)
        write_best_point(findings, html);
    else if (findings_table(findings))
        write_table(findings, findings->table, html);
    else
        html_append(html, "<div class=\"answer\"><p>There is no table: %s.</p></div>\n",
                    findings->no_table ? findings->no_table->message
                                       : "no problem has a usable point");
}
