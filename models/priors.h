/* The models' priors and other tuned constants, each with how it was found. The search has its own,
 * in src/optimise/search/. Limits on time and memory stay beside the code that they limit.
 *
 * "On the kernels" means chosen by hand while looking at the seven exhaustively measured kernels
 * that docs/figures.md credits; bench/accuracy judges a change. "On the shapes" means the same for
 * its three recordings of matrix products. No recording was held out for either. */
#pragma once

/* ---- Length scales of the encoding's inputs, which span 0..1: medians of log-normal priors. The
 * longer, the less an input is expected to matter. On the kernels, but the last three are guesses.
 * ---- */

#define SIZE_LENGTH 2.0
#define CHOICE_LENGTH 3.0    /* of a text, or a number with two levels */
#define LEVEL_LENGTH 10.0    /* of a number's level as a category */
#define ALIGNMENT_LENGTH 6.0 /* also of being a power of two */
#define PADDING_LENGTH 3.0
#define PART_LENGTH 4.0   /* of a flag, or an item's place in an order */
#define WHOLE_LENGTH 10.0 /* of a text that has such parts */

/* ---- The ensemble of Gaussian processes. On the kernels, unless it says otherwise. ---- */

#define MEMBER_PRIOR                                                                               \
    ((GpPrior){.length_spread = 1.6, .noise = 0.05, .noise_spread = 1, .warp = 0.4})

/* Distances add up, so the lengths above grow: by this factor, and by the root of the number of
 * inputs over the next, if they are more. */
#define INPUT_STRETCH 1.5
#define MANY_INPUTS 25.0

#define TERM_LENGTH 5.0 /* long, so that a discovered feature must earn its place */
#define HINGE_LENGTH 10.0

/* A hinge must explain this many residual variances, and more for each further factor, in
 * proportion to the logarithm of the number of factors to choose from. */
#define HINGE_PENALTY 6.0
#define HINGE_FACTOR_PENALTY 2.0
#define HINGE_RIDGE 0.2   /* discounts a hinge that the model nearly has already */
#define CLEAR_SURPLUS 5.0 /* beyond its penalty, for a hinge to be reported */

/* Standard deviations of the logarithms of every process's signal variance, of the variance of each
 * main effect, and of each squared slope of the warp: wide, round values. */
#define SIGNAL_SPREAD 2.0
#define TREND_SPREAD 2.0
#define SLOPE_SPREAD 2.0

/* A row whose leave-one-out error exceeds so many standard deviations gets this share of the
 * squared excess as noise. */
#define OUTLIER_DEVIATIONS 2.0
#define OUTLIER_SHARE 0.5

/* Held-out errors run this much low, since the hyperparameters have seen every row. Student's
 * quantile counts for as much as so many of them. For 95% coverage on the kernels. */
#define OPTIMISM 1.15
#define CALIBRATION_ROWS 20.0

/* An interval allows for this share of the change beyond the measured sizes to be wrong. */
#define EXTRAPOLATION_ERROR 0.5

/* An interval grows by up to this factor as the prediction goes from the best tenth of the runs to
 * the best, and allows for this multiple of its distance beyond them all. A grid search for 95%
 * coverage of the predicted best, on random samples of 14 recordings and ten made-up functions. */
#define SELECTION_WIDENING 1.8
#define RECORD_ERROR 1.4

/* How far a prediction may lean below the median, in the logarithm: less where the rows are few. */
#define MOST_LEAN 0.15
#define LEAN_PER_ROW 0.002

/* An expression is modelled whole only if that brings the held-out error of evaluating it from its
 * metrics down to this share: a guess. */
#define WHOLE_GAIN 0.85

/* ---- The bottleneck model, on the scale of the logarithm. Round values, checked on
 * the recorded GPGPU-Sim runs. ---- */

#define USUAL_HEIGHT (-0.3) /* of a term, beside the mean response */
#define HEIGHT_SPREAD 1.0
#define EXPONENT_SPREAD 0.3 /* around 1 or -1 */
#define USUAL_SHARPNESS 3.0
#define SHARPNESS_SPREAD 0.7
#define USUAL_NOISE 0.2
#define NOISE_SPREAD 2.0
#define OPTION_SPREAD 0.1        /* of the shift that an option gives one term, */
#define OPTION_SHARED_SPREAD 0.3 /* and all together */
#define PROBLEM_SPREAD 0.5
#define PROBLEM_SHARED_SPREAD 2.0
#define LEAST_NOISE 0.02  /* keeps a few rows from being fitted exactly */
#define ERROR_FREEDOM 4.0 /* of the errors' t distribution */

/* It is tried as the ensemble's prior mean if alone it errs at most this many times as much, and
 * kept if it brings the held-out error down to this share, which chance seldom does. */
#define BASE_NEARNESS 1.2
#define BASE_GAIN 0.9

/* ---- The feasibility model: prior standard deviations in log odds, and length scales. On those of
 * the kernels that have failures. ---- */

#define ODDS_LEVEL 3.0
#define ODDS_MAIN_EFFECT 30.0 /* of an input of length 1 */
#define ODDS_LOCAL 4.0        /* what main effects leave unexplained, */
#define ODDS_LOCAL_REACH 0.5  /* with lengths shortened to this share: failures can be patchy */
#define FEASIBILITY_SIZE_LENGTH 1.5
#define FEASIBILITY_LEVEL_LENGTH 8.0 /* limits are on sizes, seldom on single levels */

/* ---- The networks. On the shapes. ---- */

enum {
    MANY_PROBLEMS = 16, /* from so many on, they rank a table, and hold whole problems out */
    /* Of their favourites, for the study's model to order. Over 12 studies of each recording, 2
     * lost a tenth less than 1, and 5 a tenth more. A limit may strike some off, so it gets more.
     */
    SHORTLIST = 2,
    LIMITED_SHORTLIST = 5,
    MOST_PADDINGS = 6
};

/* Where the loss turns from square to linear: for a row's error, and for what a problem's rows
 * share, which also counts for less. */
#define NETWORK_KNEE 0.02
#define NETWORK_LEVEL_KNEE 0.1
#define NETWORK_LEVEL_SHARE 0.15
#define NETWORK_INDIFFERENCE 5.0 /* a row's weight is 1 / (1 + this * its cost above the best) */
#define NETWORK_PRIOR_WEIGHT 0.5 /* of a run from another study */
#define NETWORK_LEAST_SPREAD 0.3 /* of a logarithm, so that a few percent are not blown up */
#define NETWORK_INDICATOR_SCALE 0.7

/* Of the errors within a problem, the ensemble's covariance accounts for most. The rest is this
 * share of their variance, partly common to points whose inputs are within about that length. */
#define RESIDUAL_SHARE 0.3
#define RESIDUAL_COMMON 0.85
#define RESIDUAL_LENGTH 5.0

/* Standard deviations in half a 95% interval. Held-out errors are those of single members, which
 * the ensemble beats by about a quarter. */
#define NETWORK_REACH 1.5

/* ---- Ranking. On the shapes, unless it says otherwise. ---- */

/* Round values, checked with made-up failures and limits. */
#define FAILURE_PENALTY 3.0  /* in cost: for a time, failing is as bad as e^3 times as long */
#define TRIAL_PENALTY 0.3    /* the same for a run that breaks a limit, and so finds it */
#define NEGLIGIBLE_RISK 0.02 /* counts as none, lest its ripples reorder safe points */

/* A shortlist keeps the networks' order where the interval is wider than this in cost: a guess. */
#define WIDEST_REVIEWED 2.0

/* The margin by which a prediction must beat a measurement, as a share of half its interval. In a
 * table it grows with each point that the problem has measured, since a search has then had the
 * chance to try the model's favourites. */
#define MARGIN 0.2
#define MARGIN_PER_POINT 0.03
#define MOST_MARGIN 0.75
#define MOST_DEFAULT_MARGIN 0.4 /* in cost, over the default of an unmeasured problem: a guess */
