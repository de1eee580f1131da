#include "measure/file_states.h"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>
#include <zlib.h>

enum { LARGEST_READ = 1 << 28, READ_SIZE = 1 << 16 };

#define PREFIX "file "
/* An output's line has a subject of its own, so that it is never compared with an input's. */
#define WRITTEN_PREFIX "file (written) "

struct FileStates {
    GTree *states; /* by escaped name */
    bool changed;
};

static char *format_state(size_t size, unsigned long sum)
{
    return g_strdup_printf("%zu %08lx", size, sum);
}

char *file_state_of_bytes(const char *bytes, size_t count)
{
    return format_state(count, crc32_z(0, (const unsigned char *)bytes, count));
}

static char *state_of_wildcard(const char *pattern)
{
    g_autoptr(GString) names = g_string_new(NULL);
    glob_t matches = {0};
    glob(pattern, 0, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        g_string_append(names, strrchr(matches.gl_pathv[i], '/'));
    globfree(&matches);
    return file_state_of_bytes(names->str, names->len);
}

char *file_state(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return strchr(path, '*') ? state_of_wildcard(path) : g_strdup("missing");
    if (about.st_size > LARGEST_READ)
        return g_strdup_printf("%jd at %jd", (intmax_t)about.st_size, (intmax_t)about.st_mtime);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return g_strdup("missing");
    unsigned char bytes[READ_SIZE];
    unsigned long sum = 0;
    size_t size = 0;
    for (ssize_t count; (count = read(file, bytes, sizeof bytes)) > 0; size += count)
        sum = crc32_z(sum, bytes, count);
    close(file);
    return format_state(size, sum);
}

bool file_is_untouched(const struct stat *before, const struct stat *now)
{
    return before->st_size == now->st_size && before->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           before->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

static void append_escaped(GString *lines, const char *name, const char *state)
{
    g_string_append_printf(lines, "%s%s: %s\n",
                           g_str_equal(state, FILE_WRITTEN) ? WRITTEN_PREFIX : PREFIX, name, state);
}

void file_states_append(GString *lines, const char *name, const char *state)
{
    g_autofree char *escaped = g_uri_escape_string(name, "/ *+,=@", true);
    append_escaped(lines, escaped, state);
}

/* Cut LINE into its escaped name and its state; false if it is not a file's. */
static bool split_line(char *line, const char **name, const char **state)
{
    char *colon = strstr(line, ": ");
    if (!colon || !g_str_has_prefix(line, PREFIX))
        return false;
    *colon = '\0';
    *name = line + strlen(g_str_has_prefix(line, WRITTEN_PREFIX) ? WRITTEN_PREFIX : PREFIX);
    *state = colon + 2;
    return true;
}

FileStates *file_states_new(const char *fingerprint)
{
    FileStates *states = g_new0(FileStates, 1);
    states->states =
        g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit(fingerprint, "\n", -1);
    const char *name, *state;
    for (char **line = lines; *line; line++)
        if (split_line(*line, &name, &state))
            g_tree_insert(states->states, g_strdup(name), g_strdup(state));
    return states;
}

void file_states_free(FileStates *states)
{
    if (!states)
        return;
    g_tree_unref(states->states);
    g_free(states);
}

bool file_states_merge(FileStates *states, const char *lines, GError **error)
{
    if (!*lines)
        return true;
    g_autoptr(FileStates) found = file_states_new(lines);
    for (GTreeNode *node = g_tree_node_first(found->states); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node), *state = g_tree_node_value(node);
        const char *known = g_tree_lookup(states->states, name);
        if (known && !g_str_equal(known, state) && !g_str_equal(known, FILE_WRITTEN) &&
            !g_str_equal(state, FILE_WRITTEN))
            return error_fail(error, FILE_EDITED, name);
    }
    for (GTreeNode *node = g_tree_node_first(found->states); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node), *state = g_tree_node_value(node);
        const char *known = g_tree_lookup(states->states, name);
        bool is_output = g_str_equal(state, FILE_WRITTEN);
        /* An output matters only if it could be taken for an input. */
        if (known ? is_output && !g_str_equal(known, state) : !is_output) {
            g_tree_insert(states->states, g_strdup(name), g_strdup(state));
            states->changed = true;
        }
    }
    return true;
}

bool file_states_take_news(FileStates *states)
{
    bool changed = states->changed;
    states->changed = false;
    return changed;
}

char *file_states_apply(const FileStates *states, const char *fingerprint)
{
    GString *text = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(fingerprint, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line && !g_str_has_prefix(*line, PREFIX))
            g_string_append_printf(text, "%s\n", *line);
    for (GTreeNode *node = states ? g_tree_node_first(states->states) : NULL; node;
         node = g_tree_node_next(node))
        append_escaped(text, g_tree_node_key(node), g_tree_node_value(node));
    return g_string_free(text, false);
}

void file_states_refresh(FileStates *states, const char *fingerprint, const char *folder)
{
    g_autoptr(FileStates) listed = file_states_new(fingerprint);
    for (GTreeNode *node = g_tree_node_first(listed->states); node; node = g_tree_node_next(node)) {
        const char *escaped = g_tree_node_key(node);
        if (g_tree_lookup(states->states, escaped) ||
            g_str_equal(g_tree_node_value(node), FILE_WRITTEN))
            continue;
        g_autofree char *name = g_uri_unescape_string(escaped, NULL);
        g_autofree char *path = g_canonicalize_filename(name ? name : escaped, folder);
        g_tree_insert(states->states, g_strdup(escaped), file_state(path));
    }
}

bool file_states_set_revision(Study *study, const char *fingerprint, const char *found,
                              GError **error)
{
    g_autoptr(FileStates) present = file_states_new(found);
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func(g_free);
    for (char *stored; (stored = study_fingerprint_of(study, (int)before->len + 1));) {
        g_ptr_array_add(before, stored);
        file_states_refresh(present, stored, study_space(study)->folder);
    }
    g_autofree char *compared = file_states_apply(present, fingerprint);
    if (!study_begin(study, error) || !study_set_revision(study, compared, error))
        return false;

    /* The revision keeps its own files, and takes none that only another one read. */
    size_t revision = study_revision(study);
    g_autoptr(FileStates) own =
        file_states_new(revision <= before->len ? before->pdata[revision - 1] : "");
    for (GTreeNode *node = g_tree_node_first(own->states); node; node = g_tree_node_next(node))
        if (!g_str_equal(g_tree_node_value(node), FILE_WRITTEN))
            g_tree_insert(own->states, g_strdup(g_tree_node_key(node)),
                          g_strdup(g_tree_lookup(present->states, g_tree_node_key(node))));
    if (!file_states_merge(own, found, error))
        return false;
    g_autofree char *kept = file_states_apply(own, study_fingerprint(study));
    return study_amend_revision(study, (int)revision, kept, error) && study_commit(study, error);
}
