/* The chance that a point fails, learned from those that did. */
#pragma once

#include "dataset/observations.h"

typedef struct Risk Risk;

/* OBSERVATIONS must outlive the result. */
Risk *risk_fit(const Observations *observations, uint64_t seed);
void risk_free(Risk *risk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Risk, risk_free)

/* Add to the COST of each of POINTS what its chance of failing is worth: infinity for one that did
 * fail. Failures that follow no pattern put no other point at a disadvantage. Thread-safe. */
void risk_penalise(const Risk *risk, const Points *points, double *cost);
