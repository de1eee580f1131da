/* Opening, creating, claiming and closing a study.
 *
 * Studies live on NFS and Lustre, where a write-ahead log is unsafe between hosts, so they use a
 * rollback journal and keep their transactions short. */
#include "study/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SMALLEST_DATABASE = 512,
    CLAIM_BYTE = 0x40001000, /* beyond the bytes that SQLite locks */
};

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

/* SQLite would take a very short file for a new database and overwrite it. */
static bool check_file(const char *path, bool create, GError **error)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return (create && errno == ENOENT) ||
               error_fail(error, "cannot open the study %s: %s", path, g_strerror(errno));
    if (!S_ISREG(file.st_mode) || (file.st_size > 0 && file.st_size < SMALLEST_DATABASE))
        return error_fail(error, "%s is not a gpudse study", path);
    return true;
}

static Study *connect_to(const char *path, bool create, GError **error)
{
    if (!check_file(path, create, error))
        return NULL;
    g_autoptr(Study) study = g_new0(Study, 1);
    study->path = g_strdup(path);
    study->claim = -1;
    study->statements = g_hash_table_new_full(g_direct_hash, NULL, NULL, finalize);

    /* Readers too ask for write access, to roll back what a killed writer left; SQLite does without
     * where the file is protected. The prefix keeps ":memory:" and "file:" ordinary names. */
    g_autofree char *name = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(name, &study->db, flags, NULL) != SQLITE_OK) {
        sql_fail(study, error);
        return NULL;
    }
    sqlite3_busy_timeout(study->db, LOCK_PATIENCE_MS);
    sqlite3_exec(study->db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
    return g_steal_pointer(&study);
}

/* Read the state of a study of schema VERSION, and bring that up to date. */
static bool load(Study *study, int version, StudyAccess access, GError **error)
{
    bool writes = access == STUDY_WRITE;
    return (version > 1 || (writes ? schema_upgrade : schema_disguise)(study, error)) &&
           revision_load(study, error) && stored_space_load(study, version, error) &&
           (!writes || stored_space_refresh(study, error));
}

Study *study_open(const char *path, StudyAccess access, GError **error)
{
    g_autoptr(Study) study = connect_to(path, false, error);
    int version;
    if (!study || !(access == STUDY_WRITE ? study_begin : sql_begin_reading)(study, error) ||
        !schema_check(study, &version, error))
        return NULL;
    if (!version) {
        error_fail(error, "%s is empty, not a gpudse study; name a SPACE to create it", path);
        return NULL;
    }
    if (!load(study, version, access, error) || !study_commit(study, error) ||
        !sql_exec(study, error, "PRAGMA query_only = %d", access == STUDY_READ))
        return NULL;
    return g_steal_pointer(&study);
}

Study *study_begin_at(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        error_fail(error, "cannot make the folder of %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(Study) study = connect_to(path, true, error);
    int version;
    if (!study || !study_begin(study, error) || !schema_check(study, &version, error) ||
        !(version ? load(study, version, STUDY_WRITE, error)
                  : schema_create(study, error) && revision_load(study, error)))
        return NULL;
    return g_steal_pointer(&study);
}

Study *study_create(const char *path, Space *space, GError **error)
{
    g_autoptr(Space) owned = space;
    g_autoptr(Study) study = study_begin_at(path, error);
    if (!study || !study_adopt(study, g_steal_pointer(&owned), error) ||
        !study_commit(study, error))
        return NULL;
    return g_steal_pointer(&study);
}

void study_close(Study *study)
{
    if (!study)
        return;
    copies_drop(study);
    g_hash_table_unref(study->statements);
    if (study->claim >= 0) /* remove the empty journal; left behind, it does no harm */
        sqlite3_exec(study->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    sqlite3_close(study->db);
    if (study->claim >= 0) /* only now: closing any descriptor drops SQLite's own locks */
        close(study->claim);
    space_free(study->space);
    g_free(study->space_digest);
    g_free(study->parameter_columns);
    g_free(study->fingerprint);
    g_free(study->model_stamp);
    g_free(study->last_fault);
    g_free(study->path);
    g_free(study);
}

const Space *study_space(const Study *study)
{
    return study->space;
}

const char *study_path(const Study *study)
{
    return study->path;
}

bool study_claim(Study *study, GError **error)
{
    if (study->claim < 0 && (study->claim = open(study->path, O_RDWR | O_CLOEXEC)) < 0)
        return error_fail(error, "cannot write to %s: %s", study->path, g_strerror(errno));
    struct flock lock = {.l_type = F_WRLCK, .l_start = CLAIM_BYTE, .l_len = 1};
    if (fcntl(study->claim, F_OFD_SETLK, &lock) != 0) {
        if (errno == EAGAIN || errno == EACCES)
            return error_fail(error, "another gpudse is measuring %s; wait for it to end",
                              study->path);
        return error_fail(error, "cannot lock %s: %s", study->path, g_strerror(errno));
    }
    /* A commit per run: emptying the journal is cheaper than creating and deleting it. */
    return study->depth > 0 || sql_exec(study, error, "PRAGMA journal_mode = TRUNCATE");
}
