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

static const Value *best_run(const Space *space, const Runs *runs)
{
    double sign = space->maximize ? -1 : 1, least = INFINITY;
    const Value *best = NULL;
    for (size_t i = 0; i < runs->count; i++)
        if (sign * runs->objective[i] < least) {
            least = sign * runs->objective[i];
            best = points_row(runs->points, i);
        }
    return best;
}

void set_best_levels(const Effects *effects, Value *point)
{
    for (size_t e = 0; e < effects->count; e++) {
        const Effect *effect = &effects->effect[e];
        if (effect->order == 1)
            point[effect->parameters[0]] = effect->levels[effect->best].level;
    }
}

void hold_at_best(Factors *factors, size_t first, const Runs *runs, const Effects *effects,
                  gsl_rng *rng)
{
    const Space *space = factors->space;
    size_t width = space->n_parameters;
    g_autoptr(Points) choices = points_new(width);
    const Value *best = best_run(space, runs);
    if (best) {
        set_best_levels(effects, points_row(choices, points_append(choices, best)));
        points_append(choices, best);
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
