/* The effects' part of what `gpudse fit` prints. */
#include "analysis/explanation.h"
#include "analysis/verdict.h"

#include <math.h>

/* How much a table shows, unless all the effects are asked for. */
enum { EFFECTS_SHOWN = 15, EFFECTS_SHOWN_PER_PROBLEM = 5 };

static void print_owned(Printer *printer, char *text)
{
    printer_text(printer, text);
    g_free(text);
}

static void print_csv_row(Printer *printer, const Effects *effects, const Effect *effect)
{
    printer_text(printer, effect->name);
    printer_values(printer,
                   (double[]){effect->effect,
                              effects->logarithmic ? 100 * expm1(effect->effect) : NAN,
                              effect->std_error, effect->p_value},
                   4);
    explanation_print_names(printer, FORMAT_CSV, effect->aliases);
    bool clear = verdict_is_clear(effect);
    printer_values(printer,
                   (Value[]){effect->share, clear ? effect->levels[effect->best].level : NAN,
                             clear ? effect->levels[effect->worst].level : NAN,
                             verdict_factor(effect)},
                   4);
    print_owned(printer, effect->order == 1 ? verdict_size(effects, effect) : NULL);
}

static void print_csv(const Explanation *explanation)
{
    size_t n_problems = explanation->problems->count;
    const char *const columns[] = {
        "problem", "term",         "effect", "percent",         "std_error",
        "p_value", "aliased_with", "share",  explanation->best, explanation->worst,
        "factor",  "difference",   NULL};
    Printer *printer = printer_with_columns(FORMAT_CSV, columns + !n_problems);
    for (size_t p = 0; p <= n_problems; p++) {
        g_autoptr(Effects) effects = explanation_effects(explanation, p);
        g_autofree char *problem =
            p ? explanation_problem(explanation, p - 1) : g_strdup("overall");
        for (size_t rank = 0; rank < effects->count; rank++) {
            if (n_problems)
                printer_text(printer, problem);
            print_csv_row(printer, effects, &effects->effect[rank]);
        }
    }
    printer_finish(printer);
}

static void print_parameters(const Explanation *explanation, const Effects *effects, size_t most)
{
    g_autoptr(GPtrArray) mains = verdict_ranking(effects);
    Printer *printer = printer_with_columns(
        FORMAT_TABLE, (const char *const[]){"parameter", "share of variance", explanation->best,
                                            explanation->worst, "difference (95% interval)", NULL});
    for (size_t i = 0; i < MIN(mains->len, most); i++) {
        const Effect *effect = mains->pdata[i];
        bool clear = verdict_is_clear(effect);
        printer_text(printer, effect->name);
        print_owned(printer, verdict_share(effect->share));
        print_owned(printer, clear ? verdict_level(explanation->space, effect, effect->best)
                                   : g_strdup("-"));
        print_owned(printer, clear ? verdict_level(explanation->space, effect, effect->worst)
                                   : g_strdup("-"));
        print_owned(printer, verdict_size(effects, effect));
    }
    printer_finish(printer);
    if (mains->len > most)
        printf("--effects lists the other %zu.\n", mains->len - most);
}

/* The statistics behind the words, in those columns that have something to show. */
static void print_statistics(const Explanation *explanation, const Effects *effects, size_t most)
{
    enum { TERM, EFFECT, STD_ERROR, FREEDOM, SQUARES, F_RATIO, P_VALUE, ALIASES, COLUMNS };
    static const char *const names[] = {"term",           "effect", "std_error", "df",
                                        "sum_of_squares", "F",      "p_value",   "aliased_with"};
    size_t count = MIN(effects->count, most);
    bool anova = effects->method == EFFECTS_ANOVA;
    bool shown[COLUMNS] = {true, true, true, anova, anova};
    for (const Effect *effect = effects->effect; effect < effects->effect + count; effect++) {
        shown[STD_ERROR] &= !isnan(effect->std_error);
        shown[F_RATIO] |= !isnan(effect->f_ratio);
        shown[P_VALUE] |= !isnan(effect->p_value);
        shown[ALIASES] |= *effect->aliases != NULL;
    }
    printf(effects->logarithmic ? "\n%s log(%s)" : "\n%s %s",
           anova ? "Analysis of variance of" : "Effects on", explanation->response);
    printf(count < effects->count ? ", the largest %zu terms of %zu:\n" : ":\n", count,
           effects->count);
    Printer *printer = printer_new(stdout, FORMAT_TABLE);
    for (size_t c = 0; c < COLUMNS; c++)
        if (shown[c])
            printer_column(printer, names[c]);
    for (const Effect *effect = effects->effect; effect < effects->effect + count; effect++) {
        const double cells[] = {NAN,
                                effect->effect,
                                effect->std_error,
                                effect->freedom ? (double)effect->freedom : NAN,
                                effect->squares,
                                effect->f_ratio,
                                effect->p_value};
        printer_text(printer, effect->name);
        for (size_t c = EFFECT; c < ALIASES; c++)
            if (shown[c])
                printer_number(printer, cells[c]);
        if (shown[ALIASES])
            explanation_print_names(printer, FORMAT_TABLE, effect->aliases);
    }
    printer_finish(printer);
    if (anova && effects->residual_freedom)
        printf("Residual sum of squares %.4g on %zu degrees of freedom; total %.4g.\n",
               effects->residual_squares, effects->residual_freedom, effects->total_squares);
    if (effects->two_level && effects->lenth.pse > 0)
        printf("Lenth's pseudo standard error %.4g, margin of error %.4g, simultaneous %.4g.\n",
               effects->lenth.pse, effects->lenth.me, effects->lenth.sme);
    if (!isnan(effects->curvature))
        printf(isnan(effects->curvature_p_value) ? "%s %.4g.\n" : "%s %.4g (p = %.3g).\n",
               "Curvature, the corners less the centre, is", effects->curvature,
               effects->curvature_p_value);
}

/* PROBLEM is 0 for the effects overall, as in explanation_effects(). */
static void print_scope(const Explanation *explanation, size_t problem, bool all)
{
    g_autoptr(Effects) effects = explanation_effects(explanation, problem);
    g_autofree char *name = problem ? explanation_problem(explanation, problem - 1) : NULL;
    g_autofree char *scope = name ? g_strconcat(" for ", name, NULL)
                                  : g_strdup(explanation->problems->count ? " overall" : "");
    if (!effects->count) {
        printf("\nThe runs%s are too few to show an effect.\n", scope);
        return;
    }
    const char *unit = space_unit(explanation->space, explanation->response);
    printf("\nHow much each parameter changes %s", explanation->response);
    printf(unit ? "%s, in %s:\n" : "%s:\n", scope, unit);
    size_t most = all ? SIZE_MAX : problem ? EFFECTS_SHOWN_PER_PROBLEM : EFFECTS_SHOWN;
    print_parameters(explanation, effects, most);
    g_autofree char *pairs = verdict_interactions(explanation->space, effects);
    g_autofree char *method = verdict_method(effects);
    if (all || !problem)
        puts(method);
    if (pairs)
        puts(pairs);
    if (all || (!problem && effects->method == EFFECTS_ANOVA))
        print_statistics(explanation, effects, most);
}

void explanation_print_effects(const Explanation *explanation, Format format, bool all)
{
    if (format == FORMAT_CSV) {
        print_csv(explanation);
        return;
    }
    size_t n_problems = explanation->problems->count;
    bool each = all || n_problems <= PROBLEMS_SHOWN;
    for (size_t p = 0; p <= (each ? n_problems : 0); p++)
        print_scope(explanation, p, all);
    if (!each)
        printf("--effects lists them for each of the %zu problems.\n", n_problems);
}
