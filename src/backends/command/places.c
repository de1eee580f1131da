#include "backends/command/places.h"

#include <sys/stat.h>
#include <unistd.h>

Places places_new(const char *folder)
{
    return (Places){folder, tree_new(), .nearby = g_ptr_array_new_with_free_func(g_free)};
}

void places_clear(Places *places)
{
    tree_free(places->tree);
    g_ptr_array_unref(places->nearby);
    g_free(places->too_large);
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || strchr("/", path[length]));
}

/* The system's files change with its updates, and differ between the nodes of a cluster. */
static bool is_system(const Places *places, const char *path)
{
    const char *const folders[] = {"/usr", "/bin", "/sbin", "/lib",  "/lib64",
                                   "/etc", "/dev", "/run",  "/proc", "/sys"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (path_is_within(path, folders[i]))
            return !path_is_within(path, "/usr/local") && !path_is_within(path, places->folder);
    return false;
}

/* A folder of the user's own that may hold one project, unlike a home folder or /tmp. */
static bool is_project(const Places *places, const char *folder)
{
    struct stat about;
    return path_is_within(folder, places->folder) ||
           (stat(folder, &about) == 0 && about.st_uid == geteuid() && !(about.st_mode & S_ISVTX) &&
            strchr(folder + 1, '/') && !path_is_within(folder, "/usr/local") &&
            !is_system(places, folder) && !path_is_within(g_get_home_dir(), folder));
}

static void add_folder(Places *places, const char *folder)
{
    if (is_project(places, folder) && !tree_add(places->tree, folder) && !places->too_large)
        places->too_large = g_strdup(folder);
}

static void add_nearby(Places *places, const char *place)
{
    if (!path_is_within(place, places->folder) &&
        !g_ptr_array_find_with_equal_func(places->nearby, place, g_str_equal, NULL))
        g_ptr_array_add(places->nearby, g_strdup(place));
}

void places_add_parent(Places *places, const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    if (!is_project(places, parent))
        return;
    if (path_is_within(folder, places->folder))
        add_nearby(places, parent);
    tree_add(places->tree, parent);
}

void places_add_search_paths(Places *places)
{
    const char *const names[] = {"PYTHONPATH", "JULIA_LOAD_PATH", "CPATH", "LD_LIBRARY_PATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(GStrv) entries = g_strsplit(g_getenv(names[i]) ? g_getenv(names[i]) : "", ":", -1);
        for (char **entry = entries; *entry; entry++) {
            g_autofree char *folder = g_canonicalize_filename(*entry, "/");
            if (**entry == '/' && g_file_test(folder, G_FILE_TEST_IS_DIR))
                add_folder(places, folder);
        }
    }
}

/* WORD without an option such as -I before it, and with a leading variable or ~ expanded. */
static char *expand(const Places *places, const char *word)
{
    if (word[0] == '-' && word[1])
        word += 2;
    size_t length = strcspn(word, "/");
    g_autofree char *head = g_strndup(word, length);
    const char *value = g_str_equal(head, PLACES_FOLDER) ? places->folder
                        : g_str_equal(head, "~")         ? g_get_home_dir()
                        : *head == '$'                   ? g_getenv(head + 1)
                                                         : NULL;
    if (value)
        return g_strconcat(value, word + length, NULL);
    /* After an unknown variable or a joined text, the rest is usually relative to the program. */
    if (*head == '$' || g_str_has_prefix(word, "/../"))
        return g_strconcat(".", word + length, NULL);
    return g_strdup(word);
}

/* Returns whether PATH exists. A program's neighbours are watched too, unless it is INSTALLED. */
static bool add_path(Places *places, const char *path, bool relative, bool installed,
                     GPtrArray *code)
{
    struct stat about;
    if (is_system(places, path) || stat(path, &about) != 0)
        return false;
    g_autofree char *parent = g_path_get_dirname(path);
    bool is_code = S_ISREG(about.st_mode) && (code_kind(path) || (about.st_mode & S_IXUSR));
    const char *place = is_code && !installed ? parent : path;
    if (relative)
        add_nearby(places, place);
    if (path_is_within(path, places->folder))
        add_folder(places, places->folder);
    else if (S_ISDIR(about.st_mode) || place == parent)
        add_folder(places, place);
    if (S_ISREG(about.st_mode) && !tree_find(places->tree, strrchr(path, '/') + 1))
        tree_add(places->tree, path);
    if (is_code)
        g_ptr_array_add(code, g_strdup(path));
    return true;
}

/* Compilers and interpreters have search paths, so a name may be anywhere, but beside FOLDER first.
 */
static void add_namesakes(const Places *places, const char *name, const char *folder,
                          GPtrArray *code)
{
    const char *slash = strrchr(name, '/');
    const GPtrArray *paths = tree_find(places->tree, slash ? slash + 1 : name);
    if (!paths)
        return;
    g_autofree char *beside = g_canonicalize_filename(name, folder);
    if (!code_kind(name)) {
        if (places->entered && slash && g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE))
            g_ptr_array_add(code, g_steal_pointer(&beside));
        return;
    }
    g_autofree char *ending = g_canonicalize_filename(name, "/");
    bool is_beside = g_file_test(beside, G_FILE_TEST_IS_REGULAR);
    for (size_t i = 0; i < paths->len; i++)
        if (is_beside ? g_str_equal(paths->pdata[i], beside)
                      : g_str_has_suffix(paths->pdata[i], ending))
            g_ptr_array_add(code, g_strdup(paths->pdata[i]));
}

static void follow_module(const Places *places, const char *word, const char *from,
                          const char *folder, GPtrArray *code)
{
    const char *const forms[] = {"", "/__init__", "/mod"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms) && *word; i++) {
        g_autofree char *name = g_strconcat(
            word, forms[i], from && code_kind(from) ? path_extension(from) : ".py", NULL);
        add_namesakes(places, name, folder, code);
    }
}

void places_follow(Places *places, const char *word, Mention kind, const char *from,
                   GPtrArray *code)
{
    /* Most dotted words in a source are members of structures. */
    if (from && kind == MENTION_PATH && !strchr(word, '/') && !tree_find(places->tree, word))
        return;
    g_autofree char *folder = from ? g_path_get_dirname(from) : g_strdup(places->folder);
    if (kind == MENTION_MODULE) {
        follow_module(places, word, from, folder, code);
        return;
    }
    g_autofree char *name = expand(places, word);
    bool climbs = strstr(name, "../") || g_str_has_suffix(name, "/..");
    if (kind == MENTION_FOLDER) {
        g_autofree char *path = g_canonicalize_filename(name, folder);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_path(places, path, *name != '/', false, code);
        return;
    }
    if (*name == '/' || climbs) {
        /* A name that goes on with a parameter, as in "traces/input-", leads to its folder. */
        g_autofree char *path = g_canonicalize_filename(name, folder);
        g_autofree char *parent = g_path_get_dirname(path);
        bool relative = *name != '/' || strstr(word, PLACES_FOLDER);
        if (add_path(places, path, relative, false, code) ||
            (!from && !is_system(places, path) && add_path(places, parent, relative, false, code)))
            return;
    } else if (kind == MENTION_WORD && *name) {
        g_autofree char *found = g_find_program_in_path(name);
        g_autofree char *program = found ? g_canonicalize_filename(found, "/") : NULL;
        if (program && !g_str_equal(name, "gpudse"))
            add_path(places, program, false, true, code);
    }
    add_namesakes(places, name, folder, code);
}

bool places_is_built(const Places *places, const char *path)
{
    const char *const marks[] = {"/CMakeCache.txt", "/meson-info", "/CACHEDIR.TAG"};
    g_autofree char *folder = g_path_get_dirname(path);
    for (; *folder && !path_is_within(places->folder, folder); *strrchr(folder, '/') = '\0')
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
            g_autofree char *mark = g_strconcat(folder, marks[i], NULL);
            if (access(mark, F_OK) == 0)
                return true;
        }
    return strstr(path, "/CMakeFiles/") != NULL;
}

char *places_name(const Places *places, const char *path)
{
    bool moves = path_is_within(path, places->folder);
    for (size_t i = 0; i < places->nearby->len; i++)
        moves |= path_is_within(path, places->nearby->pdata[i]);
    if (!moves)
        return g_strdup(path);
    GString *name = g_string_new(NULL);
    g_autofree char *common = g_strdup(places->folder);
    while (!path_is_within(path, common)) {
        strrchr(common, '/')[strrchr(common, '/') == common] = '\0';
        g_string_append(name, "../");
    }
    const char *rest = path + strlen(common);
    return g_string_free(g_string_append(name, rest + (*rest == '/')), false);
}
