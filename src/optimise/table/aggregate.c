#include "optimise/table/aggregate.h"

#include "dataset/narrow.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { PANEL = 32 };

void total_add(Total *total, double value, double weight)
{
    total->low = total->weight > 0 ? fmin(total->low, value) : value;
    total->high = total->weight > 0 ? fmax(total->high, value) : value;
    total->weight += weight;
    total->sum += weight * value;
    total->logs += weight * log(value);
}

double total_value(const Total *total, Aggregate kind, bool maximize)
{
    if (isnan(total->sum))
        return NAN;
    if (kind == AGGREGATE_WORST || total->low == total->high)
        return maximize ? total->low : total->high;
    return kind == AGGREGATE_MEAN ? total->sum / total->weight : exp(total->logs / total->weight);
}

Aggregate aggregate_for(const Space *space, bool positive)
{
    return space->aggregate == AGGREGATE_GEOMEAN && !positive ? AGGREGATE_MEAN : space->aggregate;
}

Points *aggregate_panel(const Points *problems)
{
    Points *panel = points_new(problems->width);
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    for (size_t p = 0; p < problems->count; p++)
        if (gsl_rng_uniform(rng) * (problems->count - p) < PANEL - panel->count)
            points_append(panel, points_row(problems, p));
    return panel;
}

Points *aggregate_move(const Space *space, const Points *points, const Value *problem)
{
    Points *moved = points_new(points->width);
    for (size_t i = 0; i < points->count; i++) {
        points_append(moved, points_row(points, i));
        memcpy(points_row(moved, i), problem, space->n_problem * sizeof *problem);
    }
    return moved;
}

/* One configuration's results so far. */
typedef struct {
    Total totals[MOST_OBJECTIVES];
    double margins[MOST_LIMITS]; /* the worst of each */
    size_t problems;
    bool failed;
} Outcomes;

static void add_outcome(Outcomes *outcomes, const Space *space, const Standing *standing)
{
    for (size_t j = 0; j < space->n_objectives; j++)
        total_add(&outcomes->totals[j], standing->objectives[j],
                  space_weight(space, standing->point));
    for (size_t j = 0; j < space->n_inequalities; j++)
        outcomes->margins[j] =
            fmax(outcomes->problems ? outcomes->margins[j] : -INFINITY, standing->margins[j]);
    outcomes->problems++;
}

Runs *aggregate_runs(const Observations *observations, const Points *panel)
{
    const Space *space = observations->space;
    const Points *points = observations->points;
    g_autoptr(Points) moved = aggregate_move(space, points, panel->values);
    g_autoptr(Points) configurations = points_new(points->width);
    g_autoptr(GArray) all = g_array_new(false, true, sizeof(Outcomes));
    unsigned signs = 0; /* a bit for each objective that is not always positive */
    for (size_t i = 0; i < points->count; i++) {
        const Standing *standing =
            i < observations->ranking->count ? &observations->ranking->standings[i] : NULL;
        for (size_t j = 0; standing && j < space->n_objectives; j++)
            signs |= (unsigned)(standing->objectives[j] <= 0) << j;
        if (standing && points_find(panel, standing->point) < 0)
            continue;
        size_t c = points_intern(configurations, points_row(moved, i));
        g_array_set_size(all, (guint)configurations->count);
        Outcomes *outcomes = &g_array_index(all, Outcomes, c);
        outcomes->failed |= !standing;
        if (standing)
            add_outcome(outcomes, space, standing);
    }

    Runs *runs = narrow_runs_new(space);
    for (size_t c = 0; c < configurations->count; c++) {
        const Outcomes *outcomes = &g_array_index(all, Outcomes, c);
        double objectives[MOST_OBJECTIVES];
        for (size_t j = 0; j < space->n_objectives; j++)
            objectives[j] =
                total_value(&outcomes->totals[j], aggregate_for(space, !(signs >> j & 1)),
                            space->objectives[j].maximize);
        if (outcomes->failed)
            narrow_runs_add(runs, points_row(configurations, c), RUN_INVALID, NAN);
        else if (outcomes->problems == panel->count)
            narrow_runs_add_outcome(runs, points_row(configurations, c), objectives,
                                    outcomes->margins);
    }
    return runs;
}

bool aggregate_valid(const Space *space, const Value *point, const Points *problems)
{
    g_autofree Value *moved = g_memdup2(point, space->n_parameters * sizeof *point);
    for (size_t p = 0; p < problems->count; p++) {
        memcpy(moved, points_row(problems, p), space->n_problem * sizeof *moved);
        if (!space_valid(space, moved))
            return false;
    }
    return true;
}

/* Half the width of a 95% interval for the cost of the aggregate of SHARED over the measured
 * problems: the errors of a mean add in squares, and the worst case has that of one problem. */
static double aggregate_reach(const Observations *observations, const Standing *shared)
{
    const Space *space = observations->space;
    const Points *problems = observations->problems;
    g_autofree Value *point = g_memdup2(shared->point, space->n_parameters * sizeof *point);
    bool by_size = space->aggregate == AGGREGATE_MEAN && observations->ranking->relative;
    double squares = 0, weights = 0;
    for (size_t p = 0; p < problems->count; p++) {
        memcpy(point, points_row(problems, p), problems->width * sizeof *point);
        ssize_t row = points_find(observations->points, point);
        const Standing *own = &observations->ranking->standings[row];
        double weight = space->aggregate == AGGREGATE_WORST
                            ? own->median == shared->median
                            : space_weight(space, point) * (by_size ? own->median : 1);
        squares += pow(
            weight * (observations_cost(observations, own->upper) - observations->cost[row]), 2);
        weights += weight;
    }
    return sqrt(squares) / weights;
}

size_t aggregate_ties(const Observations *observations)
{
    if (!observations->ranking->count)
        return 0;
    g_autoptr(Runs) totals = aggregate_runs(observations, observations->problems);
    g_autoptr(Ranking) ranking = ranking_new(observations->space, totals);
    if (ranking->count < 2)
        return ranking->count && ranking_feasible(ranking, 0);
    /* The leader is the luckiest of all, so the margin allows for their number (Bonferroni). */
    double widening = gsl_cdf_ugaussian_Qinv(0.025 / (double)(ranking->count - 1)) /
                      gsl_cdf_ugaussian_Qinv(0.025);
    const Standing *leader = ranking->standings;
    double lead = observations_cost(observations, leader->median),
           reach = aggregate_reach(observations, leader);
    size_t ties = 0;
    for (const Standing *s = leader; s < leader + ranking_feasible(ranking, 0); s++) {
        double gap = observations_cost(observations, s->median) - lead;
        ties += gap == 0 || gap <= widening * hypot(reach, aggregate_reach(observations, s));
    }
    return ties;
}
