/* Revisions keep apart the runs of different kernels, compilers and devices. Each remembers the
 * digests of the fingerprints that it has had, by which an export finds it, and the text of those
 * from before a harmless edit, so that undoing the edit returns to it. */
#include "study/fingerprint_lines.h"
#include "study/internal.h"

static const char *column_text(sqlite3_stmt *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query, column);
    return text ? text : "";
}

bool revision_load(Study *study, GError **error)
{
    sqlite3_stmt *query =
        sql_cached(study,
                   "SELECT id, fingerprint, leeway FROM revisions WHERE iif(?1, id = ?1, current) "
                   "AND fingerprint NOT LIKE 'merged into: %'",
                   error);
    if (!query)
        return false;
    sqlite3_bind_int(query, 1, study->selected);
    if (!sql_next(query))
        return sql_end(study, query, error) &&
               (study->selected
                    ? error_fail(error,
                                 "%s has no revision %d; 'gpudse status --revisions' lists them",
                                 study->path, study->selected)
                    : error_fail(error, "%s is damaged: it has no current revision", study->path));
    study->revision = sqlite3_column_int(query, 0);
    g_free(study->fingerprint);
    study->fingerprint = g_strdup(column_text(query, 1));
    study->leeway = (Leeway)sqlite3_column_int(query, 2);
    return sql_end(study, query, error);
}

int study_revision(const Study *study)
{
    return study->revision;
}

const char *study_fingerprint(const Study *study)
{
    return study->fingerprint;
}

bool study_select_revision(Study *study, int revision, GError **error)
{
    study->selected = revision;
    return revision_load(study, error);
}

void study_keep_runs(Study *study, int revision)
{
    study->keep_runs = true;
    study->kept_revision = revision;
}

static void revision_clear(void *data)
{
    Revision *revision = data;
    g_free(revision->device);
    g_free(revision->digest);
    g_free(revision->first);
    g_free(revision->last);
}

GArray *study_revisions(Study *study, GError **error)
{
    sqlite3_stmt *query = sql_cached(
        study,
        "SELECT id, current, fingerprint, runs, strftime('%Y-%m-%dT%H:%M:%SZ', first, "
        "'unixepoch'), "
        "strftime('%Y-%m-%dT%H:%M:%SZ', last, 'unixepoch') FROM revisions LEFT JOIN (SELECT "
        "revision AS of_revision, count(*) AS runs, min(finished) AS first, max(finished) AS last "
        "FROM runs WHERE status <> 'lost' AND NOT dropped GROUP BY revision) ON of_revision = id "
        "WHERE fingerprint NOT LIKE 'merged into: %' ORDER BY id",
        error);
    if (!query)
        return NULL;
    g_autoptr(GArray) revisions = g_array_new(false, false, sizeof(Revision));
    g_array_set_clear_func(revisions, revision_clear);
    while (sql_next(query)) {
        const char *fingerprint = column_text(query, 2);
        Revision revision = {.id = sqlite3_column_int(query, 0),
                             .current = sqlite3_column_int(query, 1),
                             .device = fingerprint_device(fingerprint),
                             .digest = fingerprint_digest(fingerprint),
                             .runs = (size_t)sqlite3_column_int64(query, 3),
                             .first = sql_column_text(query, 4),
                             .last = sql_column_text(query, 5)};
        g_array_append_val(revisions, revision);
    }
    return sql_end(study, query, error) ? g_steal_pointer(&revisions) : NULL;
}

bool revision_remember(Study *study, int id, const char *digest, const char *fingerprint,
                       GError **error)
{
    return !digest ||
           sql_exec(study, error,
                    "INSERT INTO fingerprints VALUES (%d, %Q, %Q) ON CONFLICT (digest) DO UPDATE "
                    "SET revision = excluded.revision, text = coalesce(excluded.text, text)",
                    id, digest, fingerprint);
}

int revision_add(Study *study, const char *fingerprint, Leeway leeway, GError **error)
{
    return sql_exec(study, error,
                    "INSERT INTO revisions (fingerprint, current, leeway) VALUES (%Q, 0, %d)",
                    fingerprint, leeway)
               ? (int)sqlite3_last_insert_rowid(study->db)
               : 0;
}

bool revision_make_current(Study *study, int id, GError **error)
{
    copies_drop(study);
    return sql_exec(study, error, "UPDATE revisions SET current = (id = %d)", id) &&
           revision_load(study, error);
}

bool revision_merge(Study *study, int from, int into, GError **error)
{
    copies_drop(study);
    const char *const tables[] = {"runs", "points", "fingerprints"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (!sql_exec(study, error, "UPDATE %s SET revision = %d WHERE revision = %d", tables[i],
                      into, from))
            return false;
    notice("the runs of revision %d of %s now belong to revision %d", from, study->path, into);
    return sql_exec(
        study, error, /* its number is not used again */
        "UPDATE revisions SET fingerprint = 'merged into: %d', leeway = 0 WHERE id = %d", into,
        from);
}

/* Set *ID to the revision that FINGERPRINT continues, or 0. */
static bool find_revision(Study *study, const char *fingerprint, int *id, GError **error)
{
    sqlite3_stmt *query = sql_cached(
        study,
        "SELECT id, fingerprint, leeway, current FROM revisions UNION ALL SELECT id, text, 0, "
        "current FROM fingerprints JOIN revisions ON id = revision WHERE text NOT NULL "
        "ORDER BY 4 DESC, 1 DESC",
        error);
    if (!query)
        return false;
    g_autofree char *digest = fingerprint_digest(fingerprint);
    for (*id = 0; !*id && sql_next(query);) {
        const char *stored = column_text(query, 1);
        bool partial = !*stored || sqlite3_column_int(query, 2) != LEEWAY_NONE;
        g_autofree char *change = fingerprint_change(stored, fingerprint, partial);
        g_autofree char *stored_digest = fingerprint_digest(stored);
        if (!*change || g_strcmp0(digest, stored_digest) == 0)
            *id = sqlite3_column_int(query, 0);
    }
    return sql_end(study, query, error);
}

static bool same_device(const char *before, const char *after)
{
    g_autofree char *old = fingerprint_device(before), *new = fingerprint_device(after);
    return devices_alike(old, new);
}

/* Go on with the revision that the user named. FOUND, unless it is 0, has FINGERPRINT already. */
static bool keep_revision(Study *study, const char *fingerprint, int found, GError **error)
{
    int kept = study->kept_revision ? study->kept_revision : study->revision;
    if (!study_select_revision(study, kept, error))
        return false;
    study->selected = 0;
    if (!same_device(study->fingerprint, fingerprint))
        return error_fail(error,
                          "revision %d of %s was measured on another device, so --keep-runs "
                          "cannot keep its runs",
                          kept, study->path);
    g_autofree char *digest = fingerprint_digest(study->fingerprint);
    return revision_remember(study, kept, digest, study->fingerprint, error) &&
           (!found || found == kept || revision_merge(study, found, kept, error));
}

int study_find_revision(Study *study, const char *fingerprint, GError **error)
{
    int id;
    return study_begin(study, error) && find_revision(study, fingerprint, &id, error) &&
                   (id || (id = revision_add(study, fingerprint, LEEWAY_NONE, error))) &&
                   study_commit(study, error)
               ? id
               : 0;
}

char *study_fingerprint_of(Study *study, int revision)
{
    g_autoptr(sqlite3_stmt) query =
        sql_prepare(study, NULL, "SELECT fingerprint FROM revisions WHERE id = %d", revision);
    return query && sql_next(query) ? sql_column_text(query, 0) : NULL;
}

bool study_amend_revision(Study *study, int revision, const char *fingerprint, GError **error)
{
    g_autofree char *digest = fingerprint_digest(fingerprint);
    return study_begin(study, error) &&
           sql_exec(study, error, "UPDATE revisions SET fingerprint = %Q WHERE id = %d",
                    fingerprint, revision) &&
           revision_remember(study, revision, digest, NULL, error) && revision_load(study, error) &&
           study_commit(study, error);
}

/* Make the revision ID current, under FINGERPRINT. */
static bool continue_revision(Study *study, int id, const char *fingerprint, GError **error)
{
    if (!revision_make_current(study, id, error))
        return false;
    g_autofree char *merged = fingerprint_merge(study->fingerprint, fingerprint);
    return sql_exec(study, error, "UPDATE revisions SET leeway = 0 WHERE id = %d", id) &&
           study_amend_revision(study, id, merged, error);
}

static bool leave_revision(Study *study, int before, const char *change, bool may_keep,
                           GError **error)
{
    g_autofree char *hint =
        may_keep ? g_strdup_printf(
                       ". If no result can have changed, --keep-runs=%d brings them back", before)
                 : g_strdup("");
    notice("%s is now at revision %d (changed: %s); the runs of revision %d are kept, but no "
           "longer win or enter a fit%s",
           study->path, study->revision, change, before, hint);
    return sql_exec(study, error, /* what was waiting still waits */
                    "UPDATE points SET revision = %d WHERE revision = %d AND id NOT IN "
                    "(SELECT point FROM runs WHERE revision = %d AND status <> 'lost')",
                    study->revision, before, before);
}

bool study_set_revision(Study *study, const char *fingerprint, GError **error)
{
    int id;
    if (!study_begin(study, error) || !revision_load(study, error) ||
        !find_revision(study, fingerprint, &id, error))
        return false;
    int before = study->revision;
    g_autofree char *change =
        fingerprint_change(study->fingerprint, fingerprint, study->leeway != LEEWAY_NONE);
    bool may_keep = same_device(study->fingerprint, fingerprint);
    bool declared = study->kept_revision || (study->keep_runs && !id);
    if (declared || (!id && study->leeway == LEEWAY_EDIT && may_keep)) {
        if (!keep_revision(study, fingerprint, id, error))
            return false;
        if (!id)
            notice("%s keeps the runs of revision %d, %s (changed: %s)", study->path,
                   study->revision, declared ? "as asked" : "as those of the new default", change);
        id = before = study->revision;
    }
    study->keep_runs = false;
    study->kept_revision = 0;
    return (id || (id = revision_add(study, fingerprint, LEEWAY_NONE, error))) &&
           continue_revision(study, id, fingerprint, error) &&
           (id == before || leave_revision(study, before, change, may_keep, error)) &&
           study_commit(study, error);
}
