/* What a buffer holds before a launch, or should hold after one. */
#pragma once

#include "backends/kernel/element.h"
#include "space/space.h"

/* A file's bytes, a formula's values, normal numbers, or else uniform ones from [low, low + width).
 */
typedef struct {
    bool given;
    double low, width;
    bool normal;
    Expr *formula;    /* of the index i, or NULL */
    const Node *file; /* or NULL */
    GBytes *bytes;    /* of the file, once kernel_section_load() has read it */
} Contents;

#define CONTENTS_KEYS "fill", "range", "file"

/* Read MAP's CONTENTS_KEYS. CONTENTS borrows from MAP, and must be cleared even on failure. */
bool contents_read(const Node *map, ElementType type, Contents *contents, GError **error);

/* The same for the value of an expect: key, which is a number, a file's name or such a map. */
bool contents_read_expected(const Node *node, ElementType type, Contents *contents, GError **error);

void contents_clear(Contents *contents);

/* Write the first COUNT elements, a file's aside, which depend only on SEED and their index. It is
 * an error if a formula gives one of the first USED a value that TYPE cannot hold. */
bool contents_generate(const Contents *contents, ElementType type, uint64_t seed, void *elements,
                       size_t count, size_t used, GError **error);

extern const char *const element_type_names[]; /* in the order of ElementType; NULL-terminated */

/* Whether TYPE can hold VALUE, which the error calls WHAT. */
bool element_check(ElementType type, Value value, const char *what, GError **error);

/* Say, as the point's wrong result, that NAME[INDEX] is GOT and not WANTED; returns false. */
bool element_refuse(ElementType type, const char *name, size_t index, ElementBits got,
                    ElementBits wanted, GError **error);
