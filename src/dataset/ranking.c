#include "dataset/ranking.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_math.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

enum { SHORT_WHILE = 8 };      /* runs, within which a difference is noise and not drift */
#define LEAST_DISTURBANCE 0.05 /* a share; less is left to the noise */

/* One objective over all the runs, with the drift taken out. */
typedef struct {
    ResponseTransform scale;
    double *value, *cost;
    Noise noise;
    double tolerance;
    Drift drift;
} Series;

static void series_clear(Series *series)
{
    g_free(series->value);
    g_free(series->cost);
    drift_clear(&series->drift);
}

/* Of a point's runs, those whose drift is far less certain than another's get a cost of NaN. */
static void correct_drift(Series *series, const Groups *groups)
{
    const Drift *drift = &series->drift;
    for (size_t g = 0; g < groups->count; g++) {
        const size_t *first = groups->run + groups->first[g], *end = first + group_size(groups, g);
        double surest = INFINITY;
        for (const size_t *i = first; i < end; i++)
            surest = fmin(surest, drift->error[*i]);
        for (const size_t *i = first; i < end; i++) {
            series->cost[*i] -= drift->shift[*i];
            if (drift->shift[*i] != 0)
                series->value[*i] = transform_value(&series->scale, series->cost[*i]);
            if (drift->error[*i] > surest + series->noise.deviation)
                series->cost[*i] = NAN;
        }
    }
}

static Series series_new(const Space *space, const Runs *runs, const Groups *groups,
                         const bool *stands, size_t objective)
{
    Series series = {.value = g_new(double, runs->count + 1),
                     .cost = g_new(double, runs->count + 1)};
    for (size_t i = 0; i < runs->count; i++)
        series.value[i] = runs->status[i] == RUN_OK && stands[groups->group[i]]
                              ? runs_objective(runs, i, objective)
                              : NAN;
    series.scale = transform_new(series.value, runs->count, space->objectives[objective].maximize);
    series.scale.unit = 1;
    for (size_t i = 0; i < runs->count; i++)
        series.cost[i] = transform_cost(&series.scale, series.value[i]);
    bool relative = !isnan(series.scale.shift);
    series.noise = noise_estimate(groups, series.cost, SIZE_MAX, relative);
    Noise brief = noise_estimate(groups, series.cost, SHORT_WHILE, relative);
    series.drift =
        drift_estimate(runs, groups, series.cost, brief.freedom ? &brief : &series.noise);
    if (series.drift.shift) {
        series.noise = brief.freedom ? brief : series.noise;
        correct_drift(&series, groups);
        Noise corrected = noise_estimate(groups, series.cost, SIZE_MAX, relative);
        series.noise = corrected.freedom ? corrected : series.noise;
    }
    series.tolerance = noise_tolerance(&series.noise, LEAST_DISTURBANCE);
    return series;
}

static int compare_costs(const void *left, const void *right, void *data)
{
    const double *cost = data;
    double a = cost[*(const size_t *)left], b = cost[*(const size_t *)right];
    return (a > b) - (a < b);
}

/* Room for a point's runs. */
typedef struct {
    size_t *runs;
    double *numbers;
} Room;

/* The standing of GROUP by SERIES alone. Its runs that count come first in the room. */
static Standing summarise(const Series *series, const Groups *groups, size_t group, Room room)
{
    size_t count = 0;
    for (size_t i = groups->first[group]; i < groups->first[group + 1]; i++)
        if (!isnan(series->cost[groups->run[i]]))
            room.runs[count++] = groups->run[i];
    qsort_r(room.runs, count, sizeof *room.runs, compare_costs, series->cost);
    for (size_t i = 0; i < count; i++)
        room.numbers[i] = series->cost[room.runs[i]];
    Standing standing = {.runs = group_size(groups, group), .best = series->value[room.runs[0]]};
    size_t kept = repeats_undisturbed(room.numbers, count, series->tolerance, &standing.agreed);
    standing.counted = kept;
    standing.disturbed = count - kept;
    standing.least_disturbance =
        kept < count ? room.numbers[kept] - room.numbers[kept / 2] : INFINITY;
    standing.median = series->value[room.runs[kept / 2]];
    if (kept % 2 == 0)
        standing.median = standing.median / 2 + series->value[room.runs[kept / 2 - 1]] / 2;
    standing.drift_error = series->drift.error ? series->drift.error[room.runs[kept / 2]] : 0;
    return standing;
}

static void take_margins(const Runs *runs, const Groups *groups, size_t group, Room room,
                         double *margins)
{
    size_t count = group_size(groups, group);
    for (size_t j = 0; runs->margins && j < runs->margins->width; j++) {
        for (size_t i = 0; i < count; i++)
            room.numbers[i] = points_row(runs->margins, groups->run[groups->first[group] + i])[j];
        margins[j] = gsl_stats_median(room.numbers, 1, count);
    }
}

/* What the order of a point rests on. */
typedef struct {
    size_t group, problem, runs;
    double excess, cost;
} Tally;

static int compare_tallies(const void *left, const void *right)
{
    const Tally *a = left, *b = right;
    if (a->problem != b->problem)
        return a->problem < b->problem ? -1 : 1;
    if (a->excess != b->excess)
        return a->excess < b->excess ? -1 : 1;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->runs != b->runs)
        return a->runs > b->runs ? -1 : 1;
    return (a->group > b->group) - (a->group < b->group);
}

/* For each group, whether it has a standing. */
static bool *find_standing(const Runs *runs, const Groups *groups)
{
    g_autofree size_t *failures = g_new0(size_t, groups->count + 1); /* since its first success */
    for (size_t i = 0; i < runs->count; i++) {
        size_t g = groups->group[i];
        if (runs->status[i] == RUN_WRONG_RESULT)
            failures[g] += runs->count;
        else if (runs->status[i] != RUN_OK && group_size(groups, g))
            failures[g] += groups->run[groups->first[g]] < i;
    }
    bool *stands = g_new(bool, groups->count + 1);
    for (size_t g = 0; g < groups->count; g++)
        stands[g] = group_size(groups, g) > failures[g];
    return stands;
}

static const Value *point_of(const Runs *runs, const Groups *groups, size_t group)
{
    return points_row(runs->points, groups->run[groups->first[group + 1] - 1]);
}

/* The groups that have a standing, in order. */
static Tally *order_groups(Ranking *ranking, const Runs *runs, const Groups *groups,
                           const bool *stands, const Series *series, Room room)
{
    Tally *tallies = g_new(Tally, groups->count + 1);
    for (size_t g = 0; g < groups->count; g++) {
        if (!stands[g])
            continue;
        double margins[MOST_LIMITS], median = summarise(series, groups, g, room).median;
        take_margins(runs, groups, g, room, margins);
        tallies[ranking->count++] = (Tally){
            g, points_intern(ranking->problems, point_of(runs, groups, g)), group_size(groups, g),
            runs->margins ? margins_excess(margins, runs->margins->width) : 0,
            series->scale.maximize ? -median : median};
    }
    qsort(tallies, ranking->count, sizeof *tallies, compare_tallies);
    return tallies;
}

/* The variance of a median of RUNS, in units of one run's variance. */
static double median_variance(size_t runs)
{
    return (runs > 2 ? M_PI_2 : 1) / (double)runs;
}

/* Give the standings of one problem their intervals and ties. The leader is the luckiest of all,
 * so a rival counts as beaten only by a margin that allows for their number (Bonferroni). */
static void find_ties(Ranking *ranking, size_t problem, size_t freedom, double t_interval)
{
    Standing *leader = ranking->standings + ranking->first[problem];
    size_t count = ranking->first[problem + 1] - ranking->first[problem];
    double t_tie = freedom ? gsl_cdf_tdist_Qinv(0.025 / MAX(count - 1, 1), freedom) : NAN;
    for (Standing *standing = leader; standing < leader + count; standing++) {
        double centre = ranking_cost(ranking, standing->median);
        double variance = median_variance(standing->counted);
        double half = t_interval * ranking->noise * sqrt(variance) + standing->drift_error;
        double good = transform_value(&ranking->scale, centre - half);
        double bad = transform_value(&ranking->scale, centre + half);
        standing->lower = half == 0 ? standing->median : fmin(good, bad);
        standing->upper = half == 0 ? standing->median : fmax(good, bad);

        double gap = fabs(centre - ranking_cost(ranking, leader->median));
        double margin = t_tie * ranking->noise * sqrt(variance + median_variance(leader->counted)) +
                        standing->drift_error + leader->drift_error;
        standing->tied = standing == leader || (!standing->excess && (gap == 0 || gap <= margin));
    }
}

Ranking *ranking_new(const Space *space, const Runs *runs)
{
    g_autoptr(Groups) groups = groups_new(runs);
    g_autofree bool *stands = find_standing(runs, groups);
    size_t width = runs->objectives ? runs->objectives->width : 1;
    size_t n_margins = runs->margins ? runs->margins->width : 0;
    Series series[MOST_OBJECTIVES] = {0};
    for (size_t j = 0; j < width; j++)
        series[j] = series_new(space, runs, groups, stands, j);
    g_autofree size_t *room_runs = g_new(size_t, runs->count + 1);
    g_autofree double *room_numbers = g_new(double, runs->count + 1);
    Room room = {room_runs, room_numbers};

    Ranking *ranking = g_new(Ranking, 1);
    *ranking = (Ranking){.problems = points_new(space->n_problem),
                         .noise = series->noise.deviation,
                         .relative = series->noise.relative,
                         .tolerance = series->tolerance,
                         .least_disturbance = INFINITY,
                         .scale = series->scale};
    g_autofree Tally *tallies = order_groups(ranking, runs, groups, stands, series, room);
    ranking->standings = g_new(Standing, ranking->count + 1);
    ranking->first = g_new0(size_t, ranking->problems->count + 1);
    ranking->objectives = g_new(double, ranking->count *width + 1);
    ranking->margins = g_new(double, ranking->count *n_margins + 1);
    for (size_t i = 0; i < ranking->count; i++) {
        size_t group = tallies[i].group;
        Standing *standing = &ranking->standings[i];
        *standing = summarise(series, groups, group, room);
        standing->point = point_of(runs, groups, group);
        standing->excess = tallies[i].excess;
        standing->objectives = ranking->objectives + i * width;
        standing->margins = ranking->margins + i * n_margins;
        for (size_t j = 0; j < width; j++)
            ranking->objectives[i * width + j] =
                j ? summarise(&series[j], groups, group, room).median : standing->median;
        take_margins(runs, groups, group, room, ranking->margins + i * n_margins);
        ranking->first[tallies[i].problem + 1] = i + 1;
        ranking->disturbed += standing->disturbed;
        ranking->least_disturbance = fmin(ranking->least_disturbance, standing->least_disturbance);
    }
    size_t freedom = series->noise.freedom;
    double t_interval = freedom ? gsl_cdf_tdist_Qinv(0.025, freedom) : NAN;
    for (size_t p = 0; p < ranking->problems->count; p++)
        find_ties(ranking, p, freedom, t_interval);
    ranking->drift = series->drift;
    series->drift = (Drift){0};
    for (size_t j = 0; j < width; j++) {
        ranking->varies |= series[j].noise.deviation > 0;
        series_clear(&series[j]);
    }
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
    drift_clear(&ranking->drift);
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
