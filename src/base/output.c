#include "base/output.h"

#include <csv.h>
#include <math.h>

struct Printer {
    FILE *stream;
    Format format;
    GPtrArray *columns;
    size_t cells;     /* printed so far */
    GPtrArray *table; /* an aligned table's cells, held until their widths are known */
    GArray *textual;  /* per column: whether it is aligned left */
    GArray *flags;    /* per column: whether its texts are booleans */
};

static bool spells_boolean(Value value)
{
    return value_is_text(value) && (g_ascii_strcasecmp(VALUE_STR(value), "true") == 0 ||
                                    g_ascii_strcasecmp(VALUE_STR(value), "false") == 0);
}

static void write_json_text(FILE *stream, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    fputc('"', stream);
    for (const unsigned char *c = (const unsigned char *)valid; *c; c++) {
        if (*c == '"' || *c == '\\')
            fprintf(stream, "\\%c", *c);
        else if (*c < ' ')
            fprintf(stream, "\\u%04x", *c);
        else
            fputc(*c, stream);
    }
    fputc('"', stream);
}

bool csv_needs_guard(const char *text)
{
    text += strspn(text, "'");
    if (!*text || !strchr("=+-@\t\r", *text))
        return false;
    /* A compiler option such as -O2 can call nothing, and scripts want it as it is. */
    return *text != '-' || strpbrk(text, "(|!") != NULL;
}

static void write_csv_text(FILE *stream, const char *text)
{
    g_autofree char *guarded = csv_needs_guard(text) ? g_strconcat("'", text, NULL) : NULL;
    const char *cell = guarded ? guarded : text;
    size_t length = strlen(cell);
    if (strpbrk(cell, ",;\t\"\r\n") ||
        (length && (cell[0] == ' ' || cell[0] == '#' || cell[length - 1] == ' ')))
        csv_fwrite(stream, cell, length);
    else
        fputs(cell, stream);
}

Printer *printer_new(FILE *stream, Format format)
{
    Printer *printer = g_new0(Printer, 1);
    printer->stream = stream;
    printer->format = format;
    printer->columns = g_ptr_array_new_with_free_func(g_free);
    printer->table = g_ptr_array_new_with_free_func(g_free);
    printer->textual = g_array_new(false, true, sizeof(bool));
    printer->flags = g_array_new(false, true, sizeof(bool));
    return printer;
}

void printer_column(Printer *printer, const char *name)
{
    if (printer->format == FORMAT_CSV) {
        if (printer->columns->len)
            fputc(',', printer->stream);
        write_csv_text(printer->stream, name);
    }
    g_ptr_array_add(printer->columns, g_strdup(name));
    g_ptr_array_add(printer->table, g_strdup(name));
    g_array_set_size(printer->textual, printer->columns->len);
    g_array_set_size(printer->flags, printer->columns->len);
}

void printer_level_column(Printer *printer, const char *name, const Value *levels, size_t count)
{
    printer_column(printer, name);
    g_array_index(printer->flags, bool, printer->flags->len - 1) = values_are_flags(levels, count);
}

Printer *printer_with_columns(Format format, const char *const *columns)
{
    Printer *printer = printer_new(stdout, format);
    while (*columns)
        printer_column(printer, *columns++);
    return printer;
}

/* TEXT is NULL for an empty cell. */
static void print_cell(Printer *printer, const char *text, bool is_number)
{
    FILE *stream = printer->stream;
    size_t column = printer->cells % printer->columns->len;
    switch (printer->format) {
    case FORMAT_TABLE:
        g_ptr_array_add(printer->table, g_strdup(text ? text : ""));
        g_array_index(printer->textual, bool, column) |= text && !is_number;
        break;
    case FORMAT_CSV:
        fputc_unlocked(column ? ',' : '\n', stream);
        if (text && is_number)
            fputs_unlocked(text, stream);
        else if (text)
            write_csv_text(stream, text);
        break;
    case FORMAT_JSON:
        fputs(column ? ", " : printer->cells ? "},\n  {" : "[\n  {", stream);
        write_json_text(stream, printer->columns->pdata[column]);
        fputs(": ", stream);
        if (text && !is_number)
            write_json_text(stream, text);
        else
            fputs(text ? text : "null", stream);
        break;
    }
    printer->cells++;
}

void printer_text(Printer *printer, const char *text)
{
    print_cell(printer, text, false);
}

void printer_value(Printer *printer, Value value)
{
    ValueBuffer buffer;
    bool is_text = value_is_text(value);
    if (printer->format == FORMAT_JSON && value_truth(value) >= 0 &&
        (spells_boolean(value) ||
         g_array_index(printer->flags, bool, printer->cells % printer->flags->len))) {
        print_cell(printer, value_truth(value) ? "true" : "false", true);
        return;
    }
    print_cell(printer, is_text || isfinite(value) ? value_format(value, &buffer) : NULL, !is_text);
}

void printer_values(Printer *printer, const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printer_value(printer, values[i]);
}

void printer_number(Printer *printer, double number)
{
    if (printer->format != FORMAT_TABLE || !isfinite(number)) {
        printer_value(printer, number);
        return;
    }
    ValueBuffer buffer;
    bool whole = fabs(number) >= 1e4 && fabs(number) < 1e10;
    snprintf(buffer.text, sizeof buffer.text, whole ? "%.0f" : "%.4g", number);
    print_cell(printer, buffer.text, true);
}

static void write_table(const Printer *printer)
{
    size_t columns = printer->columns->len;
    char **cells = (char **)printer->table->pdata;
    g_autofree long *widths = g_new0(long, columns);
    for (size_t i = 0; i < printer->table->len; i++)
        widths[i % columns] = MAX(widths[i % columns], g_utf8_strlen(cells[i], -1));

    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < printer->table->len; i++) {
        size_t column = i % columns;
        int padding = (int)(widths[column] - g_utf8_strlen(cells[i], -1));
        bool left = g_array_index(printer->textual, bool, column);
        g_string_append_printf(line, "%*s%s%*s  ", left ? 0 : padding, "", cells[i],
                               left ? padding : 0, "");
        if (column + 1 == columns) {
            fprintf(printer->stream, "%s\n", g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
}

void printer_finish(Printer *printer)
{
    if (printer->format == FORMAT_TABLE)
        write_table(printer);
    else if (printer->format == FORMAT_CSV)
        fputc('\n', printer->stream);
    else
        fputs(printer->cells ? "}\n]\n" : "[]\n", printer->stream);
    g_ptr_array_unref(printer->columns);
    g_ptr_array_unref(printer->table);
    g_array_unref(printer->textual);
    g_array_unref(printer->flags);
    g_free(printer);
}

static void begin_member(Json *json, const char *key)
{
    if (json->depth)
        fprintf(json->stream, "%s\n%*s", json->follows ? "," : "", 2 * json->depth, "");
    if (key) {
        write_json_text(json->stream, key);
        fputs(": ", json->stream);
    }
    json->follows = true;
}

static void begin_container(Json *json, const char *key, char bracket)
{
    begin_member(json, key);
    fputc(bracket, json->stream);
    json->depth++;
    json->follows = false;
}

static void end_container(Json *json, char bracket)
{
    json->depth--;
    if (json->follows)
        fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    fprintf(json->stream, "%c%s", bracket, json->depth ? "" : "\n");
    json->follows = true;
}

void json_begin_object(Json *json, const char *key)
{
    begin_container(json, key, '{');
}

void json_end_object(Json *json)
{
    end_container(json, '}');
}

void json_begin_array(Json *json, const char *key)
{
    begin_container(json, key, '[');
}

void json_end_array(Json *json)
{
    end_container(json, ']');
}

void json_text(Json *json, const char *key, const char *text)
{
    begin_member(json, key);
    if (text)
        write_json_text(json->stream, text);
    else
        fputs("null", json->stream);
}

void json_value(Json *json, const char *key, Value value)
{
    if (spells_boolean(value)) {
        json_bool(json, key, value_truth(value));
        return;
    }
    if (value_is_text(value)) {
        json_text(json, key, VALUE_STR(value));
        return;
    }
    begin_member(json, key);
    fputs(isfinite(value) ? VALUE_STR(value) : "null", json->stream);
}

void json_level(Json *json, const char *key, Value value, const Value *levels, size_t count)
{
    if (value_truth(value) >= 0 && values_are_flags(levels, count))
        json_bool(json, key, value_truth(value));
    else
        json_value(json, key, value);
}

void json_bool(Json *json, const char *key, bool truth)
{
    begin_member(json, key);
    fputs(truth ? "true" : "false", json->stream);
}
