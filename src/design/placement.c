#include "design/placement.h"

#include "doe/latin.h"

#include <math.h>

enum {
    MOST_CROSSED = 64,       /* problems */
    POOL = 4096,             /* valid points to start from, beyond two for each run */
    MOST_COMPARED = 4000000, /* pairs of a run and a point of the pool */
    STEPS = 16               /* levels to try between a start and the target */
};

static bool has_middle(const Factor *factor)
{
    return factor->levels->count > 2 && !factor->categorical;
}

Points *runs_of_two_level(const Factors *factors, const Points *design)
{
    Points *runs = points_new(factors->count);
    for (size_t i = 0; i < design->count; i++) {
        double *run = points_row(runs, points_append(runs, points_row(design, i)));
        for (size_t f = 0; f < factors->count; f++) {
            const Factor *factor = &factors->factor[f];
            const Points *declared = factors->space->parameters[factor->parameter].levels;
            size_t level = (size_t)(run[f] + 1) * (declared->count - 1) / 2;
            run[f] = (double)factor_rank(factor, declared->values[level]);
        }
    }
    return runs;
}

Points *centre_runs(const Factors *factors, size_t count)
{
    g_autoptr(Points) design = points_new(factors->count);
    g_autofree double *run = g_new(double, factors->count);
    for (size_t i = 0; i < count; i++) {
        bool any = false;
        for (size_t f = 0; f < factors->count; f++) {
            run[f] = has_middle(&factors->factor[f]) ? 0 : i % 2 ? 1 : -1;
            any |= run[f] == 0;
        }
        if (any)
            points_append(design, run);
    }
    return runs_of_two_level(factors, design);
}

Points *problems_to_cross(const Space *space, gsl_rng *rng)
{
    g_autoptr(Points) all = space->n_problem ? space_problems(space, MOST_CROSSED) : NULL;
    g_autoptr(Points) problems = points_new(space->n_problem);
    for (size_t p = 0; all && p < all->count; p++) {
        g_autoptr(Points) valid = space_draw(space, points_row(all, p), 1, NULL, rng);
        if (valid->count)
            points_append(problems, points_row(all, p));
    }
    return problems->count ? g_steal_pointer(&problems) : NULL;
}

Points *runs_of_latin_hypercube(const Factors *factors, size_t count, gsl_rng *rng)
{
    Points *runs = doe_latin_hypercube(factors->count, count, rng);
    for (size_t i = 0; i < count; i++)
        for (size_t f = 0; f < factors->count; f++) {
            double *level = &points_row(runs, i)[f];
            *level = floor(*level * (double)factors->factor[f].levels->count);
        }
    return runs;
}

typedef struct {
    const Factors *factors;
    const Points *avoid;
    Points *used;    /* points */
    Value *point;    /* scratch */
    Points *pool;    /* valid runs */
    size_t n_fresh;  /* the rows of the pool from here on are known to be used */
    size_t compared; /* how many of them each replacement looks at */
} Placement;

static bool is_free(Placement *placement, const double *run)
{
    factors_decode(placement->factors, run, placement->point);
    return space_valid(placement->factors->space, placement->point) &&
           points_find(placement->used, placement->point) < 0 &&
           !(placement->avoid && points_find(placement->avoid, placement->point) >= 0);
}

/* Squared, with every factor's range as 1. */
static double distance(const Factors *factors, const double *a, const double *b)
{
    double sum = 0;
    for (size_t f = 0; f < factors->count; f++) {
        const Factor *factor = &factors->factor[f];
        double step = factor->categorical ? a[f] != b[f]
                                          : (a[f] - b[f]) / (double)(factor->levels->count - 1);
        sum += step * step;
    }
    return sum;
}

/* Copy the nearest unused run among some of the pool into RUN; false if there is none. */
static bool start_from_pool(Placement *placement, const double *target, double *run, gsl_rng *rng)
{
    Points *pool = placement->pool;
    size_t bytes = pool->width * sizeof *run;
    while (placement->n_fresh) {
        size_t count = placement->n_fresh, start = gsl_rng_uniform_int(rng, count), best = start;
        double least = INFINITY;
        for (size_t i = 0; i < MIN(count, placement->compared); i++) {
            size_t row = (start + i) % count;
            double away = distance(placement->factors, target, points_row(pool, row));
            if (away < least) {
                least = away;
                best = row;
            }
        }
        memcpy(run, points_row(pool, best), bytes);
        if (is_free(placement, run))
            return true;
        memmove(points_row(pool, best), points_row(pool, --placement->n_fresh), bytes);
    }
    return false;
}

/* Move factor F of RUN as near to TARGET as it can go; false if it cannot move. */
static bool approach(Placement *placement, double *run, size_t f, double target)
{
    double present = run[f], gap = present - target;
    double steps = placement->factors->factor[f].categorical ? gap != 0 : fmin(fabs(gap), STEPS);
    for (int step = 0; step < steps; step++) {
        run[f] = target + trunc(gap * step / steps);
        if (is_free(placement, run))
            return true;
    }
    run[f] = present;
    return false;
}

static bool replace(Placement *placement, double *run, gsl_rng *rng)
{
    size_t width = placement->factors->count;
    g_autofree double *target = g_memdup2(run, width * sizeof *run);
    if (!start_from_pool(placement, target, run, rng))
        return false;
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t f = 0; f < width; f++)
            moved |= approach(placement, run, f, target[f]);
    }
    return true;
}

/* The row in the points that are used of RUN's, which is taken now; -1 if it is not free. */
static ssize_t take(Placement *placement, const double *run)
{
    return is_free(placement, run) ? (ssize_t)points_append(placement->used, placement->point) : -1;
}

/* Append to POINTS, and return the number of replacements. STAND_INS has, for each run, what last
 * stood for it, which is tried first so that all problems get the same design where they can. */
static size_t place_once(const Factors *factors, const Points *runs, const Points *avoid,
                         Points *stand_ins, Points *points, gsl_rng *rng)
{
    size_t count = runs->count, missing = 0, replaced = 0;
    g_autoptr(Points) used = points_new(factors->space->n_parameters);
    g_autofree Value *point = g_new(Value, used->width);
    g_autofree ssize_t *row = g_new(ssize_t, count); /* in used */
    Placement placement = {.factors = factors, .avoid = avoid, .used = used, .point = point};
    for (size_t i = 0; i < count; i++) {
        row[i] = take(&placement, points_row(runs, i));
        if (row[i] < 0 && !avoid)
            row[i] = points_find(used, point);
    }
    size_t n_kept = used->count;
    for (size_t i = 0; i < count; i++) {
        row[i] = row[i] < 0 ? take(&placement, points_row(stand_ins, i)) : row[i];
        missing += row[i] < 0;
    }
    g_autoptr(Points) drawn = factors_draw(factors, missing ? POOL + 2 * count : 0, avoid, rng);
    g_autoptr(Points) pool = placement.pool = runs_of_points(factors, drawn);
    placement.n_fresh = pool->count;
    placement.compared = 16 + MOST_COMPARED / (missing + 1);

    g_autofree double *run = g_new(double, factors->count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t first = avoid ? i : (size_t)points_find(runs, points_row(runs, i));
        memcpy(run, points_row(runs, i), factors->count * sizeof *run);
        if (first < i) {
            row[i] = row[first];
        } else if (row[i] < 0 && replace(&placement, run, rng)) {
            row[i] = take(&placement, run);
            memcpy(points_row(stand_ins, i), run, factors->count * sizeof *run);
        }
        if (row[i] < 0)
            continue;
        replaced += (size_t)row[i] >= n_kept;
        points_append(points, points_row(used, (size_t)row[i]));
    }
    return replaced;
}

Points *place_runs(const Factors *factors, const Points *problems, const Points *runs,
                   const Points *avoid, size_t *replaced, gsl_rng *rng)
{
    size_t width = factors->space->n_parameters;
    g_autofree Value *held = g_memdup2(factors->held, width * sizeof *held);
    Factors of_problem = {factors->space, factors->count, factors->factor, held};
    Points *points = points_new(width);
    g_autoptr(Points) stand_ins = points_new(runs->width);
    for (size_t i = 0; i < runs->count; i++)
        points_append(stand_ins, points_row(runs, i));
    *replaced = 0;
    for (size_t p = 0; p < (problems ? problems->count : 1); p++) {
        if (problems)
            memcpy(held, points_row(problems, p), problems->width * sizeof *held);
        *replaced += place_once(&of_problem, runs, avoid, stand_ins, points, rng);
    }
    return points;
}
