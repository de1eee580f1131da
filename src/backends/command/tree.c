#include "backends/command/tree.h"

#include <dirent.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { READS = IN_ACCESS | IN_CLOSE_NOWRITE, WRITES = IN_MODIFY | IN_CREATE | IN_MOVED_TO };

struct Tree {
    int events;
    bool deaf;           /* some place could not be watched */
    GHashTable *watched; /* the path of each watch */
    GHashTable *seen;    /* real paths */
    GPtrArray *files;
    GHashTable *by_name;
};

Tree *tree_new(void)
{
    Tree *tree = g_new(Tree, 1);
    *tree = (Tree){.events = -1,
                   .watched = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   .seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL),
                   .files = g_ptr_array_new_with_free_func(g_free),
                   .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                    (GDestroyNotify)g_ptr_array_unref)};
    return tree;
}

void tree_free(Tree *tree)
{
    if (tree->events >= 0)
        close(tree->events);
    g_hash_table_unref(tree->watched);
    g_hash_table_unref(tree->seen);
    g_hash_table_unref(tree->by_name);
    g_ptr_array_unref(tree->files);
    g_free(tree);
}

/* False if it was watched before, under any name. */
static bool watch(Tree *tree, const char *path)
{
    char *real = realpath(path, NULL);
    if (!real || !g_hash_table_add(tree->seen, real))
        return false;
    if (tree->events < 0)
        tree->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int number = inotify_add_watch(tree->events, path, READS | WRITES);
    tree->deaf |= number < 0 && access(path, R_OK) == 0;
    g_hash_table_insert(tree->watched, GINT_TO_POINTER(number), g_strdup(path));
    return true;
}

/* Takes PATH. */
static void add_file(Tree *tree, char *path)
{
    char *name = strrchr(path, '/') + 1;
    GPtrArray *namesakes = g_hash_table_lookup(tree->by_name, name);
    if (!namesakes)
        g_hash_table_insert(tree->by_name, name, namesakes = g_ptr_array_new());
    g_ptr_array_add(namesakes, path);
    g_ptr_array_add(tree->files, path);
}

/* Version control, installed packages, and the tasks of a job array. */
static bool is_foreign(const char *path, const char *name)
{
    g_autofree char *venv = g_strconcat(path, "/pyvenv.cfg", NULL);
    g_autofree char *conda = g_strconcat(path, "/conda-meta", NULL);
    return *name == '.' || g_str_equal(name, "node_modules") || g_str_has_suffix(name, ".jobs") ||
           access(venv, F_OK) == 0 || access(conda, F_OK) == 0;
}

static void list_folder(Tree *tree, const char *folder, GQueue *waiting)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry;
         tree->files->len < MOST_TREE_FILES && (entry = readdir(listing));) {
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        if (entry->d_type != DT_REG && g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!is_foreign(path, entry->d_name))
                g_queue_push_tail(waiting, g_steal_pointer(&path));
        } else if (entry->d_type == DT_REG || g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            if (entry->d_type == DT_LNK) /* its folder hears nothing of its target */
                watch(tree, path);
            add_file(tree, g_steal_pointer(&path));
        }
    }
    closedir(listing);
}

bool tree_add(Tree *tree, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        if (watch(tree, path))
            add_file(tree, g_strdup(path));
        return true;
    }
    GQueue waiting = G_QUEUE_INIT;
    g_queue_push_tail(&waiting, g_strdup(path));
    while (waiting.length && g_hash_table_size(tree->seen) < MOST_TREE_FOLDERS) {
        g_autofree char *folder = g_queue_pop_head(&waiting);
        if (watch(tree, folder))
            list_folder(tree, folder, &waiting);
    }
    bool whole = !waiting.length && tree->files->len < MOST_TREE_FILES;
    g_queue_clear_full(&waiting, g_free);
    return whole;
}

const GPtrArray *tree_files(const Tree *tree)
{
    return tree->files;
}

const GPtrArray *tree_find(const Tree *tree, const char *basename)
{
    return g_hash_table_lookup(tree->by_name, basename);
}

bool tree_poll(Tree *tree, void (*on_access)(void *data, const char *path, Access access),
               void *data)
{
    _Alignas(struct inotify_event) char bytes[1 << 16];
    bool whole = !tree->deaf;
    for (ssize_t count; tree->events >= 0 && (count = read(tree->events, bytes, sizeof bytes)) > 0;)
        for (const char *at = bytes; at < bytes + count;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            at += sizeof *event + event->len;
            whole &= !(event->mask & IN_Q_OVERFLOW);
            const char *place = g_hash_table_lookup(tree->watched, GINT_TO_POINTER(event->wd));
            if (!place || !(event->mask & (READS | WRITES)))
                continue;
            g_autofree char *path = g_build_filename(place, event->len ? event->name : NULL, NULL);
            if (!(event->mask & IN_ISDIR))
                on_access(data, path, event->mask & WRITES ? ACCESS_WRITE : ACCESS_READ);
            else if (event->mask & IN_ACCESS)
                on_access(data, path, ACCESS_LIST);
        }
    return whole;
}
