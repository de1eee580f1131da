#include "report/answer.h"

#include "analysis/explanation.h"
#include "analysis/verdict.h"
#include "optimise/confirm.h"
#include "optimise/table/aggregate.h"
#include "optimise/table/columns.h"
#include "optimise/table/gain.h"
#include "report/html.h"
#include "report/listing.h"
#include "report/prospects.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { STRONGEST_NAMED = 3 };

/* A model that leaves more of the variance than this explains nothing. */
static const double UNEXPLAINED = 0.9;

/* A smaller factor would be printed as 1. */
static const double LEAST_GAIN = 1.005;

static void write_configuration(const Space *space, GString *html, const Value *point, size_t first)
{
    g_string_append(html, "<b>");
    listing_point(space, html, point, first, space->n_parameters);
    g_string_append(html, "</b></p>\n");
}

static void write_value(const Space *space, GString *html, const char *name, double value)
{
    const char *unit = space_unit(space, name);
    html_append(html, "<b>%s%s%s</b>", FIGURE(value), unit ? " " : "", unit ? unit : "");
}

static void write_gain(const Space *space, const TableGain *gain, GString *html)
{
    g_autofree char *sentence = gain_describe(gain, space);
    if (sentence)
        html_append(html, "<p><b>Gain:</b> %s.</p>\n", sentence);
}

static void write_unmet(const Space *space, GString *html)
{
    g_autofree char *limits = g_strjoinv(" and ", space->limits);
    html_append(html, "<p><b>No point meets the limit %s.</b></p>\n", limits);
}

/* ---- How sure it is ---- */

static bool explains_nothing(const Runs *runs, Misses misses)
{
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
    const Runs *runs = findings->runs;
    const double *held_out = findings_held_out(findings);
    Misses misses =
        held_out ? misses_measure(held_out, runs->objective, runs->count) : (Misses){NAN, NAN};
    bool exact = findings->space->deterministic && !findings->space->recorded;
    g_autofree char *noise = exact ? g_strdup("runs are declared deterministic")
                                   : confirm_describe(findings->space, runs);
    html_append(html, "<p><b>Certainty:</b> %s.", noise);
    if (!held_out)
        html_append(html, " There is no model: %s.", findings->no_surrogate->message);
    else if (!isnan(misses.percent))
        html_append(html, " On runs that it had not seen, the model is off by %.1f%% on average.",
                    misses.percent);
    else if (!isnan(misses.rms))
        html_append(html, " On runs that it had not seen, the model is off by about %.3g.",
                    misses.rms);
    if (!exact && isnan(findings->ranking->noise) && explains_nothing(runs, misses))
        g_string_append(html, " The parameters explain none of the differences between runs, so "
                              "<b>the leaders cannot be told apart</b> from noise.");
    g_string_append(html, "</p>\n");
}

static void write_strongest(Findings *findings, GString *html)
{
    const Effects *effects = findings_effects(findings);
    if (!effects)
        return;
    g_autoptr(GPtrArray) mains = verdict_ranking(effects);
    size_t named = 0;
    html_append(html, "<p><b>What matters most to %s:</b> ", findings->objective);
    for (size_t i = 0; i < mains->len && named < STRONGEST_NAMED; i++) {
        const Effect *effect = mains->pdata[i];
        if (!effect_is_significant(effect) || effect->parameters[0] < findings->space->n_problem)
            continue;
        g_autofree char *share = verdict_share(effect->share);
        html_append(html, "%s<code>%s</code> (%s%s)", named ? ", " : "", effect->name, share,
                    named ? "" : " of the variance");
        named++;
    }
    g_string_append(html, named ? ".</p>\n" : "the runs cannot tell.</p>\n");
}

/* ---- The kinds of answer ---- */

static void write_best_point(Findings *findings, GString *html)
{
    const Space *space = findings->space;
    const Standing *leader = findings->ranking->standings;
    if (leader->excess > 0)
        write_unmet(space, html);
    g_string_append(html,
                    leader->excess > 0 ? "<p>The nearest is " : "<p>The best point measured is ");
    write_configuration(space, html, leader->point, 0);
    html_append(html, "<p>Its %s is ", findings->objective);
    write_value(space, html, findings->objective, leader->median);
    if (leader->counted > 1)
        html_append(html, ", the median of %zu runs", leader->counted);
    if (leader->lower < leader->upper)
        html_append(html, " (95%% confidence interval of its true median: %s to %s)",
                    FIGURE(leader->lower), FIGURE(leader->upper));
    g_string_append(html, ".</p>\n");

    g_autoptr(Points) point = points_new(space->n_parameters);
    points_append(point, leader->point);
    ParameterTable alone = {point, &(Prediction){leader->median, NAN, NAN}, &(bool){true},
                            .whole = true};
    g_autoptr(Observations) observations = observations_new(space, findings->runs);
    TableGain gain = table_gain(&alone, observations, findings_surrogate(findings), false);
    if (!(leader->excess > 0))
        write_gain(space, &gain, html);
}

/* The model's own favourite, if it has not been measured. */
static void write_suggestion(Findings *findings, GString *html)
{
    const ParameterTable *table = findings_table(findings);
    if (!table || table->measured[0] || table->unmet)
        return;
    Prediction figure = table->predictions[0];
    html_append(html, "<p>Worth a run: the model expects %s", FIGURE(figure.predicted));
    if (figure.lower < figure.upper)
        html_append(html, " (95%% interval for one run: %s to %s)", FIGURE(figure.lower),
                    FIGURE(figure.upper));
    g_string_append(html, " of ");
    listing_point(findings->space, html, table->points->values, 0, findings->space->n_parameters);
    g_string_append(html, "</p>\n");
}

static void write_table(const Findings *findings, const ParameterTable *table, GString *html)
{
    size_t count = table->points->count, measured = 0;
    for (size_t i = 0; i < count; i++)
        measured += table->measured[i];
    html_append(html,
                "<p>The table has the best point for <b>%zu problems</b>: %zu measured, %zu "
                "predicted.</p>\n",
                count, measured, count - measured);
    TableGain gain = table->gain;
    if (!isfinite(gain.factor))
        return;
    if (gain.factor >= LEAST_GAIN)
        html_append(html, "<p>It is expected to be <b>%.3g times better</b>", gain.factor);
    else
        g_string_append(html, "<p>It is expected to be <b>no better</b>");
    html_append(html,
                " (by the geometric mean over %zu problems) than using its commonest configuration "
                "throughout: ",
                gain.problems);
    listing_point(findings->space, html, points_row(table->points, gain.row),
                  findings->space->n_problem, findings->space->n_parameters);
    g_string_append(html, "</p>\n");
}

/* The first objective and the others, and for an aggregate then their aggregates. */
static MetricColumns columns_of(const Findings *findings, const ParameterTable *table)
{
    MetricColumns columns = metric_columns(findings->study, findings->runs, table->points,
                                           table->predictions, table->measured, findings->seed);
    if (findings->space->aggregate)
        metric_columns_aggregate(&columns, findings->space, table->points);
    return columns;
}

static const double *objective_column(const Space *space, const MetricColumns *columns, size_t j)
{
    return columns->values
        ->pdata[space->aggregate ? columns->values->len - space->n_objectives + j : j];
}

static void write_aggregate(const Findings *findings, const ParameterTable *table, GString *html)
{
    const Space *space = findings->space;
    g_auto(MetricColumns) columns = columns_of(findings, table);
    g_string_append(html, "<p>The best point for all problems is ");
    write_configuration(space, html, table->points->values, space->n_problem);
    size_t predicted = 0;
    for (size_t i = 0; i < table->points->count; i++)
        predicted += !table->measured[i];
    html_append(html, "<p>The %s of its %s is ",
                aggregate_name(aggregate_for(space, findings->ranking->relative)),
                findings->objective);
    write_value(space, html, findings->objective, objective_column(space, &columns, 0)[0]);
    if (predicted)
        html_append(html, ", with %zu of the %zu problems predicted", predicted,
                    table->points->count);
    g_string_append(html, ".</p>\n");
}

static void write_front(const Findings *findings, const ParameterTable *table, GString *html)
{
    const Space *space = findings->space;
    size_t skipped = space->aggregate ? space->n_problem : 0, predicted = 0;
    g_autoptr(Points) distinct = points_new(space->n_parameters - skipped);
    for (size_t i = 0; i < table->points->count; i++) {
        points_add(distinct, points_row(table->points, i) + skipped);
        predicted += !table->measured[i];
    }
    bool one = findings->one_problem || space->aggregate;
    html_append(
        html,
        "<p>The Pareto front%s <b>%zu point%s</b> that no other beats on every objective%s.</p>\n",
        one ? " has" : "s of the problems have", distinct->count, distinct->count == 1 ? "" : "s",
        predicted ? "; some figures are predicted" : "");
    g_auto(MetricColumns) columns = columns_of(findings, table);
    for (size_t j = 0; one && j < space->n_objectives; j++) {
        const double *values = objective_column(space, &columns, j);
        size_t best = (space->objectives[j].maximize ? gsl_stats_max_index : gsl_stats_min_index)(
            values, 1, table->points->count);
        html_append(html, "<p>Its best %s%s%s is ",
                    space->aggregate ? aggregate_name(space->aggregate) : "",
                    space->aggregate ? " of " : "", space->objectives[j].text);
        write_value(space, html, space->objectives[j].text, values[best]);
        g_string_append(html, table->measured[best] ? ", at " : " (predicted), at ");
        listing_point(space, html, points_row(table->points, best), skipped, space->n_parameters);
        g_string_append(html, "</p>\n");
    }
}

static void write_rows(Findings *findings, const ParameterTable *table, GString *html)
{
    const Space *space = findings->space;
    if (!table) {
        html_append(html, "<p>There is no table: %s.</p>\n",
                    findings->no_table ? findings->no_table->message
                                       : "no problem has a usable point");
        return;
    }
    if (table->unmet) {
        write_unmet(space, html);
        return;
    }
    (space->n_objectives > 1 ? write_front
     : space->aggregate      ? write_aggregate
                             : write_table)(findings, table, html);
    write_gain(space, &table->gain, html);
    for (size_t i = 0; i < table->notes->len; i++)
        html_append(html, "<p><b>Note:</b> %s.</p>\n", (char *)table->notes->pdata[i]);
}

void answer_write(Findings *findings, GString *html)
{
    if (!findings->ranking->count) {
        g_string_append(html, "<div class=\"answer\"><p>No point has succeeded.</p></div>\n");
        return;
    }
    bool single = findings->one_problem && findings->space->n_objectives == 1;
    const ParameterTable *table = findings_table(findings);
    bool screening = findings_effects(findings) && findings->effects->two_level;
    g_string_append(html, "<div class=\"answer\">");
    if (screening)
        write_strongest(findings, html);
    if (single)
        write_best_point(findings, html);
    else
        write_rows(findings, table, html);
    prospects_write(findings, html);
    if (single)
        write_suggestion(findings, html);
    write_certainty(findings, html);
    if (!screening)
        write_strongest(findings, html);
    g_string_append(html, "</div>\n");

    if (single)
        listing_leaders(findings, html);
    else if (table)
        listing_rows(findings, table, html);
}
