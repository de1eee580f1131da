#include "backends/command/inputs.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    LARGEST_SCANNED = 1 << 22,
    LARGEST_SCRIPT = 1 << 14, /* whose every word is looked up in $PATH */
    LARGEST_CORPUS = 1 << 25
};

static void file_free(void *data)
{
    TrackedFile *file = data;
    g_free(file->path);
    g_free(file->state);
    g_free(file);
}

static bool is_within_any(const char *path, const GPtrArray *folders)
{
    for (size_t i = 0; i < folders->len; i++)
        if (path_is_within(path, folders->pdata[i]))
            return true;
    return false;
}

TrackedFile *inputs_file(Dependencies *self, const char *path)
{
    TrackedFile *file = g_hash_table_lookup(self->files, path);
    if (!file) {
        file = g_new0(TrackedFile, 1);
        file->path = g_strdup(path);
        file->role = is_within_any(path, self->ignored) ? ROLE_IGNORED : ROLE_UNKNOWN;
        g_hash_table_insert(self->files, file->path, file);
    }
    return file;
}

void inputs_report(Dependencies *self, const TrackedFile *file, const char *state)
{
    g_autofree char *name = places_name(&self->places, file->path);
    if (!is_within_any(file->path, self->covered))
        file_states_append(self->news, name, state);
}

typedef struct {
    Dependencies *self;
    const char *from;
    GPtrArray *code;
} Scan;

static void follow(void *data, const char *word, Mention kind)
{
    const Scan *scan = data;
    places_follow(&scan->self->places, word, kind, scan->from, scan->code);
}

/* The start of a file, or nothing. */
static GString *read_head(const TrackedFile *file)
{
    size_t size = MIN(file->about.st_size, LARGEST_SCANNED);
    GString *head = g_string_sized_new(size);
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t count = descriptor < 0 ? 0 : read(descriptor, head->str, size);
    if (descriptor >= 0)
        close(descriptor);
    return g_string_set_size(head, MAX(count, 0));
}

static bool is_study(const GString *head)
{
    enum { APPLICATION_ID_AT = 68 };
    return g_str_has_prefix(head->str, "SQLite format 3") && head->len > APPLICATION_ID_AT &&
           g_str_has_prefix(head->str + APPLICATION_ID_AT, "gdse");
}

static void scan_source(Dependencies *self, const char *path, const GString *text, GPtrArray *code)
{
    /* A script that was installed elsewhere has affairs of its own. */
    g_autofree char *name = places_name(&self->places, path), *folder = g_path_get_dirname(path);
    CodeKind kind = code_kind(path);
    if (*name == '/' && !kind)
        return;
    bool is_shell = g_str_has_suffix(path, "sh") ||
                    (!kind && g_strstr_len(text->str, (gssize)strcspn(text->str, "\n"), "sh"));
    self->has_build_tool |= is_shell && mentions_build_tool(text->str);
    if (kind != CODE_COMPILED && mentions_parent(text->str))
        places_add_parent(&self->places, folder);
    bool runs_programs =
        (is_shell || g_str_has_suffix(path, "akefile")) && text->len < LARGEST_SCRIPT;
    mentions_scan(text->str, runs_programs, follow, &(Scan){self, path, code});
}

void inputs_admit(Dependencies *self, TrackedFile *file, Grounds grounds, GPtrArray *code)
{
    if (file->role != ROLE_UNKNOWN || stat(file->path, &file->about) != 0 ||
        !S_ISREG(file->about.st_mode))
        return;
    g_autoptr(GString) head = read_head(file);
    bool is_text = code_kind(file->path) || g_str_has_prefix(head->str, "#!");
    bool is_program = g_str_has_prefix(head->str, "\177ELF");
    bool is_ours = g_strstr_len(head->str, (gssize)strcspn(head->str, "\n"), "gpudse");
    if ((grounds == BY_NAME && !is_text && !is_program) || (grounds == BY_SWEEP && is_ours))
        return;
    file->role = is_study(head) ? ROLE_IGNORED : ROLE_INPUT;
    if (file->role != ROLE_INPUT)
        return;
    if (!is_within_any(file->path, self->covered)) {
        file->state = (off_t)head->len == file->about.st_size
                          ? file_state_of_bytes(head->str, head->len)
                          : file_state(file->path);
        g_ptr_array_add(self->inputs, file);
        inputs_report(self, file, file->state);
    }
    GString *corpus = is_program ? self->programs : self->corpus;
    if (corpus->len < LARGEST_CORPUS)
        g_string_append_c(g_string_append_len(corpus, head->str, (gssize)head->len), '\n');
    if (is_program)
        mentions_scan_program(head->str, head->len, follow, &(Scan){self, file->path, code});
    else if (is_text)
        scan_source(self, file->path, head, code);
}

void inputs_admit_closure(Dependencies *self, GPtrArray *code)
{
    const GPtrArray *files = tree_files(self->places.tree);
    for (size_t named = 0;;) {
        if (named < code->len) {
            inputs_admit(self, inputs_file(self, code->pdata[named++]), BY_NAME, code);
        } else if (self->has_build_tool && self->swept < files->len) {
            const char *path = files->pdata[self->swept++];
            if (code_kind(path) == CODE_COMPILED && !places_is_built(&self->places, path))
                inputs_admit(self, inputs_file(self, path), BY_SWEEP, code);
        } else {
            return;
        }
    }
}

static void scan_script(Dependencies *self, const char *text, bool all_words, GPtrArray *code)
{
    /* Both ways of writing a variable become one that stays within a word. */
    g_autoptr(GRegex) braces =
        g_regex_new("(?|\\{\\{ *(space_dir) *\\}\\}|\\$\\{(\\w+)\\})[\"']?", G_REGEX_RAW, 0, NULL);
    g_autofree char *plain = g_regex_replace(braces, text, -1, 0, "$\\1", 0, NULL);
    if (mentions_parent(plain))
        places_add_parent(&self->places, self->places.folder);
    /* The second pass finds the names in the folders that the first one reached. */
    for (int pass = 0; pass < 2; pass++)
        mentions_scan(plain, all_words, follow, &(Scan){self, NULL, code});
    g_string_append_printf(self->corpus, "%s\n", text);
}

static void scan_section(Dependencies *self, const Space *space, const CommandSection *section,
                         GPtrArray *code)
{
    const CommandStep *steps[] = {&section->build, &section->run, &section->verify};
    g_autoptr(GString) scripts = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (steps[i]->script)
            g_string_append_printf(scripts, "%s\n", template_text(steps[i]->script));
        for (size_t j = 0; j < steps[i]->files->len; j++)
            scan_script(self, template_text(((TemplateFile *)steps[i]->files->pdata[j])->template),
                        false, code);
    }
    self->has_build_tool = mentions_build_tool(scripts->str);
    self->places.entered = g_regex_match_simple("\\bcd\\s", scripts->str, G_REGEX_RAW, 0);
    scan_script(self, scripts->str, true, code);

    /* What a level names is only watched: it may never be measured. */
    g_autoptr(GPtrArray) unused = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < space->n_parameters; i++) {
        const Points *levels = space->parameters[i].levels;
        ValueBuffer buffer;
        for (size_t j = 0; space->parameters[i].categorical && j < levels->count; j++) {
            const char *level = value_format(levels->values[j], &buffer);
            mentions_scan(level, false, follow, &(Scan){self, NULL, unused});
            g_string_append_printf(self->corpus, "%s\n", level);
        }
    }
}

static GPtrArray *paths_of(const char *const *names, const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (; names && *names; names++)
        g_ptr_array_add(paths, g_canonicalize_filename(*names, folder));
    return paths;
}

Dependencies *dependencies_new(const Space *space, const CommandSection *section,
                               const char *const *listed)
{
    Dependencies *self = g_new(Dependencies, 1);
    *self = (Dependencies){.places = places_new(space->folder),
                           .files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, file_free),
                           .inputs = g_ptr_array_new(),
                           .opened = g_ptr_array_new(),
                           .written = g_ptr_array_new(),
                           .listed_folders =
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .covered = paths_of(listed, space->folder),
                           .ignored = paths_of((const char *const *)section->ignore, space->folder),
                           .corpus = g_string_new(NULL),
                           .programs = g_string_new(NULL),
                           .news = g_string_new(NULL),
                           .started = g_get_real_time()};
    g_mutex_init(&self->lock);
    g_autofree char *own = g_path_get_basename(space->file);
    g_ptr_array_add(self->ignored, g_build_filename(space->folder, own, NULL));
    self->space_file = inputs_file(self, self->ignored->pdata[self->ignored->len - 1]);

    g_autoptr(GPtrArray) code = g_ptr_array_new_with_free_func(g_free);
    scan_section(self, space, section, code);
    inputs_admit_closure(self, code);
    if (self->places.too_large && !section->inputs)
        notice("%s has more than %d files or %d folders, so an edit deep inside it may go "
               "unnoticed; move the benchmark to a folder of its own, or list its files under "
               "'inputs'",
               self->places.too_large, MOST_TREE_FILES, MOST_TREE_FOLDERS);
    places_add_search_paths(&self->places);
    return self;
}

void dependencies_free(Dependencies *self)
{
    if (!self)
        return;
    g_mutex_clear(&self->lock);
    places_clear(&self->places);
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->listed_folders);
    GPtrArray *lists[] = {self->inputs, self->opened, self->written, self->covered, self->ignored};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_string_free(self->corpus, true);
    g_string_free(self->programs, true);
    g_string_free(self->news, true);
    g_free(self);
}

char *dependencies_list(Dependencies *self)
{
    char *lines = g_strdup(self->news->str);
    g_string_truncate(self->news, 0);
    return lines;
}
