/* A study follows its folder. It remembers where it lay, and so where its space's folder was from
 * there; after a move or a copy it looks in the same place from where it lies now. */
#include "study/internal.h"

#include <stdlib.h>

char *location_home(const Study *study)
{
    g_autofree char *real = realpath(study->path, NULL);
    return g_path_get_dirname(real ? real : study->path);
}

/* Where FOLDER is if it has moved as HOME has to NOW. All are absolute. */
static char *moved_along(const char *folder, const char *home, const char *now)
{
    g_auto(GStrv) to = g_strsplit(folder, "/", -1), from = g_strsplit(home, "/", -1);
    size_t shared = 0;
    while (to[shared] && g_strcmp0(to[shared], from[shared]) == 0)
        shared++;
    g_autoptr(GString) path = g_string_new(now);
    for (size_t i = shared; from[i]; i++)
        g_string_append(path, *from[i] ? "/.." : "");
    for (size_t i = shared; to[i]; i++)
        g_string_append_printf(path, "/%s", to[i]);
    return g_canonicalize_filename(path->str, NULL);
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static char *base_name(const char *file)
{
    char *name = g_path_get_basename(file);
    char *label = strstr(name, " (as YAML)");
    if (label)
        *label = '\0';
    return name;
}

/* Schema 1 kept no home. Try FOLDER and those above it, and each of those with the folder that the
 * study lies in now below it: a home is where the original of a copy lies, or is gone. */
static char *guess_folder(const Study *study, const char *folder, const char *name, const char *now)
{
    g_autofree char *own = g_path_get_basename(study->path), *inner = g_path_get_basename(now);
    bool gone = !g_file_test(folder, G_FILE_TEST_IS_DIR);
    g_autofree char *above = g_path_get_dirname(folder);
    const char *const bases[] = {folder, above};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(bases); i++) {
        g_autofree char *home = g_build_filename(bases[i / 2], i % 2 ? inner : NULL, NULL);
        g_autofree char *candidate = moved_along(folder, home, now);
        if ((gone || holds(home, own)) && holds(candidate, name))
            return g_steal_pointer(&candidate);
    }
    return g_strdup(folder);
}

char *location_follow(const Study *study, const char *folder, const char *file, const char *home)
{
    g_autofree char *now = location_home(study), *name = base_name(file);
    if (!home)
        return guess_folder(study, folder, name, now);
    g_autofree char *candidate = moved_along(folder, home, now);
    bool follows = holds(candidate, name) || (!g_file_test(folder, G_FILE_TEST_IS_DIR) &&
                                              g_file_test(candidate, G_FILE_TEST_IS_DIR));
    return g_strdup(follows ? candidate : folder);
}
