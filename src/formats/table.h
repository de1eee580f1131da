/* Cells under named columns, whatever kind of file they came from. */
#pragma once

#include "formats/recording.h"

#include <math.h>

enum { MOST_COLUMNS = 4096, MOST_CELLS = 1 << 28 };

typedef struct {
    const char *path; /* borrowed, for messages */
    char **names;     /* NULL-terminated; "" for a column without one */
    char **units;     /* per column, or NULL where the file gives none */
    Points *cells;    /* NaN where empty. A label such as "007" is a text: see table_number() */
    GArray *lines;    /* guint: where each row is in the file */
    size_t commented; /* whole rows that were passed over because they start with "# " */
    char mark;        /* the decimal mark, or 0 if nothing shows it */
    bool arranged;    /* as by export: the parameters, "status", the responses, the rest */
    bool undirected;  /* from a tuner that may have maximised its response, and does not say */
} Table;

/* Takes NAMES. */
Table *table_new(const char *path, char **names);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Make room at once, which saves copying a large table as it grows. */
void table_expect_rows(Table *table, size_t count);

bool table_add_row(Table *table, const Value *cells, size_t line, GError **error);

/* Take out the rows for which GONE is true, and return their number. */
size_t table_remove_rows(Table *table, const bool *gone);

static inline Value table_cell(const Table *table, size_t row, int column)
{
    return points_row(table->cells, row)[column];
}

static inline bool cell_is_empty(Value cell)
{
    return isnan(cell) && !value_is_text(cell);
}

/* CELL as a number, even if it was kept as a label; NaN if it is none. */
double table_number(const Table *table, Value cell);

/* If CELL is like "2.5 ms", set *NUMBER and return the unit, which is never freed; or NULL. */
const char *table_number_with_unit(const Table *table, Value cell, double *number);

bool table_has_number(const Table *table, int column);

/* The first cell of COLUMN that is not empty, or NaN. */
Value table_first_cell(const Table *table, int column);

/* Whether the name_words() of COLUMN are, all of them, a match of the regular expression PATTERN,
 * which is a literal. */
bool table_column_is(const Table *table, int column, const char *pattern);

/* Whether VALUE is a text in which PATTERN, a literal, is found in any letter case. */
bool cell_matches(Value value, const char *pattern);

/* Whether VALUE is a unit of measurement, such as "ms" or "[GB/s]". */
bool cell_is_unit(Value value);

/* Fail with the file and the line of ROW before the message. */
bool table_fail(const Table *table, size_t row, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The index of NAME among NAMES, in other letter case if need be, or -1. */
int names_find(char *const *names, const char *name);

static inline bool table_is_google_benchmark(const Table *table)
{
    return names_find(table->names, "real_time") >= 0 && names_find(table->names, "cpu_time") >= 0;
}

/* Whether NAMES are those of the export of a measured study. */
bool names_are_exported(char *const *names);

/* Read the TEXT of a CSV file. SPACE, which may be NULL, says which cells are texts, such as the
 * level "007". */
Table *table_from_csv(const char *text, const char *path, const Space *space, GError **error);

/* Read JSON records, or a Kernel Tuner cache or T4 results into the columns that export writes. */
Table *table_from_json(const char *text, const char *path, GError **error);

/* Either of the above. */
Table *table_parse(const char *text, const char *path, const Space *space, GError **error);

/* Take out the rows that are no runs: units, summaries, and those that are commented out. Each
 * kind gets a line in REMARKS. SPACE may be NULL. */
void table_keep_runs(Table *table, const Space *space, GString *remarks);

/* As recording_read(). Uses up the cells of TABLE. */
Recording *recording_of_table(Table *table, const Columns *columns, const Space *space,
                              GError **error);
