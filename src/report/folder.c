#include "report/folder.h"

#include <errno.h>
#include <glib/gstdio.h>

/* In the format of sha256sum(1). */
#define MANIFEST ".gpudse-report"

struct Folder {
    char *path;
    GPtrArray *entries; /* the manifest's lines */
};

Folder *folder_open(const char *path, GError **error)
{
    if (g_mkdir_with_parents(path, 0777) != 0) {
        error_fail(error, "cannot create %s: %s", path, g_strerror(errno));
        return NULL;
    }
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){g_strdup(path), g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *manifest = g_build_filename(path, MANIFEST, NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(manifest, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_ptr_array_add(folder->entries, g_strdup(*line));
    return folder;
}

void folder_free(Folder *folder)
{
    if (!folder)
        return;
    g_free(folder->path);
    g_ptr_array_unref(folder->entries);
    g_free(folder);
}

bool folder_is_new(const Folder *folder)
{
    return !folder->entries->len;
}

static char *entry_of(const char *name, const char *bytes, size_t size)
{
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
    return g_strconcat(sum, "  ", name, NULL);
}

bool folder_check(const Folder *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    GStatBuf status;
    if (g_lstat(path, &status) != 0)
        return true;
    g_autofree char *bytes = NULL;
    size_t size;
    bool read = S_ISREG(status.st_mode) && g_file_get_contents(path, &bytes, &size, NULL);
    g_autofree char *entry = read ? entry_of(name, bytes, size) : NULL;
    return (entry && g_ptr_array_find_with_equal_func(folder->entries, entry, g_str_equal, NULL)) ||
           error_fail(error, "%s is in the way: it is not from a report, or has been edited", path);
}

static bool save_manifest(const Folder *folder, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < folder->entries->len; i++)
        g_string_append_printf(text, "%s\n", (char *)folder->entries->pdata[i]);
    g_autofree char *path = g_build_filename(folder->path, MANIFEST, NULL);
    return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                                    error);
}

/* Drop the entries of NAME among the first COUNT. */
static void forget(Folder *folder, const char *name, size_t count)
{
    g_autofree char *ending = g_strconcat("  ", name, NULL);
    for (size_t i = count; i-- > 0;)
        if (g_str_has_suffix(folder->entries->pdata[i], ending))
            g_ptr_array_remove_index(folder->entries, i);
}

/* The manifest lists both the old and the new file while one replaces the other, so that an
 * interrupted report leaves nothing in the way of the next. */
bool folder_write(Folder *folder, const char *name, const char *bytes, size_t size, GError **error)
{
    if (!folder_check(folder, name, error))
        return false;
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    g_ptr_array_add(folder->entries, entry_of(name, bytes, size));
    if (!save_manifest(folder, error) || !g_file_set_contents(path, bytes, (gssize)size, error))
        return false;
    forget(folder, name, folder->entries->len - 1);
    return true;
}

void folder_discard(Folder *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    if (folder_check(folder, name, NULL) && g_unlink(path) == 0)
        forget(folder, name, folder->entries->len);
}
