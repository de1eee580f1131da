#include "design/design.h"

enum {
    BLOCK = 512,          /* a larger design grows by this many runs at a time, in linear time */
    MOST_EXISTING = 2048, /* of more runs, an even sample stands for all */
    QUICK_CANDIDATES = 400,
    THOROUGH_CANDIDATES = 3000
};

typedef struct {
    const Factors *factors;
    Points *taken;
    Value *point; /* scratch */
} Rules;

static bool is_allowed(const double *run, void *data)
{
    Rules *rules = data;
    factors_decode(rules->factors, run, rules->point);
    /* A parameter that does not apply has moved to its default, and so the run is another. */
    for (size_t f = 0; f < rules->factors->count; f++) {
        const Factor *factor = &rules->factors->factor[f];
        if (!value_equal(rules->point[factor->parameter], factor->levels->values[(size_t)run[f]]))
            return false;
    }
    return points_find(rules->taken, rules->point) < 0 &&
           space_valid(rules->factors->space, rules->point);
}

static Points *runs_so_far(const Factors *factors, const Points *points)
{
    g_autoptr(Points) some = points_new(points->width);
    size_t count = MIN(points->count, MOST_EXISTING);
    for (size_t i = 0; i < count; i++)
        points_append(some, points_row(points, i * points->count / count));
    return runs_of_points(factors, some);
}

/* Add up to COUNT points to rules->taken, which is to reach TOTAL in the end. */
static void add_block(Rules *rules, size_t count, size_t total, bool thorough, gsl_rng *rng)
{
    const Factors *factors = rules->factors;
    size_t wanted = 4 * count + (thorough ? THOROUGH_CANDIDATES : QUICK_CANDIDATES);
    g_autoptr(Points) drawn = factors_draw_branches(factors, wanted, rules->taken, rng);
    g_autoptr(Points) candidates = runs_of_points(factors, drawn);
    g_autoptr(Points) existing = runs_so_far(factors, rules->taken);
    g_autofree DoeFactor *shapes = g_new(DoeFactor, factors->count + 1);
    for (size_t f = 0; f < factors->count; f++)
        shapes[f] = (DoeFactor){factors->factor[f].levels->count, factors->factor[f].categorical};

    OptimalRequest request = {.factors = shapes,
                              .existing = existing,
                              .candidates = candidates,
                              .allowed = drawn->count == wanted ? is_allowed : NULL,
                              .data = rules,
                              .runs = MIN(count, drawn->count),
                              .total = total,
                              .starts = thorough ? CLAMP(400 / total, 1, 32) : 1};
    g_autoptr(Points) runs = doe_optimal(&request, rng);
    for (size_t i = 0; i < runs->count; i++) {
        factors_decode(factors, points_row(runs, i), rules->point);
        points_append(rules->taken, rules->point);
    }
}

static Points *augment(const Factors *factors, size_t count, const Points *existing, bool thorough,
                       gsl_rng *rng)
{
    size_t width = factors->space->n_parameters, before = existing ? existing->count : 0;
    g_autoptr(Points) taken = points_new(width);
    g_autofree Value *point = g_new(Value, width);
    for (size_t i = 0; i < before; i++)
        points_append(taken, points_row(existing, i));
    Rules rules = {factors, taken, point};
    for (size_t added = 0; added < count && taken->count == before + added; added += BLOCK)
        add_block(&rules, MIN(count - added, BLOCK), before + count, thorough, rng);

    Points *design = points_new(width);
    for (size_t i = before; i < taken->count; i++)
        points_append(design, points_row(taken, i));
    return design;
}

Points *design_optimal(const Space *space, const Value *problem, size_t count,
                       const Points *existing, gsl_rng *rng)
{
    g_autoptr(Factors) factors = factors_of_problem(space, problem);
    return augment(factors, count, existing, false, rng);
}

Points *design_optimal_thorough(const Factors *factors, size_t count, const Points *existing,
                                gsl_rng *rng)
{
    return augment(factors, count, existing, true, rng);
}
