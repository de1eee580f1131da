/* Effects of any study, by paired comparisons: as with accumulated local effects, only valid points
 * that differ in one parameter are compared, so constraints and correlated runs do no harm. */
#pragma once

#include "analysis/lines.h"

/* Append to EFFECTS the main effects and the pairs of the strongest. About BUDGET points of a model
 * are looked at. UNEXPLAINED is the variance that it leaves. */
void paired_estimate(const Surface *surface, size_t budget, double unexplained, Effects *effects);
