/* The tables, their versions, and the view that gives their columns the user's names. */
#include "study/fingerprint_lines.h"
#include "study/internal.h"

enum {
    APPLICATION_ID = 0x67647365, /* "gdse" */
    SCHEMA_VERSION = 2,
    MOST_COLUMNS = 1900,
    MOST_ALTERATIONS = 16
};

static const char tables_of_version_1[] =
    "CREATE TABLE space (text TEXT NOT NULL, file TEXT NOT NULL, folder TEXT NOT NULL,\n"
    "  digest TEXT NOT NULL, listed_rows INTEGER, listed_width INTEGER, listed BLOB);"
    "CREATE TABLE listed_values (id INTEGER PRIMARY KEY, value NOT NULL);"
    "CREATE TABLE parameters (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);"
    "CREATE TABLE metrics (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);"
    "CREATE TABLE revisions (id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL,\n"
    "  current INTEGER NOT NULL);"
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, point INTEGER NOT NULL REFERENCES points,\n"
    "  revision INTEGER NOT NULL REFERENCES revisions, status TEXT NOT NULL,\n"
    "  finished INTEGER NOT NULL, seconds REAL, device TEXT, driver TEXT, note TEXT,\n"
    "  log TEXT, output TEXT);"
    "CREATE TABLE imports (digest TEXT PRIMARY KEY, file TEXT NOT NULL);"
    "CREATE TABLE model (id INTEGER PRIMARY KEY CHECK (id = 1), recipe TEXT NOT NULL,\n"
    "  stamp TEXT, state BLOB);"
    "INSERT INTO revisions VALUES (1, '', 1);";

/* Version 2 only adds to version 1: these columns, and the table "fingerprints". */
static const struct {
    const char *table, *name, *type, *value;
} added_columns[] = {
    {"runs", "uid", "INTEGER", "NULL"},
    {"runs", "import", "INTEGER", "NULL"},
    {"runs", "dropped", "INTEGER NOT NULL", "0"},
    {"revisions", "leeway", "INTEGER NOT NULL", "1"}, /* LEEWAY_NEW_SUBJECTS */
    {"space", "home", "TEXT", "NULL"},
};

static bool add_fingerprints(Study *study, const char *where, GError **error)
{
    if (!sql_exec(study, error,
                  "CREATE TABLE %s.fingerprints (revision INTEGER NOT NULL,\n"
                  "  digest TEXT NOT NULL UNIQUE, text TEXT)",
                  where))
        return false;
    g_autoptr(sqlite3_stmt) query = sql_prepare(
        study, error, "SELECT id, fingerprint FROM revisions WHERE fingerprint <> '' ORDER BY id");
    while (query && sql_next(query)) {
        const char *fingerprint = (const char *)sqlite3_column_text(query, 1);
        g_autofree char *digest = fingerprint_digest(fingerprint);
        if (!revision_remember(study, sqlite3_column_int(query, 0), digest, NULL, error))
            return false;
    }
    return query && sql_end(study, query, error);
}

static bool add_version_2(Study *study, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(added_columns); i++)
        if (!sql_exec(study, error, "ALTER TABLE %s ADD COLUMN %s %s DEFAULT %s",
                      added_columns[i].table, added_columns[i].name, added_columns[i].type,
                      added_columns[i].value))
            return false;
    return add_fingerprints(study, "main", error) &&
           sql_exec(study, error, "PRAGMA user_version = %d", SCHEMA_VERSION);
}

bool schema_create(Study *study, GError **error)
{
    return sql_exec(study, error, "PRAGMA application_id = %d; %s", APPLICATION_ID,
                    tables_of_version_1) &&
           add_version_2(study, error);
}

bool schema_check(Study *study, int *version, GError **error)
{
    int64_t application, stated, objects;
    if (!sql_integer(study, "PRAGMA application_id", &application, error) ||
        !sql_integer(study, "PRAGMA user_version", &stated, error) ||
        !sql_integer(study, "SELECT count(*) FROM sqlite_schema", &objects, error))
        return false;
    *version = 0;
    if (application == 0 && objects == 0)
        return true;
    if (application != APPLICATION_ID)
        return error_fail(error, "%s is an SQLite database, but not a gpudse study", study->path);
    if (stated < 1 || stated > SCHEMA_VERSION)
        return error_fail(error,
                          "%s has schema version %lld, and this gpudse reads up to version %d; "
                          "use a newer gpudse",
                          study->path, (long long)stated, SCHEMA_VERSION);
    *version = (int)stated;
    return true;
}

static bool create_view(Study *study, GError **error)
{
    g_autoptr(sqlite3_stmt) columns = sql_prepare(
        study, error,
        "SELECT printf('p%%d AS \"%%w\"', id, name) FROM parameters UNION ALL SELECT 'status' "
        "UNION ALL SELECT printf('m%%d AS \"%%w\"', id, name) FROM metrics");
    if (!columns)
        return false;
    g_autoptr(GString) list = g_string_new(NULL);
    while (sql_next(columns))
        g_string_append_printf(list, "%s, ", sqlite3_column_text(columns, 0));
    return sql_end(study, columns, error) &&
           sql_exec(study, error,
                    "DROP VIEW IF EXISTS results;"
                    "CREATE VIEW results AS SELECT %sruns.id AS run, runs.revision AS revision,\n"
                    "  origin, datetime(finished, 'unixepoch') AS finished, device, driver\n"
                    "  FROM runs JOIN points ON points.id = point WHERE NOT dropped",
                    list->str);
}

bool schema_upgrade(Study *study, GError **error)
{
    return add_version_2(study, error) && create_view(study, error);
}

/* Temporary views and tables hide those of the file that have the same name. */
bool schema_disguise(Study *study, GError **error)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(added_columns); i++) {
        const char *table = added_columns[i].table;
        g_string_append_printf(columns, ", %s AS %s", added_columns[i].value,
                               added_columns[i].name);
        if (i + 1 < G_N_ELEMENTS(added_columns) && g_str_equal(table, added_columns[i + 1].table))
            continue;
        if (!sql_exec(study, error, "CREATE TEMP VIEW %s AS SELECT *%s FROM main.%s", table,
                      columns->str, table))
            return false;
        g_string_truncate(columns, 0);
    }
    return add_fingerprints(study, "temp", error);
}

bool schema_set_parameters(Study *study, const Space *space, GError **error)
{
    if (!sql_exec(study, error, "DROP TABLE IF EXISTS points; DELETE FROM parameters"))
        return false;
    g_autoptr(GString) columns = g_string_new(NULL);
    for (size_t i = 0; i < space->n_parameters; i++) {
        g_string_append_printf(columns, ", p%zu NOT NULL", i + 1);
        if (!sql_exec(study, error, "INSERT INTO parameters (name) VALUES (%Q)", space->names[i]))
            return false;
    }
    return sql_exec(study, error,
                    "CREATE TABLE points (id INTEGER PRIMARY KEY, origin TEXT,\n"
                    "  revision INTEGER NOT NULL REFERENCES revisions, wanted INTEGER NOT NULL,\n"
                    "  retired INTEGER NOT NULL%s)",
                    columns->str) &&
           create_view(study, error);
}

bool schema_add_parameter(Study *study, const char *name, Value value, GError **error)
{
    if (!sql_exec(study, error, "INSERT INTO parameters (name) VALUES (%Q)", name))
        return false;
    long long id = sqlite3_last_insert_rowid(study->db);
    if (!sql_exec(study, error, "ALTER TABLE points ADD COLUMN p%lld", id))
        return false;
    g_autoptr(sqlite3_stmt) fill = sql_prepare(study, error, "UPDATE points SET p%lld = ?", id);
    if (fill)
        sql_bind_value(fill, 1, value);
    return fill && sql_run(study, fill, error) && create_view(study, error);
}

/* SQLite reads the whole schema again after each ALTER TABLE, so many columns are added by making
 * the table anew. */
static bool rebuild_runs(Study *study, size_t first, size_t count, GError **error)
{
    g_autoptr(sqlite3_stmt) query =
        sql_prepare(study, error, "SELECT sql FROM sqlite_schema WHERE name = 'runs'");
    if (!query)
        return false;
    g_autoptr(GString) create =
        g_string_new(sql_next(query) ? (const char *)sqlite3_column_text(query, 0) : ")");
    if (!sql_end(study, query, error))
        return false;
    g_string_truncate(create, create->len - 1);
    g_autoptr(GString) nulls = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(create, ", m%zu REAL", first + i);
        g_string_append(nulls, ", NULL");
    }
    return sql_exec(study, error,
                    "ALTER TABLE runs RENAME TO old_runs; %s);"
                    "INSERT INTO runs SELECT *%s FROM old_runs; DROP TABLE old_runs",
                    create->str, nulls->str);
}

bool schema_add_metrics(Study *study, const char *const *names, size_t count, GError **error)
{
    size_t first = metric_count(study) + 1, used = first - 1 + study->space->n_parameters;
    if (used + count > MOST_COLUMNS)
        return error_fail(error,
                          "%s cannot take the metric '%s': a study holds at most %d "
                          "parameters and metrics",
                          study->path, names[MOST_COLUMNS - MIN(used, MOST_COLUMNS)], MOST_COLUMNS);
    if (!sql_exec(study, error, "DROP VIEW IF EXISTS results") ||
        (count > MOST_ALTERATIONS && !rebuild_runs(study, first, count, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        int id = (int)(first + i);
        if (!sql_exec(study, error, "INSERT INTO metrics VALUES (%d, %Q)", id, names[i]) ||
            (count <= MOST_ALTERATIONS &&
             !sql_exec(study, error, "ALTER TABLE runs ADD COLUMN m%d REAL", id)))
            return false;
    }
    return create_view(study, error) && copies_update_metric_names(study, error);
}
