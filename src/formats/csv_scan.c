/* Records and cells of delimited text. */
#include "base/output.h"
#include "formats/delimited.h"

#include <csv.h>

typedef struct {
    RecordHandler handler;
    void *data;
    GString *bytes; /* the record's cells, each closed by a NUL */
    size_t starts[MOST_COLUMNS + 1];
    size_t count;
    size_t line;  /* being read */
    size_t first; /* line of the record, or 0 between records */
    bool quoted, stopped;
} Scan;

static void end_cell(void *cell, size_t length, void *data)
{
    Scan *scan = data;
    if (scan->count > MOST_COLUMNS)
        return;
    scan->starts[scan->count++] = scan->bytes->len;
    g_string_append_len(scan->bytes, cell, (gssize)length + 1);
}

static void end_record(int terminator G_GNUC_UNUSED, void *data)
{
    Scan *scan = data;
    char *cells[MOST_COLUMNS + 1];
    for (size_t i = 0; i < scan->count; i++)
        cells[i] = scan->bytes->str + scan->starts[i];
    if (!scan->stopped && scan->bytes->len > scan->count)
        scan->stopped =
            !scan->handler(&(CsvRecord){cells, scan->count, scan->first, scan->quoted}, scan->data);
    g_string_truncate(scan->bytes, 0);
    scan->count = scan->first = 0;
}

size_t csv_scan(const char *text, char delimiter, RecordHandler handler, void *data)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, 1 << 16);
    g_autoptr(GString) bytes = g_string_new(NULL);
    Scan scan = {.handler = handler, .data = data, .bytes = bytes};
    while (*text && !scan.stopped) {
        size_t length = strcspn(text, "\r\n");
        length += text[length] == '\r';
        length += text[length] == '\n';
        scan.line++;
        scan.quoted = scan.first ? scan.quoted : *text == '"';
        scan.first = scan.first ? scan.first : scan.line;
        if (csv_parse(&parser, text, length, end_cell, end_record, &scan) != length)
            g_error("out of memory");
        text += length;
    }
    if (!scan.stopped)
        csv_parse(&parser, "\n", 1, end_cell, end_record, &scan);
    csv_free(&parser);
    return scan.stopped ? 0 : scan.first;
}

char *csv_clean(const char *cell)
{
    while (g_unichar_isspace(g_utf8_get_char(cell)))
        cell = g_utf8_next_char(cell);
    cell += *cell == '\'' && csv_needs_guard(cell);
    const char *end = cell + strlen(cell);
    while (end > cell && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return g_strndup(cell, end - cell);
}

static bool groups_thousands(gunichar letter, char mark)
{
    return letter == (mark == '.' ? ',' : '.') || letter == '\'' || letter == 0x2019 ||
           g_unichar_isspace(letter);
}

bool csv_number(const char *text, char mark, double *number)
{
    char plain[64];
    size_t length = 0;
    if (strlen(text) >= sizeof plain)
        return false;
    gunichar sign = g_utf8_get_char(text);
    if (sign == '+' || sign == '-' || sign == 0x2212) {
        plain[length++] = sign == '+' ? '+' : '-';
        text = g_utf8_next_char(text);
    }
    /* One to three digits, then threes. */
    for (bool first = true;; first = false) {
        size_t digits = strspn(text, "0123456789");
        bool more = groups_thousands(g_utf8_get_char(text + digits), mark);
        if (first ? more && (digits < 1 || digits > 3 || *text == '0') : digits != 3)
            return false;
        memcpy(plain + length, text, digits);
        length += digits;
        text += digits;
        if (!more)
            break;
        text = g_utf8_next_char(text);
    }
    g_strlcpy(plain + length, text, sizeof plain - length);
    if (*text == mark)
        plain[length] = '.';
    return number_parse(plain, number);
}
