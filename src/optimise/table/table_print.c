#include "optimise/table/table.h"

#include "space/section.h"

/* The columns "source", "predicted", "lower" and "upper" follow the parameters, and then a constant
 * column for each name and value in the NULL-terminated LABELS. */
static void table_print(const ParameterTable *table, const Space *space, char **labels,
                        Format format, FILE *stream)
{
    Printer *printer = printer_new(stream, format);
    for (size_t i = 0; i < space->n_parameters; i++)
        printer_column(printer, space->names[i]);
    const char *const added[] = {"source", "predicted", "lower", "upper"};
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++)
        printer_column(printer, added[i]);
    for (char **label = labels; *label; label += 2)
        printer_column(printer, label[0]);

    for (size_t row = 0; row < table->points->count; row++) {
        printer_values(printer, points_row(table->points, row), space->n_parameters);
        printer_text(printer, table->measured[row] ? "measured" : "predicted");
        printer_number(printer, table->predictions[row].predicted);
        printer_number(printer, table->predictions[row].lower);
        printer_number(printer, table->predictions[row].upper);
        for (char **label = labels; *label; label += 2)
            printer_text(printer, label[1]);
    }
    printer_finish(printer);
}

void table_print_notes(const ParameterTable *table)
{
    for (size_t i = 0; i < table->notes->len; i++)
        notice("%s", (char *)table->notes->pdata[i]);
}

bool table_print_study(Study *study, const TableQuery *query, Format format, GError **error)
{
    g_autoptr(ParameterTable) table = table_of_study(study, query, error);
    if (!table)
        return false;
    table_print_notes(table);
    g_auto(GStrv) labels = section_table_labels(study_space(study), study_fingerprint(study));
    table_print(table, study_space(study), labels, format, stdout);
    return true;
}
