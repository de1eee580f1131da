#include "optimise/table/aggregate.h"

#include "dataset/narrow.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { PANEL = 32 };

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

Runs *aggregate_runs(const Observations *observations, const Points *panel)
{
    const Points *points = observations->points;
    g_autoptr(Points) moved = aggregate_move(observations->space, points, panel->values);
    g_autoptr(Points) configurations = points_new(points->width);
    g_autofree double *sum = g_new0(double, points->count + 1);
    g_autofree size_t *problems = g_new0(size_t, points->count + 1);
    for (size_t i = 0; i < points->count; i++) {
        bool failed = i >= observations->ranking->count;
        if (!failed && points_find(panel, points_row(points, i)) < 0)
            continue;
        size_t c = points_intern(configurations, points_row(moved, i));
        sum[c] += failed ? NAN : observations->cost[i];
        problems[c]++;
    }

    Runs *runs = narrow_runs_new(observations->space);
    for (size_t c = 0; c < configurations->count; c++)
        if (isnan(sum[c]) || problems[c] == panel->count)
            narrow_runs_add(runs, points_row(configurations, c),
                            isnan(sum[c]) ? RUN_INVALID : RUN_OK,
                            observations_objective(observations, sum[c] / panel->count));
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

/* Half the width of a 95% interval for the mean cost of CONFIGURATION over the measured problems.
 */
static double mean_reach(const Observations *observations, const Value *configuration)
{
    const Points *problems = observations->problems;
    g_autofree Value *point = g_memdup2(configuration, observations->points->width * sizeof *point);
    double squares = 0;
    for (size_t p = 0; p < problems->count; p++) {
        memcpy(point, points_row(problems, p), problems->width * sizeof *point);
        ssize_t row = points_find(observations->points, point);
        double upper = observations_cost(observations, observations->ranking->standings[row].upper);
        squares += pow(upper - observations->cost[row], 2);
    }
    return sqrt(squares) / (double)problems->count;
}

size_t aggregate_ties(const Observations *observations)
{
    if (!observations->ranking->count)
        return 0;
    g_autoptr(Runs) totals = aggregate_runs(observations, observations->problems);
    g_autoptr(Ranking) ranking = ranking_new(observations->space, totals);
    if (ranking->count < 2)
        return ranking->count;
    /* The leader is the luckiest of all, so the margin allows for their number (Bonferroni). */
    double widening = gsl_cdf_ugaussian_Qinv(0.025 / (double)(ranking->count - 1)) /
                      gsl_cdf_ugaussian_Qinv(0.025);
    const Standing *leader = ranking->standings;
    double lead = observations_cost(observations, leader->median),
           reach = mean_reach(observations, leader->point);
    size_t ties = 0;
    for (const Standing *s = leader; s < leader + ranking->count; s++) {
        double gap = observations_cost(observations, s->median) - lead;
        ties += gap == 0 || gap <= widening * hypot(reach, mean_reach(observations, s->point));
    }
    return ties;
}
