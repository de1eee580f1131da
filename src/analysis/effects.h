/* How much each parameter, and each pair of them, moves a response. */
#pragma once

#include "models/lenth.h"
#include "study/study.h"

typedef struct {
    char *name;           /* "a" or "a:b" */
    size_t order;         /* 1 for a main effect, 2 for a pair; more in small two-level designs */
    size_t parameters[2]; /* the first two of them */
    /* With two levels, the mean at the last less the mean at the first. With more, the range of the
     * fitted means, negative if the lowest comes after the highest. */
    double effect;
    double std_error;   /* NaN without residual degrees of freedom, or with more than two levels */
    double p_value;     /* from an F test, or by Lenth's method if the runs leave no room for one */
    double half_normal; /* its quantile on a half-normal plot of |effect| */
    char **aliases;     /* terms that the runs cannot tell from it; NULL-terminated */

    /* For a main effect, the fitted mean at some or all of the levels, in their order and in the
     * response's own units. */
    size_t n_levels;
    Value *levels;
    double *means;
} Effect;

typedef struct {
    size_t runs;      /* that were used */
    bool two_level;   /* the runs are the corners of a box, with centre points or without */
    bool logarithmic; /* effects are differences of the response's natural logarithm */
    size_t count;     /* may be 0 */
    Effect *effect;   /* the largest first */
    Lenth lenth;
    double curvature; /* with centre points, the corners' mean less theirs; otherwise NaN */
    double curvature_p_value;
} Effects;

/* The effects on RESPONSE, which has a number per run as from runs_response(). With PROBLEM, only
 * that problem's runs count. With NULL all do, and the problem parameters are factors like the
 * others, so that a chosen parameter's effect is its mean over the problems. */
Effects *effects_estimate(const Space *space, const Runs *runs, const double *response,
                          const Value *problem);
void effects_free(Effects *effects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Effects, effects_free)
