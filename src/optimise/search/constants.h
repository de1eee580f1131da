/* The search's priors and other tuned constants, each with how it was found. Limits on time and
 * memory stay beside the code that they limit.
 *
 * "Screened" means that it was varied, along with the others, in factorial experiments on the
 * eleven programs that docs/search.md lists as having shaped the method. The results are flat:
 * no one of those moved the mean share of the optimum by as much as 0.005.
 * "Left out in turn" means that bench/search-select compares it with its alternatives. */
#pragma once

#include "models/gp.h"

/* ---- The method. Left out in turn. ---- */

/* The Gaussian processes of an objective differ in how they warp it. */
typedef enum {
    WARP_RANK,  /* normal scores: only the order counts */
    WARP_SHARP, /* stretches the lead and squeezes the slow tail, with its cliffs */
    WARP_MILD,  /* nearly the logarithm, so it keeps the slopes of a smooth response */
    WARP_NONE   /* for limits and durations */
} WarpKind;
enum { OBJECTIVE_WARPS = WARP_NONE };

typedef struct {
    unsigned warps;  /* a bit for each that takes part */
    double gain;     /* the least worth a run, as a share of the leader's value */
    bool products;   /* whether the product of each two sizes is an input */
    bool ridge;      /* whether the product or ratio that explains most is one too */
    double boundary; /* standard deviations expected to be lost at a size's first or last level */
} SearchMethod;

#define SEARCH_METHOD                                                                              \
    ((SearchMethod){.warps = (1U << OBJECTIVE_WARPS) - 1,                                          \
                    .gain = 0.04,                                                                  \
                    .products = true,                                                              \
                    .ridge = true,                                                                 \
                    .boundary = 0.1})

/* ---- The acquisition. Screened, unless it says otherwise. ---- */

/* Successive points aim at these multiples of the least gain. */
#define LOW_AMBITION 0.5
#define HIGH_AMBITION 2.0

/* An acquisition below exp(-HOPELESS) says that no such gain is left. After a low aim, any gain
 * will then do. If a share of the points also lie within a tolerance of the leader, that is a
 * plateau, and every other point is nearly random. Both cost a little on the recordings, and are as
 * rare as the bowls and the plateau in tests/search/best.c allow. */
#define HOPELESS 6.0
#define POLISH_DEVIATIONS 0.5 /* by which such a gain may be beyond the prediction */
#define PLATEAU_SHARE 0.25
#define PLATEAU_TOLERANCE 0.02

#define MARGIN 0.08        /* standard deviations of a warped objective, on top of the least gain */
#define FRONT_AMBITION 0.6 /* of both, with several objectives; with bench/pareto */

/* Improvement looks largest just where nothing is known because everything fails, so the chance of
 * working counts to this power, and points below the least chance come last. By hand, on the
 * convolutions. */
#define FEASIBILITY_POWER 4.0
#define LEAST_CHANCE 0.45

/* Under a time limit, improvement is divided by a run's expected duration to this power. At 1 the
 * search dwells on cheap points. By hand, on the response in tests/search/goals.c. */
#define DURATION_POWER 0.8

/* The hypervolume's reference point lies beyond the front by this share of its extent, and by so
 * many standard deviations. With bench/pareto, on its four recordings; none was held out. */
#define REFERENCE_SHARE 0.1
#define REFERENCE_DEVIATIONS 0.5

/* ---- The Gaussian processes. Screened. ---- */

/* A score is log(this + the gap to the leader / the median gap). */
#define SHARP_OFFSET 0.3
#define MILD_OFFSET 5.0

#define JAGGED_PRIOR                                                                               \
    ((GpPrior){.length_spread = 0.7, .noise = 0.1, .noise_spread = 0.75, .trend = 0.35})
#define SHARP_PRIOR                                                                                \
    ((GpPrior){.length_spread = 1.2, .noise = 0.1, .noise_spread = 0.75, .trend = 0.35})
#define SMOOTH_PRIOR                                                                               \
    ((GpPrior){.length_spread = 0.9, .noise = 0.05, .noise_spread = 1.5, .trend = 0.35})

/* Median length scales, for USUAL_COUNT parameters of as many levels. With more parameters each is
 * expected to matter less, and one with more levels to bend more often. */
#define USUAL_COUNT 6.0
#define PARAMETERS_POWER 0.3
#define LEVELS_POWER (-0.2)
#define SEARCH_SIZE_LENGTH 1.0
#define SEARCH_STEP_LENGTH 3.0 /* of a size once more, as a random walk */
#define SEARCH_CHOICE_LENGTH 1.6
#define SEARCH_LEVEL_LENGTH 7.0
#define SEARCH_POWER_OF_TWO_LENGTH 2.5
#define SEARCH_ALIGNMENT_LENGTH 5.0
#define SEARCH_PRODUCT_LENGTH 4.0 /* for USUAL_COUNT products */
#define LOG_VOLUME_LENGTH 1.1
#define RIDGE_LENGTH 0.55
#define DERIVED_STRETCH 1.5 /* a guess: recordings have no derived values */
#define SMOOTH_STRETCH 4.0  /* of steps under the mild warp; of all but sizes under none */

/* A ridge is sought from so many points on. Its crest is tried at their mean, and so many standard
 * deviations to each side. Each factor must earn this much log likelihood. */
enum { RIDGE_LEAST_POINTS = 12 };
#define RIDGE_KNOT_STEP 0.7
#define RIDGE_FACTOR_PENALTY 1.0

/* ---- The prior mean, in standard deviations. Screened. ---- */

/* Hardware favours powers of two. The least volume starves a device, and the greatest exhausts
 * it. A size's least level often switches something off. */
#define POWER_OF_TWO_BONUS 0.1
#define EXTREME_PENALTY 0.4
#define EXTREME_LOG_VOLUME 0.77 /* from the middle, where two thirds of the penalty apply */
#define BOUNDARY_TILT 0.5       /* the least level loses this share more, and the greatest less */

/* The weight of that mean in the initial design, against a level that is used again. */
#define START_PRIOR_WEIGHT 2.0

/* ---- Transfer. By hand, with bench/transfer on its three pairs of GPUs. ---- */

#define SOURCE_LENGTH 0.8
#define SOURCE_SPAN 5.0  /* standard deviations of its score, which map to an input's 0..1 */
#define TRUST 0.4        /* the share of its score that is first expected to hold */
#define TRUST_WEIGHT 4.0 /* how many runs that guess is worth */
#define WORST_SOURCE_SCORE (-2.0)
