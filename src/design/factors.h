/* The part of a space that a design covers: some parameters vary and the others are held. */
#pragma once

#include "doe/optimal.h"
#include "space/space.h"

typedef struct {
    size_t parameter;
    Points *levels; /* as from levels_in_order() */
    bool categorical;
} Factor;

typedef struct {
    const Space *space;
    size_t count;
    Factor *factor;
    Value *held; /* a point with the values of the parameters that do not vary */
} Factors;

/* The parameters with two levels or more for which VARIED is true, or all of them if it is NULL.
 * The others keep their values in the point HELD, or their defaults if that is NULL. */
Factors *factors_new(const Space *space, const bool *varied, const Value *held);

/* The parameters that are chosen for PROBLEM, or all if it is NULL. */
Factors *factors_of_problem(const Space *space, const Value *problem);

void factors_free(Factors *factors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Factors, factors_free)

/* The number of combinations of their levels, valid or not. */
double factors_combinations(const Factors *factors);

/* The number of the level VALUE; failing that, of the next number above it or the last. */
size_t factor_rank(const Factor *factor, Value value);

/* From a point to a run, which has a level number per factor, and back. On the way back, a
 * parameter that does not apply takes its default. */
void factors_encode(const Factors *factors, const Value *point, double *run);
void factors_decode(const Factors *factors, const double *run, Value *point);

Points *runs_of_points(const Factors *factors, const Points *points);
Points *points_of_runs(const Factors *factors, const Points *runs);

/* COUNT distinct valid points, drawn at random, that have the held values and are not in EXCLUDE,
 * which may be NULL; fewer if no more can be found. */
Points *factors_draw(const Factors *factors, size_t count, const Points *exclude, gsl_rng *rng);

/* The same, but each side of a condition is as likely as the levels that lead to it, however few
 * points it has. */
Points *factors_draw_branches(const Factors *factors, size_t count, const Points *exclude,
                              gsl_rng *rng);
