/* Gaussian process regression. Matrices are dense and stored by rows, a row per point.
 *
 * Each input j has a distance d_j between two points, and the covariance is
 *     signal * matern52(sqrt(sum d_j / length_j^2)) + sum trend_j * main_j + a constant,
 * where main_j is the process whose variogram is d_j: a line, a random walk or an effect per level.
 * Lengths, signal, trends and noise take their most probable values under log-normal priors.
 * Responses are standardised inside; every result is in the caller's units. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    GP_SMOOTH,  /* d = (a - b)^2 */
    GP_ROUGH,   /* d = |a - b|: suits steps and cliffs */
    GP_CATEGORY /* d = 1 if a != b */
} GpKind;

/* Numeric inputs should span about 0..1. */
typedef struct {
    GpKind kind;
    double length; /* the prior's median; the longer, the less the input is expected to matter */
} GpInput;

/* Sizes are standard deviations, as a share of the response's. */
typedef struct {
    double length_spread; /* the standard deviation of a log length */
    double noise;         /* the prior's median */
    double noise_spread;  /* the standard deviation of its logarithm */
    double trend; /* the prior's median for a main effect of length 1; 0 leaves them all out */
    double warp;  /* how much the log slope of the warp may change between its pieces; 0 for none */
} GpPrior;

typedef struct Gp Gp;

/* A process without data, at its prior's medians. Copies INPUTS. */
Gp *gp_new(const GpInput *inputs, size_t width, GpPrior prior);
void gp_free(Gp *gp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gp, gp_free)

/* Replace the data with copies of COUNT >= 1 rows X and their finite responses Y.
 * The hyperparameters move on from where they are, for at most EVALUATIONS of the likelihood, each
 * of COUNT^3 operations: 50 settle a first fit, 5 follow a few new rows, and 0 only refactors. */
void gp_fit(Gp *gp, const double *x, const double *y, size_t count, int evaluations);

/* Add noise to the rows that the others predict badly, so that a spike or a disturbed run pulls
 * its neighbours less. Lasts until the next gp_fit(). */
void gp_discount_outliers(Gp *gp);

/* Free the COUNT^2 numbers that variances, covariances and leaving one out need. */
void gp_keep_mean_only(Gp *gp);

/* All that follows needs a fit, and is thread-safe. Variances leave the noise out. */

/* VARIANCE may be NULL, which is much cheaper. */
void gp_predict(const Gp *gp, const double *x, size_t count, double *mean, double *variance);

/* The posterior covariance of each row of A with each row of B, in OUT (N_A x N_B). */
void gp_covariance(const Gp *gp, const double *a, size_t n_a, const double *b, size_t n_b,
                   double *out);

/* Predict each row of the data from the others. This VARIANCE includes gp_noise(). */
void gp_leave_one_out(const Gp *gp, double *mean, double *variance);

/* With a warp, the process models gp_warp() of the response, and so do all the results above. */
double gp_warp(const Gp *gp, double y);
double gp_unwarp(const Gp *gp, double z);

double gp_noise(const Gp *gp); /* the fitted variance */
double gp_length(const Gp *gp, size_t input);

/* The log of likelihood times prior, up to a constant: larger is better for the same rows. */
double gp_evidence(const Gp *gp);

/* The logarithms of the *COUNT hyperparameters, to save or to overwrite before gp_fit(). */
double *gp_hyperparameters(Gp *gp, size_t *count);
