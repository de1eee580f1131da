#include "analysis/holes.h"

#include <math.h>

enum {
    BINS = 16,            /* of a parameter's levels */
    MOST_COUNTED = 20000, /* rows */
    SEVERAL = 3
};

/* For each bin of one parameter, a bit for each bin of another that it is never found with. */
typedef uint16_t BinMask[BINS];

struct Holes {
    const Space *space;
    const Points *table;
    Points *const *levels;
    size_t counted;
    uint8_t *bins;     /* parameters x counted rows */
    double *agreement; /* the chance that two rows have the same level of a parameter */
    BinMask **masks;   /* for each parameter once it is asked for, with each other */
    bool *tied;        /* likewise */
};

static size_t bin_of(const Holes *holes, size_t parameter, const Value *point)
{
    const Points *levels = holes->levels[parameter];
    size_t rank = (size_t)MAX(points_find(levels, point + parameter), 0);
    return rank * MIN(levels->count, BINS) / levels->count;
}

Holes *holes_new(const Space *space, const Points *table, Points *const *levels)
{
    size_t counted = MIN(table->count, MOST_COUNTED), width = table->width;
    Holes *holes = g_new(Holes, 1);
    *holes = (Holes){space,
                     table,
                     levels,
                     counted,
                     g_new(uint8_t, counted * width),
                     g_new0(double, width),
                     g_new0(BinMask *, width),
                     g_new(bool, width)};
    for (size_t p = 0; p < width; p++) {
        g_autoptr(gsl_rng) rng = random_new(0, 0);
        g_autofree double *rows = g_new0(double, levels[p]->count);
        for (size_t i = 0; i < counted; i++) {
            const Value *point = points_row(
                table, table->count > counted ? gsl_rng_uniform_int(rng, table->count) : i);
            holes->bins[p * counted + i] = (uint8_t)bin_of(holes, p, point);
            rows[MAX(points_find(levels[p], point + p), 0)]++;
        }
        for (size_t l = 0; l < levels[p]->count; l++)
            holes->agreement[p] +=
                rows[l] * (rows[l] - 1) / (double)MAX(counted * (counted - 1), 1);
    }
    return holes;
}

void holes_free(Holes *holes)
{
    if (!holes)
        return;
    for (size_t p = 0; p < holes->table->width; p++)
        g_free(holes->masks[p]);
    g_free(holes->masks);
    g_free(holes->tied);
    g_free(holes->agreement);
    g_free(holes->bins);
    g_free(holes);
}

typedef struct {
    size_t count[BINS][BINS], rows[BINS], columns[BINS];
    double surprising; /* a product of two marginal counts at which chance leaves no hole */
} CrossTable;

/* Mark the rectangle of bins from A to A_END and from B to B_END if it is empty against the odds.
 */
static void mark_if_empty(const CrossTable *cross, size_t a, size_t a_end, size_t b, size_t b_end,
                          BinMask mask)
{
    size_t rows = 0, columns = 0;
    for (size_t i = a; i < a_end; rows += cross->rows[i++])
        for (size_t k = b; k < b_end; k++)
            if (cross->count[i][k])
                return;
    for (size_t k = b; k < b_end; k++)
        columns += cross->columns[k];
    for (size_t i = a; i < a_end && (double)(rows * columns) >= cross->surprising; i++)
        mask[i] |= (uint16_t)((1U << b_end) - (1U << b));
}

/* A rule such as "a divides b" empties single cells, and one such as "a < b" a corner. */
static void find_holes(const Holes *holes, size_t p, size_t q, BinMask mask)
{
    CrossTable cross = {.surprising =
                            (double)holes->counted * (2 + log((double)holes->table->width))};
    for (size_t i = 0; i < holes->counted; i++) {
        size_t a = holes->bins[p * holes->counted + i], b = holes->bins[q * holes->counted + i];
        cross.count[a][b]++;
        cross.rows[a]++;
        cross.columns[b]++;
    }
    const Parameter *parameters = holes->space->parameters;
    bool ordered = !parameters[p].categorical && !parameters[q].categorical;
    for (size_t a = 0; a < MIN(holes->levels[p]->count, BINS); a++)
        for (size_t b = 0; b < MIN(holes->levels[q]->count, BINS); b++) {
            if (cross.count[a][b])
                continue;
            mark_if_empty(&cross, a, a + 1, b, b + 1, mask);
            for (int corner = 0; ordered && corner < 4; corner++)
                mark_if_empty(&cross, corner & 1 ? a : 0, corner & 1 ? BINS : a + 1,
                              corner & 2 ? b : 0, corner & 2 ? BINS : b + 1, mask);
        }
}

/* Whether the other parameters fix P, as they do a column that was worked out from them: no two
 * rows differ in it alone, though chance would have given several that do. */
static bool is_tied(const Holes *holes, size_t p)
{
    const Points *table = holes->table;
    double expected = (double)holes->counted * (double)(holes->counted - 1) / 2;
    for (size_t q = 0; q < table->width; q++)
        expected *= q == p ? 1 - holes->agreement[q] : holes->agreement[q];
    if (expected < SEVERAL)
        return false;
    g_autoptr(Points) others = points_new(table->width);
    g_autofree Value *point = g_new(Value, table->width);
    for (size_t i = 0; i < table->count; i++) {
        memcpy(point, points_row(table, i), table->width * sizeof *point);
        point[p] = 0;
        if (!points_add(others, point))
            return false;
    }
    return true;
}

bool holes_contain(Holes *holes, const Value *point, size_t changed)
{
    size_t width = holes->table->width;
    if (!holes->masks[changed]) {
        holes->tied[changed] = is_tied(holes, changed);
        holes->masks[changed] = g_new0(BinMask, width);
        for (size_t q = 0; q < width; q++)
            if (q != changed)
                find_holes(holes, changed, q, holes->masks[changed][q]);
    }
    if (holes->tied[changed])
        return true;
    size_t bin = bin_of(holes, changed, point);
    for (size_t q = 0; q < width; q++) {
        unsigned mask = holes->masks[changed][q][bin];
        if (mask && mask >> bin_of(holes, q, point) & 1)
            return true;
    }
    return false;
}
