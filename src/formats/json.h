/* A cursor over JSON text. Caches run to hundreds of megabytes and may stop anywhere, so they are
 * read a value at a time. After the first fault every call does nothing. */
#pragma once

#include "base/error.h"
#include "base/value.h"

typedef struct {
    const char *at;
    const char *fault; /* what was expected at AT, or NULL */
    GString *key;      /* of the current member */
    GString *scratch;
    bool opened; /* nothing has been read since the last opening bracket */
} JsonCursor;

JsonCursor cursor_new(const char *text);
void cursor_clear(JsonCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonCursor, cursor_clear)

/* The first character of the next value. */
char cursor_peek(JsonCursor *cursor);

/* Step into the object or array that OPENER starts. */
void cursor_enter(JsonCursor *cursor, char opener);

/* Go to the next value of the object or array, or past its end and return false. */
bool cursor_member(JsonCursor *cursor);
bool cursor_item(JsonCursor *cursor);

/* Take a value. Booleans are 1 and 0, null is NaN, and an object or array is its own text. */
Value cursor_value(JsonCursor *cursor);
void cursor_skip(JsonCursor *cursor);

/* Whether TEXT starts as a JSON object does, or an array of them. */
bool text_is_json(const char *text);

/* Whether TEXT is an object with KEY among its members, as far as it can be read. */
bool json_has_member(const char *text, const char *key);
