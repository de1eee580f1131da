/* The parts of the CSV reader. */
#pragma once

#include "formats/table.h"

#define DOUBTFUL_COMMA                                                                             \
    "cannot tell whether the comma in a number is its decimal mark or groups thousands; write "    \
    "numbers with a decimal point and no grouping"

typedef struct {
    char *const *cells;
    size_t count;
    size_t line;
    bool quoted; /* its first cell is */
} CsvRecord;

/* Called for each record that has anything in it; returns whether to go on. */
typedef bool (*RecordHandler)(const CsvRecord *record, void *data);

/* Pass the records of TEXT to HANDLER. Returns the line of a quote that is never closed, or 0. */
size_t csv_scan(const char *text, char delimiter, RecordHandler handler, void *data);

typedef struct {
    char delimiter;
    size_t line;  /* of the header */
    char **names; /* the caller's to free */
} CsvLayout;

/* Find the delimiter, and the header below any titles. */
bool csv_find_layout(const char *text, const char *path, CsvLayout *layout, GError **error);

/* A copy of CELL without its padding and its guard against spreadsheets. */
char *csv_clean(const char *cell);

/* Read TEXT as a number with the decimal mark MARK and perhaps its thousands grouped. */
bool csv_number(const char *text, char mark, double *number);
