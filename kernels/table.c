#include "table.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "file.h"
#include "key.h"

enum { VERSION = 1, MAX_COLUMNS = 256, MAX_TITLES = 20, MAX_BYTES = 256 << 20, MAX_NUMBER = 30000 };
enum { ABSENT = -1, UNKNOWN_LABEL = MAX_NUMBER + 1 };

/* The columns that every table has. Those of the parameters are numbered on from KEY_COLUMNS. */
enum { TABLE_VERSION, OPERATION, PRECISION, CAPABILITY, M, N, K, KEY_COLUMNS };
enum { COLUMNS = KEY_COLUMNS + SMM_PARAMETER_COUNT };
static const char *const key_names[] = {
    "table_version", "operation", "precision", "compute_capability", "m", "n", "k", NULL};

typedef struct {
    uint64_t key;
    int16_t values[SMM_PARAMETER_COUNT];
} Row;

/* A look-up is made once for each kernel, where a scan costs less than sorting would. */
struct SmmTable {
    size_t count;
    Row rows[];
};

typedef struct {
    const char *name;
    const char *at;
    int line; /* that AT is on */
    char delimiter;
    int width;                 /* of the header, up to its last named cell */
    int meanings[MAX_COLUMNS]; /* the column that each of its cells names, or ABSENT */
} Reader;

/* A cell without its padding and quotes. Longer ones are cut short, and then match nothing. */
typedef struct {
    char text[32];
    bool last; /* in its line */
    bool open; /* its line ends inside its quotes */
} Cell;

static gpusmm_status refuse(const Reader *reader, const char *why, const char *what)
{
    return smm_fail(GPUSMM_BAD_TABLE, "%s:%d: %s%s", reader->name, reader->line, why, what);
}

static bool ends_line(char c)
{
    return c == '\0' || c == '\n' || c == '\r';
}

/* The bytes of the space, tab, no-break space or byte-order mark that TEXT starts with, or 0. */
static size_t padding_at(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return *text == ' ' || *text == '\t';
    return strncmp(text, "\xc2\xa0", 2) == 0 ? 2 : strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static bool is_plain(char c)
{
    return (c >= '.' && c <= '9') || (c >= '_' && c <= 'z');
}

/* The reader stays on the cell's line. */
static void read_cell(Reader *reader, Cell *cell)
{
    const char *at = reader->at;
    size_t length = 0;
    while (is_plain(*at) && length < sizeof cell->text - 1)
        cell->text[length++] = *at++; /* most cells are plain throughout */
    size_t unpadded = length;
    for (cell->open = false; !ends_line(*at) && (cell->open || *at != reader->delimiter); at++) {
        size_t padding = padding_at(at);
        if (*at == '"')
            cell->open = !cell->open;
        else if ((length || !padding) && length < sizeof cell->text - 1) {
            cell->text[length++] = (char)(padding ? ' ' : *at);
            unpadded = padding ? unpadded : length;
        }
        at += padding ? padding - 1 : 0;
    }
    cell->text[unpadded] = '\0';
    cell->last = ends_line(*at);
    reader->at = at + !cell->last;
}

/* Move to the start of the next line that is not blank; false at the end. */
static bool next_line(Reader *reader)
{
    for (;; reader->line++) {
        const char *end = reader->at + strspn(reader->at, " \t,;\"");
        if (!*end || !ends_line(*end))
            return *end != '\0';
        reader->at = end + 1 + (end[0] == '\r' && end[1] == '\n');
    }
}

static const char *column_name(int column)
{
    return column < KEY_COLUMNS ? key_names[column] : smm_parameters[column - KEY_COLUMNS].name;
}

/* Not tolower(), which follows the application's locale. */
static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Step both past what they have in common, which letter case and word breaks do not change. */
static bool skip_common(const char **text, const char **name)
{
    for (;; ++*text, ++*name) {
        while (**text == ' ' || **text == '_' || **text == '-')
            ++*text;
        *name += **name == '_';
        if (!**text || lower(**text) != **name)
            return !**text && !**name;
    }
}

static bool spells(const char *text, const char *name)
{
    return skip_common(&text, &name);
}

/* One letter is wrong, missing, added, or swapped with the next. */
static bool misspells(const char *text, const char *name)
{
    skip_common(&text, &name);
    if (*text && *name && lower(*text) == name[1] && lower(text[1]) == *name &&
        spells(text + 2, name + 2))
        return true;
    return (*text && spells(text + 1, name)) || (*name && spells(text, name + 1)) ||
           (*text && *name && spells(text + 1, name + 1));
}

static int find_name(const char *const *names, const char *text)
{
    for (int i = 0; names[i]; i++) /* as gpudse writes it, which is far quicker to see */
        if (*text == *names[i] && strcmp(text, names[i]) == 0)
            return i;
    for (int i = 0; names[i]; i++)
        if (spells(text, names[i]))
            return i;
    return ABSENT;
}

static int find_column(const char *text)
{
    int column = COLUMNS - 1;
    while (column != ABSENT && !spells(text, column_name(column)))
        column--;
    return column;
}

/* The delimiter with which READER's line names two of the columns or more, or NUL. */
static char header_delimiter(const Reader *reader)
{
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        Reader ahead = {.at = reader->at, .delimiter = *delimiter};
        int named = 0;
        for (Cell cell = {.last = false}; !cell.last && named < 2;) {
            read_cell(&ahead, &cell);
            named += find_column(cell.text) != ABSENT;
        }
        if (named == 2)
            return *delimiter;
    }
    return '\0';
}

/* A parameter without a column takes a default, so a slip in its name must not pass for that. */
static gpusmm_status check_absent(const Reader *reader, const Cell *cells, int column)
{
    for (int i = 0; i < reader->width && (column < M || column > K); i++)
        if (reader->meanings[i] == ABSENT && misspells(cells[i].text, column_name(column)))
            return smm_fail(GPUSMM_BAD_TABLE, "%s:%d: a column is named '%s'; did you mean '%s'?",
                            reader->name, reader->line, cells[i].text, column_name(column));
    return column <= KEY_COLUMNS ? refuse(reader, "no column is named ", column_name(column))
                                 : GPUSMM_OK;
}

static gpusmm_status read_header(Reader *reader, char delimiter)
{
    Cell cells[MAX_COLUMNS];
    bool seen[COLUMNS] = {false};
    reader->delimiter = delimiter;
    for (int i = 0; i == 0 || !cells[i - 1].last; i++) {
        if (i == MAX_COLUMNS)
            return refuse(reader, "more than 256 columns", "");
        read_cell(reader, &cells[i]);
        if (*cells[i].text)
            reader->width = i + 1;
        int column = reader->meanings[i] = find_column(cells[i].text);
        if (column == ABSENT)
            continue;
        if (seen[column])
            return refuse(reader, "two columns are named ", column_name(column));
        seen[column] = true;
    }
    for (int column = 0; column < COLUMNS; column++)
        if (!seen[column] && check_absent(reader, cells, column))
            return GPUSMM_BAD_TABLE;
    return GPUSMM_OK;
}

/* A number up to MAX_NUMBER with at most one decimal that is not 0, in tenths; otherwise ABSENT.
 * Spreadsheets and data frames save 8 as 8.0 or 8,00. Three decimals could be a group of
 * thousands. */
static int parse_tenths(const char *text)
{
    int whole = 0, tenth = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9' && whole <= MAX_NUMBER; at++)
        whole = 10 * whole + (*at - '0');
    if (at == text || whole > MAX_NUMBER)
        return ABSENT;
    if ((*at == '.' || *at == ',') && at[1] >= '0' && at[1] <= '9') {
        tenth = at[1] - '0';
        size_t zeros = strspn(at + 2, "0");
        at += zeros == 2 ? 0 : 2 + zeros;
    }
    return *at ? ABSENT : 10 * whole + tenth;
}

/* 8.6, 86, 9.0, or 9 as a spreadsheet saves that. */
static int parse_capability(const char *text)
{
    int tenths = parse_tenths(text);
    int capability = tenths >= 500 && tenths % 10 == 0 ? tenths / 10 : tenths;
    return capability >= 10 && capability < 1000 ? capability : ABSENT;
}

/* A label from another version of the kernels spoils its row, not the table. A slip is refused. */
static int parse_label(const char *const *labels, const char *text)
{
    int value = find_name(labels, text);
    if (value != ABSENT || !*text || text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return value;
    for (; *labels && !strpbrk(text, "0123456789"); labels++)
        if (misspells(text, *labels))
            return ABSENT;
    return UNKNOWN_LABEL;
}

static int parse_cell(int column, const char *text)
{
    if (column == OPERATION || column == PRECISION)
        return find_name(column == OPERATION ? smm_operation_names : smm_precision_names, text);
    if (column == CAPABILITY)
        return parse_capability(text);
    const char *const *labels =
        column >= KEY_COLUMNS ? smm_parameters[column - KEY_COLUMNS].labels : NULL;
    if (labels)
        return parse_label(labels, text);
    int tenths = parse_tenths(text), value = tenths % 10 ? ABSENT : tenths / 10;
    if (column == TABLE_VERSION)
        return value == VERSION ? value : ABSENT;
    return column >= M && column <= K && (value < 1 || value > GPUSMM_MAX_SIZE) ? ABSENT : value;
}

static gpusmm_status read_row(Reader *reader, Row *row)
{
    int values[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        values[i] = ABSENT;
    Cell cell = {.last = false};
    for (int i = 0; !cell.last; i++) {
        read_cell(reader, &cell);
        bool beyond = i >= reader->width;
        if (cell.open)
            return refuse(reader, "a quote is not closed on its line", "");
        if (beyond ? *cell.text : cell.last && i < reader->width - 1)
            return refuse(reader, beyond ? "more" : "fewer", " cells than the header has");
        int column = beyond ? ABSENT : reader->meanings[i];
        if (column != ABSENT && (values[column] = parse_cell(column, cell.text)) == ABSENT)
            return smm_fail(GPUSMM_BAD_TABLE, "%s:%d: %s cannot be '%s'", reader->name,
                            reader->line, column_name(column), cell.text);
    }
    row->key = smm_problem_key(&(SmmProblem){.operation = values[OPERATION],
                                             .precision = values[PRECISION],
                                             .m = values[M],
                                             .n = values[N],
                                             .k = values[K],
                                             .capability = values[CAPABILITY]});
    for (int i = 0; i < SMM_PARAMETER_COUNT; i++)
        row->values[i] = (int16_t)values[KEY_COLUMNS + i];
    return GPUSMM_OK;
}

/* Titles may stand above the header. */
static gpusmm_status find_header(Reader *reader)
{
    if (!next_line(reader))
        return refuse(reader, "the table is empty", "");
    Reader first = *reader;
    for (int titles = 0; titles <= MAX_TITLES && next_line(reader); titles++) {
        char delimiter = header_delimiter(reader);
        if (delimiter)
            return read_header(reader, delimiter);
        reader->at += strcspn(reader->at, "\r\n");
    }
    return refuse(&first, "no header names the columns, with commas, semicolons or tabs between",
                  "; 'gpudse predict --format=csv' prints a table");
}

/* A line that is no row may be a comment, or the header of a table that was joined to this one. */
static gpusmm_status read_rows(Reader *reader, SmmTable *table)
{
    while (next_line(reader)) {
        const char *start = reader->at;
        if (read_row(reader, &table->rows[table->count]) == GPUSMM_OK) {
            table->count++;
            continue;
        }
        reader->at = start;
        char delimiter = header_delimiter(reader);
        if (*start == '#')
            reader->at += strcspn(start, "\r\n");
        else if (!delimiter || read_header(reader, delimiter))
            return GPUSMM_BAD_TABLE;
    }
    return table->count ? GPUSMM_OK : refuse(reader, "the table has no rows", "");
}

gpusmm_status smm_table_parse(const char *text, const char *name, SmmTable **table)
{
    *table = NULL;
    Reader reader = {.name = name, .at = text, .line = 1};
    gpusmm_status status = find_header(&reader);
    if (status)
        return status;
    size_t most = 1;
    for (Reader ahead = reader; next_line(&ahead); ahead.at += strcspn(ahead.at, "\r\n"))
        most++;
    SmmTable *made = malloc(sizeof *made + most * sizeof *made->rows);
    if (!made)
        return smm_out_of_memory();
    made->count = 0;
    status = read_rows(&reader, made);
    if (status)
        free(made);
    else
        *table = made;
    return status;
}

gpusmm_status smm_table_read(const char *path, SmmTable **table)
{
    *table = NULL;
    size_t size;
    char *text = smm_read_file(path, MAX_BYTES, &size);
    if (!text)
        return smm_fail(GPUSMM_BAD_TABLE, "cannot read the table %s: %s", path, strerror(errno));
    gpusmm_status status =
        strlen(text) == size
            ? smm_table_parse(text, path, table)
            : smm_fail(GPUSMM_BAD_TABLE,
                       "%s is compressed, a workbook or UTF-16; save it as CSV in UTF-8", path);
    free(text);
    return status;
}

void smm_table_free(SmmTable *table)
{
    free(table);
}

bool smm_table_find(const SmmTable *table, const SmmProblem *problem, SmmConfig *config)
{
    uint64_t key = smm_problem_key(problem) & ~SMM_KEY_LAYOUT;
    for (size_t i = table->count; i-- > 0;) {
        if (table->rows[i].key != key)
            continue;
        *config = smm_fallback(problem);
        for (int j = 0; j < SMM_PARAMETER_COUNT; j++)
            if (table->rows[i].values[j] != ABSENT)
                config->values[j] = table->rows[i].values[j];
        return true;
    }
    return false;
}
