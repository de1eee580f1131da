#include "dataset/ranking.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

/* A difference between two runs is an outlier, such as a cold first call, beyond this many times
 * the median difference. Normal noise gets there once in a thousand million. */
#define OUTLIER_FACTOR 9

/* The runs of one distinct point. */
typedef struct {
    Standing standing;
    size_t problem;
    size_t start;    /* of its values in the shared array */
    size_t failures; /* since its first success */
    bool wrong;
    double cost; /* the median, signed so that less is better */
} Tally;

static bool has_standing(const Tally *tally)
{
    return !tally->wrong && tally->standing.runs > tally->failures;
}

/* A tally per distinct point, with the numbers of each point's ok runs side by side in ORDER. */
static GArray *tally_runs(const Runs *runs, size_t *order)
{
    g_autoptr(Points) distinct = points_new(runs->points->width);
    g_autofree size_t *owner = g_new(size_t, runs->count);
    for (size_t i = 0; i < runs->count; i++)
        owner[i] = points_intern(distinct, points_row(runs->points, i));

    GArray *tallies = g_array_set_size(g_array_new(false, true, sizeof(Tally)), distinct->count);
    for (size_t i = 0; i < runs->count; i++) {
        Tally *tally = &g_array_index(tallies, Tally, owner[i]);
        tally->standing.point = points_row(runs->points, i);
        tally->wrong |= runs->status[i] == RUN_WRONG_RESULT;
        if (runs->status[i] == RUN_OK)
            tally->standing.runs++;
        else if (tally->standing.runs)
            tally->failures++;
    }
    for (size_t p = 0, end = 0; p < tallies->len; p++) {
        end += g_array_index(tallies, Tally, p).standing.runs;
        g_array_index(tallies, Tally, p).start = end;
    }
    for (size_t i = runs->count; i--;)
        if (runs->status[i] == RUN_OK)
            order[--g_array_index(tallies, Tally, owner[i]).start] = i;
    return tallies;
}

static double on_scale(const Ranking *ranking, double value)
{
    return ranking->relative ? log(value) : value;
}

static double off_scale(const Ranking *ranking, double value)
{
    return ranking->relative ? exp(value) : value;
}

/* Set the noise from the differences between successive runs of a point, each of which has twice
 * the variance of a run. Returns how many differences it rests on. */
static size_t estimate_noise(Ranking *ranking, const GArray *tallies, const double *values)
{
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(double));
    for (size_t p = 0; p < tallies->len; p++) {
        const Tally *tally = &g_array_index(tallies, Tally, p);
        const double *own = values + tally->start;
        for (size_t i = 1; i < tally->standing.runs && has_standing(tally); i++) {
            double gap = fabs(on_scale(ranking, own[i]) - on_scale(ranking, own[i - 1]));
            g_array_append_val(gaps, gap);
        }
    }
    ranking->noise = NAN;
    if (!gaps->len)
        return 0;

    double *gap = (double *)gaps->data;
    double limit = OUTLIER_FACTOR * gsl_stats_median(gap, 1, gaps->len);
    double sum = 0;
    size_t used = 0;
    for (size_t i = 0; i < gaps->len; i++)
        if (gap[i] <= limit || limit == 0) { /* a coarse timer mostly repeats itself */
            sum += gap[i] * gap[i];
            used++;
        }
    ranking->noise = sqrt(sum / (2.0 * used));
    return used;
}

/* The variance of a median of RUNS, in units of one run's variance. */
static double median_variance(size_t runs)
{
    return (runs > 2 ? M_PI_2 : 1) / runs;
}

static int compare_tallies(const void *left, const void *right)
{
    const Tally *a = left, *b = right;
    if (a->problem != b->problem)
        return a->problem < b->problem ? -1 : 1;
    if (a->standing.excess != b->standing.excess)
        return a->standing.excess < b->standing.excess ? -1 : 1;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->standing.runs != b->standing.runs)
        return a->standing.runs > b->standing.runs ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

/* Give the standings of one problem their intervals and ties. The leader is the luckiest of all,
 * so a rival counts as beaten only by a margin that allows for their number (Bonferroni). */
static void judge_problem(Ranking *ranking, size_t problem, size_t freedom, double t_interval)
{
    Standing *leader = ranking->standings + ranking->first[problem];
    size_t count = ranking->first[problem + 1] - ranking->first[problem];
    double t_tie = freedom ? gsl_cdf_tdist_Qinv(0.025 / MAX(count - 1, 1), freedom) : NAN;
    for (Standing *standing = leader; standing < leader + count; standing++) {
        double centre = on_scale(ranking, standing->median);
        double variance = median_variance(standing->runs);
        double half = t_interval * ranking->noise * sqrt(variance);
        standing->lower = half == 0 ? standing->median : off_scale(ranking, centre - half);
        standing->upper = half == 0 ? standing->median : off_scale(ranking, centre + half);

        double gap = fabs(centre - on_scale(ranking, leader->median));
        double margin = t_tie * ranking->noise * sqrt(variance + median_variance(leader->runs));
        standing->tied = standing == leader || (!standing->excess && (gap == 0 || gap <= margin));
    }
}

/* The median over a tally's runs of each column of TABLE. ROOM has a place for each run. */
static void take_medians(const Tally *tally, const size_t *order, const Points *table, double *room,
                         double *medians)
{
    for (size_t j = 0; table && j < table->width; j++) {
        for (size_t i = 0; i < tally->standing.runs; i++)
            room[i] = points_row(table, order[tally->start + i])[j];
        medians[j] = gsl_stats_median(room, 1, tally->standing.runs);
    }
}

/* Move the tallies that have a standing into the ranking, in order. */
static void order_standings(Ranking *ranking, const Space *space, const Runs *runs, GArray *tallies,
                            const size_t *order, double *values)
{
    size_t width = runs->objectives ? runs->objectives->width : 1;
    size_t n_margins = runs->margins ? runs->margins->width : 0;
    g_autofree double *room = g_new(double, runs->count);
    Tally *kept = (Tally *)tallies->data;
    for (size_t p = 0; p < tallies->len; p++) {
        Tally tally = g_array_index(tallies, Tally, p);
        if (!has_standing(&tally))
            continue;
        tally.problem = points_intern(ranking->problems, tally.standing.point);
        tally.standing.median = gsl_stats_median(values + tally.start, 1, tally.standing.runs);
        tally.cost = space->maximize ? -tally.standing.median : tally.standing.median;
        double margins[MOST_LIMITS] = {0};
        take_medians(&tally, order, runs->margins, room, margins);
        tally.standing.excess = margins_excess(margins, n_margins);
        kept[ranking->count++] = tally;
    }
    g_array_sort(g_array_set_size(tallies, ranking->count), compare_tallies);

    ranking->standings = g_new(Standing, ranking->count);
    ranking->first = g_new0(size_t, ranking->problems->count + 1);
    ranking->objectives = g_new(double, ranking->count *width + 1);
    ranking->margins = g_new(double, ranking->count *n_margins + 1);
    for (size_t i = 0; i < ranking->count; i++) {
        double *objectives = ranking->objectives + i * width;
        double *margins = ranking->margins + i * n_margins;
        take_medians(&kept[i], order, runs->objectives, room, objectives);
        take_medians(&kept[i], order, runs->margins, room, margins);
        objectives[0] = kept[i].standing.median;
        ranking->standings[i] = kept[i].standing;
        ranking->standings[i].objectives = objectives;
        ranking->standings[i].margins = margins;
        ranking->first[kept[i].problem + 1] = i + 1;
    }
}

Ranking *ranking_new(const Space *space, const Runs *runs)
{
    Ranking *ranking = g_new0(Ranking, 1);
    ranking->problems = points_new(space->n_problem);
    ranking->relative = true;
    for (size_t i = 0; i < runs->count; i++)
        ranking->relative &= runs->status[i] != RUN_OK || runs->objective[i] > 0;

    g_autofree double *values = g_new(double, runs->count);
    g_autofree size_t *order = g_new0(size_t, runs->count);
    g_autoptr(GArray) tallies = tally_runs(runs, order);
    for (size_t i = 0; i < runs->count; i++)
        values[i] = runs->objective[order[i]];
    size_t freedom = estimate_noise(ranking, tallies, values);
    order_standings(ranking, space, runs, tallies, order, values);

    double t_interval = freedom ? gsl_cdf_tdist_Qinv(0.025, freedom) : NAN;
    for (size_t p = 0; p < ranking->problems->count; p++)
        judge_problem(ranking, p, freedom, t_interval);
    return ranking;
}

void ranking_free(Ranking *ranking)
{
    if (!ranking)
        return;
    g_free(ranking->standings);
    points_free(ranking->problems);
    g_free(ranking->first);
    g_free(ranking->objectives);
    g_free(ranking->margins);
    g_free(ranking);
}

size_t ranking_ties(const Ranking *ranking, size_t problem)
{
    size_t ties = 0;
    for (size_t i = ranking->first[problem]; i < ranking->first[problem + 1]; i++)
        ties += ranking->standings[i].tied;
    return ties;
}

size_t ranking_feasible(const Ranking *ranking, size_t problem)
{
    size_t end = ranking->first[problem];
    while (end < ranking->first[problem + 1] && !ranking->standings[end].excess)
        end++;
    return end - ranking->first[problem];
}
