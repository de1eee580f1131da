#include "analysis/explanation.h"

#include <math.h>

/* How much a table shows, unless all the effects are asked for. */
enum { EFFECTS_SHOWN = 15, EFFECTS_SHOWN_PER_PROBLEM = 5, PROBLEMS_SHOWN = 12, ALIASES_SHOWN = 4 };

static void print_names(Printer *printer, Format format, char **names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; names[i]; i++) {
        if (format == FORMAT_TABLE && i == ALIASES_SHOWN) {
            g_string_append_printf(text, " and %u more", g_strv_length(names + i));
            break;
        }
        g_string_append_printf(text, "%s%s", i ? " " : "", names[i]);
    }
    printer_text(printer, text->len ? text->str : NULL);
}

static char *headline(const Explanation *explanation)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s model of %s from %zu run%s", explanation->model,
                    explanation->response, explanation->runs, explanation->runs == 1 ? "" : "s");
    if (explanation->left_out)
        g_string_append_printf(text, " (%zu more without a value)", explanation->left_out);
    if (!isnan(explanation->misses.percent))
        g_string_append_printf(text, "; cross-validated error %.3g%%", explanation->misses.percent);
    else if (!isnan(explanation->misses.rms))
        g_string_append_printf(text, "; cross-validated RMS error %.3g", explanation->misses.rms);
    else
        g_string_append(text, "; too few to cross-validate");
    return g_string_free(text, false);
}

static void print_terms(const RegressionSummary *summary, Format format)
{
    static const char *const columns[] = {"term",    "estimate",     "std_error", "t",
                                          "p_value", "aliased_with", NULL};
    Printer *printer = printer_with_columns(format, columns);
    for (const Coefficient *term = summary->terms; term < summary->terms + summary->n_terms;
         term++) {
        printer_text(printer, term->name);
        printer_number(printer, term->estimate);
        printer_number(printer, term->std_error);
        printer_number(printer, term->t);
        printer_number(printer, term->p_value);
        if (term->partners && *term->partners)
            print_names(printer, format, term->partners);
        else
            printer_text(printer, term->partners ? "(zero in every run)" : NULL);
    }
    printer_finish(printer);
}

static void print_regression(const RegressionSummary *summary)
{
    printf("\n%s\n\n", summary->formula);
    print_terms(summary, FORMAT_TABLE);
    if (!summary->residual_df)
        printf("The terms take up every run, which leaves none for standard errors.\n");
    else
        printf("Residual standard deviation %.4g on %zu degrees of freedom.\n", summary->sigma,
               summary->residual_df);
    if (!isnan(summary->adjusted_r_squared))
        printf("R squared %.4f, adjusted %.4f.\n", summary->r_squared, summary->adjusted_r_squared);
}

static void print_discoveries(const GArray *discoveries)
{
    if (!discoveries->len) {
        printf("\nThe model found no step or sharp bend in the response.\n");
        return;
    }
    printf("\nWhere the model found the response to change:\n");
    Printer *printer = printer_with_columns(
        FORMAT_TABLE, (const char *const[]){"term", "change", "above", "% of variance", NULL});
    for (size_t i = 0; i < discoveries->len; i++) {
        const Discovery *term = &g_array_index(discoveries, Discovery, i);
        printer_text(printer, term->name);
        printer_text(printer, term->step ? "step" : "bend");
        printer_number(printer, term->knot);
        printer_number(printer, round(1000 * term->share) / 10);
    }
    printer_finish(printer);
}

/* The cells that every table of effects has. */
static void print_effect(Printer *printer, Format format, const Effects *effects, size_t rank)
{
    const Effect *effect = &effects->effect[rank];
    printer_text(printer, effect->name);
    printer_number(printer, effect->effect);
    if (effects->logarithmic || format == FORMAT_CSV)
        printer_number(printer, effects->logarithmic ? 100 * expm1(effect->effect) : NAN);
    printer_number(printer, effect->std_error);
    printer_number(printer, effect->p_value);
    print_names(printer, format, effect->aliases);
}

static Printer *effects_printer(Format format, bool by_problem, bool percent)
{
    static const char *const columns[] = {"problem",   "term",    "effect",      "percent",
                                          "std_error", "p_value", "aliased_with"};
    Printer *printer = printer_new(stdout, format);
    for (size_t i = !by_problem; i < G_N_ELEMENTS(columns); i++)
        if (percent || !g_str_equal(columns[i], "percent"))
            printer_column(printer, columns[i]);
    return printer;
}

static char *problem_name(const Explanation *explanation, size_t problem)
{
    const Points *problems = explanation->problems;
    return space_format_point(explanation->space, points_row(problems, problem), problems->width);
}

/* A row for each parameter, with a column of shares overall and one for each problem. */
static void print_limits(const Explanation *explanation, Format format)
{
    bool table = format == FORMAT_TABLE;
    size_t n_problems = explanation->problems->count;
    if (table && n_problems > PROBLEMS_SHOWN)
        n_problems = 0;
    Printer *printer =
        printer_with_columns(format, (const char *const[]){"term", "exponent", "share", NULL});
    for (size_t p = 0; p < n_problems; p++) {
        g_autofree char *problem = problem_name(explanation, p);
        printer_column(printer, problem);
    }
    GArray **limits = (GArray **)explanation->limits->pdata;
    for (size_t i = 0; i < limits[0]->len; i++) {
        printer_text(printer, g_array_index(limits[0], Limit, i).name);
        double exponent = g_array_index(limits[0], Limit, i).exponent;
        printer_number(printer, table ? round(100 * exponent) / 100 : exponent);
        for (size_t p = 0; p <= n_problems; p++) {
            double share = g_array_index(limits[p], Limit, i).share;
            printer_number(printer, table ? round(1000 * share) / 1000 : share);
        }
    }
    printer_finish(printer);
}

static void print_bottlenecks(const Explanation *explanation)
{
    printf("\nThe share of the runs that each parameter limits, and its power in %s there:\n",
           explanation->response);
    print_limits(explanation, FORMAT_TABLE);
    printf("The terms combine as a soft %s, of sharpness %.3g.\n",
           explanation->sharpness > 0 ? "maximum" : "minimum", fabs(explanation->sharpness));
}

static void print_effects_csv(const Explanation *explanation)
{
    size_t n_problems = explanation->problems->count;
    Printer *printer = effects_printer(FORMAT_CSV, n_problems, true);
    for (size_t p = 0; p <= n_problems; p++) {
        const Effects *effects =
            p ? explanation->problem_effects->pdata[p - 1] : explanation->effects;
        g_autofree char *problem = p ? problem_name(explanation, p - 1) : g_strdup("overall");
        for (size_t rank = 0; rank < effects->count; rank++) {
            if (n_problems)
                printer_text(printer, problem);
            print_effect(printer, FORMAT_CSV, effects, rank);
        }
    }
    printer_finish(printer);
}

static void print_effects(const Effects *effects, const char *response, const char *scope,
                          size_t most)
{
    if (!effects->count) {
        printf("\nThe runs%s are too few to show an effect.\n", scope);
        return;
    }
    printf(effects->logarithmic ? "\nEffects on log(%s)%s" : "\nEffects on %s%s", response, scope);
    if (effects->count > most)
        printf(", the largest %zu of %zu", most, effects->count);
    printf(":\n");
    Printer *printer = effects_printer(FORMAT_TABLE, false, effects->logarithmic);
    for (size_t rank = 0; rank < MIN(effects->count, most); rank++)
        print_effect(printer, FORMAT_TABLE, effects, rank);
    printer_finish(printer);
    if (effects->two_level && effects->lenth.pse > 0)
        printf("Lenth's pseudo standard error %.4g, margin of error %.4g, simultaneous %.4g.\n",
               effects->lenth.pse, effects->lenth.me, effects->lenth.sme);
    if (!isnan(effects->curvature))
        printf(isnan(effects->curvature_p_value) ? "%s %.4g.\n" : "%s %.4g (p = %.3g).\n",
               "Curvature, the corners less the centre, is", effects->curvature,
               effects->curvature_p_value);
}

static void print_table(const Explanation *explanation, bool effects_only)
{
    if (!effects_only && explanation->regression)
        print_regression(explanation->regression);
    else if (!effects_only && explanation->limits)
        print_bottlenecks(explanation);
    else if (!effects_only)
        print_discoveries(explanation->discoveries);
    size_t n_problems = explanation->problems->count;
    print_effects(explanation->effects, explanation->response, n_problems ? " overall" : "",
                  effects_only ? SIZE_MAX : EFFECTS_SHOWN);
    if (!effects_only && n_problems > PROBLEMS_SHOWN) {
        printf("--effects lists them for each of the %zu problems.\n", n_problems);
        return;
    }
    for (size_t p = 0; p < n_problems; p++) {
        g_autofree char *problem = problem_name(explanation, p);
        g_autofree char *scope = g_strconcat(" for ", problem, NULL);
        print_effects(explanation->problem_effects->pdata[p], explanation->response, scope,
                      effects_only ? SIZE_MAX : EFFECTS_SHOWN_PER_PROBLEM);
    }
}

void explanation_print(const Explanation *explanation, Format format, bool effects_only)
{
    g_autofree char *summary = headline(explanation);
    if (format == FORMAT_JSON) {
        explanation_print_json(explanation);
    } else if (format == FORMAT_TABLE) {
        printf("The %s.\n", summary);
        print_table(explanation, effects_only);
    } else {
        notice("the %s", summary);
        if (explanation->regression && !effects_only)
            print_terms(explanation->regression, format);
        else if (explanation->limits && !effects_only)
            print_limits(explanation, format);
        else
            print_effects_csv(explanation);
    }
}
