/* Rows that are no runs: a row of units, summaries of other rows, and rows commented out. */
#include "formats/table.h"

#define STATISTIC "_(mean|median|stddev|cv|min|max|BigO|RMS)$"
#define SUMMARY "^((grand |sub)?totals?|averages?|avg|(geo)?mean|median|std\\.? ?dev|stdev):?$"

static bool has_numbers_below(const Table *table, int column)
{
    for (size_t row = 1; row < table->cells->count; row++)
        if (!isnan(table_number(table, table_cell(table, row, column))))
            return true;
    return false;
}

static bool take_units(Table *table)
{
    bool units = false;
    for (int column = 0; table->names[column]; column++) {
        Value cell = table_cell(table, 0, column);
        if (!isnan(cell))
            return false;
        units |= cell_is_unit(cell) && has_numbers_below(table, column);
    }
    for (int column = 0; units && table->names[column]; column++) {
        Value cell = table_cell(table, 0, column);
        if (cell_is_unit(cell))
            table->units[column] = g_strstrip(g_strdelimit(g_strdup(VALUE_STR(cell)), "[]()", ' '));
    }
    return units;
}

static Points *distinct_texts(const Table *table, int column)
{
    Points *texts = points_new(1);
    for (size_t row = 0; row < table->cells->count; row++)
        if (value_is_text(table_cell(table, row, column)))
            points_add(texts, points_row(table->cells, row) + column);
    return texts;
}

static Value without_suffix(Value name)
{
    const char *text = VALUE_STR(name);
    g_autofree char *stem = g_strndup(text, strrchr(text, '_') - text);
    return value_from_text(stem);
}

/* Google Benchmark follows the repetitions of NAME with NAME_mean, NAME_stddev and more. Where it
 * printed only those, the mean is the run. */
static void mark_statistics(Table *table, int column, bool *gone)
{
    g_autoptr(Points) texts = distinct_texts(table, column);
    bool summarised = false, benchmark = names_find(table->names, "real_time") >= 0;
    for (size_t i = 0; i < texts->count && !summarised; i++) {
        Value name = texts->values[i];
        if (!strchr(VALUE_STR(name), '_') || !cell_matches(name, STATISTIC))
            continue;
        bool has_stem = points_find(texts, &(Value){without_suffix(name)}) >= 0;
        summarised = cell_matches(name, "_(stddev|cv|BigO)$") || (has_stem && benchmark);
    }
    if (!summarised)
        return;
    g_autoptr(Points) stems = points_new(1); /* of the names that have a spread or a complexity */
    for (size_t i = 0; i < texts->count; i++)
        if (cell_matches(texts->values[i], benchmark ? STATISTIC : "_(stddev|cv|BigO)$"))
            points_add(stems, &(Value){without_suffix(texts->values[i])});
    for (size_t row = 0; row < table->cells->count; row++) {
        Value *name = points_row(table->cells, row) + column;
        Value stem = cell_matches(*name, STATISTIC) ? without_suffix(*name) : NAN;
        if (cell_is_empty(stem) || points_find(stems, &stem) < 0)
            continue;
        if (points_find(texts, &stem) < 0 && cell_matches(*name, "_mean$"))
            *name = stem;
        else
            gone[row] = true;
    }
}

static bool is_level(const Space *space, const char *name, Value cell)
{
    int p = space ? names_find(space->names, name) : -1;
    return p >= 0 && (size_t)p < space->n_parameters &&
           points_find(space->parameters[p].levels, &cell) >= 0;
}

static bool has_empty_cell_before_a_number(const Table *table, size_t row)
{
    bool empty = false;
    for (int column = 1; table->names[column]; column++) {
        Value cell = table_cell(table, row, column);
        if (empty && !isnan(cell))
            return true;
        empty |= cell_is_empty(cell) && !cell_is_empty(table_cell(table, 0, column));
    }
    return false;
}

/* "Total" and "#32" in the first column, where those are unlike the other rows. */
static void mark_by_first_cell(const Table *table, const Space *space, bool *summary, bool *comment)
{
    g_autoptr(Points) texts = distinct_texts(table, 0);
    size_t numbers = 0;
    for (size_t row = 0; row < table->cells->count; row++)
        numbers += !isnan(table_cell(table, row, 0));
    g_autofree bool *sums = g_new(bool, texts->count + 1);
    for (size_t i = 0; i < texts->count; i++)
        sums[i] = cell_matches(texts->values[i], SUMMARY);
    for (size_t row = 0; row < table->cells->count; row++) {
        Value cell = table_cell(table, row, 0);
        if (!value_is_text(cell) || is_level(space, table->names[0], cell))
            continue;
        summary[row] |= sums[points_find(texts, &cell)] &&
                        (numbers > 1 || has_empty_cell_before_a_number(table, row));
        if (*VALUE_STR(cell) == '#') {
            Value rest = value_parse(VALUE_STR(cell) + strspn(VALUE_STR(cell), "# "));
            comment[row] = value_is_text(rest) ? points_find(texts, &rest) >= 0 : numbers > 0;
        }
    }
}

static void remove_rows(Table *table, const bool *gone, const char *what, GString *remarks)
{
    size_t first = 0;
    while (first < table->cells->count && !gone[first])
        first++;
    if (first == table->cells->count)
        return;
    guint line = g_array_index(table->lines, guint, first);
    size_t count = table_remove_rows(table, gone);
    g_string_append_printf(remarks, "left out %zu row%s (%s), %sline %u\n", count,
                           count == 1 ? "" : "s", what, count == 1 ? "on " : "from ", line);
}

void table_keep_runs(Table *table, const Space *space, GString *remarks)
{
    size_t count = table->cells->count;
    if (table->arranged || !count)
        return;
    g_autofree bool *gone = g_new0(bool, count), *comment = g_new0(bool, count);
    gone[0] = take_units(table);
    table_remove_rows(table, gone);
    gone[0] = false;
    for (int column = 0; table->names[column]; column++)
        if (value_is_text(table_first_cell(table, column)))
            mark_statistics(table, column, gone);
    mark_by_first_cell(table, space, gone, comment);
    for (size_t row = 0; row < table->cells->count; row++)
        gone[row] |= comment[row];
    remove_rows(table, gone, "a summary of others, or a comment", remarks);
}
