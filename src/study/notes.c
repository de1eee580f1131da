/* Texts that other parts of gpudse keep in a study under a key. */
#include "study/internal.h"

bool study_note_get(Study *study, const char *key, char **text, GError **error)
{
    *text = NULL;
    sqlite3_stmt *query = sql_cached(study, "SELECT text FROM notes WHERE key = ?", error);
    if (!query)
        return false;
    sqlite3_bind_text(query, 1, key, -1, SQLITE_TRANSIENT);
    if (sql_next(query))
        *text = sql_column_text(query, 0);
    return sql_end(study, query, error);
}

bool study_note_set(Study *study, const char *key, const char *text, GError **error)
{
    return text ? sql_exec(study, error, "REPLACE INTO notes VALUES (%Q, %Q)", key, text)
                : sql_exec(study, error, "DELETE FROM notes WHERE key = %Q", key);
}
