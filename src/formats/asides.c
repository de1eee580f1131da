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
    bool units = false, dash = false;
    size_t numeric = 0;
    for (int column = 0; table->names[column]; column++) {
        Value cell = table_cell(table, 0, column);
        if (!isnan(cell) || (table->arranged && run_status_parse(VALUE_STR(cell)) >= 0))
            return false;
        if (!has_numbers_below(table, column))
            continue;
        units |= cell_is_unit(cell);
        dash |= !numeric++ && (cell_is_empty(cell) || cell_matches(cell, "^[[(].*[])]$|^-?$"));
    }
    units |= dash && numeric > 1; /* the first of those is a parameter, which a run has */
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
    bool summarised = false, benchmark = table_is_google_benchmark(table);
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

/* Whether ROW has a number that is the sum or the mean of those above it. */
static bool sums_up(const Table *table, size_t row)
{
    for (int column = 1; table->names[column] && row > 1; column++) {
        double sum = 0, count = 0, own = table_cell(table, row, column);
        bool varies = false;
        for (size_t above = 0; above < row; above++) {
            double cell = table_cell(table, above, column);
            varies |= !isnan(cell) && cell != own;
            sum += isnan(cell) ? 0 : cell;
            count += !isnan(cell);
        }
        if (varies && (fabs(own - sum) < 1e-3 * fabs(sum) ||
                       (own != floor(own) && fabs(own * count - sum) < 1e-3 * fabs(sum))))
            return true;
    }
    return false;
}

/* "Total" and "#32" in the first column, where those are unlike the other rows. */
static void mark_by_first_cell(const Table *table, const Space *space, bool *gone)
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
        bool *sum = &sums[points_find(texts, &cell)];
        if (*sum && table->arranged)
            gone[row] |=
                cell_is_empty(table_cell(table, row, names_find(table->names, "status"))) ||
                sums_up(table, row);
        else if (*sum)
            gone[row] |=
                numbers > 1 || has_empty_cell_before_a_number(table, row) || sums_up(table, row);
        *sum = gone[row]; /* or else it is a level */
        if (*VALUE_STR(cell) == '#') {
            Value rest = value_parse(VALUE_STR(cell) + strspn(VALUE_STR(cell), "# "));
            gone[row] |= value_is_text(rest) ? !table->arranged && points_find(texts, &rest) >= 0
                                             : numbers > 0;
        }
    }
}

void table_keep_runs(Table *table, const Space *space, GString *remarks)
{
    if (table->commented)
        g_string_append_printf(remarks,
                               "left out %zu row%s behind '# '; put such a level in quotes\n",
                               table->commented, table->commented == 1 ? "" : "s");
    if (!table->cells->count)
        return;
    g_autofree bool *gone = g_new0(bool, table->cells->count);
    gone[0] = take_units(table);
    table_remove_rows(table, gone);
    gone[0] = false;
    for (int column = 0; !table->arranged && table->names[column]; column++)
        if (value_is_text(table_first_cell(table, column)))
            mark_statistics(table, column, gone);
    mark_by_first_cell(table, space, gone);
    const bool *first = memchr(gone, true, table->cells->count);
    if (!first)
        return;
    guint line = g_array_index(table->lines, guint, first - gone);
    size_t count = table_remove_rows(table, gone);
    g_string_append_printf(remarks,
                           "left out %zu row%s (a summary of others, or a comment), %s line %u\n",
                           count, count == 1 ? "" : "s", count == 1 ? "on" : "from", line);
}
