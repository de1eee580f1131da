/* The runs whose effects are estimated, and what the two estimators share. */
#pragma once

#include "analysis/effects.h"
#include "dataset/observed.h"

/* A relative error of rounding. */
#define ROUNDING 1e-9

typedef struct {
    const Space *space;
    const Runs *runs;
    const Value *problem; /* or NULL for all */
    Observed *observed;
    Points *points;   /* the distinct ones */
    size_t *point_of; /* each observed run */
    double *median;   /* of each point, in the response's own units */
    Points **seen;    /* each parameter's values among them, in order */
    size_t n_factors;
    size_t *factors; /* the parameters that have more than one */
} Experiment;

Experiment *experiment_new(const Space *space, const Runs *runs, const double *values,
                           const Value *problem);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

static inline const Points *experiment_levels(const Experiment *experiment, size_t factor)
{
    return experiment->seen[experiment->factors[factor]];
}

/* Whether it has every combination of the levels that were seen. */
bool experiment_is_complete(const Experiment *experiment);

/* Whether its runs are known to have no noise. */
static inline bool experiment_is_exact(const Experiment *experiment)
{
    return experiment->space->deterministic && !experiment->space->recorded;
}

/* The sum of squares of the runs about their points' means, on the scale of EFFECTS, and its
 * FREEDOM. ONLY, unless NULL, marks the points that count. */
double experiment_pure_error(const Experiment *experiment, const Effects *effects, const bool *only,
                             size_t *freedom);

/* Between the response's own units and the scale of EFFECTS. */
double effects_scale(const Effects *effects, double value);
double effects_unscale(const Effects *effects, double scaled);

/* Append an effect of the ORDER PARAMETERS, about which nothing is known yet. The pointer holds
 * until the next call. */
Effect *effects_append(Effects *effects, const Space *space, const size_t *parameters,
                       size_t order);
void effect_clear(Effect *effect);

/* Give a main effect its LEVELS, with their MEANS on the effects' scale, and from those its best
 * and worst level and its size. Only those that are ELIGIBLE, unless that is NULL, can be either.
 */
void effect_set_levels(Effect *effect, const Effects *effects, const Experiment *experiment,
                       const Points *levels, const double *means, const bool *eligible);

/* The same MARGIN for every comparison of its levels. */
void effect_set_margin(Effect *effect, double margin);

Lenth effects_lenth(const Effects *effects);

/* DIFFERENCE in units of its DEVIATION, where both may be no more than the rounding of SIZE. */
double t_statistic(double difference, double deviation, double size);

/* Sidak's correction: the size that the largest of so many COMPARISONS, each a t statistic on that
 * FREEDOM, exceeds one time in twenty; and how often it exceeds T. */
double largest_t_quantile(double comparisons, double freedom);
double largest_t_p_value(double t, double comparisons, double freedom);
