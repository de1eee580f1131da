#include "design/factors.h"

#include "space/level_order.h"

Factors *factors_new(const Space *space, const bool *varied, const Value *held)
{
    size_t width = space->n_parameters;
    Factors *factors = g_new(Factors, 1);
    *factors = (Factors){space, 0, g_new(Factor, width), g_new(Value, width)};
    for (size_t i = 0; i < width; i++) {
        const Points *levels = space->parameters[i].levels;
        factors->held[i] = held ? held[i] : space->parameters[i].default_level;
        if (levels->count < 2 || (varied && !varied[i]))
            continue;
        factors->factor[factors->count++] =
            (Factor){i, levels_in_order(space, i, levels), space->parameters[i].categorical};
    }
    return factors;
}

Factors *factors_of_problem(const Space *space, const Value *problem)
{
    g_autofree bool *varied = g_new(bool, space->n_parameters);
    g_autofree Value *held = g_new(Value, space->n_parameters);
    for (size_t i = 0; i < space->n_parameters; i++) {
        varied[i] = !problem || i >= space->n_problem;
        held[i] = varied[i] ? space->parameters[i].levels->values[0] : problem[i];
    }
    return factors_new(space, varied, held);
}

void factors_free(Factors *factors)
{
    if (!factors)
        return;
    for (size_t f = 0; f < factors->count; f++)
        points_free(factors->factor[f].levels);
    g_free(factors->factor);
    g_free(factors->held);
    g_free(factors);
}

double factors_combinations(const Factors *factors)
{
    double combinations = 1;
    for (size_t f = 0; f < factors->count; f++)
        combinations *= (double)factors->factor[f].levels->count;
    return combinations;
}

size_t factor_rank(const Factor *factor, Value value)
{
    if (factor->categorical)
        return (size_t)MAX(points_find(factor->levels, &value), 0);
    size_t low = 0, high = factor->levels->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (factor->levels->values[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void factors_encode(const Factors *factors, const Value *point, double *run)
{
    for (size_t f = 0; f < factors->count; f++)
        run[f] = (double)factor_rank(&factors->factor[f], point[factors->factor[f].parameter]);
}

void factors_decode(const Factors *factors, const double *run, Value *point)
{
    memcpy(point, factors->held, factors->space->n_parameters * sizeof *point);
    for (size_t f = 0; f < factors->count; f++)
        point[factors->factor[f].parameter] = factors->factor[f].levels->values[(size_t)run[f]];
    space_settle(factors->space, point);
}

Points *runs_of_points(const Factors *factors, const Points *points)
{
    Points *runs = points_new(factors->count);
    g_autofree double *run = g_new(double, factors->count);
    for (size_t i = 0; i < points->count; i++) {
        factors_encode(factors, points_row(points, i), run);
        points_append(runs, run);
    }
    return runs;
}

Points *points_of_runs(const Factors *factors, const Points *runs)
{
    Points *points = points_new(factors->space->n_parameters);
    for (size_t i = 0; i < runs->count; i++)
        factors_decode(factors, points_row(runs, i),
                       points_row(points, points_append(points, factors->held)));
    return points;
}

/* Whether some parameter from FROM up to TO has a choice of levels and yet is held. */
static bool holds_any(const Factors *factors, size_t from, size_t to)
{
    size_t held = 0;
    for (size_t i = from; i < to; i++)
        held += factors->space->parameters[i].levels->count > 1;
    for (size_t f = 0; f < factors->count; f++)
        held -= factors->factor[f].parameter >= from && factors->factor[f].parameter < to;
    return held > 0;
}

/* Keep those of up to TRIES combinations of the factors' levels that are valid. */
static Points *draw_by_rejection(const Factors *factors, size_t count, size_t tries,
                                 const Points *exclude, gsl_rng *rng)
{
    const Space *space = factors->space;
    Points *points = points_new(space->n_parameters);
    g_autofree Value *point = g_new(Value, space->n_parameters);
    g_autofree double *run = g_new(double, factors->count + 1);
    for (size_t i = 0; i < tries && points->count < count; i++) {
        for (size_t f = 0; f < factors->count; f++)
            run[f] = (double)gsl_rng_uniform_int(rng, factors->factor[f].levels->count);
        factors_decode(factors, run, point);
        if (space_valid(space, point) && !(exclude && points_find(exclude, point) >= 0))
            points_add(points, point);
    }
    return points;
}

Points *factors_draw_branches(const Factors *factors, size_t count, const Points *exclude,
                              gsl_rng *rng)
{
    bool conditional = false;
    for (size_t f = 0; f < factors->count; f++)
        conditional |= factors->space->parameters[factors->factor[f].parameter].conditional;
    if (!conditional)
        return factors_draw(factors, count, exclude, rng);
    Points *points = draw_by_rejection(factors, count, 20 * count, exclude, rng);
    g_autoptr(Points) more = factors_draw(factors, points->count < count ? count : 0, exclude, rng);
    for (size_t i = 0; i < more->count && points->count < count; i++)
        points_add(points, points_row(more, i));
    return points;
}

Points *factors_draw(const Factors *factors, size_t count, const Points *exclude, gsl_rng *rng)
{
    const Space *space = factors->space;
    if (!holds_any(factors, 0, space->n_parameters))
        return space_draw(space, NULL, count, exclude, rng);
    bool one_problem = !factors->count || factors->factor[0].parameter >= space->n_problem;
    if (one_problem && !holds_any(factors, space->n_problem, space->n_parameters))
        return space_draw(space, factors->held, count, exclude, rng);
    size_t tries = (size_t)MIN(20 * factors_combinations(factors), 1e6 + 20 * (double)count);
    return draw_by_rejection(factors, count, tries, exclude, rng);
}
