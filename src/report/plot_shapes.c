/* The table's values over the problems, as heat maps. */
#include "report/bins.h"
#include "report/plot.h"

#include <math.h>

enum { MOST_CELLS = 48, MOST_TEXT_CELLS = 8, MOST_MAPS = 3 };

/* A value for each row of the table. A time mostly shows the problem's size, so where the space
 * derives a count of operations named flops, the value is their rate. */
static double *table_values(const Findings *findings, const ParameterTable *table,
                            const char **label)
{
    const Space *space = findings->space;
    int flops = g_str_equal(findings->objective, "time") ? space_find(space, "flops") : -1;
    *label = flops < 0 ? findings->label : "flops / time";
    double *values = g_new(double, table->points->count);
    g_autofree Value *variables = g_new(Value, space->n_variables);
    for (size_t i = 0; i < table->points->count; i++) {
        values[i] = table->predictions[i].predicted;
        if (flops >= 0) {
            space_variables(space, points_row(table->points, i), variables);
            values[i] = variables[flops] / values[i];
        }
    }
    return values;
}

static void sketch_map(const Findings *findings, Sketch *sketch, const double *values,
                       const char *label, const size_t pair[2], size_t *row)
{
    const Points *points = findings->table->points;
    size_t most = sketch->as_text ? MOST_TEXT_CELLS
                                  : MIN(MOST_CELLS, (size_t)ceil(sqrt((double)points->count)));
    g_autoptr(Bins) x = bins_new(points, pair[0], most);
    g_autoptr(Bins) y = bins_new(points, pair[1], most);
    g_autofree double *means = bins_means(points, values, x, y);
    size_t first = *row;
    g_autofree char *name =
        g_strdup_printf("%s:%s", findings->space->names[pair[0]], findings->space->names[pair[1]]);
    for (size_t j = 0; j < y->count; j++)
        for (size_t i = 0; i < x->count; i++) {
            double mean = means[j * x->count + i];
            if (!isfinite(mean))
                continue;
            printer_text(sketch->data, name);
            printer_values(sketch->data,
                           (Value[]){x->first[i], y->first[j], (double)i, (double)j, mean}, 5);
            ++*row;
        }
    sketch_levels(sketch, "x", x->first, x->count, sketch->width * 2 / 3);
    sketch_levels(sketch, "y", y->first, y->count, 300);
    sketch_axis(sketch, "cb", label, means, x->count * y->count);
    sketch_line(sketch, "set xlabel %s; set ylabel %s",
                sketch_quote(sketch, "%s", findings->space->names[pair[0]]),
                sketch_quote(sketch, "%s", findings->space->names[pair[1]]));
    sketch_line(sketch, "plot DATA skip 1 every ::%zu::%zu using 4:5:%s notitle", first, *row - 1,
                sketch->as_text ? "(sprintf('%.3g', $6)) with labels"
                                : "(0.5):(0.5):6 with boxxyerror fc palette");
}

static bool sketch_shapes(Findings *findings, Sketch *sketch)
{
    const Space *space = findings->space;
    size_t varied[MOST_MAPS], count = 0;
    for (size_t i = 0; i < space->n_problem && count < MOST_MAPS; i++)
        if (space->parameters[i].levels->count > 1)
            varied[count++] = i;
    const ParameterTable *table = count > 1 ? findings_table(findings) : NULL;
    if (!table)
        return false;
    const char *label;
    g_autofree double *values = table_values(findings, table, &label);

    sketch_columns(sketch, "pair", "x", "y", "column", "row", "mean", NULL);
    sketch_line(sketch, "unset grid; set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', "
                        "3 '#5ec962', 4 '#fde725')");
    sketch_panels(sketch, count * (count - 1) / 2, 1, 400);
    size_t row = 0;
    for (size_t a = 0; a < count; a++)
        for (size_t b = a + 1; b < count; b++)
            sketch_map(findings, sketch, values, label, (size_t[]){varied[a], varied[b]}, &row);
    g_string_append(sketch->caption,
                    "The best point of each problem, measured or predicted. A cell "
                    "is the mean of the problems in it; a blank has none.");
    return true;
}

const Plot plot_shapes = {"shapes", "The table over the problems",
                          "two problem parameters or more, and a table", sketch_shapes};
