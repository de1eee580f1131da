#include "study/import.h"

#include "formats/file.h"
#include "formats/table.h"
#include "study/fingerprint_lines.h"
#include "study/importing.h"

typedef struct {
    size_t stored, failed, unused;
} ImportCounts;

static void import_clear(Import *import)
{
    g_free(import->revisions);
    g_free(import->known);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Import, import_clear)

/* Refuse options that contradict the objective that the study has. */
static bool check_options(const Study *study, const Columns *columns, GError **error)
{
    const Space *space = study->space;
    bool some[2] = {false, false};
    g_auto(GStrv) listed = g_strsplit(columns->maximized ? columns->maximized : "", ",", -1);
    bool fits = true;
    for (size_t i = 0; i < space->n_objectives; i++) {
        some[space->objectives[i].maximize] = true;
        fits &= space->objectives[i].maximize || names_find(listed, space->objectives[i].text) < 0;
    }
    if (!fits || (columns->maximize && !some[true]) || (columns->minimize && !some[false]))
        return error_usage(error, "--%s does not fit %s, which %s %s",
                           columns->maximize ? "maximize" : "minimize", study->path,
                           space->maximize ? "maximises" : "minimises", space->objective);
    for (char **limit = columns->limits; limit && *limit; limit++)
        if (!g_strv_contains((const char *const *)space->limits, *limit))
            return error_usage(error,
                               "--subject-to='%s' is no limit of %s; import into a new study",
                               *limit, study->path);
    return true;
}

/* Whether an import made the study's space, which then grows with the next. */
static bool space_grows(Study *study, bool *grows, GError **error)
{
    int64_t imported;
    if (!sql_integer(study, "SELECT 1 FROM space JOIN imports USING (file)", &imported, error))
        return false;
    *grows = imported && !study->space->backend;
    return true;
}

static bool widen_space(Study *study, const Recording *recording, const char *file, GError **error)
{
    if (!copies_update_points(study, error))
        return false;
    g_autoptr(Points) points = points_new(study->points->width);
    for (size_t i = 0; i < study->points->count; i++)
        points_append(points, points_row(study->points, i));
    bool fits = !recording->units[0] || space_unit(study->space, recording->metrics[0]);
    for (size_t i = 0; i < recording->points->count; i++) {
        points_append(points, points_row(recording->points, i));
        fits = fits && space_contains(study->space, points_row(recording->points, i));
    }
    if (fits)
        return true;
    Space *wider = space_widen(study->space, points, recording, file, error);
    return wider && study_adopt(study, wider, error);
}

static Recording *parse(const char *text, const char *file, const Columns *columns,
                        const Space *space, GError **error)
{
    g_autoptr(Table) table = table_parse(text, file, space, error);
    return table ? recording_of_table(table, columns, space, error) : NULL;
}

/* Read TEXT for a study that has a space, and fit that to it where it leaves room. */
static Recording *read_for_study(Study *study, const char *text, const char *file, Columns columns,
                                 GError **error)
{
    bool aimless = space_lacks_objective(study->space);
    if (!space_grows(study, &columns.new_levels, error) ||
        (!aimless && !check_options(study, &columns, error)))
        return NULL;
    g_autoptr(Recording) recording = parse(text, file, &columns, study->space, error);
    if (!recording || (columns.new_levels && !widen_space(study, recording, file, error)))
        return NULL;
    Space *aimed = aimless ? space_with_goal_of_recording(study->space, recording, error) : NULL;
    return !aimless || (aimed && study_adopt(study, aimed, error)) ? g_steal_pointer(&recording)
                                                                   : NULL;
}

/* The number of this import among the study's, or 0. */
static int note_import(const Import *import, const char *text, GError **error)
{
    Study *study = import->study;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)import->file, (gssize)strlen(import->file) + 1);
    g_checksum_update(sum, (const guchar *)text, -1);
    g_autoptr(sqlite3_stmt) insert =
        sql_prepare(study, error,
                    "INSERT INTO imports VALUES (%Q, %Q) ON CONFLICT (digest) DO UPDATE SET file = "
                    "file RETURNING rowid",
                    g_checksum_get_string(sum), import->file);
    int number = insert && sql_next(insert) ? sqlite3_column_int(insert, 0) : 0;
    return insert && sql_end(study, insert, error) ? number : 0;
}

static bool add_row(const Import *import, size_t index, int number, const double *metrics,
                    ImportCounts *counts, GError **error)
{
    Study *study = import->study;
    const Recording *recording = import->recording;
    const Value *point = points_row(recording->points, index);
    RunRow row = {.revision = import->revisions[recording->origin[index]],
                  .status = recording->status[index],
                  .seconds = NAN,
                  .uid = recording->uid[index],
                  .import = number,
                  .dropped = recording->dropped[index]};
    PointRow wish = {.revision = row.revision,
                     .wanted = row.revision == study->revision && !row.dropped,
                     .retired = !space_contains(study->space, point)};
    ssize_t found = queue_point_row(study, point, NULL, wish, error);
    if (found < 0)
        return false;
    row.point = (size_t)found;
    g_autofree char *fault = NULL;
    if (row.status == RUN_OK && (!row.uid || validity_complete(study->validity, metrics)))
        validity_check(study->validity, point, metrics, &fault);
    row.status = fault ? RUN_NO_RESULT : row.status;
    Value device = points_row(recording->origins, recording->origin[index])[ORIGIN_DEVICE];
    NewRun run = {.device = value_is_text(device) ? VALUE_STR(device) : NULL, .note = fault};
    counts->stored++;
    counts->failed += row.status != RUN_OK;
    counts->unused += point_row(study, row.point)->retired;
    return run_insert(study, &run, &row, metrics, error);
}

static bool add_rows(const Import *import, const char *text, ImportCounts *counts, GError **error)
{
    Study *study = import->study;
    const Recording *recording = import->recording;
    size_t width = recording->values->width;
    int number = note_import(import, text, error);
    if (!number || !copies_update_points(study, error) ||
        !metrics_add(study, (const char *const *)recording->metrics, width, error))
        return false;
    g_autofree ssize_t *columns = g_new(ssize_t, width);
    for (size_t m = 0; m < width; m++)
        columns[m] = metric_column(study, recording->metrics[m]);
    g_autofree double *metrics = g_new(double, metric_count(study));
    for (size_t m = 0; m < metric_count(study); m++)
        metrics[m] = NAN;
    for (size_t row = 0; row < recording->points->count; row++) {
        for (size_t m = 0; m < width; m++)
            metrics[columns[m]] = points_row(recording->values, row)[m];
        if (!import->known[row] && !add_row(import, row, number, metrics, counts, error))
            return false;
    }
    return true;
}

static void mention_runs_apart(const Import *import)
{
    Study *study = import->study;
    const Recording *recording = import->recording;
    g_autofree size_t *counts = g_new0(size_t, recording->origins->count);
    for (size_t row = 0; row < recording->points->count; row++)
        counts[recording->origin[row]] += !import->known[row];
    g_autofree char *ours = fingerprint_device(study->fingerprint);
    for (size_t i = 0; i < recording->origins->count; i++) {
        if (!counts[i] || import->revisions[i] == study->revision)
            continue;
        g_autofree char *fingerprint = study_fingerprint_of(study, import->revisions[i]);
        g_autofree char *theirs = fingerprint_device(fingerprint ? fingerprint : "");
        g_autofree char *why = devices_alike(ours, theirs)
                                   ? g_strdup("of another revision of the experiment")
                                   : g_strdup_printf("from the device %s, not %s", theirs, ours);
        notice(
            "%zu of them are %s; they are kept apart as revision %d, and neither win nor enter a "
            "fit. If that makes no difference, import them again with --keep-runs",
            counts[i], why, import->revisions[i]);
    }
}

static void report(const Import *import, const ImportCounts *counts)
{
    size_t old = import->recording->points->count - counts->stored;
    recording_explain(import->recording, import->study->space, import->file, true);
    if (!counts->stored) {
        notice("%s already holds the runs of %s; nothing was added", import->study->path,
               import->file);
        return;
    }
    g_autofree char *rest = g_strdup_printf(old ? "; the other %zu were there already" : "", old);
    notice("stored %zu runs from %s, %zu of them failed%s", counts->stored, import->file,
           counts->failed, rest);
    mention_runs_apart(import);
    if (counts->unused)
        notice("%zu of them are not valid points of the space, by their levels or its constraints: "
               "they are kept, but not used",
               counts->unused);
}

/* Open the study to write, and read TEXT for it. A table that cannot be read creates no study;
 * another import may create one while it is being read. */
static Study *open_for(const char *path, const char *text, const char *file, const Columns *columns,
                       Recording **recording, GError **error)
{
    g_autoptr(Study) study = NULL;
    g_autoptr(Space) space = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !(study = study_begin_at(path, error)))
        return NULL;
    if (!study || !study->space) {
        *recording = parse(text, file, columns, NULL, error);
        if (!*recording || !(space = recording_space(*recording, file, error)) ||
            (!study && !(study = study_begin_at(path, error))))
            return NULL;
    }
    if (!study->space)
        return study_adopt(study, g_steal_pointer(&space), error) ? g_steal_pointer(&study) : NULL;
    recording_free(*recording);
    *recording = read_for_study(study, text, file, *columns, error);
    return *recording ? g_steal_pointer(&study) : NULL;
}

bool study_import(const char *path, const char *file, const Columns *columns, const int *kept,
                  GError **error)
{
    g_autofree char *text = file_read_text(file, error);
    g_autoptr(Recording) recording = NULL;
    g_autoptr(Study) study =
        text ? open_for(path, text, file_name(file), columns, &recording, error) : NULL;
    if (!study)
        return false;
    if (kept)
        study_keep_runs(study, *kept);
    g_auto(Import) import = {study, recording, file_name(file),
                             g_new(int, recording->origins->count),
                             g_new0(bool, recording->points->count)};
    ImportCounts counts = {0};
    if (!import_find_revisions(&import, error) || !import_find_copies(&import, error) ||
        !add_rows(&import, text, &counts, error))
        return false;
    /* Without a new run, a revision that was made for the rows would stay empty. */
    if ((counts.stored || kept) && !study_commit(study, error))
        return false;
    report(&import, &counts);
    return true;
}
