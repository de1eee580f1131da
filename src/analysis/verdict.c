#include "analysis/verdict.h"

#include <math.h>

enum { PAIRS_NAMED = 4, ALIASES_NAMED = 2 };

/* A smaller difference of logarithms is not worth a figure. */
static const double NEGLIGIBLE = 0.005;

/* Nor is a bound of a larger factor. */
static const double NO_BOUND = 100;

/* Nor is an interaction below this share of the largest effect. */
static const double MINOR = 0.05;

bool verdict_is_clear(const Effect *effect)
{
    return effect->n_levels && effect->effect != 0 &&
           (effect_is_significant(effect) || isnan(effect->p_value));
}

double verdict_factor(const Effect *effect)
{
    if (!verdict_is_clear(effect))
        return NAN;
    double best = effect->levels[effect->best].mean, worst = effect->levels[effect->worst].mean;
    return effect->positive && best > 0 && worst > 0 ? fmax(best / worst, worst / best) : NAN;
}

char *verdict_share(double share)
{
    return share < 0.001 ? g_strdup("<0.1%")
                         : g_strdup_printf("%.*f%%", share < 0.0995, 100 * share);
}

char *verdict_level(const Space *space, const Effect *effect, size_t level)
{
    Value value = effect->levels[level].level;
    const Parameter *parameter = &space->parameters[effect->parameters[0]];
    if (parameter->continuous && !parameter->whole)
        return g_strdup_printf("%.4g", value);
    return g_strdup(*VALUE_STR(value) ? VALUE_STR(value) : "\"\"");
}

/* A SIZE on the effects' scale as a factor or a difference, with digits to tell it from none. */
static void append_size(GString *text, const Effects *effects, double size)
{
    if (effects->logarithmic)
        g_string_append_printf(text,
                               exp(size) >= 999.5         ? "%.0f"
                               : size != 0 && size < 0.02 ? "%.3f"
                                                          : "%.3g",
                               exp(size));
    else
        g_string_append_printf(text, "%.4g", size);
}

/* Whether PAIR is an interaction that is both real and large enough to mention. */
static bool is_notable(const Effects *effects, const Effect *pair)
{
    size_t pairs = 0;
    for (size_t e = 0; e < effects->count; e++)
        pairs += effects->effect[e].order == 2;
    return pair->order == 2 && pair->p_value * (double)pairs < EFFECT_SIGNIFICANT &&
           fabs(pair->effect) >= MINOR * fabs(effects->effect[0].effect);
}

static void append_clear(GString *text, const Effects *effects, const Effect *effect)
{
    double size = fabs(effect->effect);
    append_size(text, effects, size);
    g_string_append(text, effects->logarithmic ? " times" : "");
    if (effect->margin > (effects->logarithmic ? NEGLIGIBLE / 10 : 0)) {
        g_string_append(text, " (");
        append_size(text, effects, fmax(size - effect->margin, 0));
        g_string_append(text, " to ");
        append_size(text, effects, size + effect->margin);
        g_string_append(text, ")");
    }
    if (!effects->logarithmic && !isnan(verdict_factor(effect)))
        g_string_append_printf(text, ", or %.3g times", verdict_factor(effect));
    if (isnan(effect->p_value))
        g_string_append(text, "; could be noise");
    else if (effect->margin >= size)
        g_string_append(text, "; which level is best is unsure");
    for (size_t i = 0; effect->aliases[i] && i <= ALIASES_NAMED; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "; aliased with ",
                               i < ALIASES_NAMED ? effect->aliases[i] : "...");
    if (effect->confounded)
        g_string_append(text, "; never changes alone");
}

static void append_unclear(GString *text, const Effects *effects, const Effect *effect)
{
    if (effect->bound == 0 || (isnan(effect->bound) && effect->effect == 0)) {
        g_string_append(text, "none");
    } else if (effects->logarithmic && effect->bound < NEGLIGIBLE) {
        g_string_append_printf(text, "none, or under %g%%", 100 * NEGLIGIBLE);
    } else {
        g_string_append(text, "the runs cannot tell");
        if (effect->bound < (effects->logarithmic ? log(NO_BOUND) : INFINITY)) {
            g_string_append(text, "; at most ");
            append_size(text, effects, effect->bound);
            g_string_append(text, effects->logarithmic ? " times" : "");
        }
    }
    for (const Effect *pair = effects->effect; pair < effects->effect + effects->count; pair++)
        if (is_notable(effects, pair) && !*pair->aliases &&
            (pair->parameters[0] == effect->parameters[0] ||
             pair->parameters[1] == effect->parameters[0])) {
            g_string_append_printf(text, " on average, but see %s", pair->name);
            return;
        }
}

char *verdict_size(const Effects *effects, const Effect *effect)
{
    GString *text = g_string_new(NULL);
    (verdict_is_clear(effect) ? append_clear : append_unclear)(text, effects, effect);
    return g_string_free(text, false);
}

char *verdict_method(const Effects *effects)
{
    if (effects->method == EFFECTS_ANOVA)
        return g_strdup_printf("The design is orthogonal, so these are plain %smeans.",
                               effects->logarithmic ? "geometric " : "");
    if (effects->method == EFFECTS_MEASURED)
        return g_strdup("These compare measured points that differ in one parameter.");
    GString *text =
        g_string_new("These compare valid points that differ in one parameter, by the auto model");
    if (isfinite(effects->model_error))
        g_string_append_printf(text,
                               effects->logarithmic ? " (mean error %.1f%%)" : " (mean error %.3g)",
                               effects->model_error * (effects->logarithmic ? 100 : 1));
    g_string_append(
        text, effects->method == EFFECTS_AROUND_RUNS
                  ? ". They hold around the runs; 'gpudse tune --goal=model' explores the rest."
                  : ".");
    return g_string_free(text, false);
}

/* Whether PAIR is that of the parameters A and B, in that order, or has it as an alias. */
static bool stands_for(const Effect *pair, const char *a, const char *b)
{
    g_autofree char *negative = g_strdup_printf("-%s:%s", a, b);
    const char *const *aliases = (const char *const *)pair->aliases;
    return g_str_equal(pair->name, negative + 1) || g_strv_contains(aliases, negative) ||
           g_strv_contains(aliases, negative + 1);
}

/* Of aliased pairs, that of the strongest parameters is the likeliest (effect heredity). */
static void append_pair(GString *text, const Space *space, const Effects *effects,
                        const Effect *pair)
{
    const char *first = space->names[pair->parameters[0]],
               *second = space->names[pair->parameters[1]];
    g_autoptr(GPtrArray) ranking = verdict_ranking(effects);
    const Effect **mains = (const Effect **)ranking->pdata;
    double most = 0;
    for (size_t i = 0; *pair->aliases && i < ranking->len; i++)
        for (size_t k = 0; k < ranking->len; k++)
            if (mains[i]->share * mains[k]->share > most &&
                stands_for(pair, mains[i]->name, mains[k]->name)) {
                most = mains[i]->share * mains[k]->share;
                first = mains[i]->name;
                second = mains[k]->name;
            }
    g_string_append_printf(text, "%s%s with %s", text->len ? ", " : "", first, second);
    if (*pair->aliases)
        g_string_append(text, " (or a pair aliased with it)");
}

char *verdict_interactions(const Space *space, const Effects *effects)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t count = 0;
    for (const Effect *pair = effects->effect; pair < effects->effect + effects->count; pair++)
        if (is_notable(effects, pair) && count++ < PAIRS_NAMED)
            append_pair(text, space, effects, pair);
    if (count > PAIRS_NAMED)
        g_string_append_printf(text, ", and %zu more", count - PAIRS_NAMED);
    return count ? g_strdup_printf("These interact, so that one's effect depends on the other: %s.",
                                   text->str)
                 : NULL;
}

static int by_share(const void *a, const void *b)
{
    const Effect *first = *(const Effect *const *)a, *second = *(const Effect *const *)b;
    int clear = verdict_is_clear(second) - verdict_is_clear(first);
    return clear ? clear : (first->share < second->share) - (first->share > second->share);
}

GPtrArray *verdict_ranking(const Effects *effects)
{
    GPtrArray *mains = g_ptr_array_new();
    for (size_t e = 0; e < effects->count; e++)
        if (effects->effect[e].order == 1)
            g_ptr_array_add(mains, &effects->effect[e]);
    g_ptr_array_sort(mains, by_share);
    return mains;
}
