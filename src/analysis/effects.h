/* How much each parameter, and each pair of them, moves a response. */
#pragma once

#include "models/lenth.h"
#include "surrogate/surrogate.h"

/* Below this p-value an effect is taken to be real. */
#define EFFECT_SIGNIFICANT 0.05

typedef struct {
    Value level;
    double mean;   /* in the response's own units */
    double margin; /* 95% of its difference from the best level, on the effects' scale; or NaN */
    size_t runs;   /* that had this level */
} LevelMean;

/* The mean response for some levels of two parameters. */
typedef struct {
    size_t parameters[2]; /* the one with more levels first */
    Points *levels[2];
    double *means; /* a row for each level of the second; NaN where no point is valid */
} EffectGrid;

/* Sizes are on the effects' scale. What the runs cannot tell is NaN. */
typedef struct {
    char *name;           /* "a" or "a:b" */
    size_t order;         /* 1 for a main effect, 2 for a pair; more in small two-level designs */
    size_t parameters[2]; /* the first two of them */
    /* With two levels, the mean at the last less the mean at the first. With more, the range of the
     * means, negative if the lowest comes after the highest. */
    double effect;
    double std_error;
    double margin; /* of its 95% interval, allowing for the levels being chosen as the extremes */
    double bound;  /* 95% sure, no two of its levels differ by more */
    double p_value;
    double share;       /* of the response's variance */
    double total_share; /* of a main effect, with all its interactions */
    double half_normal; /* its quantile on a half-normal plot of |effect| */
    char **aliases;     /* terms that the runs cannot tell from it; NULL-terminated */
    bool confounded;    /* the parameter never changes alone, so its effect includes others' */

    size_t freedom; /* this and the next two are its row in an analysis of variance */
    double squares;
    double f_ratio;

    size_t n_levels; /* of a main effect */
    LevelMean *levels;
    bool positive;      /* every response is, so that their means have a ratio */
    size_t best, worst; /* among them */
    EffectGrid *grid;   /* of a strong pair, if grids were asked for; or NULL */
} Effect;

typedef enum {
    EFFECTS_ANOVA,      /* plain means of an orthogonal design */
    EFFECTS_MEASURED,   /* runs that differ in one parameter */
    EFFECTS_MODELLED,   /* the automatic model at valid points that differ in one parameter */
    EFFECTS_AROUND_RUNS /* the same, but one of those is a run */
} EffectsMethod;

typedef struct {
    EffectsMethod method;
    size_t runs;      /* that were used */
    bool two_level;   /* an orthogonal design of corners, with centre points or without */
    bool logarithmic; /* effects are differences of the response's natural logarithm */
    bool maximize;    /* the best level is that of the highest mean */
    size_t count;     /* may be 0 */
    Effect *effect;   /* the largest first */

    size_t residual_freedom; /* of an analysis of variance */
    double residual_squares, total_squares;
    Lenth lenth;
    double curvature; /* with centre points, the corners' mean less theirs; otherwise NaN */
    double curvature_p_value;
    double model_error; /* mean, held out; a share of the response if the scale is logarithmic */
} Effects;

/* A response whose effects are wanted. It fits the automatic model when that is first needed. */
typedef struct EffectsEstimator EffectsEstimator;

/* VALUES has a number per run, as from runs_response(). FITTED is NULL, or a surrogate of VALUES
 * that is used if it is the automatic one. Every argument must outlive the result. */
EffectsEstimator *effects_estimator_new(const Space *space, const Runs *runs, const double *values,
                                        bool maximize, const Surrogate *fitted);
void effects_estimator_free(EffectsEstimator *estimator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EffectsEstimator, effects_estimator_free)

/* The effects for PROBLEM. With NULL the problem parameters are factors like the others, so that a
 * chosen parameter's effect is its mean over the problems. */
Effects *effects_estimate(EffectsEstimator *estimator, const Value *problem);

/* The effects overall, with grids. */
Effects *effects_to_plot(EffectsEstimator *estimator);

/* The effects overall, for VALUES of the objective. */
Effects *effects_of_objective(const Space *space, const Runs *runs, const double *values);

void effects_free(Effects *effects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Effects, effects_free)

static inline bool effect_is_significant(const Effect *effect)
{
    return effect->p_value < EFFECT_SIGNIFICANT;
}
