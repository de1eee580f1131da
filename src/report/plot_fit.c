/* How well the model predicts runs that it has not seen. */
#include "report/plot.h"

#include <math.h>

static GArray *held_out_rows(Findings *findings, Sketch *sketch)
{
    const double *held_out = findings_held_out(findings);
    const Runs *runs = findings->runs;
    return held_out ? sketch_rows(sketch, held_out, runs->objective, runs->count) : NULL;
}

static bool sketch_predicted(Findings *findings, Sketch *sketch)
{
    g_autoptr(GArray) rows = held_out_rows(findings, sketch);
    if (!rows)
        return false;
    sketch_columns(sketch, "run", "measured", "predicted", NULL);
    g_autofree double *both = g_new(double, 2 * rows->len);
    for (size_t i = 0; i < rows->len; i++) {
        size_t row = SKETCH_ROW(rows, i);
        both[2 * i] = findings->runs->objective[row];
        both[2 * i + 1] = findings->held_out[row];
        printer_value(sketch->data, (double)findings->runs->id[row]);
        printer_values(sketch->data, &both[2 * i], 2);
    }
    g_autofree char *measured = g_strconcat("measured ", findings->label, NULL);
    g_autofree char *predicted = g_strconcat("predicted ", findings->label, NULL);
    sketch_axis(sketch, "x", measured, both, 2 * rows->len);
    sketch_axis(sketch, "y", predicted, both, 2 * rows->len);
    sketch_line(sketch, "set key top left Left reverse");
    sketch_line(sketch,
                "plot x lc 'gray40' title 'exact', DATA skip 1 using 2:3 with points ls 1 notitle");
    g_string_append(sketch->caption, "Each run is predicted by a model that did not see it.");
    return true;
}

static bool sketch_residuals(Findings *findings, Sketch *sketch)
{
    g_autoptr(GArray) rows = held_out_rows(findings, sketch);
    if (!rows)
        return false;
    const Runs *runs = findings->runs;
    bool relative = true;
    for (size_t i = 0; i < runs->count; i++)
        relative &= !(findings->held_out[i] <= 0 || runs->objective[i] <= 0);

    sketch_columns(sketch, "run", "predicted", relative ? "residual_percent" : "residual", NULL);
    for (size_t i = 0; i < rows->len; i++) {
        size_t row = SKETCH_ROW(rows, i);
        double predicted = findings->held_out[row], residual = runs->objective[row] - predicted;
        printer_values(sketch->data,
                       (double[]){(double)runs->id[row], predicted,
                                  relative ? 100 * residual / predicted : residual},
                       3);
    }
    sketch_panels(sketch, 2, 2, 360);
    sketch_line(sketch, "set ylabel 'measured - predicted%s'", relative ? " (% of predicted)" : "");
    sketch_line(sketch, "set xzeroaxis lt -1; set xlabel 'run'");
    sketch_line(sketch, "set xtics rotate by 30 right");
    sketch_line(sketch, "plot DATA skip 1 using 1:3 with points ls 1 notitle");
    g_autofree char *label = g_strconcat("predicted ", findings->label, NULL);
    sketch_axis(sketch, "x", label, findings->held_out, runs->count);
    sketch_line(sketch, "plot DATA skip 1 using 2:3 with points ls 1 notitle");
    g_string_append(sketch->caption,
                    "Errors on held-out runs. A trend on the left suggests that the machine "
                    "drifted; one on the right, that the model is biased.");
    return true;
}

#define FITTED "enough successful runs to test a model"

const Plot plot_predicted = {"predicted", "Predicted against measured", FITTED, sketch_predicted};
const Plot plot_residuals = {"residuals", "Residuals", FITTED, sketch_residuals};
