/* Results as an aligned table, CSV or JSON. */
#pragma once

#include "base/value.h"

#include <stdio.h>

typedef enum { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON } Format;

/* Rows under named columns. As JSON they are an array of objects. */
typedef struct Printer Printer;

Printer *printer_new(FILE *stream, Format format);

/* A printer on standard output with the NULL-terminated COLUMNS; more may follow. */
Printer *printer_with_columns(Format format, const char *const *columns);

/* Name every column before the first cell. */
void printer_column(Printer *printer, const char *name);

/* A column for a parameter with COUNT LEVELS. In JSON the texts true and false are booleans
 * anywhere, and here so are the levels of a parameter such as [off, on]. */
void printer_level_column(Printer *printer, const char *name, const Value *levels, size_t count);

/* Cells fill the rows from left to right. NaN and NULL are empty cells, or null. */
void printer_text(Printer *printer, const char *text);
void printer_value(Printer *printer, Value value); /* exact in every format */
void printer_values(Printer *printer, const Value *values, size_t count);
void printer_number(Printer *printer, double number); /* rounded in a table, otherwise exact */

/* Write what is left and free the printer. */
void printer_finish(Printer *printer);

/* Whether a spreadsheet would take TEXT, after any leading apostrophes, for a formula. In CSV such
 * a text is written behind one more apostrophe, which readers take off again. */
bool csv_needs_guard(const char *text);

/* A nested JSON document. KEY is NULL at the top and inside arrays. */
typedef struct {
    FILE *stream;
    int depth;
    bool follows; /* a comma is due */
} Json;

void json_begin_object(Json *json, const char *key);
void json_end_object(Json *json);
void json_begin_array(Json *json, const char *key);
void json_end_array(Json *json);
void json_text(Json *json, const char *key, const char *text); /* NULL is null */
void json_value(Json *json, const char *key, Value value);     /* not finite is null */
/* As json_value(), for one of a parameter's COUNT LEVELS; see printer_level_column(). */
void json_level(Json *json, const char *key, Value value, const Value *levels, size_t count);
void json_bool(Json *json, const char *key, bool truth);
