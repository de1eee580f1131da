/* How the measuring went. */
#include "report/plot.h"

#include <math.h>

/* For each run, the best objective so far. With several problems, that is the geometric mean over
 * the problems begun of their best so far, as a multiple of their final best. */
static double *best_so_far(const Findings *findings, double *finals)
{
    const Runs *runs = findings->runs;
    const Points *problems = findings->ranking->problems;
    g_autofree double *best = g_new(double, problems->count);
    for (size_t p = 0; p < problems->count; p++)
        best[p] = NAN;
    double *curve = g_new(double, runs->count), log_sum = 0, begun = 0;
    for (size_t i = 0; i < runs->count; i++) {
        ssize_t p = points_find(problems, points_row(runs->points, i));
        double value = runs->objective[i];
        bool allowed = !runs->margins ||
                       !(margins_excess(points_row(runs->margins, i), runs->margins->width) > 0);
        if (p >= 0 && allowed && isfinite(value) &&
            !(findings_cost(findings, best[p]) <= findings_cost(findings, value))) {
            begun += isnan(best[p]) != 0;
            log_sum += log(value / (isnan(best[p]) ? finals[p] : best[p]));
            best[p] = value;
        }
        curve[i] = problems->count == 1 ? best[0] : exp(log_sum / begun);
    }
    memcpy(finals, best, problems->count * sizeof *best);
    return curve;
}

static bool sketch_progress(Findings *findings, Sketch *sketch)
{
    const Runs *runs = findings->runs;
    size_t problems = findings->ranking->problems->count;
    if (!problems)
        return false;
    /* The first pass finds the final bests. */
    g_autofree double *finals = g_new0(double, problems);
    g_free(best_so_far(findings, finals));
    g_autofree double *curve = best_so_far(findings, finals);
    g_autoptr(GArray) rows = sketch_rows(sketch, curve, runs->objective, runs->count);
    if (!rows)
        return false;

    sketch_columns(sketch, "runs", "best", "measured", NULL);
    for (size_t i = 0; i <= rows->len; i++) {
        size_t row = i < rows->len ? SKETCH_ROW(rows, i) : runs->count - 1;
        printer_values(sketch->data, (double[]){(double)row + 1, curve[row], runs->objective[row]},
                       3);
    }
    sketch_line(sketch, "set xlabel 'runs'; set xrange [0:%zu]", runs->count + 1);
    sketch_line(sketch, "set key above");
    const char *line = "DATA skip 1 using 1:2 with steps lt 2 lw 2 title 'best so far'";
    if (problems == 1) {
        sketch_axis(sketch, "y", findings->label, runs->objective, runs->count);
        sketch_line(sketch, "plot DATA skip 1 using 1:3 with points ls 1 title 'each run', %s",
                    line);
    } else {
        sketch_axis(sketch, "y", "best so far / final best", curve, runs->count);
        sketch_line(sketch, "plot %s", line);
        g_string_append(sketch->caption, "The geometric mean over the problems measured so far. ");
    }
    if (*findings->space->limits)
        g_string_append(sketch->caption, "Only runs that meet the limits count. ");
    g_string_append(sketch->caption,
                    "If the line was still improving at the end, more runs may pay.");
    return true;
}

static bool sketch_failures(Findings *findings, Sketch *sketch)
{
    size_t failed = findings->runs->count - findings->by_status[RUN_OK];
    if (!failed)
        return false;
    sketch_columns(sketch, "status", "runs", NULL);
    int kinds = 0;
    for (int status = RUN_OK + 1; status < RUN_STATUS_COUNT; status++) {
        if (!findings->by_status[status])
            continue;
        printer_text(sketch->data, run_status_name(status));
        printer_value(sketch->data, (double)findings->by_status[status]);
        kinds++;
    }
    sketch->height = sketch->as_text ? (2 * kinds + 6) * PIXELS_A_LINE : 90 + 34 * kinds;
    sketch_line(sketch, "set xlabel 'runs'; set xrange [0:%zu]; set yrange [%d.6:-0.6]",
                findings->runs->count + findings->runs->count / 10 + 1, kinds - 1);
    sketch_line(sketch, "set grid noytics; set ytics scale 0");
    sketch_line(sketch,
                "plot DATA skip 1 using (0):0:(0):2:($0-0.3):($0+0.3):ytic(1) with boxxyerror "
                "lt 2 notitle, \\\n  '' skip 1 using 2:0:2 with labels left offset 1 notitle");
    g_string_append_printf(sketch->caption, "%zu of %zu runs failed; 'gpudse status' says why.",
                           failed, findings->runs->count);
    return true;
}

const Plot plot_progress = {"progress", "Best so far", "a successful run", sketch_progress};
const Plot plot_failures = {"failures", "Failures by kind", "a failed run", sketch_failures};
