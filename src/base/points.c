#include "base/points.h"

#include <stdatomic.h>
#include <stdlib.h>

/* An open-addressed table of row numbers, kept at most half full. */
struct PointIndex {
    GMutex lock;           /* held by the search that enters new rows */
    atomic_size_t indexed; /* rows entered so far */
    size_t size;           /* a power of two, or 0 */
    uint32_t *slots;       /* row + 1, or 0 if free */
};

Points *points_new(size_t width)
{
    Points *points = g_new0(Points, 1);
    points->width = width;
    points->capacity = 4;
    points->values = g_new(Value, points->capacity * MAX(width, 1));
    points->index = g_new0(struct PointIndex, 1);
    g_mutex_init(&points->index->lock);
    return points;
}

void points_free(Points *points)
{
    if (!points)
        return;
    g_mutex_clear(&points->index->lock);
    g_free(points->index->slots);
    g_free(points->index);
    g_free(points->values);
    g_free(points);
}

size_t points_append(Points *points, const Value *point)
{
    g_autofree Value *old = NULL; /* POINT may be one of its rows */
    if (points->count == points->capacity) {
        old = points->values;
        points->capacity *= 2;
        points->values = g_new(Value, points->capacity * MAX(points->width, 1));
        memcpy(points->values, old, points->count * points->width * sizeof *old);
    }
    if (points->width)
        memcpy(points_row(points, points->count), point, points->width * sizeof *point);
    return points->count++;
}

static uint64_t hash_point(const Value *point, size_t width)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) {
        hash ^= point[i] == 0 ? 0 : value_bits(point[i]);
        hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    }
    hash = (hash ^ hash >> 32) * UINT64_C(0xbf58476d1ce4e5b9);
    return hash >> 32;
}

static bool same_point(const Value *a, const Value *b, size_t width)
{
    for (size_t i = 0; i < width; i++)
        if (a[i] != b[i] && value_bits(a[i]) != value_bits(b[i]))
            return false;
    return true;
}

/* The slot that holds POINT, or the free one where it belongs. */
static uint32_t *find_slot(const Points *points, const Value *point)
{
    const struct PointIndex *index = points->index;
    for (size_t at = hash_point(point, points->width);; at++) {
        uint32_t *slot = &index->slots[at & (index->size - 1)];
        if (!*slot || same_point(points_row(points, *slot - 1), point, points->width))
            return slot;
    }
}

static void update_index(const Points *points)
{
    struct PointIndex *index = points->index;
    size_t row = atomic_load_explicit(&index->indexed, memory_order_relaxed);
    if (index->size < 2 * points->count) {
        g_free(index->slots);
        index->size = (size_t)2 << g_bit_storage(points->count);
        index->slots = g_new0(uint32_t, index->size);
        row = 0;
    }
    for (; row < points->count; row++) {
        uint32_t *slot = find_slot(points, points_row(points, row));
        if (!*slot)
            *slot = (uint32_t)row + 1;
    }
    atomic_store_explicit(&index->indexed, row, memory_order_release);
}

ssize_t points_find(const Points *points, const Value *point)
{
    struct PointIndex *index = points->index;
    if (!points->count)
        return -1;
    if (atomic_load_explicit(&index->indexed, memory_order_acquire) < points->count) {
        g_mutex_lock(&index->lock);
        update_index(points);
        g_mutex_unlock(&index->lock);
    }
    return (ssize_t)*find_slot(points, point) - 1;
}

size_t points_intern(Points *points, const Value *point)
{
    update_index(points);
    ssize_t row = points_find(points, point);
    return row >= 0 ? (size_t)row : points_append(points, point);
}

bool points_add(Points *points, const Value *point)
{
    size_t count = points->count;
    return points_intern(points, point) == count;
}

int point_compare(const Value *a, const Value *b, size_t width)
{
    for (size_t i = 0; i < width; i++)
        if (!value_equal(a[i], b[i]))
            return value_compare(a[i], b[i]);
    return 0;
}

static int compare_rows(const void *a, const void *b, void *width)
{
    return point_compare(a, b, *(const size_t *)width);
}

void points_sort(Points *points, size_t first)
{
    qsort_r(points_row(points, first), points->count - first, points->width * sizeof(Value),
            compare_rows, &points->width);
}
