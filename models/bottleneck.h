/* A machine runs at the pace of its narrowest resource: the logarithm of its time is
 *     y = log(sum exp(p T_j)) / p,   T_j = a_j + b_j log(resource j) + shifts by the conditions,
 * a soft maximum over a term for each resource and a floor, which has no resource. A rate is the
 * soft minimum. The fit is robust least squares, under priors that expect exponents near 1 or -1.
 * It makes no random choice. */
#pragma once

#include "models/features.h"

typedef struct Bottleneck Bottleneck;

/* Fit to the first MOST rows of SAMPLE, leaving out those whose number is FOLD modulo FOLDS; a FOLD
 * of FOLDS leaves out none. That must leave a row. SAMPLE must outlive the result. */
Bottleneck *bottleneck_fit(const Sample *sample, size_t fold, size_t folds, size_t most);
void bottleneck_free(Bottleneck *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bottleneck, bottleneck_free)

/* Append the fit to STATE, an array of doubles, or take it back; NULL if the reader has none. */
void bottleneck_save(const Bottleneck *model, GArray *state);
Bottleneck *bottleneck_load(const Sample *sample, StateReader *reader);

/* Thread-safe, like all that follows. */
double bottleneck_predict(const Bottleneck *model, const double *row);

/* Whether each category of ROW was among the rows that were fitted. */
bool bottleneck_has_met(const Bottleneck *model, const double *row);

/* The input whose term sets the pace at ROW; the sample's width for the floor. */
size_t bottleneck_limit(const Bottleneck *model, const double *row);

/* The power of a resource that the response follows where that resource limits it. */
double bottleneck_exponent(const Bottleneck *model, size_t input);

/* The p above: 1 if the terms add up, large if the largest hides the rest; negative for a rate. */
double bottleneck_sharpness(const Bottleneck *model);
