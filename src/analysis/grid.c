#include "analysis/grid.h"

#include <math.h>

enum {
    MOST_GRIDS = 4,
    MOST_POSITIONS = 16,
    MOST_CURVES = 5,
    MODELLED_LINES = 16,
    MEASURED_LINES = 400,
    SWEEPS = 20
};

/* Beside the strongest pair, one below this share of its size would only show noise. */
static const double MINOR = 0.1;

static const Effect *main_effect(const Effects *effects, size_t parameter)
{
    const Effect *effect = effects->effect;
    while (effect < effects->effect + effects->count &&
           (effect->order > 1 || effect->parameters[0] != parameter))
        effect++;
    return effect < effects->effect + effects->count ? effect : NULL;
}

/* At most MOST of the levels of EFFECT, evenly spread, but with its best for the nearest. */
static Points *spread_levels(const Effect *effect, size_t most)
{
    size_t count = MIN(effect->n_levels, most), last = effect->n_levels - 1;
    size_t nearest = (effect->best * (count - 1) + last / 2) / last;
    Points *levels = points_new(1);
    for (size_t i = 0; i < count; i++)
        points_add(levels,
                   &effect->levels[i == nearest ? effect->best : i * last / (count - 1)].level);
    return levels;
}

static void plain_means(const Experiment *experiment, const Effects *effects, const Points *cells,
                        EffectGrid *grid)
{
    g_autofree double *counts = g_new0(double, cells->count);
    for (size_t i = 0; i < experiment->points->count; i++) {
        const Value *point = points_row(experiment->points, i);
        ssize_t cell =
            points_find(cells, (Value[]){point[grid->parameters[0]], point[grid->parameters[1]]});
        if (cell >= 0)
            grid->means[cell] +=
                (effects_scale(effects, experiment->median[i]) - grid->means[cell]) /
                ++counts[cell];
    }
    for (size_t cell = 0; cell < cells->count; cell++)
        grid->means[cell] = counts[cell] > 0 ? grid->means[cell] : NAN;
}

/* The mean of the COUNT VALUES, STRIDE apart, less their OFFSETS; NaN if there is none. */
static double mean_less(const double *values, size_t stride, const double *offsets, size_t count)
{
    double sum = 0, found = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i * stride])) {
            sum += values[i * stride] - offsets[i];
            found++;
        }
    return sum / found;
}

/* Constraints leave each cell on other lines, so the lines' own levels are fitted too, in turns. */
static void paired_means(const Surface *surface, const Points *cells, EffectGrid *grid)
{
    g_autoptr(Lines) lines =
        lines_through(surface, region_sample(surface->region), grid->parameters, cells,
                      surface->surrogate ? MODELLED_LINES : MEASURED_LINES);
    g_autofree double *offsets = g_new0(double, lines->count + 1);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t cell = 0; cell < cells->count; cell++)
            grid->means[cell] =
                mean_less(lines->values + cell, cells->count, offsets, lines->count);
        for (size_t line = 0; line < lines->count; line++)
            offsets[line] =
                mean_less(lines->values + line * cells->count, 1, grid->means, cells->count);
    }
}

static EffectGrid *grid_new(const Experiment *experiment, const Surface *surface,
                            const Effects *effects, const Effect *pair)
{
    const Effect *a = main_effect(effects, pair->parameters[0]),
                 *b = main_effect(effects, pair->parameters[1]);
    if (!a || !b)
        return NULL;
    const Effect *wide = a->n_levels < b->n_levels ? b : a, *narrow = wide == a ? b : a;
    EffectGrid *grid = g_new(EffectGrid, 1);
    *grid = (EffectGrid){{wide->parameters[0], narrow->parameters[0]},
                         {spread_levels(wide, MOST_POSITIONS), spread_levels(narrow, MOST_CURVES)},
                         NULL};
    g_autoptr(Points) cells = points_new(2);
    for (size_t j = 0; j < grid->levels[1]->count; j++)
        for (size_t i = 0; i < grid->levels[0]->count; i++)
            points_append(cells, (Value[]){grid->levels[0]->values[i], grid->levels[1]->values[j]});
    grid->means = g_new0(double, cells->count);
    if (surface)
        paired_means(surface, cells, grid);
    else
        plain_means(experiment, effects, cells, grid);
    for (size_t cell = 0; cell < cells->count; cell++)
        grid->means[cell] = effects_unscale(effects, grid->means[cell]);
    return grid;
}

void add_grids(const Experiment *experiment, const Surface *surface, Effects *effects)
{
    size_t count = 0;
    double largest = 0;
    for (Effect *pair = effects->effect;
         pair < effects->effect + effects->count && count < MOST_GRIDS; pair++)
        if (pair->order == 2 && fabs(pair->effect) >= MINOR * largest) {
            pair->grid = grid_new(experiment, surface, effects, pair);
            largest = fmax(largest, fabs(pair->effect));
            count++;
        }
}
