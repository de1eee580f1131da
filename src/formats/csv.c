/* A table from CSV text. "1,234" and "1.234" each spell two numbers, and "12.10" and "4,128" may be
 * labels. So the file is read as plain numbers, and again if its other cells show otherwise. */
#include "base/output.h"
#include "formats/delimited.h"
#include "formats/file.h"

#define DIGITS "0123456789"

/* What the first reading has seen of a column. */
typedef struct {
    const Parameter *parameter;    /* where it has text levels */
    bool verbatim;                 /* a parameter of an export, whose numbers are spelt one way */
    bool named;                    /* as a column of versions is */
    bool worded;                   /* it has a text with a point or a comma among digits */
    size_t fewest_decimals;        /* of a number that has any, or 0 */
    size_t padded_decimals;        /* the most of a number such as 12.10, or 0 */
    size_t doubt;                  /* the first line with a number like "1,234", or 0 */
    bool plain;                    /* it has a number without a comma, or one that looks grouped */
    bool texts, exponents;         /* it has any text, and a number like "12e3" */
    bool versions, tuples, hashes; /* the verdict: "12.10", "4,128" or "12e3" is a label */
} ColumnSpelling;

typedef struct {
    const CsvLayout *layout;
    Table *table;
    size_t width; /* up to the last column that has a name */
    int status;   /* its column, or -1 */
    ColumnSpelling *columns;
    char mark;
    bool point, comma; /* a number was seen that can only have that mark */
    bool failed;
    GError **error;
} CsvReader;

/* Whether TEXT, a number, would lose something as one: "007", a hash such as "1234e56", or more
 * digits than a double has. */
static bool is_code(ColumnSpelling *column, const char *text, double number)
{
    size_t digits = strspn(text, DIGITS);
    if (text[digits] == 'e' && !text[digits + 1 + strspn(text + digits + 1, DIGITS)]) {
        column->exponents = true;
        return digits > 2 || column->hashes;
    }
    if (*text == '-')
        digits = 1 + strspn(text + 1, DIGITS);
    return !text[digits] && ((*text == '0' && digits > 1) || fabs(number) >= 0x1p53);
}

/* Whether TEXT is like 12.10: at least 1, and with a fraction that ends in a needless zero. */
static bool note_decimals(ColumnSpelling *column, const char *text, const char *point,
                          double number)
{
    size_t decimals = strspn(point + 1, DIGITS);
    if (point[decimals + 1] || !decimals)
        return false;
    if (!column->fewest_decimals || decimals < column->fewest_decimals)
        column->fewest_decimals = decimals;
    bool padded = point[decimals] == '0' && *text != '+' && number > (column->named ? 0 : 1) &&
                  number != floor(number);
    if (padded)
        column->padded_decimals = MAX(column->padded_decimals, decimals);
    return padded;
}

static Value read_plain(ColumnSpelling *column, const char *text, double number)
{
    const char *point = strchr(text, '.');
    column->plain = true;
    bool label = point ? note_decimals(column, text, point, number) && column->versions
                       : is_code(column, text, number);
    return label ? value_from_text(text) : number;
}

/* 1,024 and 16,384 and 2,500 are numbers sooner than pairs. */
static bool looks_grouped(const char *text, double number)
{
    return strstr(text, ",0") || strchr(text, '.') || fmod(number, 100) == 0 ||
           frexp(number, &(int){0}) == 0.5;
}

static Value read_unusual(CsvReader *reader, const char *cell, size_t index, size_t line)
{
    ColumnSpelling *column = &reader->columns[index];
    g_autofree char *text = csv_clean(cell);
    bool has_comma = strchr(text, ',');
    if (!*text || (has_comma && column->tuples))
        return *text ? value_from_text(text) : NAN;
    double by_point, by_comma;
    bool point = csv_number(text, '.', &by_point), comma = csv_number(text, ',', &by_comma);
    /* Between commas, a quoted "16,16" is a label unless the last column has such numbers. */
    bool telling = reader->layout->delimiter != ',' || index + 1 == reader->width;
    reader->point |= point && !comma;
    reader->comma |= comma && !point && telling;
    if (point && has_comma) {
        column->doubt = column->doubt ? column->doubt : line;
        column->plain |= looks_grouped(text, by_point);
    }
    if (comma && reader->mark == ',' &&
        (has_comma || strchr(text, '.') || !number_parse(text, &by_point)))
        return by_comma;
    if (number_parse(text, &by_comma))
        return read_plain(column, text, by_comma);
    column->texts |= !point;
    column->worded |= !point && g_ascii_isdigit(*text) && strpbrk(text, ".,");
    return point ? by_point : value_from_text(text);
}

static Value read_cell(CsvReader *reader, const char *cell, size_t index, size_t line)
{
    ColumnSpelling *column = &reader->columns[index];
    if (column->parameter) {
        Value label = value_from_text(cell);
        if (points_find(column->parameter->levels, &label) >= 0)
            return label;
    }
    double number;
    bool is_number = number_parse(cell, &number);
    bool localised =
        reader->layout->delimiter != ',' && g_ascii_isdigit(*cell) && strchr(cell, ',');
    if (column->verbatim && !localised &&
        !(is_number && *cell > '0' && strspn(cell, DIGITS) == strnlen(cell, 15)))
        return expr_text(cell + (*cell == '\'' && csv_needs_guard(cell)));
    if (is_number && ((reader->point && reader->mark == '.') || !strchr(cell, '.')))
        return read_plain(column, cell, number);
    if (reader->table->arranged && index >= (size_t)reader->status && g_ascii_isalpha(*cell))
        return value_from_text(cell);
    return read_unusual(reader, cell, index, line);
}

static bool is_header(const CsvReader *reader, char *const *cells)
{
    for (size_t i = 0; i < reader->width; i++)
        if (!g_str_equal(cells[i], reader->table->names[i]))
            return false;
    return true;
}

/* A level may start with "#" too. It is quoted then, or known, or in a row with a status. */
static bool is_comment(const CsvReader *reader, const CsvRecord *record, size_t used)
{
    char *const *cells = record->cells;
    if (cells[0][0] != '#')
        return false;
    bool alone = used > 1;
    for (size_t i = 1; i < used; i++)
        alone &= !*cells[i];
    if (used != reader->width || alone)
        return true;
    const Parameter *parameter = reader->columns[0].parameter;
    return cells[0][1] == ' ' && !record->quoted &&
           !(parameter &&
             points_find(parameter->levels, &(Value){value_from_text(cells[0])}) >= 0) &&
           (reader->status < 0 || run_status_parse(cells[reader->status]) < 0);
}

static bool add_record(CsvReader *reader, const CsvRecord *record)
{
    char *const *cells = record->cells;
    size_t used = record->count, line = record->line;
    while (used > reader->width && !*cells[used - 1])
        used--;
    if (is_comment(reader, record, used)) {
        reader->table->commented += used == reader->width && used > 1 && *cells[used - 1];
        return true;
    }
    if (used != reader->width)
        return error_fail(reader->error,
                          "%s:%zu: this row has %zu cell%s, but the header on line %zu names %zu",
                          reader->table->path, line, used, used == 1 ? "" : "s",
                          reader->layout->line, reader->width);
    if (is_header(reader, cells)) /* files were joined */
        return true;
    Value row[MOST_COLUMNS];
    for (size_t i = 0; i < reader->width; i++)
        row[i] = read_cell(reader, cells[i], i, line);
    return table_add_row(reader->table, row, line, reader->error);
}

static bool take_record(const CsvRecord *record, void *data)
{
    CsvReader *reader = data;
    reader->failed = record->line > reader->layout->line && !add_record(reader, record);
    return !reader->failed;
}

static bool read_rows(CsvReader *reader, const char *text, char mark)
{
    reader->mark = mark;
    reader->table->cells->count = reader->table->commented = 0;
    g_array_set_size(reader->table->lines, 0);
    size_t open = csv_scan(text, reader->layout->delimiter, take_record, reader);
    return !reader->failed && (!open || error_fail(reader->error, "%s:%zu: a quote is never closed",
                                                   reader->table->path, open));
}

/* Decide which columns have labels among their numbers, and return whether any has. */
static bool find_labels(CsvReader *reader)
{
    bool any = false;
    for (size_t i = 0; i < reader->width; i++) {
        ColumnSpelling *column = &reader->columns[i];
        column->versions =
            column->padded_decimals &&
            (column->worded || column->fewest_decimals < column->padded_decimals || column->named);
        column->tuples = column->doubt && reader->layout->delimiter == ',' && !reader->comma &&
                         i + 1 < reader->width && (column->worded || !column->plain);
        column->hashes = column->exponents && column->texts;
        any |= column->versions || column->tuples || column->hashes;
    }
    return any;
}

static bool read_with_its_mark(CsvReader *reader, const char *text)
{
    if (!read_rows(reader, text, '.'))
        return false;
    bool labels = find_labels(reader);
    size_t doubt = 0;
    for (size_t i = 0; i < reader->width; i++)
        if (reader->columns[i].doubt && !reader->columns[i].tuples)
            doubt = doubt ? MIN(doubt, reader->columns[i].doubt) : reader->columns[i].doubt;
    bool comma = !reader->point && (reader->comma || (doubt && reader->layout->delimiter == ';'));
    reader->table->mark = comma ? ',' : reader->point ? '.' : '\0';
    if (!comma && doubt && reader->point == reader->comma)
        return error_fail(reader->error, "%s:%zu: " DOUBTFUL_COMMA, reader->table->path, doubt);
    return !(comma || labels) || read_rows(reader, text, comma ? ',' : '.');
}

static bool check_names(const Table *table, size_t line, GError **error)
{
    if (table->cells->width > MOST_COLUMNS)
        return error_fail(error, "%s has more than %d columns", table->path, MOST_COLUMNS);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; table->names[i]; i++)
        if (*table->names[i] && !g_hash_table_add(seen, table->names[i]))
            return error_fail(error, "%s:%zu: two columns are named '%s'", table->path, line,
                              table->names[i]);
    return true;
}

Table *table_from_csv(const char *text, const char *path, const Space *space, GError **error)
{
    CsvLayout layout;
    if (!csv_find_layout(text, path, &layout, error))
        return NULL;
    size_t width = g_strv_length(layout.names);
    while (!*layout.names[width - 1])
        g_clear_pointer(&layout.names[--width], g_free);
    g_autoptr(Table) table = table_new(path, layout.names);
    g_autofree ColumnSpelling *columns = g_new0(ColumnSpelling, width);
    int status = names_find(table->names, "status");
    for (int i = 0; table->names[i] && width <= MOST_COLUMNS; i++)
        columns[i].named = table_column_is(
            table, i, "(.* )?(version|ver|release|toolkit|driver|compiler|cuda|rocm|python|gcc)");
    table->arranged = names_are_exported(table->names);
    for (int i = 0; table->arranged && i < status; i++)
        columns[i].verbatim = true;
    for (size_t p = 0; space && p < space->n_parameters; p++) {
        int column = names_find(table->names, space->names[p]);
        if (column >= 0 && space->parameters[p].categorical)
            columns[column].parameter = &space->parameters[p];
    }
    table_expect_rows(table, text_line(text, text + strlen(text)));
    CsvReader reader = {&layout, table, width, status, columns, .error = error};
    if (!check_names(table, layout.line, error) || !read_with_its_mark(&reader, text))
        return NULL;
    return g_steal_pointer(&table);
}
