#include "base/value.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Whole numbers below this, and the powers of ten up to it, are exact in a double. */
#define EXACT_LIMIT 1e15

/* The interned texts, which last as long as the process. GLib's quarks would do, but they leak
 * memory in proportion to the square of their number. */
static struct {
    GMutex lock;
    GPtrArray *texts;
    GHashTable *numbers;
} interned;

static uint32_t intern(const char *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&interned.lock);
    if (!interned.texts) {
        interned.texts = g_ptr_array_new();
        interned.numbers = g_hash_table_new(g_str_hash, g_str_equal);
    }
    void *number;
    if (!g_hash_table_lookup_extended(interned.numbers, text, NULL, &number)) {
        char *copy = g_strdup(text);
        number = GUINT_TO_POINTER(interned.texts->len);
        g_ptr_array_add(interned.texts, copy);
        g_hash_table_insert(interned.numbers, copy, number);
    }
    return GPOINTER_TO_UINT(number);
}

static const char *interned_text(uint32_t number)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&interned.lock);
    return interned.texts->pdata[number];
}

Value value_from_text(const char *text)
{
    uint64_t bits = VALUE_TEXT_TAG << 32 | intern(text);
    Value value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Most cells of a recording are short plain decimals. Their digits and their power of ten are both
 * exact, so one division rounds correctly, several times faster than strtod(). */
static bool parse_short_decimal(const char *text, double *number)
{
    int64_t digits = 0;
    double scale = 1;
    int count = 0;
    bool fraction = false;
    for (const char *c = text + (*text == '-'); *c; c++) {
        if (*c == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (*c < '0' || *c > '9' || ++count > 15)
            return false;
        digits = digits * 10 + (*c - '0');
        scale *= fraction ? 10 : 1;
    }
    *number = (double)(*text == '-' ? -digits : digits) / scale;
    return count > 0;
}

bool number_parse(const char *text, double *number)
{
    double parsed;
    if (!parse_short_decimal(text, &parsed)) {
        char *end;
        parsed = g_ascii_strtod(text, &end) + 0.0; /* -0 becomes 0 */
        if (end == text || *end || text[strspn(text, "+-.0123456789eE")] || !isfinite(parsed))
            return false;
    }
    *number = parsed;
    return true;
}

Value value_parse(const char *text)
{
    double number;
    return number_parse(text, &number) ? number : value_from_text(text);
}

static const char *format_whole(int64_t whole, ValueBuffer *buffer)
{
    char *start = buffer->text + sizeof buffer->text;
    *--start = '\0';
    uint64_t rest = (uint64_t)llabs(whole);
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (whole < 0)
        *--start = '-';
    return start;
}

const char *value_format(Value value, ValueBuffer *buffer)
{
    if (value_is_text(value))
        return interned_text((uint32_t)value_bits(value));
    if (fabs(value) < 10 * EXACT_LIMIT && value == (double)(int64_t)value)
        return format_whole((int64_t)value, buffer);
    /* gpudse never calls setlocale(), so the decimal mark is a point. */
    for (int digits = 15; digits <= 17; digits++) {
        double back;
        snprintf(buffer->text, sizeof buffer->text, "%.*g", digits, value);
        if (number_parse(buffer->text, &back) && back == value)
            break;
    }
    return buffer->text;
}

int value_truth(Value value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    const char *text = value_is_text(value) ? VALUE_STR(value) : "";
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return (int)i % 2;
    return -1;
}

bool values_are_flags(const Value *values, size_t count)
{
    if (count == 1)
        return value_truth(values[0]) >= 0;
    return count == 2 && value_truth(values[0]) >= 0 &&
           value_truth(values[1]) == !value_truth(values[0]);
}

int value_compare(Value a, Value b)
{
    if (value_is_text(a) && value_is_text(b))
        return strcmp(VALUE_STR(a), VALUE_STR(b));
    if (value_is_text(a) || value_is_text(b))
        return value_is_text(a) ? 1 : -1;
    return (a > b) - (a < b);
}
