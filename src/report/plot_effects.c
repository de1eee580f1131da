/* Which parameters matter, and how. */
#include "analysis/verdict.h"
#include "report/plot.h"

#include <math.h>

enum {
    MOST_BARS = 40,
    MOST_NAMED = 8,
    MOST_MAIN_EFFECTS = 12,
    LONGEST_NAME = 40,
};

static void label_effect_axis(const Findings *findings, const Effects *effects, Sketch *sketch,
                              const char *axis)
{
    const char *label =
        effects->logarithmic
            ? sketch_quote(sketch, "effect on ln(%s); 0.69 is twofold", findings->objective)
            : sketch_quote(sketch, "effect on %s", findings->label);
    sketch_line(sketch, "set %slabel %s", axis, label);
}

/* The first COUNT rows, with those that are significant set off. */
static void sketch_bars(Sketch *sketch, size_t count)
{
    g_autofree char *rows = g_strdup_printf("DATA skip 1 every ::0::%zu using", count - 1);
    sketch_line(sketch, "set key bottom right");
    sketch_line(sketch, "sure(size) = valid(3) && column(3) < %g ? size : NaN", EFFECT_SIGNIFICANT);
    if (sketch->as_text) /* the margins leave exactly a line for each bar */
        sketch_line(sketch,
                    "set tmargin 1; set bmargin 4\n"
                    "plot %s (0):0:(abs($2)):(0) with vectors nohead notitle, \\\n"
                    "  %s (sure(abs($2))):0 with points pt '*' title 'p < %g'",
                    rows, rows, EFFECT_SIGNIFICANT);
    else
        sketch_line(sketch,
                    "plot %s (0):0:(0):(abs($2)):($0-0.35):($0+0.35) \\\n"
                    "    with boxxyerror lc 'gray' title 'could be noise', \\\n"
                    "  %s (0):0:(0):(sure(abs($2))):($0-0.35):($0+0.35) \\\n"
                    "    with boxxyerror lt 1 title 'p < %g'",
                    rows, rows, EFFECT_SIGNIFICANT);
}

static bool sketch_effects(Findings *findings, Sketch *sketch)
{
    const Effects *effects = findings_effects(findings);
    if (!effects)
        return false;
    size_t count = MIN(effects->count, MOST_BARS);
    sketch_columns(sketch, "term", "effect", "p_value", NULL);
    for (size_t i = 0; i < effects->count; i++) {
        printer_text(sketch->data, effects->effect[i].name);
        printer_value(sketch->data, effects->effect[i].effect);
        printer_value(sketch->data, effects->effect[i].p_value);
    }
    sketch->height = sketch->as_text ? ((int)count + 7) * PIXELS_A_LINE : 110 + 20 * (int)count;
    sketch_line(sketch, "set ytics () scale 0");
    for (size_t i = 0; i < count; i++)
        sketch_line(
            sketch, "set ytics add (%s %zu)",
            sketch_tic(sketch, effects->effect[i].name, LONGEST_NAME * sketch->width / PLOT_WIDTH),
            i);
    label_effect_axis(findings, effects, sketch, "x");
    sketch_line(sketch, "set xrange [0:*]; set yrange [%zu:-1]; set grid noytics", count);
    if (sketch->width < PLOT_WIDTH)
        sketch_line(sketch, "set xtics rotate by 45 right");
    sketch_bars(sketch, count);
    g_string_append_printf(sketch->caption,
                           "How far %s moves across a parameter's levels; a:b is what a pair adds "
                           "to its parts.",
                           findings->objective);
    if (count < effects->count)
        g_string_append_printf(sketch->caption, " The largest %zu of %zu.", count, effects->count);
    return true;
}

/* Whether the label of EFFECT would touch that of the larger one, NAMED, which runs to its left. */
static bool crowds(const Effect *effect, const Effect *named, const Effect *largest)
{
    double down = (fabs(named->effect) - fabs(effect->effect)) / fabs(largest->effect);
    double across = (named->half_normal - effect->half_normal) / largest->half_normal;
    return down < 0.045 && across < 0.012 * (double)(strlen(named->name) + 2);
}

static bool sketch_half_normal(Findings *findings, Sketch *sketch)
{
    const Effects *effects = findings_effects(findings);
    if (!effects || effects->count < 3)
        return false;
    sketch_columns(sketch, "term", "quantile", "size", NULL);
    const Effect *largest = effects->effect, *named = NULL;
    for (size_t i = 0; i < effects->count; i++) {
        const Effect *effect = &effects->effect[i];
        double size = fabs(effect->effect);
        printer_text(sketch->data, effect->name);
        printer_values(sketch->data, (double[]){effect->half_normal, size}, 2);
        if (i >= MOST_NAMED || !(effect->p_value < EFFECT_SIGNIFICANT) ||
            (named && crowds(effect, named, largest)))
            continue;
        sketch_line(sketch, "set label %s at %.9g, %.9g right offset -1, 0.3",
                    sketch_quote(sketch, "%s", effect->name), effect->half_normal, size);
        named = effect;
    }
    label_effect_axis(findings, effects, sketch, "y");
    sketch_line(sketch, "set xlabel 'half-normal quantile'; set xrange [0:*]; set yrange [0:*]");
    sketch_line(sketch, "set offsets 0, graph 0.02, graph 0.06, 0; set key top left Left reverse");
    sketch_line(sketch,
                "plot DATA skip 1 using 2:3 with points lt 1 pt 7 ps 0.6 notitle, \\\n"
                "  %.9e * x lc 'gray40' title 'noise alone', \\\n"
                "  %.9e lt 2 dt 2 title 'margin of error (Lenth, 5%%)'",
                effects->lenth.pse, effects->lenth.me);
    g_string_append(sketch->caption, "Effects on the slanted line are the size that chance gives; "
                                     "those well above it are real.");
    return true;
}

/* Levels as the axis shows them. */
static void sketch_parameter(const Space *space, Sketch *sketch, size_t parameter,
                             const Value *levels, size_t count, int pixels)
{
    g_autofree Value *shown = g_memdup2(levels, count * sizeof *levels);
    for (size_t i = 0; space->parameters[parameter].continuous && i < count; i++)
        if (!value_is_text(levels[i]))
            shown[i] = g_ascii_strtod(g_ascii_formatd((char[32]){0}, 32, "%.3g", levels[i]), NULL);
    sketch_levels(sketch, "x", shown, count, pixels);
    sketch_line(sketch, "set xlabel %s", sketch_quote(sketch, "%s", space->names[parameter]));
}

/* Where a level's mean may lie, beside the best level's. SIDE is -1 or 1. */
static double level_bound(const Effects *effects, const LevelMean *level, double side)
{
    return effects->logarithmic ? level->mean * exp(side * level->margin)
                                : level->mean + side * level->margin;
}

static void sketch_main_effect(const Findings *findings, Sketch *sketch, const Effect *effect,
                               int width, size_t row)
{
    const Effects *effects = findings->effects;
    g_autofree Value *levels = g_new(Value, effect->n_levels);
    for (size_t i = 0; i < effect->n_levels; i++) {
        const LevelMean *level = &effect->levels[i];
        levels[i] = level->level;
        printer_text(sketch->data, effect->name);
        printer_values(sketch->data,
                       (Value[]){level->level, level->mean, level_bound(effects, level, -1),
                                 level_bound(effects, level, 1), (double)level->runs},
                       5);
    }
    sketch_parameter(findings->space, sketch, effect->parameters[0], levels, effect->n_levels,
                     width - 90);
    g_autofree char *rows =
        g_strdup_printf("DATA skip 1 every ::%zu::%zu using", row, row + effect->n_levels - 1);
    g_string_append(sketch->script, "plot ");
    if (!sketch->as_text && effect->margin > 0)
        sketch_line(sketch, "%s 0:4:(0):($5-$4) with vectors nohead lc '#b0d0e6' lw 3 notitle, \\",
                    rows);
    sketch_line(sketch, "  %s 0:3 with %s lt 1 pt 7 ps 0.5 notitle", rows,
                findings->space->parameters[effect->parameters[0]].categorical &&
                        effect->n_levels > 2
                    ? "points"
                    : "linespoints");
}

static bool sketch_main_effects(Findings *findings, Sketch *sketch)
{
    const Effects *effects = findings_effects(findings);
    if (!effects)
        return false;
    g_autoptr(GPtrArray) mains = verdict_ranking(effects);
    size_t count = MIN(mains->len, MOST_MAIN_EFFECTS);
    const Effect **chosen = (const Effect **)mains->pdata;
    g_autoptr(GArray) means = g_array_new(false, false, sizeof(double));
    for (size_t e = 0; e < count; e++)
        for (size_t i = 0; i < chosen[e]->n_levels; i++)
            g_array_append_val(means, chosen[e]->levels[i].mean);
    sketch_axis(sketch, "y", findings->label, (double *)means->data, means->len);
    sketch_line(sketch, "set clip two");
    int width = sketch_panels(sketch, count, 3, 220);
    sketch_columns(sketch, "parameter", "level", "mean", "lower", "upper", "runs", NULL);
    for (size_t e = 0, row = 0; e < count; row += chosen[e++]->n_levels)
        sketch_main_effect(findings, sketch, chosen[e], width, row);
    g_string_append(
        sketch->caption,
        "The mean at each level, other things being equal; the strongest parameters first, on one "
        "scale. A bar is a 95% interval of the level's distance from the best level.");
    return true;
}

/* One panel: a line for each level of the parameter with fewer. ROW counts the data's rows. */
static void sketch_pair(const Findings *findings, Sketch *sketch, const Effect *effect, int width,
                        size_t *row)
{
    const EffectGrid *grid = effect->grid;
    const Points *x = grid->levels[0], *lines = grid->levels[1];
    sketch_axis(sketch, "y", findings->label, grid->means, x->count * lines->count);
    sketch_parameter(findings->space, sketch, grid->parameters[0], x->values, x->count,
                     width - 170);
    sketch_line(sketch, "set key outside right top Left reverse samplen 1.5 title %s",
                sketch_quote(sketch, "%s", findings->space->names[grid->parameters[1]]));
    g_string_append(sketch->script, "plot");
    for (size_t j = 0; j < lines->count; j++, *row += x->count) {
        for (size_t i = 0; i < x->count; i++) {
            printer_text(sketch->data, effect->name);
            printer_values(sketch->data,
                           (Value[]){x->values[i], lines->values[j], grid->means[j * x->count + i]},
                           3);
        }
        sketch_line(sketch,
                    "  DATA skip 1 every ::%zu::%zu using 0:4 with linespoints lt %zu pt 7 ps 0.5 "
                    "title %s%s",
                    *row, *row + x->count - 1, j + 1,
                    sketch_quote(sketch, "%.16s", VALUE_STR(lines->values[j])),
                    j + 1 < lines->count ? ", \\" : "");
    }
}

static bool sketch_interactions(Findings *findings, Sketch *sketch)
{
    const Effects *effects = findings_effects(findings);
    size_t count = 0;
    for (size_t e = 0; effects && e < effects->count; e++)
        count += effects->effect[e].grid != NULL;
    if (!count)
        return false;
    int width = sketch_panels(sketch, count, 2, 290);
    sketch_columns(sketch, "pair", "x", "line", "mean", NULL);
    for (size_t e = 0, row = 0; e < effects->count; e++)
        if (effects->effect[e].grid)
            sketch_pair(findings, sketch, &effects->effect[e], width, &row);
    g_string_append(sketch->caption,
                    "The mean over valid points, for the strongest pairs. Where lines "
                    "are not parallel, the effect of one parameter depends on the other.");
    return true;
}

#define VARIED "successful runs at different levels"

const Plot plot_effects = {"effects", "Ranked effects", VARIED, sketch_effects};
const Plot plot_half_normal = {"half-normal", "Half-normal plot of effects",
                               "three effects or more", sketch_half_normal};
const Plot plot_main_effects = {"main-effects", "Main effects", VARIED, sketch_main_effects};
const Plot plot_interactions = {"interactions", "Interactions", "enough runs to estimate pairs",
                                sketch_interactions};
