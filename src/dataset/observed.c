#include "dataset/observed.h"

#include <math.h>

static Observed *observed_empty(const Points *points, const double *response, size_t room)
{
    Observed *observed = g_new(Observed, 1);
    *observed = (Observed){points, response, 0, g_new(size_t, room)};
    return observed;
}

Observed *observed_new(const Space *space, const Points *points, const double *response,
                       const Value *problem)
{
    Observed *observed = observed_empty(points, response, points->count);
    for (size_t i = 0; i < points->count; i++) {
        bool used = isfinite(response[i]);
        for (size_t p = 0; used && problem && p < space->n_problem; p++)
            used = value_equal(points_row(points, i)[p], problem[p]);
        if (used)
            observed->run[observed->count++] = i;
    }
    return observed;
}

Observed *observed_thin(const Observed *observed, size_t most)
{
    size_t count = MIN(most, observed->count);
    Observed *thin = observed_empty(observed->points, observed->response, count);
    /* Knuth's selection sampling: an even stride could fall in step with a grid of runs. */
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    for (size_t i = 0; thin->count < count; i++)
        if ((double)(observed->count - i) * gsl_rng_uniform(rng) < (double)(count - thin->count))
            thin->run[thin->count++] = observed->run[i];
    return thin;
}

void observed_free(Observed *observed)
{
    if (!observed)
        return;
    g_free(observed->run);
    g_free(observed);
}

bool observed_positive(const Observed *observed)
{
    for (size_t i = 0; i < observed->count; i++)
        if (observed_response(observed, i) <= 0)
            return false;
    return true;
}

GPtrArray *observed_levels(const Space *space, const Observed *observed)
{
    GPtrArray *levels = g_ptr_array_new_with_free_func((GDestroyNotify)points_free);
    for (size_t v = 0; v < space->n_variables; v++)
        g_ptr_array_add(levels, points_new(1));
    g_autofree Value *variables = g_new(Value, space->n_variables);
    for (size_t i = 0; i < observed->count; i++) {
        space_variables(space, observed_point(observed, i), variables);
        for (size_t v = 0; v < space->n_variables; v++)
            if (!isfinite(variables[v]) && !value_is_text(variables[v]))
                points_free(g_steal_pointer(&levels->pdata[v]));
            else if (levels->pdata[v])
                points_add(levels->pdata[v], &variables[v]);
    }
    return levels;
}

size_t *observed_groups(const Observed *observed, size_t *n_groups)
{
    g_autoptr(Points) distinct = points_new(observed->points->width);
    size_t *group = g_new(size_t, observed->count);
    for (size_t i = 0; i < observed->count; i++)
        group[i] = points_intern(distinct, observed_point(observed, i));
    *n_groups = distinct->count;
    return group;
}
