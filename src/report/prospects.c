/* The judgement rests on what the later half of the points added to the earlier. */
#include "report/prospects.h"

#include "dataset/pareto.h"
#include "report/html.h"

#include <math.h>

/* With fewer points for each parameter, a search has hardly begun. */
enum { POINTS_PER_PARAMETER = 5 };

/* A gain, as a difference of costs, and a share of a front, that are worth more runs. */
static const double WORTHWHILE = 0.02, FRESH = 0.25;

/* The distinct points in the order of their first runs; for an aggregate, the configurations. */
static Points *history_of(const Findings *findings)
{
    const Space *space = findings->space;
    size_t skipped = space->aggregate ? space->n_problem : 0;
    Points *history = points_new(space->n_parameters - skipped);
    for (size_t i = 0; i < findings->tried->count; i++)
        points_add(history, points_row(findings->tried, i) + skipped);
    return history;
}

static bool is_late(const Findings *findings, const Points *history, const Standing *standing)
{
    size_t skipped = findings->space->n_parameters - history->width;
    return 2 * points_find(history, standing->point + skipped) >= (ssize_t)history->count;
}

/* The mean over the problems of what the late points took off the best cost; NaN if none had an
 * early point that met the limits. */
static double late_gain(const Findings *findings, const Points *history)
{
    const Ranking *ranking = findings->contest;
    double sum = 0, count = 0;
    for (size_t p = 0; p < ranking->problems->count; p++) {
        const Standing *leader = &ranking->standings[ranking->first[p]], *early = leader;
        const Standing *end = leader + ranking_feasible(ranking, p);
        while (early < end && is_late(findings, history, early))
            early++;
        if (early == end)
            continue;
        sum += ranking_cost(ranking, early->median) - ranking_cost(ranking, leader->median);
        count++;
    }
    return sum / count;
}

static void write_front(const Findings *findings, const Points *history, GString *html)
{
    const Ranking *ranking = findings->contest;
    g_autofree bool *front = pareto_front(findings->space, ranking, ALL_OBJECTIVES);
    size_t all = 0, late = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        all += front[i];
        late += front[i] && is_late(findings, history, &ranking->standings[i]);
    }
    html_append(html,
                "<b>More runs are %s to help:</b> the later half of the points gave %zu of the %zu "
                "on the front.",
                (double)late >= FRESH * (double)all ? "likely" : "unlikely", late, all);
}

static void write_trend(const Findings *findings, const Points *history, GString *html)
{
    double gain = late_gain(findings, history);
    bool likely = !(gain < WORTHWHILE);
    html_append(html, "<b>More runs %s:</b> the later half of the points ",
                likely ? "may help" : "are unlikely to help much");
    if (isnan(gain))
        g_string_append(html, "was the first to give a usable one.");
    else if (gain <= 0)
        g_string_append(html, "gave nothing better than the earlier half.");
    else if (findings->contest->relative)
        html_append(html, "improved on the earlier half by %.1f%%.",
                    100 * fabs(expm1(findings->space->maximize ? gain : -gain)));
    else
        html_append(html, "improved %s on the earlier half.", likely ? "clearly" : "little");
    if (!likely)
        g_string_append(html, " A narrow optimum elsewhere cannot be ruled out.");
}

/* Whether the space has no other point, as far as is known. */
static bool is_exhausted(const Findings *findings)
{
    return (double)findings->tried->count >= findings->valid;
}

static void write_judgement(Findings *findings, GString *html)
{
    const Space *space = findings->space;
    const Ranking *ranking = findings->contest;
    const Effects *effects = findings_effects(findings);
    const ParameterTable *table = findings_table(findings);
    g_autoptr(Points) history = history_of(findings);
    size_t chosen = space->n_parameters - space->n_problem, predicted = 0;
    for (size_t i = 0; table && i < table->points->count; i++)
        predicted += !table->measured[i];
    bool tied =
        ranking->problems->count == 1 && space->n_objectives == 1 && ranking_ties(ranking, 0) > 1;

    if (is_exhausted(findings) && space->deterministic && !space->recorded)
        g_string_append(html, "<b>Every point has been measured</b>, so more runs cannot help.");
    else if (is_exhausted(findings))
        html_append(html, "<b>Every point has been measured</b>, so more runs could only %s.",
                    tied ? "part the leaders" : "check this against noise");
    else if (effects && effects->two_level)
        g_string_append(html, "<b>More runs are likely to help:</b> a two-level design ranks the "
                              "parameters, but does not search for their best levels.");
    else if (history->count < POINTS_PER_PARAMETER * chosen || !ranking->count)
        html_append(html,
                    "<b>More runs are likely to help:</b> %zu points are few for %zu parameters.",
                    history->count, chosen);
    else if (table && table->unmet)
        g_string_append(
            html, "<b>More runs may find a point that meets the limits</b>, if there is one.");
    else if (space->n_objectives > 1)
        write_front(findings, history, html);
    else if (table && !space->aggregate && table->points->count > 1 &&
             2 * predicted > table->points->count)
        g_string_append(html, "<b>More runs are likely to help:</b> most of the table is "
                              "predicted, and has not been measured.");
    else if (table && findings->one_problem && !table->measured[0] &&
             ranking_cost(ranking, ranking->standings->median) -
                     ranking_cost(ranking, table->predictions[0].predicted) >
                 WORTHWHILE)
        g_string_append(html, "<b>More runs may help:</b> the model expects a better point.");
    else if (!space->backend)
        g_string_append(html, "<b>Whether more runs would help is unknown:</b> imported runs do "
                              "not show how a search was going.");
    else
        write_trend(findings, history, html);
}

void prospects_write(Findings *findings, GString *html)
{
    g_string_append(html, "<p>");
    write_judgement(findings, html);
    g_string_append(html, "</p>\n");
}
