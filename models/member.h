/* One member of the automatic model's ensemble: discovered terms, given with the inputs to a
 * Gaussian process. Beyond some hundreds of rows it cuts the space into cells with a process each,
 * so that time and memory grow in proportion to the rows. */
#pragma once

#include "base/meter.h"
#include "models/bottleneck.h"

#include <stdint.h>

typedef struct Member Member;

/* A median between two quantiles. */
typedef struct {
    double centre, lower, upper;
} Estimate;

/* A row's prediction from the other rows, and its error in standard deviations. */
typedef struct {
    double centre, score;
} HeldOut;

/* Member INDEX of COUNT for SAMPLE, which must be in random order and outlive it. Members differ
 * in their kind of process, and in the fold that they choose their terms without: the rows whose
 * number is INDEX modulo COUNT. It writes HELD_OUT for those rows, where it can.
 * It takes BASE, which is NULL or was fitted without that fold, as its process's prior mean.
 * METER advances by the rows. */
Member *member_fit(const Sample *sample, size_t index, size_t count, Bottleneck *base,
                   HeldOut *held_out, Meter *meter);

/* Append what the fit found to STATE, an array of doubles, or take it back for the same sample.
 * Loading returns NULL if the reader does not hold such a member. */
void member_save(const Member *member, GArray *state);
Member *member_load(const Sample *sample, size_t index, size_t count, StateReader *reader);

void member_free(Member *member);

/* The quantiles lie REACH standard deviations of a new observation away; 0 is much cheaper.
 * Thread-safe, like all that follows. */
void member_predict(const Member *member, const double *x, size_t count, double reach,
                    Estimate *out);

/* Add the posterior covariance of the response at the COUNT rows of X to OUT (COUNT x COUNT), and
 * the variance of an observation's noise to NOISE. */
void member_add_covariance(const Member *member, const double *x, size_t count, double *out,
                           double *noise);

const Hinge *member_hinges(const Member *member, size_t *count);
