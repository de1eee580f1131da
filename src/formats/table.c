#include "formats/table.h"

#include "base/metric.h"
#include "formats/delimited.h"
#include "formats/json.h"

enum { MOST_EXPECTED_CELLS = 1 << 25 };

Table *table_new(const char *path, char **names)
{
    Table *table = g_new(Table, 1);
    *table = (Table){.path = path,
                     .names = names,
                     .units = g_new0(char *, g_strv_length(names) + 1),
                     .mark = '.',
                     .cells = points_new(g_strv_length(names)),
                     .lines = g_array_new(false, false, sizeof(guint))};
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    for (size_t i = 0; table->names[i]; i++)
        g_free(table->units[i]);
    g_free(table->units);
    g_strfreev(table->names);
    points_free(table->cells);
    g_array_unref(table->lines);
    g_free(table);
}

void table_expect_rows(Table *table, size_t count)
{
    Points *cells = table->cells;
    cells->capacity = MAX(cells->capacity, MIN(count, MOST_EXPECTED_CELLS / cells->width));
    cells->values = g_renew(Value, cells->values, cells->capacity * cells->width);
}

bool table_add_row(Table *table, const Value *cells, size_t line, GError **error)
{
    if ((table->cells->count + 1) * table->cells->width > MOST_CELLS)
        return error_fail(error, "%s has more than %d cells", table->path, MOST_CELLS);
    guint number = (guint)line;
    points_append(table->cells, cells);
    g_array_append_val(table->lines, number);
    return true;
}

size_t table_remove_rows(Table *table, const bool *gone)
{
    Points *cells = table->cells;
    size_t kept = 0, count = cells->count;
    for (size_t row = 0; row < count; row++) {
        if (!gone[row] && kept < row) {
            memcpy(points_row(cells, kept), points_row(cells, row), cells->width * sizeof(Value));
            g_array_index(table->lines, guint, kept) = g_array_index(table->lines, guint, row);
        }
        kept += !gone[row];
    }
    g_array_set_size(table->lines, cells->count = kept);
    return count - kept;
}

double table_number(const Table *table, Value cell)
{
    if (!value_is_text(cell))
        return cell;
    const char *text = VALUE_STR(cell);
    double number;
    bool doubtful = !table->mark && strchr(text, ',');
    return !doubtful && csv_number(text, table->mark ? table->mark : '.', &number) ? number : NAN;
}

const char *table_number_with_unit(const Table *table, Value cell, double *number)
{
    const char *text = value_is_text(cell) ? VALUE_STR(cell) : "";
    size_t length = strspn(text, "+-0123456789.,eE");
    const char *unit = text + length + strspn(text + length, " ");
    g_autofree char *digits = g_strndup(text, length);
    if (!length || (!table->mark && strchr(digits, ',')) || !cell_is_unit(value_from_text(unit)) ||
        !csv_number(digits, table->mark == ',' ? ',' : '.', number))
        return NULL;
    return g_intern_string(unit);
}

bool table_has_number(const Table *table, int column)
{
    Value above = NAN;
    double number;
    for (size_t row = 0; row < table->cells->count; row++) {
        Value cell = table_cell(table, row, column);
        if (!isnan(cell) || (value_is_text(cell) && !value_equal(cell, above) &&
                             csv_number(VALUE_STR(cell), '.', &number)))
            return true;
        above = cell;
    }
    return false;
}

Value table_first_cell(const Table *table, int column)
{
    for (size_t row = 0; row < table->cells->count; row++)
        if (!cell_is_empty(table_cell(table, row, column)))
            return table_cell(table, row, column);
    return NAN;
}

/* Patterns are compiled once, and kept for as long as the process lasts. */
static bool matches(const char *pattern, bool whole, const char *text)
{
    static GHashTable *compiled;
    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (!regex) {
        g_autofree char *source = g_strdup_printf(whole ? "^(%s)$" : "%s", pattern);
        regex = g_regex_new(source, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_hash_table_insert(compiled, (char *)pattern, regex);
    }
    return g_regex_match(regex, text, 0, NULL);
}

bool table_column_is(const Table *table, int column, const char *pattern)
{
    g_autofree char *words = name_words(table->names[column]);
    return matches(pattern, true, words);
}

bool cell_matches(Value value, const char *pattern)
{
    return value_is_text(value) && matches(pattern, false, VALUE_STR(value));
}

bool cell_is_unit(Value value)
{
    return value_is_text(value) &&
           (time_unit_nanoseconds(VALUE_STR(value)) ||
            cell_matches(value, "^[[(]?(%|cycles?|[kmgt]?(i?b|bytes?|flops?|hz|w|j)(/[a-z]+)?|"
                                "[a-z]+/(s|sec|second|cycle))[])]?$"));
}

bool table_fail(const Table *table, size_t row, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_fail(error, "%s:%u: %s", table->path, g_array_index(table->lines, guint, row),
                      message);
}

int names_find(char *const *names, const char *name)
{
    int found = -1;
    for (int i = 0; names[i]; i++) {
        if (g_str_equal(names[i], name))
            return i;
        if (found < 0 && g_ascii_strcasecmp(names[i], name) == 0)
            found = i;
    }
    return found;
}

bool names_are_exported(char *const *names)
{
    int status = names_find(names, "status"), last = names_find(names, "gpudse_fingerprint");
    last = last < 0 ? names_find(names, "fingerprint") : last;
    return status > 0 && last > status + 3 && names_find(names + status, "goal") != 1 &&
           strcasestr(names[last - 1], "device");
}

Table *table_parse(const char *text, const char *path, const Space *space, GError **error)
{
    return text_is_json(text) || g_str_has_suffix(path, ".json")
               ? table_from_json(text, path, error)
               : table_from_csv(text, path, space, error);
}
