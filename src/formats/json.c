#include "formats/json.h"

#include "space/expr.h"

#include <math.h>

JsonCursor cursor_new(const char *text)
{
    return (JsonCursor){.at = text, .key = g_string_new(NULL), .scratch = g_string_new(NULL)};
}

void cursor_clear(JsonCursor *cursor)
{
    g_string_free(cursor->key, true);
    g_string_free(cursor->scratch, true);
}

static bool fault(JsonCursor *cursor, const char *expected)
{
    cursor->fault = cursor->fault ? cursor->fault : expected;
    return false;
}

char cursor_peek(JsonCursor *cursor)
{
    if (cursor->fault)
        return '\0';
    while (g_ascii_isspace(*cursor->at))
        cursor->at++;
    return *cursor->at;
}

static bool accept(JsonCursor *cursor, char symbol)
{
    bool found = cursor_peek(cursor) == symbol;
    cursor->at += found;
    return found;
}

void cursor_enter(JsonCursor *cursor, char opener)
{
    cursor->opened = accept(cursor, opener) || fault(cursor, opener == '{' ? "'{'" : "'['");
}

/* The UTF-16 code unit of a "\uXXXX" at the cursor, or 0. */
static gunichar2 read_unit(JsonCursor *cursor)
{
    gunichar2 unit = 0;
    if (!g_str_has_prefix(cursor->at, "\\u"))
        return 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(cursor->at[i]))
            return 0;
        unit = unit << 4 | g_ascii_xdigit_value(cursor->at[i]);
    }
    cursor->at += 6;
    return unit;
}

static bool read_escape(JsonCursor *cursor, GString *text)
{
    static const char written[] = "\"\\/bfnrt", meant[] = "\"\\/\b\f\n\r\t";
    const char *found = cursor->at[1] ? strchr(written, cursor->at[1]) : NULL;
    if (found) {
        g_string_append_c(text, meant[found - written]);
        cursor->at += 2;
        return true;
    }
    gunichar2 units[3] = {read_unit(cursor)};
    if (units[0] >> 10 == 0xd800 >> 10)
        units[1] = read_unit(cursor);
    g_autofree char *letter = g_utf16_to_utf8(units, -1, NULL, NULL, NULL);
    if (!letter || !*letter)
        return fault(cursor, "a valid escape");
    g_string_append(text, letter);
    return true;
}

static bool read_string(JsonCursor *cursor, GString *text)
{
    if (!accept(cursor, '"'))
        return fault(cursor, "a text in double quotes");
    g_string_truncate(text, 0);
    do {
        size_t length = strcspn(cursor->at, "\"\\\n");
        g_string_append_len(text, cursor->at, (gssize)length);
        cursor->at += length;
    } while (*cursor->at == '\\' && read_escape(cursor, text));
    if (*cursor->at != '"' || cursor->fault)
        return fault(cursor, "a closing quote");
    cursor->at++;
    return true;
}

/* A comma before CLOSER is allowed: Kernel Tuner leaves one when it reopens a cache. */
static bool advance(JsonCursor *cursor, char closer)
{
    bool follows = cursor->opened || accept(cursor, ',');
    cursor->opened = false;
    if (accept(cursor, closer))
        return false;
    return (follows || fault(cursor, closer == '}' ? "',' or '}'" : "',' or ']'")) &&
           !cursor->fault;
}

bool cursor_member(JsonCursor *cursor)
{
    return advance(cursor, '}') && read_string(cursor, cursor->key) &&
           (accept(cursor, ':') || fault(cursor, "':'"));
}

bool cursor_item(JsonCursor *cursor)
{
    return advance(cursor, ']');
}

static void skip_nested(JsonCursor *cursor)
{
    size_t depth = 0;
    do {
        cursor->at += strcspn(cursor->at, "\"[]{}");
        if (*cursor->at == '"')
            read_string(cursor, cursor->scratch);
        else if (!*cursor->at)
            fault(cursor, "a closing bracket");
        else
            depth += strchr("[{", *cursor->at++) ? 1 : -1;
    } while (depth && !cursor->fault);
}

/* A number or a word. Python also writes NaN and Infinity. */
static Value read_bare(JsonCursor *cursor)
{
    static const char *const missing[] = {"null", "NaN", "Infinity", "-Infinity", NULL};
    size_t length = strcspn(cursor->at, ",]} \t\r\n");
    const char *word =
        g_string_append_len(g_string_truncate(cursor->scratch, 0), cursor->at, (gssize)length)->str;
    cursor->at += length;
    double number;
    if (number_parse(word, &number))
        return number;
    if (g_str_equal(word, "true") || g_str_equal(word, "false"))
        return *word == 't';
    if (!g_strv_contains(missing, word))
        fault(cursor, "a value");
    return NAN;
}

Value cursor_value(JsonCursor *cursor)
{
    char first = cursor_peek(cursor);
    if (first == '"')
        return read_string(cursor, cursor->scratch) ? expr_text(cursor->scratch->str) : NAN;
    if (first != '{' && first != '[')
        return cursor->fault ? NAN : read_bare(cursor);
    const char *start = cursor->at;
    skip_nested(cursor);
    g_autofree char *text = cursor->fault ? NULL : g_strndup(start, cursor->at - start);
    return text ? value_from_text(text) : NAN;
}

void cursor_skip(JsonCursor *cursor)
{
    char first = cursor_peek(cursor);
    if (first == '"')
        read_string(cursor, cursor->scratch);
    else if (first == '{' || first == '[')
        skip_nested(cursor);
    else if (!cursor->fault)
        read_bare(cursor);
}

bool text_is_json(const char *text)
{
    g_auto(JsonCursor) cursor = cursor_new(text);
    accept(&cursor, '[');
    return accept(&cursor, '{') && cursor_peek(&cursor) == '"';
}

bool json_has_member(const char *text, const char *key)
{
    g_auto(JsonCursor) cursor = cursor_new(text);
    for (cursor_enter(&cursor, '{'); cursor_member(&cursor); cursor_skip(&cursor))
        if (g_str_equal(cursor.key->str, key))
            return true;
    return false;
}
