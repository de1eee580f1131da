#include "optimise/search/initial_design.h"

#include "optimise/table/candidates.h"

enum {
    TRIED = 32,    /* random points, of which the best is taken */
    STRATA = 4,    /* into which a number's levels are also grouped, */
    FEW_LEVELS = 8 /* if it has more than these */
};

typedef struct {
    const SearchPrior *prior;
    double prior_weight;
    unsigned **uses; /* for each parameter: of each stratum, then of each level */
} Coverage;

/* The two counters of parameter P at POINT; false if it does not apply or has no level there. */
static bool find_uses(const Coverage *coverage, const Value *point, size_t p, unsigned **level,
                      unsigned **stratum)
{
    const Space *space = coverage->prior->encoding->space;
    const Parameter *parameter = &space->parameters[p];
    ssize_t row = points_find(parameter->levels, &point[p]);
    if (row < 0 || parameter->levels->count < 2 || !space_applies(space, point, p))
        return false;
    bool grouped = !parameter->categorical && parameter->levels->count > FEW_LEVELS;
    *level = coverage->uses[p] + STRATA + row;
    *stratum = grouped ? coverage->uses[p] + row * STRATA / parameter->levels->count : NULL;
    return true;
}

static void record(const Coverage *coverage, const Value *point, size_t width)
{
    unsigned *level, *stratum;
    for (size_t p = 0; p < width; p++)
        if (find_uses(coverage, point, p, &level, &stratum)) {
            ++*level;
            if (stratum)
                ++*stratum;
        }
}

/* A parameter that does not apply counts as the mean of those that do. */
static void score_reuse(const void *data, const Points *points, double *cost)
{
    const Coverage *coverage = data;
    g_auto(SearchInputs) inputs = search_inputs_new(coverage->prior, points);
    for (size_t i = 0; i < points->count; i++) {
        unsigned *level, *stratum;
        double uses = 0, counted = 0;
        for (size_t p = 0; p < points->width; p++)
            if (find_uses(coverage, points_row(points, i), p, &level, &stratum)) {
                uses += *level + (stratum ? *stratum : 0);
                counted++;
            }
        cost[i] =
            uses * points->width / MAX(counted, 1) + coverage->prior_weight * inputs.expected[i];
    }
}

void initial_design_add(const SearchPrior *prior, size_t count, bool hopeful, Points *taken,
                        gsl_rng *rng)
{
    const Space *space = prior->encoding->space;
    Coverage coverage = {prior, hopeful ? START_PRIOR_WEIGHT : 0, g_new(unsigned *, taken->width)};
    bool conditional = false;
    for (size_t p = 0; p < taken->width; p++) {
        coverage.uses[p] = g_new0(unsigned, STRATA + space->parameters[p].levels->count);
        conditional |= space->parameters[p].conditional;
    }
    for (size_t i = 0; i < taken->count; i++)
        record(&coverage, points_row(taken, i), taken->width);

    for (bool more = true; more && count--;) {
        g_auto(Candidates) candidates = candidates_new(space, score_reuse, &coverage, rng);
        points_free(candidates.points);
        candidates.points = space_draw(space, NULL, TRIED, taken, rng);
        /* Random points seldom lie where a parameter with many levels does not apply. */
        candidates_climb(&candidates, 1, conditional ? 2 : 0, taken);
        g_autoptr(Points) best = candidates_best(&candidates, 1, NULL, NULL);
        if ((more = best->count)) {
            points_append(taken, best->values);
            record(&coverage, best->values, taken->width);
        }
    }
    for (size_t p = 0; p < taken->width; p++)
        g_free(coverage.uses[p]);
    g_free((void *)coverage.uses);
}
