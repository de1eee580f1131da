#include "optimise/key_factors.h"

#include <math.h>

void keep_strongest(const Space *space, const Effects *effects, size_t count, bool *varied)
{
    g_autofree bool *kept = g_new0(bool, space->n_parameters);
    for (const Effect *effect = effects->effect; effect < effects->effect + effects->count;
         effect++)
        for (size_t i = 0; i < effect->order && effect->order <= 2 && count; i++) {
            size_t parameter = effect->parameters[i];
            count -= varied[parameter] && !kept[parameter];
            kept[parameter] = varied[parameter];
        }
    memcpy(varied, kept, space->n_parameters * sizeof *kept);
}

/* Of the runs that have VALUES; NULL if none has. */
static const Value *best_run(const Space *space, const Runs *runs, const double *values)
{
    double sign = space->maximize ? -1 : 1, least = INFINITY;
    const Value *best = NULL;
    for (size_t i = 0; i < runs->count; i++)
        if (sign * values[i] < least) {
            least = sign * values[i];
            best = points_row(runs->points, i);
        }
    return best;
}

bool set_best_levels(const Space *space, const Runs *runs, const double *values,
                     const Effects *effects, Value *point)
{
    const Value *best = best_run(space, runs, values);
    if (best)
        memcpy(point, best, space->n_parameters * sizeof *point);
    for (const Effect *effect = effects->effect; effect < effects->effect + effects->count;
         effect++)
        if (effect->order == 1 &&
            (effects->method == EFFECTS_ANOVA || !(effect->margin >= fabs(effect->effect))))
            point[effect->parameters[0]] = effect->levels[effect->best].level;
    return best;
}

void hold_at_best(Factors *factors, size_t first, const Runs *runs, const Effects *effects,
                  gsl_rng *rng)
{
    const Space *space = factors->space;
    size_t width = space->n_parameters;
    g_autoptr(Points) choices = points_new(width);
    g_autofree Value *best = g_new(Value, width);
    if (set_best_levels(space, runs, runs->objective, effects, best)) {
        points_append(choices, best);
        points_append(choices, best_run(space, runs, runs->objective));
    }
    points_append(choices, factors->held);
    g_autoptr(Points) any = space_draw(space, first ? factors->held : NULL, 1, NULL, rng);
    if (any->count)
        points_append(choices, any->values);
    for (size_t c = 0; c < choices->count; c++) {
        memcpy(factors->held + first, points_row(choices, c) + first,
               (width - first) * sizeof(Value));
        g_autoptr(Points) valid = factors_draw(factors, 1, NULL, rng);
        if (valid->count)
            return;
    }
}
