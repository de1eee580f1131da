/* A growing list of rows of values, which can also be searched as a set. */
#pragma once

#include "base/value.h"

#include <sys/types.h>

typedef struct {
    size_t width; /* may be 0: the one problem of a space without problem parameters */
    size_t count;
    Value *values; /* count x width, by rows; moves when the list grows */
    size_t capacity;
    struct PointIndex *index; /* built by the first search */
} Points;

Points *points_new(size_t width);
void points_free(Points *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Points, points_free)

static inline Value *points_row(const Points *points, size_t row)
{
    return points->values + row * points->width;
}

/* A view of the rows from FIRST on, at most MOST of them. It cannot grow or be searched. */
static inline Points points_part(const Points *points, size_t first, size_t most)
{
    return (Points){points->width, MIN(points->count - first, most),
                    .values = points_row(points, first)};
}

/* Append a copy of POINT and return its row. */
size_t points_append(Points *points, const Value *point);

/* The first row equal to POINT, or -1. Thread-safe. Rows must not change once searched. */
ssize_t points_find(const Points *points, const Value *point);

/* The row equal to POINT, appended if there was none. */
size_t points_intern(Points *points, const Value *point);

/* Append POINT unless it is there already; true if it was appended. */
bool points_add(Points *points, const Value *point);

/* The order of two points: that of the first values in which they differ, by value_compare(). */
int point_compare(const Value *a, const Value *b, size_t width);

/* Put the rows from FIRST on in that order. POINTS must not have been searched. */
void points_sort(Points *points, size_t first);
