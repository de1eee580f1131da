/* The objective against what the hardware did, by the names that the GPU back ends give it. */
#include "report/plot.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_PANELS = 8, LONG_NAME = 48 };

static bool sketch_roofline(Findings *findings, Sketch *sketch)
{
    size_t count = findings->runs->count;
    g_autofree double *intensity = findings_values(findings, "gflops / bandwidth");
    g_autofree double *rate = findings_values(findings, "gflops");
    g_autoptr(GArray) rows = intensity && rate ? sketch_rows(sketch, intensity, rate, count) : NULL;
    if (!rows)
        return false;
    double top_rate = 0, top_bandwidth = 0;
    for (size_t i = 0; i < count; i++)
        if (intensity[i] > 0 && rate[i] > 0) {
            top_rate = fmax(top_rate, rate[i]);
            top_bandwidth = fmax(top_bandwidth, rate[i] / intensity[i]);
        }
    if (top_rate == 0)
        return false;
    sketch_columns(sketch, "flops_per_byte", "gflops", NULL);
    for (size_t i = 0; i < rows->len; i++)
        printer_values(sketch->data,
                       (double[]){intensity[SKETCH_ROW(rows, i)], rate[SKETCH_ROW(rows, i)]}, 2);
    sketch_axis(sketch, "x", "operations per byte", intensity, count);
    sketch_axis(sketch, "y", "GFLOP/s", rate, count);
    sketch_line(sketch, "set key above; set samples 400; bandwidth = %.9e; rate = %.9e",
                top_bandwidth, top_rate);
    sketch_line(sketch,
                "plot DATA skip 1 using 1:2 with points ls 1 title 'each run', \\\n"
                "  (bandwidth * x < rate ? bandwidth * x : rate) lt 2 lw 2 "
                "title 'highest seen: %.4g GB/s, %.5g GFLOP/s'",
                top_bandwidth, top_rate);
    g_string_append(sketch->caption, "The line joins the highest bandwidth and the highest rate in "
                                     "this study; the hardware's own roofs may be higher.");
    return true;
}

/* The size of the rank correlation between a metric and the objective; NaN if there is none. */
static double relevance(const double *values, const double *objective, const GArray *rows)
{
    size_t n = rows->len;
    g_autofree double *work = g_new(double, 4 * n);
    for (size_t i = 0; i < n; i++) {
        work[i] = values[SKETCH_ROW(rows, i)];
        work[n + i] = objective[SKETCH_ROW(rows, i)];
    }
    return n < 3 ? NAN : fabs(gsl_stats_spearman(work, 1, work + n, 1, n, work + 2 * n));
}

static void sketch_counter(const Findings *findings, Sketch *sketch, const char *name, size_t *row)
{
    const Runs *runs = findings->runs;
    g_autofree double *values = findings_values(findings, name);
    g_autoptr(GArray) rows = sketch_rows(sketch, values, runs->objective, runs->count);
    for (size_t i = 0; i < rows->len; i++) {
        size_t at = SKETCH_ROW(rows, i);
        printer_text(sketch->data, name);
        printer_values(sketch->data, (double[]){values[at], runs->objective[at]}, 2);
    }
    g_autofree char *label = findings_label(findings->space, name);
    sketch_axis(sketch, "x", label, values, runs->count);
    sketch_line(sketch, "set xlabel font '%s'", strlen(name) > LONG_NAME ? ",9" : "");
    sketch_line(sketch, "plot DATA skip 1 every ::%zu::%zu using 2:3 with points ls 1 notitle",
                *row, *row + rows->len - 1);
    *row += rows->len;
}

static bool sketch_counters(Findings *findings, Sketch *sketch)
{
    const Runs *runs = findings->runs;
    size_t metrics = runs->metrics->width, panels = 0;
    g_autofree double *scores = g_new0(double, metrics + 1);
    for (size_t m = 0; m < metrics; m++) {
        if (g_str_equal(runs->names[m], findings->objective))
            continue;
        g_autofree double *values = findings_values(findings, runs->names[m]);
        g_autoptr(GArray) rows =
            values ? sketch_rows(sketch, values, runs->objective, runs->count) : NULL;
        scores[m] = rows ? fmax(relevance(values, runs->objective, rows), 0) : 0;
        panels += scores[m] > 0 && panels < MOST_PANELS;
    }
    if (!panels)
        return false;
    size_t chosen[MOST_PANELS];
    gsl_sort_largest_index(chosen, panels, scores, 1, metrics);

    sketch_columns(sketch, "metric", "value", "objective", NULL);
    sketch_axis(sketch, "y", findings->label, runs->objective, runs->count);
    sketch_line(sketch, "set xtics rotate by 30 right");
    sketch_panels(sketch, panels, 2, 300);
    for (size_t i = 0, row = 0; i < panels; i++)
        sketch_counter(findings, sketch, runs->names[chosen[i]], &row);
    g_string_append(sketch->caption, "Those that follow the objective most closely come first.");
    return true;
}

static bool sketch_energy(Findings *findings, Sketch *sketch)
{
    size_t count = findings->runs->count;
    g_autofree double *time = findings_values(findings, "time");
    g_autofree double *energy = findings_values(findings, "energy");
    if (!time || !energy || findings->ranking->problems->count != 1)
        return false;
    g_autoptr(GArray) rows = sketch_rows(sketch, time, energy, count);
    if (!rows)
        return false;

    sketch_columns(sketch, "run", "time", "energy", NULL);
    g_autofree double *keys = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = isfinite(time[i]) ? time[i] : INFINITY;
    g_autofree size_t *order = g_new(size_t, count);
    gsl_sort_index(order, keys, 1, count);
    size_t front = 0;
    double least = INFINITY;
    for (size_t i = 0; i < count && isfinite(keys[order[i]]); i++)
        if (energy[order[i]] < least) {
            least = energy[order[i]];
            g_array_insert_val(rows, front++, order[i]);
        }
    for (size_t i = 0; i < rows->len; i++) {
        size_t at = SKETCH_ROW(rows, i);
        printer_values(sketch->data,
                       (double[]){(double)findings->runs->id[at], time[at], energy[at]}, 3);
    }
    g_autofree char *x = findings_label(findings->space, "time");
    g_autofree char *y = findings_label(findings->space, "energy");
    sketch_axis(sketch, "x", x, time, count);
    sketch_axis(sketch, "y", y, energy, count);
    sketch_line(sketch, "set key above");
    sketch_line(
        sketch,
        "plot DATA skip 1 every ::%zu using 2:3 with points ls 1 title 'each run', \\\n"
        "  '' skip 1 every ::0::%zu using 2:3 with linespoints lt 2 pt 7 ps 0.7 title 'the front'",
        front, front - 1);
    g_string_append_printf(sketch->caption,
                           "No run beats one on the front in both time and energy; those are the "
                           "first %zu rows of the data.",
                           front);
    return true;
}

const Plot plot_roofline = {"roofline", "Roofline", "metrics named gflops and bandwidth",
                            sketch_roofline};
const Plot plot_counters = {"counters", "Counters and other metrics",
                            "a metric besides the objective", sketch_counters};
const Plot plot_energy = {"energy", "Time and energy",
                          "one problem, and metrics named time and energy", sketch_energy};
