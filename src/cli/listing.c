#include "cli/listing.h"

#include "optimise/table/columns.h"
#include "optimise/table/gain.h"
#include "space/section.h"

enum { MOST_METRICS_SHOWN = 6 }; /* on a terminal, besides those that the objective reads */

typedef struct {
    const Space *space;
    const Points *points;
    const Prediction *figures;
    const bool *measured; /* NULL if there is no column "source" */
    const MetricColumns *columns;
    char **labels; /* name, value pairs for constant columns */
} Listing;

/* A column is left out if its name is taken. A terminal has the objective in place of "predicted",
 * and no room for dozens of counters. */
static bool is_shown(const Listing *listing, size_t column, Format format)
{
    static const char *const own[] = {"source", "predicted", "lower", "upper", NULL};
    const Space *space = listing->space;
    const char *name = listing->columns->names->pdata[column];
    int variable = space_find(space, name);
    bool taken =
        g_strv_contains(own, name) || (variable >= 0 && (size_t)variable < space->n_parameters);
    for (char **label = listing->labels; *label; label += 2)
        taken |= g_str_equal(*label, name);
    size_t count = listing->columns->names->len, needed = g_strv_length(space->metrics);
    if (format != FORMAT_TABLE || taken)
        return !taken;
    return column && (column < space->n_objectives || count <= needed + MOST_METRICS_SHOWN ||
                      g_strv_contains((const char *const *)space->metrics, name) ||
                      (space->aggregate && count - column <= space->n_objectives));
}

static void add_heading(Printer *printer, const Space *space, const char *name, Format format)
{
    const char *unit = format == FORMAT_TABLE ? space_unit(space, name) : NULL;
    g_autofree char *heading = unit ? g_strdup_printf("%s (%s)", name, unit) : g_strdup(name);
    printer_column(printer, heading);
}

static void print_listing(const Invocation *invocation, const Listing *listing)
{
    const Space *space = listing->space;
    const MetricColumns *columns = listing->columns;
    Format format = invocation->format;
    Printer *printer = cli_point_printer(invocation, space);
    if (listing->measured)
        printer_column(printer, "source");
    add_heading(printer, space, format == FORMAT_TABLE ? space->objective : "predicted", format);
    printer_column(printer, "lower");
    printer_column(printer, "upper");
    for (char **label = listing->labels; *label; label += 2)
        printer_column(printer, label[0]);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint c = 0; c < columns->names->len; c++)
        if (is_shown(listing, c, format)) {
            add_heading(printer, space, columns->names->pdata[c], format);
            g_ptr_array_add(shown, columns->values->pdata[c]);
        }

    for (size_t row = 0; row < listing->points->count; row++) {
        printer_values(printer, points_row(listing->points, row), space->n_parameters);
        if (listing->measured)
            printer_text(printer, listing->measured[row] ? "measured" : "predicted");
        printer_number(printer, listing->figures[row].predicted);
        printer_number(printer, listing->figures[row].lower);
        printer_number(printer, listing->figures[row].upper);
        for (char **label = listing->labels; *label; label += 2)
            printer_text(printer, label[1]);
        for (guint c = 0; c < shown->len; c++)
            printer_number(printer, ((const double *)shown->pdata[c])[row]);
    }
    printer_finish(printer);
    fflush(stdout);
    if (format == FORMAT_TABLE)
        notice("lower and upper are a 95%% interval for the %s of one more run", space->objective);
    else if (columns->unpredicted)
        notice(
            "%zu other metric%s given only where the point was measured; --response predicts one",
            columns->unpredicted, columns->unpredicted == 1 ? " is" : "s are");
}

static bool print_table(const Invocation *invocation, Study *study, const ParameterTable *table,
                        char **labels, GError **error)
{
    const Space *space = study_space(study);
    g_autoptr(Runs) runs = study_runs(study, RUNS_CURRENT, error);
    if (!runs)
        return false;
    g_auto(MetricColumns) columns = metric_columns(study, runs, table->points, table->predictions,
                                                   table->measured, invocation->seed);
    if (space->aggregate && table->whole)
        metric_columns_aggregate(&columns, space, table->points);
    print_listing(invocation, &(Listing){space, table->points, table->predictions, table->measured,
                                         &columns, labels});
    return true;
}

bool listing_of_table(const Invocation *invocation, Study *study, const TableQuery *query,
                      GError **error)
{
    const Space *space = study_space(study);
    g_autoptr(ParameterTable) table = table_of_study(study, query, error);
    if (!table)
        return false;
    for (guint i = 0; i < table->notes->len; i++)
        notice("%s", (char *)table->notes->pdata[i]);
    g_auto(GStrv) labels = section_table_labels(space, study_fingerprint(study));
    if (invocation->own_format && !table->unmet)
        table_print_c(table, space, labels, stdout);
    else if (!invocation->own_format && !print_table(invocation, study, table, labels, error))
        return false;
    g_autofree char *gain = gain_describe(&table->gain, space);
    if (gain)
        notice("%s", gain);
    g_autofree char *limits = g_strjoinv(" and ", space->limits);
    return !table->unmet ||
           error_fail(error, "no point meets the limit %s%s; relax it, or measure more", limits,
                      invocation->own_format ? "" : ", so the nearest is shown");
}

bool listing_of_points(const Invocation *invocation, Study *study, const Points *points,
                       GError **error)
{
    g_autoptr(Runs) runs = study_runs(study, RUNS_CURRENT, error);
    g_autoptr(Surrogate) surrogate =
        runs ? surrogate_of_study(study, runs, invocation->seed, error) : NULL;
    if (!surrogate)
        return false;
    g_autofree Prediction *figures = g_new(Prediction, points->count + 1);
    surrogate_predict(surrogate, points, figures);
    g_auto(MetricColumns) columns =
        metric_columns(study, runs, points, figures, NULL, invocation->seed);
    print_listing(invocation, &(Listing){study_space(study), points, figures, NULL, &columns,
                                         (char *[]){NULL}});
    return true;
}
