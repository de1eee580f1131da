#include "backends/command/builds.h"

#include "measure/scratch.h"

/* What even a failed build counts as, so that their logs too take bounded memory. */
enum { LEAST_BYTES = 1 << 16 };

typedef struct {
    Build build;
    char *key;
    uint64_t bytes; /* 0 until it is finished */
    int users;
    GList place; /* among the unused */
} Entry;

struct Builds {
    GMutex lock;
    GCond finished;
    GHashTable *entries;
    GQueue unused; /* longest first */
    uint64_t bytes, most_bytes;
};

static void entry_free(void *data)
{
    Entry *entry = data;
    if (entry->build.folder)
        folder_remove(entry->build.folder);
    g_free(entry->build.folder);
    outcome_free(entry->build.outcome);
    g_free(entry->key);
    g_free(entry);
}

Builds *builds_new(uint64_t most_bytes)
{
    Builds *builds = g_new0(Builds, 1);
    g_mutex_init(&builds->lock);
    g_cond_init(&builds->finished);
    builds->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    builds->most_bytes = most_bytes;
    return builds;
}

void builds_free(Builds *builds)
{
    g_hash_table_unref(builds->entries);
    g_mutex_clear(&builds->lock);
    g_cond_clear(&builds->finished);
    g_free(builds);
}

Build *builds_acquire(Builds *builds, const char *key, bool *is_new)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&builds->lock);
    Entry *entry = g_hash_table_lookup(builds->entries, key);
    *is_new = !entry;
    if (*is_new) {
        entry = g_new(Entry, 1);
        *entry = (Entry){{NULL, outcome_new()}, g_strdup(key), .users = 1, .place.data = entry};
        g_hash_table_insert(builds->entries, entry->key, entry);
        return &entry->build;
    }
    if (entry->users++ == 0)
        g_queue_unlink(&builds->unused, &entry->place);
    while (!entry->bytes)
        g_cond_wait(&builds->finished, &builds->lock);
    return &entry->build;
}

void builds_finish(Builds *builds, Build *build)
{
    uint64_t bytes = LEAST_BYTES + (build->folder ? folder_size(build->folder) : 0);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&builds->lock);
    ((Entry *)build)->bytes = bytes;
    builds->bytes += bytes;
    g_cond_broadcast(&builds->finished);
}

static void remove_oldest(Builds *builds)
{
    Entry *oldest = g_queue_pop_head_link(&builds->unused)->data;
    builds->bytes -= oldest->bytes;
    g_hash_table_remove(builds->entries, oldest->key);
}

void builds_release(Builds *builds, Build *build)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&builds->lock);
    Entry *entry = (Entry *)build;
    if (--entry->users == 0)
        g_queue_push_tail_link(&builds->unused, &entry->place);
    while (builds->bytes > builds->most_bytes && builds->unused.length > 1)
        remove_oldest(builds);
}

void builds_clear(Builds *builds)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&builds->lock);
    while (builds->unused.length)
        remove_oldest(builds);
}
