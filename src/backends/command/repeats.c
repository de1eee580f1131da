#include "backends/command/repeats.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define FAR_BEHIND 1.5

void repeats_summarise(const GPtrArray *samples, Outcome *outcome)
{
    const Outcome *last = samples->pdata[samples->len - 1];
    g_autofree double *numbers = g_new(double, samples->len);
    for (size_t metric = 0; metric < last->names->len; metric++) {
        size_t found = 0;
        for (size_t i = 0; i < samples->len; i++) {
            const Outcome *sample = samples->pdata[i];
            unsigned place;
            if (g_ptr_array_find_with_equal_func(sample->names, last->names->pdata[metric],
                                                 g_str_equal, &place))
                found += !isnan(numbers[found] = g_array_index(sample->metrics, double, place));
        }
        outcome_add_metric(outcome, last->names->pdata[metric],
                           found ? gsl_stats_median(numbers, 1, found) : NAN);
    }
}

struct Leaders {
    const Space *space;
    GMutex lock;
    Points *problems;
    GArray *costs; /* double, for each problem */
};

Leaders *leaders_new(const Space *space)
{
    Leaders *leaders = g_new(Leaders, 1);
    *leaders = (Leaders){.space = space,
                         .problems = points_new(space->n_problem),
                         .costs = g_array_new(false, false, sizeof(double))};
    g_mutex_init(&leaders->lock);
    return leaders;
}

void leaders_free(Leaders *leaders)
{
    g_mutex_clear(&leaders->lock);
    points_free(leaders->problems);
    g_array_unref(leaders->costs);
    g_free(leaders);
}

/* Lower is better. NaN if ratios mean nothing. */
static double cost_of(const Space *space, double objective)
{
    return objective <= 0 ? NAN : space->maximize ? 1 / objective : objective;
}

/* With the lock held. */
static double *best_cost(Leaders *leaders, const Value *point)
{
    size_t problem = points_intern(leaders->problems, point);
    if (problem == leaders->costs->len)
        g_array_append_vals(leaders->costs, &(double){INFINITY}, 1);
    return &g_array_index(leaders->costs, double, problem);
}

void leaders_add(Leaders *leaders, const Value *point, double objective)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&leaders->lock);
    double *best = best_cost(leaders, point);
    *best = fmin(*best, cost_of(leaders->space, objective));
}

bool leaders_outclass(Leaders *leaders, const Value *point, double objective)
{
    const Space *space = leaders->space;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&leaders->lock);
    return space->n_objectives == 1 && !*space->limits && !space->aggregate &&
           cost_of(space, objective) > FAR_BEHIND * *best_cost(leaders, point);
}
