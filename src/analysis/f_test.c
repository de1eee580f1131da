#include "analysis/f_test.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { FEWEST_DEGREES_OF_FREEDOM = 3 }; /* with fewer, Lenth's estimate of the noise is better */

double f_test(double squares, size_t freedom, double variance, size_t residual_freedom)
{
    if (squares == 0 || variance == 0)
        return squares == 0;
    return gsl_cdf_fdist_Q(squares / (double)freedom / variance, (double)freedom,
                           (double)residual_freedom);
}

static void test_by_lenth(Effects *effects, Lenth lenth)
{
    for (Effect *effect = effects->effect; effect < effects->effect + effects->count; effect++) {
        effect->p_value = effect->effect == 0 ? 1
                          : isnan(lenth.pse)
                              ? NAN
                              : largest_t_p_value(effect->effect / lenth.pse, 1, lenth.freedom);
        effect_set_margin(effect, lenth.me);
    }
}

double f_test_effects(Effects *effects, bool fraction)
{
    size_t freedom = effects->residual_freedom;
    double squares = effects->residual_squares;
    Lenth lenth = effects_lenth(effects);
    bool by_lenth = effects->two_level && freedom < FEWEST_DEGREES_OF_FREEDOM &&
                    (effects->count >= 3 || !freedom);
    /* Runs without noise may leave nothing over, but in a fraction each effect still holds its
     * aliases. */
    bool aliased = fraction && (by_lenth ? lenth.pse == 0 : freedom && squares == 0);
    bool pooled = aliased || (!freedom && !effects->two_level);
    for (size_t e = 0; pooled && e < effects->count; e++)
        if (effects->effect[e].order > 1) {
            freedom += effects->effect[e].freedom;
            squares += effects->effect[e].squares;
        }
    double variance = freedom ? squares / (double)freedom : NAN;
    for (Effect *effect = effects->effect; effect < effects->effect + effects->count; effect++) {
        effect->share = effects->total_squares > 0 ? effect->squares / effects->total_squares : 0;
        effect->std_error *= sqrt(variance);
        if (!freedom || (pooled && !aliased && effect->order > 1))
            continue;
        effect->f_ratio = variance > 0 ? effect->squares / (double)effect->freedom / variance : NAN;
        effect->p_value = f_test(effect->squares, effect->freedom, variance, freedom);
        double pairs = (double)(effect->freedom * (effect->freedom + 1)) / 2;
        effect_set_margin(effect, effect->std_error * largest_t_quantile(pairs, (double)freedom));
    }
    if (by_lenth && !(aliased && freedom >= FEWEST_DEGREES_OF_FREEDOM))
        test_by_lenth(effects, lenth);
    return variance;
}
