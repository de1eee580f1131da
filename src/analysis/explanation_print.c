#include "analysis/explanation.h"

#include <math.h>

enum { ALIASES_SHOWN = 4 };

void explanation_print_names(Printer *printer, Format format, char **names)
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

char *explanation_headline(const Explanation *explanation)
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
    bool aliased = format == FORMAT_CSV;
    for (size_t t = 0; t < summary->n_terms; t++)
        aliased |= summary->terms[t].partners != NULL;
    const char *const columns[] = {
        "term", "estimate", "std_error", "t", "p_value", aliased ? "aliased_with" : NULL, NULL};
    Printer *printer = printer_with_columns(format, columns);
    for (const Coefficient *term = summary->terms; term < summary->terms + summary->n_terms;
         term++) {
        printer_text(printer, term->name);
        printer_number(printer, term->estimate);
        printer_number(printer, term->std_error);
        printer_number(printer, term->t);
        printer_number(printer, term->p_value);
        if (term->partners && *term->partners)
            explanation_print_names(printer, format, term->partners);
        else if (aliased)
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

char *explanation_problem(const Explanation *explanation, size_t row)
{
    const Points *problems = explanation->problems;
    return space_format_point(explanation->space, points_row(problems, row), problems->width);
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
        g_autofree char *problem = explanation_problem(explanation, p);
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

void explanation_print(const Explanation *explanation, Format format, bool effects_only)
{
    if (format == FORMAT_JSON) {
        explanation_print_json(explanation);
    } else if (format == FORMAT_TABLE) {
        g_autofree char *headline = explanation_headline(explanation);
        printf("The %s.\n", headline);
        if (!effects_only && explanation->regression)
            print_regression(explanation->regression);
        else if (!effects_only && explanation->limits)
            print_bottlenecks(explanation);
        else if (!effects_only && explanation->discoveries)
            print_discoveries(explanation->discoveries);
        explanation_print_effects(explanation, format, effects_only);
    } else if (explanation->regression && !effects_only) {
        print_terms(explanation->regression, format);
    } else if (explanation->limits && !effects_only) {
        print_limits(explanation, format);
    } else {
        explanation_print_effects(explanation, format, true);
    }
}
