/* The automatic model: the mean of a few members, with intervals that are calibrated on rows that
 * were held out. docs/models.md describes the method. */
#pragma once

#include "models/member.h"

typedef struct Ensemble Ensemble;

/* The number of members that suits COUNT rows. */
size_t ensemble_size(size_t count);

/* Fit SIZE >= 2 members to SAMPLE, which needs a row or more, must be in random order, and must
 * outlive the result. STATE is NULL, or saves most of the work if ensemble_save() made it from
 * the same sample. The result does not depend on the number of threads. */
Ensemble *ensemble_fit(const Sample *sample, size_t size, GBytes *state);
GBytes *ensemble_save(const Ensemble *ensemble);

void ensemble_free(Ensemble *ensemble);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ensemble, ensemble_free)

/* With INTERVALS the quantiles bound 95% of new observations; without, which is much cheaper, they
 * equal the centre. Thread-safe, like all that follows. */
void ensemble_predict(const Ensemble *ensemble, const double *x, size_t count, bool intervals,
                      Estimate *out);

/* For each row of the sample, a prediction from the other rows, or NaN. */
const double *ensemble_held_out(const Ensemble *ensemble);

/* The calibrated posterior covariance of the response at the rows of X, as a new COUNT x COUNT
 * matrix. NOISE gets the variance that observing each row adds. */
double *ensemble_covariance(const Ensemble *ensemble, const double *x, size_t count, double *noise);

/* The members' hinges, with those of one term merged into the strongest and their shares averaged,
 * the largest first. Terms that most members do without, or that could be chance, are left out. */
GArray *ensemble_hinges(const Ensemble *ensemble);
