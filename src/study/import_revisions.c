/* The revision that each imported run belongs to. An export names it by its fingerprint's digest,
 * and other files at most by a device. */
#include "study/fingerprint_lines.h"
#include "study/importing.h"

#include <math.h>

typedef struct {
    char *device, *digest;
} Origin;

static void origin_clear(Origin *origin)
{
    g_free(origin->device);
    g_free(origin->digest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, origin_clear)

static char *line_of(Value value)
{
    return value_is_text(value) && *VALUE_STR(value)
               ? g_strdelimit(g_strdup(VALUE_STR(value)), "\r\n", ' ')
               : NULL;
}

/* The origin that a new study is to show: the latest revision, or that of the last row. */
static size_t main_origin(const Recording *recording)
{
    size_t chosen = recording->origin[recording->points->count - 1];
    for (size_t i = 0; i < recording->origins->count; i++)
        if (points_row(recording->origins, i)[ORIGIN_REVISION] >
            points_row(recording->origins, chosen)[ORIGIN_REVISION])
            chosen = i;
    return chosen;
}

static Origin read_origin(const Recording *recording, size_t index, bool is_main)
{
    const Value *row = points_row(recording->origins, index);
    Origin origin = {line_of(row[ORIGIN_DEVICE]), line_of(row[ORIGIN_FINGERPRINT])};
    if (!origin.digest && !is_main && !isnan(row[ORIGIN_REVISION]))
        origin.digest = g_strdup_printf("revision %s", VALUE_STR(row[ORIGIN_REVISION]));
    return origin;
}

static bool find_digest(Study *study, const char *digest, int *id, GError **error)
{
    g_autoptr(sqlite3_stmt) query =
        sql_prepare(study, error, "SELECT revision FROM fingerprints WHERE digest = %Q", digest);
    *id = query && sql_next(query) ? sqlite3_column_int(query, 0) : 0;
    return query && sql_end(study, query, error);
}

/* The revision that has had ORIGIN's digest, or that holds a run of the origin INDEX; or 0. */
static bool find_known(Import *import, const Origin *origin, size_t index, int *id, GError **error)
{
    Study *study = import->study;
    const Recording *recording = import->recording;
    if (!find_digest(study, origin->digest, id, error) || !copies_update_runs(study, error))
        return false;
    for (size_t row = 0; !*id && study->run_rows->len && row < recording->points->count; row++) {
        bool named = recording->uid[row] && recording->origin[row] == index;
        ssize_t run = named ? run_with_uid(study, recording->uid[row]) : -1;
        *id = run < 0 ? 0 : run_row(study, run)->revision;
    }
    return true;
}

/* The revision on ORIGIN's device, the current one if it can be, that nothing else tells from it.
 */
static bool find_alike(Study *study, const Origin *origin, int *id, GError **error)
{
    g_autoptr(GArray) revisions = study_revisions(study, error);
    for (guint i = 0; revisions && i < revisions->len; i++) {
        const Revision *revision = &g_array_index(revisions, Revision, i);
        g_autofree char *fingerprint = study_fingerprint_of(study, revision->id);
        bool only_device = strcspn(fingerprint, "\n") + 1 == strlen(fingerprint);
        if (origin->device && revision->device && devices_alike(origin->device, revision->device) &&
            (!origin->digest || only_device) && *id != study->revision)
            *id = revision->id;
    }
    return revisions != NULL;
}

static int add_revision(Study *study, const Origin *origin, bool is_main, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    if (origin->device)
        g_string_append_printf(lines, "device: %s\n", origin->device);
    if (origin->digest)
        g_string_append_printf(lines, IMPORTED_LINE "%s\n", origin->digest);
    Leeway leeway = origin->digest ? LEEWAY_NONE : LEEWAY_NEW_SUBJECTS;
    if (!is_main || *study->fingerprint)
        return revision_add(study, lines->str, leeway, error);
    return sql_exec(study, error,
                    "UPDATE revisions SET fingerprint = %Q, leeway = %d WHERE current", lines->str,
                    leeway) &&
                   revision_load(study, error)
               ? study->revision
               : 0;
}

/* The revision that the user declared the rows to be of. FOUND, unless 0, has them already. */
static int keep_together(Study *study, int found, GError **error)
{
    int kept = study->kept_revision ? study->kept_revision : study->revision;
    bool exists = study_select_revision(study, kept, error);
    if (!exists || !study_select_revision(study, 0, error))
        return 0;
    if (!found || found == kept)
        return kept;
    bool was_current = found == study->revision;
    return revision_merge(study, found, kept, error) &&
                   (!was_current || revision_make_current(study, kept, error))
               ? kept
               : 0;
}

/* A digest is of the device too, so it does not hold for rows that name another. */
static bool check_device(Study *study, Origin *origin, int *id, GError **error)
{
    g_autofree char *fingerprint = *id ? study_fingerprint_of(study, *id) : NULL;
    g_autofree char *device = fingerprint ? fingerprint_device(fingerprint) : NULL;
    g_autofree char *digest = fingerprint ? fingerprint_digest(fingerprint) : NULL;
    if (devices_alike(device, origin->device) || g_strcmp0(digest, origin->digest) != 0)
        return true;
    g_autofree char *both = g_strjoin("\n", origin->device, origin->digest, NULL);
    g_free(origin->digest);
    origin->digest = fingerprint_digest(both);
    return find_digest(study, origin->digest, id, error);
}

static int find_revision(Import *import, size_t index, bool is_main, GError **error)
{
    Study *study = import->study;
    g_auto(Origin) origin = read_origin(import->recording, index, is_main);
    int id = 0;
    if (!find_known(import, &origin, index, &id, error) ||
        !check_device(study, &origin, &id, error) ||
        (!id && !find_alike(study, &origin, &id, error)))
        return 0;
    if (study->keep_runs)
        id = keep_together(study, id, error);
    else if (!id)
        id = origin.device || origin.digest ? add_revision(study, &origin, is_main, error)
                                            : study->revision;
    return id && revision_remember(study, id, origin.digest, NULL, error) ? id : 0;
}

bool import_find_revisions(Import *import, GError **error)
{
    size_t count = import->recording->origins->count, first = main_origin(import->recording);
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % count;
        if (!(import->revisions[index] = find_revision(import, index, i == 0, error)))
            return false;
    }
    return true;
}
