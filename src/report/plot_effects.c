/* Which parameters matter, and how. */
#include "report/bins.h"
#include "report/plot.h"

#include <math.h>

enum {
    MOST_BARS = 40,
    MOST_NAMED = 8,
    MOST_MAIN_EFFECTS = 12,
    MOST_INTERACTIONS = 4,
    MOST_LINES = 5,
    MOST_POSITIONS = 16,
    POINTS_AVERAGED = 20000,
    LONGEST_NAME = 40,
};

static const double SIGNIFICANT = 0.05;

static void label_effect_axis(const Findings *findings, const Effects *effects, Sketch *sketch,
                              const char *axis)
{
    const char *format = effects->logarithmic ? "size of effect on ln(%s); 0.69 is a factor of two"
                                              : "size of effect on %s";
    sketch_line(sketch, "set %slabel %s", axis, sketch_quote(sketch, format, findings->objective));
}

/* The first COUNT rows, with those that are significant set off. */
static void sketch_bars(Sketch *sketch, size_t count)
{
    g_autofree char *rows = g_strdup_printf("DATA skip 1 every ::0::%zu using", count - 1);
    sketch_line(sketch, "set key bottom right");
    sketch_line(sketch, "sure(size) = valid(3) && column(3) < %g ? size : NaN", SIGNIFICANT);
    if (sketch->as_text) /* the margins leave exactly a line for each bar */
        sketch_line(sketch,
                    "set tmargin 1; set bmargin 4\n"
                    "plot %s (0):0:(abs($2)):(0) with vectors nohead notitle, \\\n"
                    "  %s (sure(abs($2))):0 with points pt '*' title 'p < %g'",
                    rows, rows, SIGNIFICANT);
    else
        sketch_line(sketch,
                    "plot %s (0):0:(0):(abs($2)):($0-0.35):($0+0.35) \\\n"
                    "    with boxxyerror lc 'gray' title 'could be noise', \\\n"
                    "  %s (0):0:(0):(sure(abs($2))):($0-0.35):($0+0.35) \\\n"
                    "    with boxxyerror lt 1 title 'p < %g'",
                    rows, rows, SIGNIFICANT);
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
        sketch_line(sketch, "set ytics add (%s %zu)",
                    sketch_tic(sketch, effects->effect[i].name, LONGEST_NAME), i);
    label_effect_axis(findings, effects, sketch, "x");
    sketch_line(sketch, "set xrange [0:*]; set yrange [%zu:-1]; set grid noytics", count);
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
        if (i >= MOST_NAMED || !(effect->p_value < SIGNIFICANT) ||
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

/* The strongest effects of ORDER, at most MOST. */
static GPtrArray *strongest(Findings *findings, size_t order, size_t most)
{
    const Effects *effects = findings_effects(findings);
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; effects && i < effects->count && found->len < most; i++)
        if (effects->effect[i].order == order)
            g_ptr_array_add(found, &effects->effect[i]);
    return found;
}

static bool sketch_main_effects(Findings *findings, Sketch *sketch)
{
    g_autoptr(GPtrArray) chosen = strongest(findings, 1, MOST_MAIN_EFFECTS);
    if (!chosen->len)
        return false;
    const Effect **effects = (const Effect **)chosen->pdata;
    g_autoptr(GArray) means = g_array_new(false, false, sizeof(double));
    for (size_t e = 0; e < chosen->len; e++)
        for (size_t i = 0; i < effects[e]->n_levels; i++)
            g_array_append_val(means, effects[e]->levels[i].mean);
    sketch_axis(sketch, "y", findings->objective, (double *)means->data, means->len);
    int width = sketch_panels(sketch, chosen->len, 3, 220);

    sketch_columns(sketch, "parameter", "level", "mean", NULL);
    for (size_t e = 0, row = 0; e < chosen->len; row += effects[e++]->n_levels) {
        const Effect *effect = effects[e];
        g_autofree Value *levels = g_new(Value, effect->n_levels);
        for (size_t i = 0; i < effect->n_levels; i++) {
            levels[i] = effect->levels[i].level;
            printer_text(sketch->data, effect->name);
            printer_values(sketch->data, (Value[]){levels[i], effect->levels[i].mean}, 2);
        }
        sketch_levels(sketch, "x", levels, effect->n_levels, width - 90);
        sketch_line(sketch, "set xlabel %s", sketch_quote(sketch, "%s", effect->name));
        sketch_line(sketch,
                    "plot DATA skip 1 every ::%zu::%zu using 0:3 with linespoints lt 1 "
                    "pt 7 ps 0.5 notitle",
                    row, row + effect->n_levels - 1);
    }
    g_string_append(sketch->caption, "The fitted mean at each level, with the other parameters "
                                     "allowed for; the strongest parameters first, on one scale.");
    return true;
}

/* One panel: a line for each level of the parameter with fewer. ROW counts the data's rows. */
static void sketch_pair(const Findings *findings, Sketch *sketch, const Effect *effect,
                        const Points *points, const double *values, int width, size_t *row)
{
    const Space *space = findings->space;
    const size_t *pair = effect->parameters;
    bool swap = space->parameters[pair[0]].levels->count < space->parameters[pair[1]].levels->count;
    g_autoptr(Bins) x = bins_new(points, pair[swap], MOST_POSITIONS);
    g_autoptr(Bins) lines = bins_new(points, pair[!swap], MOST_LINES);
    g_autofree double *means = bins_means(points, values, x, lines);

    sketch_axis(sketch, "y", findings->objective, means, x->count * lines->count);
    sketch_levels(sketch, "x", x->first, x->count, width - 170);
    sketch_line(sketch, "set xlabel %s", sketch_quote(sketch, "%s", space->names[x->column]));
    sketch_line(sketch, "set key outside right top Left reverse samplen 1.5 title %s",
                sketch_quote(sketch, "%s", space->names[lines->column]));
    g_string_append(sketch->script, "plot");
    for (size_t j = 0; j < lines->count; j++, *row += x->count) {
        for (size_t i = 0; i < x->count; i++) {
            printer_text(sketch->data, effect->name);
            printer_values(sketch->data,
                           (Value[]){x->first[i], lines->first[j], means[j * x->count + i]}, 3);
        }
        sketch_line(sketch,
                    "  DATA skip 1 every ::%zu::%zu using 0:4 with linespoints lt %zu pt 7 "
                    "ps 0.5 title %s%s",
                    *row, *row + x->count - 1, j + 1,
                    sketch_quote(sketch, "%s%.16s",
                                 lines->count < lines->levels->count ? "from " : "",
                                 VALUE_STR(lines->first[j])),
                    j + 1 < lines->count ? ", \\" : "");
    }
}

static bool sketch_interactions(Findings *findings, Sketch *sketch)
{
    g_autoptr(GPtrArray) pairs = strongest(findings, 2, MOST_INTERACTIONS);
    if (!pairs->len || !findings_surrogate(findings))
        return false;
    /* Beside the strongest pair, one of a tenth its size would only show the noise of averaging. */
    const Effect **effects = (const Effect **)pairs->pdata;
    while (fabs(effects[pairs->len - 1]->effect) < fabs(effects[0]->effect) / 10)
        g_ptr_array_remove_index(pairs, pairs->len - 1);
    g_autoptr(gsl_rng) rng = random_new(findings->seed, 0);
    g_autoptr(Points) points = space_draw(findings->space, NULL, POINTS_AVERAGED, NULL, rng);
    if (!points->count)
        return false;
    g_autofree double *values = g_new(double, points->count);
    surrogate_mean(findings->surrogate, points, values);

    int width = sketch_panels(sketch, pairs->len, 2, 290);
    sketch_columns(sketch, "pair", "x", "line", "mean", NULL);
    for (size_t i = 0, row = 0; i < pairs->len; i++)
        sketch_pair(findings, sketch, pairs->pdata[i], points, values, width, &row);
    g_string_append(sketch->caption,
                    "The model's mean over the valid points, for the strongest pairs. Where lines "
                    "are not parallel, the best level of one parameter depends on the other.");
    return true;
}

#define VARIED "successful runs at different levels"

const Plot plot_effects = {"effects", "Ranked effects", VARIED, sketch_effects};
const Plot plot_half_normal = {"half-normal", "Half-normal plot of effects",
                               "three effects or more", sketch_half_normal};
const Plot plot_main_effects = {"main-effects", "Main effects", VARIED, sketch_main_effects};
const Plot plot_interactions = {"interactions", "Interactions", "enough runs to estimate pairs",
                                sketch_interactions};
