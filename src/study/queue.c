/* The points of a study, and the runs that they are still owed. */
#include "study/internal.h"

/* What the current revision has measured of one point. */
typedef struct {
    int runs;
    bool last_failed;
} Tally;

/* With ROOM for that many new points. */
static Tally *tally_runs(const Study *study, size_t room)
{
    Tally *tallies = g_new0(Tally, study->points->count + room + 1);
    for (size_t i = 0; i < study->run_rows->len; i++) {
        const RunRow *run = run_row(study, i);
        if (run->revision == study->revision && !run->dropped && !run->incomplete)
            tallies[run->point] = (Tally){tallies[run->point].runs + 1, run->status != RUN_OK};
    }
    return tallies;
}

/* The runs that the current revision asks of a point. */
static int runs_wanted(const Study *study, size_t row)
{
    const PointRow *point = point_row(study, row);
    return point->revision == study->revision ? point->wanted : 0;
}

static bool prepare_insert(Study *study, GError **error)
{
    g_autoptr(GString) marks = g_string_new(NULL);
    for (size_t i = 0; i < study->space->n_parameters; i++)
        g_string_append(marks, ", ?");
    study->insert_point = sql_prepare(
        study, error,
        "INSERT INTO points (origin, revision, wanted, retired%s) VALUES (?, ?, ?, ?%s)",
        study->parameter_columns, marks->str);
    return study->insert_point != NULL;
}

ssize_t queue_point_row(Study *study, const Value *point, const char *origin, PointRow wish,
                        GError **error)
{
    size_t row = points_intern(study->points, point);
    if (row < study->point_rows->len)
        return (ssize_t)row;
    if (!study->insert_point && !prepare_insert(study, error))
        return -1;
    sqlite3_stmt *insert = study->insert_point;
    PointRow added = {0, wish.revision, wish.wanted,
                      wish.retired || !space_valid(study->space, point)};
    sqlite3_bind_text(insert, 1, origin, -1, SQLITE_STATIC);
    sqlite3_bind_int(insert, 2, added.revision);
    sqlite3_bind_int(insert, 3, added.wanted);
    sqlite3_bind_int(insert, 4, added.retired);
    for (size_t i = 0; i < study->points->width; i++)
        sql_bind_value(insert, 5 + (int)i, point[i]);
    if (!sql_run(study, insert, error))
        return -1;
    added.id = sqlite3_last_insert_rowid(study->db);
    g_array_append_val(study->point_rows, added);
    return (ssize_t)row;
}

static bool want_runs(Study *study, size_t row, int wanted, GError **error)
{
    sqlite3_stmt *update =
        sql_cached(study, "UPDATE points SET revision = ?, wanted = ? WHERE id = ?", error);
    if (!update)
        return false;
    PointRow *point = point_row(study, row);
    sqlite3_bind_int(update, 1, point->revision = study->revision);
    sqlite3_bind_int(update, 2, point->wanted = wanted);
    sqlite3_bind_int64(update, 3, point->id);
    return sql_run(study, update, error);
}

typedef enum {
    ASK_FIRST,    /* a first run */
    ASK_ANOTHER,  /* one more than it has or is owed */
    ASK_AT_LEAST, /* one more than it has, which may be owed already */
} Ask;

/* A point that the user names is wanted, even if it is off the levels. */
static bool restore_point(Study *study, size_t row, GError **error)
{
    PointRow *point = point_row(study, row);
    if (!point->retired || !space_valid(study->space, points_row(study->points, row)))
        return true;
    point->retired = false;
    return sql_exec(study, error, "UPDATE points SET retired = 0 WHERE id = %lld",
                    (long long)point->id);
}

/* Returns the points that were queued. */
static Points *enqueue(Study *study, const Points *points, const char *origin, Ask ask,
                       GError **error)
{
    if (!study_begin(study, error) || !copies_update_runs(study, error))
        return NULL;
    g_autofree Tally *tallies = tally_runs(study, points->count);
    g_autoptr(Points) queued = points_new(points->width);
    for (size_t i = 0; i < points->count; i++) {
        size_t known = study->points->count;
        PointRow wish = {.revision = study->revision, .wanted = 1};
        ssize_t row = queue_point_row(study, points_row(points, i), origin, wish, error);
        if (row < 0)
            return NULL;
        tallies[row].runs += ask == ASK_AT_LEAST;
        if ((size_t)row < known) {
            int had = MAX(runs_wanted(study, row), tallies[row].runs);
            if (had && ask == ASK_FIRST)
                continue;
            if (!want_runs(study, row, had + (ask != ASK_AT_LEAST), error) ||
                (ask == ASK_AT_LEAST && !restore_point(study, row, error)))
                return NULL;
        }
        points_append(queued, points_row(points, i));
    }
    return study_commit(study, error) ? g_steal_pointer(&queued) : NULL;
}

Points *study_add_points(Study *study, const Points *points, const char *origin, GError **error)
{
    return enqueue(study, points, origin, ASK_FIRST, error);
}

bool study_repeat_points(Study *study, const Points *points, const char *origin, GError **error)
{
    g_autoptr(Points) queued = enqueue(study, points, origin, ASK_ANOTHER, error);
    return queued != NULL;
}

bool study_request_points(Study *study, const Points *points, const char *origin, GError **error)
{
    g_autoptr(Points) queued = enqueue(study, points, origin, ASK_AT_LEAST, error);
    return queued != NULL;
}

int *queue_owed_repeats(const Study *study)
{
    g_autofree Tally *tallies = tally_runs(study, 0);
    int *owed = g_new0(int, study->points->count + 1);
    for (size_t row = 0; row < study->points->count; row++)
        owed[row] = tallies[row].runs ? runs_wanted(study, row) - tallies[row].runs : 0;
    return owed;
}

bool queue_settle(Study *study, const Value *point, GError **error)
{
    if (!study_begin(study, error) || !copies_update_runs(study, error))
        return false;
    ssize_t row = points_find(study->points, point);
    g_autofree Tally *tallies = tally_runs(study, 0);
    return (row < 0 || want_runs(study, row, tallies[row].runs, error)) &&
           study_commit(study, error);
}

bool study_carry_points(Study *study, GError **error)
{
    copies_drop(study);
    return sql_exec(study, error, "UPDATE points SET revision = %d WHERE revision <> %d AND wanted",
                    study->revision, study->revision);
}

static Tally *read_tallies(Study *study, GError **error)
{
    if (!sql_begin_reading(study, error) || !copies_update_runs(study, error) ||
        !study_commit(study, error))
        return NULL;
    return tally_runs(study, 0);
}

Points *study_points(Study *study, GError **error)
{
    g_autofree Tally *tallies = read_tallies(study, error);
    if (!tallies)
        return NULL;
    Points *points = points_new(study->points->width);
    for (size_t row = 0; row < study->points->count; row++)
        if (!point_row(study, row)->retired && (tallies[row].runs || runs_wanted(study, row)))
            points_append(points, points_row(study->points, row));
    return points;
}

Points *study_pending(Study *study, bool retry, GError **error)
{
    g_autofree Tally *tallies = read_tallies(study, error);
    if (!tallies)
        return NULL;
    Points *points = points_new(study->points->width);
    for (size_t row = 0; row < study->points->count; row++) {
        int owed = runs_wanted(study, row) - tallies[row].runs;
        if (retry && tallies[row].last_failed)
            owed = MAX(owed, 1);
        for (; owed > 0 && !point_row(study, row)->retired; owed--)
            points_append(points, points_row(study->points, row));
    }
    return points;
}
