/* Formulas made for the runs at hand. */
#pragma once

#include "surrogate/model_matrix.h"

typedef enum { TERMS_LINEAR, TERMS_QUADRATIC, TERMS_STEPWISE } TermChoice;

/* A formula for the response under TRANSFORM, which may be NULL, in the variables that vary among
 * the runs. Those whose levels are spaced by ratio enter as logarithms. */
Formula *terms_choose(const Space *space, const Observed *observed, TermChoice choice,
                      const Transform *transform, GError **error);
