/* A value is a number or a text, held in one double so that a point is a plain array.
 * A text is a NaN that carries the number of an interned string. That number differs from one
 * process to the next: store and send texts as text, and never order by it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef double Value;

#define VALUE_TEXT_TAG UINT64_C(0x7ffc7e57)

/* Room for any number as text. */
typedef struct {
    char text[32];
} ValueBuffer;

static inline uint64_t value_bits(Value value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline bool value_is_text(Value value)
{
    return value_bits(value) >> 32 == VALUE_TEXT_TAG;
}

static inline bool value_equal(Value a, Value b)
{
    return a == b || (value_is_text(a) && value_bits(a) == value_bits(b));
}

Value value_from_text(const char *text);

/* Read all of TEXT as a finite decimal number. */
bool number_parse(const char *text, double *number);

/* A number if TEXT spells one, otherwise the text. */
Value value_parse(const char *text);

/* The text, or the shortest digits that read back as the same number, written in BUFFER. */
const char *value_format(Value value, ValueBuffer *buffer);
#define VALUE_STR(value) value_format((value), &(ValueBuffer){{0}})

/* 1 for the texts true, yes and on, 0 for false, no and off, in any letter case; otherwise -1. */
int value_truth(Value value);

/* Whether all COUNT VALUES are such texts, and no two mean the same. */
bool values_are_flags(const Value *values, size_t count);

/* Numbers ascending, then texts by their bytes. */
int value_compare(Value a, Value b);
