/* Which rows of a table the study has already. A run with an identity is known by that. Other rows
 * are known by their values; but a coarse clock repeats values too, so they count as copies only
 * where the table agrees with an earlier import on nearly every point that both have. */
#include "formats/file.h"
#include "study/importing.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_AGREEING = 3 };
#define AGREEMENT 0.9

/* A stored run, or a row of the table. */
typedef struct {
    uint64_t hash; /* of its values */
    uint32_t point;
    uint32_t source; /* a run's import, or a row's number */
    bool ok;
} Entry;

/* How the table compares with the runs of one import. Failures agree too easily to count much. */
typedef struct {
    size_t size, matched, ok_shared, ok_matched;
    bool same_file, copied;
} Overlap;

static int order(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_runs(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    return order(a->point, b->point) ?: order(a->source, b->source) ?: order(a->hash, b->hash);
}

static int compare_rows(const void *first, const void *second)
{
    const Entry *a = first, *b = second;
    return order(a->point, b->point) ?: order(a->hash, b->hash) ?: order(a->source, b->source);
}

static uint64_t mix(uint64_t hash, double value)
{
    hash = (hash ^ (isnan(value) ? 1 : value_bits(value + 0.0))) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* Both are hashed over the table's metrics that the study has, and over the revision if the table
 * names a device. */
static void list_entries(const Import *import, GArray *runs, GArray *rows)
{
    const Study *study = import->study;
    const Recording *recording = import->recording;
    size_t width = recording->values->width;
    g_autofree ssize_t *columns = g_new(ssize_t, width);
    for (size_t m = 0; m < width; m++)
        columns[m] = metric_column(study, recording->metrics[m]);
    bool placed = false;
    for (size_t i = 0; i < recording->origins->count; i++)
        placed |= value_is_text(points_row(recording->origins, i)[ORIGIN_DEVICE]);

    for (size_t i = 0; i < study->run_rows->len; i++) {
        const RunRow *run = run_row(study, i);
        Entry entry = {placed ? run->revision : 0, run->point, run->import, run->status == RUN_OK};
        for (size_t m = 0; m < width; m++)
            if (columns[m] >= 0)
                entry.hash = mix(entry.hash, points_row(study->run_metrics, i)[columns[m]]);
        g_array_append_val(runs, entry);
    }
    for (size_t row = 0; row < recording->points->count; row++) {
        ssize_t point = recording->uid[row]
                            ? -1
                            : points_find(study->points, points_row(recording->points, row));
        if (point < 0)
            continue;
        Entry entry = {placed ? import->revisions[recording->origin[row]] : 0, point, row,
                       recording->status[row] == RUN_OK};
        for (size_t m = 0; m < width; m++)
            if (columns[m] >= 0)
                entry.hash = mix(entry.hash, points_row(recording->values, row)[m]);
        g_array_append_val(rows, entry);
    }
    if (rows->len) {
        g_array_sort(runs, compare_runs);
        g_array_sort(rows, compare_rows);
    }
}

/* Pair the RUNS of one point and import with its ROWS. With KNOWN, mark the rows that pair. */
static void pair_up(const Entry *runs, size_t n_runs, const Entry *rows, size_t n_rows,
                    Overlap *overlap, bool *known)
{
    size_t ok_runs = 0, ok_rows = 0;
    for (size_t i = 0, j = 0; i < n_runs; i++) {
        ok_runs += runs[i].ok;
        while (j < n_rows && (rows[j].hash < runs[i].hash || (known && known[rows[j].source])))
            j++;
        if (j == n_rows || rows[j].hash != runs[i].hash)
            continue;
        overlap->matched++;
        overlap->ok_matched += runs[i].ok;
        if (known)
            known[rows[j].source] = true;
        j++;
    }
    for (size_t j = 0; j < n_rows; j++)
        ok_rows += rows[j].ok;
    overlap->ok_shared += MIN(ok_runs, ok_rows);
}

/* Count what each import shares with the table; or, with KNOWN, mark the copies of those that it
 * copies. */
static void walk(const GArray *all_runs, const GArray *all_rows, Overlap *overlaps, bool *known)
{
    const Entry *runs = (const Entry *)all_runs->data, *rows = (const Entry *)all_rows->data;
    for (size_t i = 0, end = 0, j = 0, last = 0; i < all_runs->len; i = end) {
        while (end < all_runs->len && runs[end].point == runs[i].point &&
               runs[end].source == runs[i].source)
            end++;
        while (j < all_rows->len && rows[j].point < runs[i].point)
            j++;
        for (last = MAX(last, j); last < all_rows->len && rows[last].point == runs[i].point;)
            last++;
        Overlap *overlap = &overlaps[runs[i].source];
        overlap->size += end - i;
        if (!known || overlap->copied)
            pair_up(runs + i, end - i, rows + j, last - j, overlap, known);
    }
}

static bool is_copied(const Overlap *overlap, size_t rows)
{
    if (overlap->matched == overlap->size || overlap->matched == rows)
        return true; /* one holds the other, as when a log has grown */
    if (overlap->same_file)
        return 2 * overlap->ok_matched > overlap->ok_shared;
    return overlap->ok_matched >= FEWEST_AGREEING &&
           (double)overlap->ok_matched >= AGREEMENT * (double)overlap->ok_shared;
}

/* Whether each of ROWS is a further run that was asked for: those are new, whatever their values.
 */
static bool answers_repeats(const Study *study, const GArray *rows)
{
    g_autofree int *owed = queue_owed_repeats(study);
    for (guint i = 0; i < rows->len; i++)
        if (owed[g_array_index(rows, Entry, i).point]-- <= 0)
            return false;
    return true;
}

static bool find_equal_rows(Import *import, GError **error)
{
    Study *study = import->study;
    g_autoptr(GArray) runs = g_array_new(false, false, sizeof(Entry));
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Entry));
    list_entries(import, runs, rows);
    if (answers_repeats(study, rows))
        return true;
    size_t count = 1;
    for (guint i = 0; i < runs->len; i++)
        count = MAX(count, (size_t)g_array_index(runs, Entry, i).source + 1);
    if (count > runs->len + ((size_t)1 << 20))
        return error_fail(error, "%s is damaged: a run is of an unknown import", study->path);
    g_autofree Overlap *overlaps = g_new0(Overlap, count);
    g_autoptr(sqlite3_stmt) query = sql_prepare(
        study, error, "SELECT rowid FROM imports WHERE file = %Q AND rowid BETWEEN 1 AND %d",
        g_str_equal(import->file, file_name("-")) ? NULL : import->file, (int)count - 1);
    while (query && sql_next(query))
        overlaps[sqlite3_column_int(query, 0)].same_file = true;
    if (!query || !sql_end(study, query, error))
        return false;
    walk(runs, rows, overlaps, NULL);
    for (size_t i = 0; i < count; i++)
        overlaps[i].copied = is_copied(&overlaps[i], import->recording->points->count);
    walk(runs, rows, overlaps, import->known);
    return true;
}

bool import_find_copies(Import *import, GError **error)
{
    Study *study = import->study;
    const Recording *recording = import->recording;
    if (!copies_update_runs(study, error))
        return false;
    g_autoptr(Points) seen = points_new(2); /* exports may have been joined */
    for (size_t row = 0; row < recording->points->count; row++) {
        uint64_t uid = recording->uid[row];
        import->known[row] =
            uid && (!points_add(seen, UID_ROW(uid)) || run_with_uid(study, uid) >= 0);
    }
    return !study->run_rows->len || find_equal_rows(import, error);
}
