#include "backends/command/dependencies.h"

#include "backends/command/places.h"
#include "measure/file_states.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_SCANNED = 1 << 22,
    LARGEST_CORPUS = 1 << 25,
    FEWEST_READINGS = 3, /* of a file that nothing names */
    CHECK_SHARE = 20     /* at most one part in so many of the time goes to looking for edits */
};

typedef enum { ROLE_UNKNOWN, ROLE_INPUT, ROLE_OUTPUT, ROLE_IGNORED } Role;

typedef struct {
    char *path;
    Role role;
    char *state; /* of an input */
    struct stat about;
    bool read, written, read_first;
    bool opened;        /* it is among those that were read since the last step ended */
    size_t readings;    /* steps that read it */
    size_t corpus_seen; /* the length of the corpus that last failed to suggest it */
} File;

struct Dependencies {
    GMutex lock;
    Places places;
    GHashTable *files;
    GPtrArray *inputs, *opened, *written;
    GHashTable *listed_folders;   /* since the last step ended */
    GPtrArray *covered, *ignored; /* paths: by the fingerprint, and by the user */
    GString *corpus;              /* the text of the space and of the inputs */
    GString *news;                /* lines that no outcome has carried yet */
    bool has_build_tool, missed_events;
    size_t swept; /* of the tree's files */
    int active;   /* steps */
    size_t runs;
    int64_t started, next_check;
    const File *edited;
};

static void file_free(void *data)
{
    File *file = data;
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

static File *file_at(Dependencies *self, const char *path)
{
    File *file = g_hash_table_lookup(self->files, path);
    if (!file) {
        file = g_new0(File, 1);
        file->path = g_strdup(path);
        file->role = is_within_any(path, self->ignored) ? ROLE_IGNORED : ROLE_UNKNOWN;
        g_hash_table_insert(self->files, file->path, file);
    }
    return file;
}

static void report(Dependencies *self, const File *file, const char *state)
{
    g_autofree char *name = places_name(&self->places, file->path);
    if (!is_within_any(file->path, self->covered))
        file_states_append(self->news, name, state);
}

/* ---- The static scan ---- */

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
static GString *read_head(const File *file)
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

typedef enum { BY_READING, BY_NAME, BY_SWEEP } Grounds;

/* Make FILE an input, unless its contents speak against that. CODE gains what it names. */
static void admit(Dependencies *self, File *file, Grounds grounds, GPtrArray *code)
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
        report(self, file, file->state);
    }
    if (self->corpus->len < LARGEST_CORPUS)
        g_string_append_c(g_string_append_len(self->corpus, head->str, (gssize)head->len), '\n');
    /* An installed program's own affairs are not followed. */
    bool is_listed = tree_find(self->places.tree, strrchr(file->path, '/') + 1);
    g_autofree char *name = places_name(&self->places, file->path);
    if (!is_text || (*name == '/' && !code_kind(file->path)) || !is_listed)
        return;
    if (!self->has_build_tool && code_kind(file->path) != CODE_COMPILED &&
        (!code_kind(file->path) || g_str_has_suffix(file->path, "sh")))
        self->has_build_tool = mentions_build_tool(head->str);
    mentions_scan(head->str, false, follow, &(Scan){self, file->path, code});
}

/* Admit CODE, and all that it leads to. */
static void admit_closure(Dependencies *self, GPtrArray *code)
{
    const GPtrArray *files = tree_files(self->places.tree);
    for (size_t named = 0;;) {
        if (named < code->len) {
            admit(self, file_at(self, code->pdata[named++]), BY_NAME, code);
        } else if (self->has_build_tool && self->swept < files->len) {
            const char *path = files->pdata[self->swept++];
            if (code_kind(path) == CODE_COMPILED && !strstr(path, "/CMakeFiles/"))
                admit(self, file_at(self, path), BY_SWEEP, code);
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
    scan_script(self, scripts->str, true, code);

    /* What a level names is only watched: it may never be measured. */
    g_autoptr(GPtrArray) unused = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < space->n_parameters; i++) {
        const Points *levels = space->parameters[i].levels;
        for (size_t j = 0; space->parameters[i].categorical && j < levels->count; j++)
            mentions_scan(VALUE_STR(levels->values[j]), false, follow, &(Scan){self, NULL, unused});
    }
    g_string_append(self->corpus, space->text);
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
                           .news = g_string_new(NULL),
                           .started = g_get_real_time()};
    g_mutex_init(&self->lock);
    g_autofree char *own = g_path_get_basename(space->file);
    g_ptr_array_add(self->ignored, g_build_filename(space->folder, own, NULL));

    g_autoptr(GPtrArray) code = g_ptr_array_new_with_free_func(g_free);
    scan_section(self, space, section, code);
    admit_closure(self, code);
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
    g_string_free(self->news, true);
    g_free(self);
}

char *dependencies_list(Dependencies *self)
{
    char *lines = g_strdup(self->news->str);
    g_string_truncate(self->news, 0);
    return lines;
}

/* ---- Learning from the steps ---- */

/* Python reads a module's cached bytecode in its place. */
static char *source_of(const char *path)
{
    const char *cache = g_strrstr(path, "/__pycache__/");
    if (!cache)
        return g_strdup(path);
    const char *name = strrchr(path, '/');
    return g_strdup_printf("%.*s%.*s.py", (int)(cache - path), path, (int)strcspn(name, "."), name);
}

static void note_access(void *data, const char *path, Access access)
{
    Dependencies *self = data;
    if (access == ACCESS_WRITE)
        self->next_check *= file_at(self, path)->role != ROLE_INPUT;
    if (!self->active) /* someone else's doing */
        return;
    if (access == ACCESS_LIST) {
        g_hash_table_add(self->listed_folders, g_strdup(path));
        return;
    }
    g_autofree char *source = access == ACCESS_READ ? source_of(path) : NULL;
    File *file = file_at(self, source ? source : path);
    if (access == ACCESS_WRITE && !file->written) {
        file->written = true;
        file->read_first = file->read;
        g_ptr_array_add(self->written, file);
    } else if (access == ACCESS_READ) {
        file->read = true;
        if (!file->opened && file->role == ROLE_UNKNOWN)
            g_ptr_array_add(self->opened, file);
        file->opened = true;
    }
}

static bool is_older(const char *path, int64_t time)
{
    struct stat about;
    return stat(path, &about) == 0 &&
           about.st_mtim.tv_sec * G_USEC_PER_SEC + about.st_mtim.tv_nsec / 1000 < time;
}

/* Where events were missed, each file may have been read, unless its date shows it written. */
static void take_events(Dependencies *self)
{
    if (tree_poll(self->places.tree, note_access, self) || !self->active || self->missed_events)
        return;
    self->missed_events = true;
    const GPtrArray *files = tree_files(self->places.tree);
    for (size_t i = 0; i < files->len; i++)
        note_access(self, files->pdata[i],
                    is_older(files->pdata[i], self->started) ? ACCESS_READ : ACCESS_WRITE);
}

/* Is a file that was written during a step the script's output, or did someone edit it? Outputs
 * show themselves in the first run, or else belong to a build tool. */
static void judge_writes(Dependencies *self)
{
    for (size_t i = 0; i < self->written->len; i++) {
        File *file = self->written->pdata[i];
        bool is_code = code_kind(file->path);
        bool is_output = file->role == ROLE_UNKNOWN ||
                         (!self->runs && !(is_code && file->read_first)) ||
                         (self->has_build_tool && !is_code);
        if (file->role == ROLE_UNKNOWN && is_code && file->read_first &&
            mentions_suggest(self->corpus, file->path, false) && !self->runs) {
            self->edited = file;
        } else if (file->role != ROLE_IGNORED && is_output) {
            file->role = ROLE_OUTPUT;
            report(self, file, FILE_WRITTEN);
        }
    }
    g_ptr_array_set_size(self->written, 0);
}

/* If every file of one kind in a folder was read through a wildcard, one more would be too. */
static void admit_wildcard(Dependencies *self, const File *file)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *pattern = g_strconcat(folder, "/*", path_extension(file->path), NULL);
    bool is_data = !code_kind(file->path) && !g_str_equal(folder, self->places.folder);
    if (!g_hash_table_contains(self->listed_folders, folder) ||
        (!is_data && (!*path_extension(pattern) ||
                      !memmem(self->corpus->str, self->corpus->len, strrchr(pattern, '*'),
                              strlen(strrchr(pattern, '*'))))))
        return;
    File *wildcard = file_at(self, pattern);
    if (wildcard->role != ROLE_UNKNOWN)
        return;
    wildcard->role = ROLE_IGNORED;
    glob_t matches = {0};
    bool all = glob(pattern, 0, NULL, &matches) == 0;
    for (size_t i = 0; all && i < matches.gl_pathc; i++)
        all = file_at(self, matches.gl_pathv[i])->role == ROLE_INPUT;
    globfree(&matches);
    g_autofree char *state = all ? file_state(pattern) : NULL;
    if (state)
        report(self, wildcard, state);
}

static bool is_suggested(const Dependencies *self, File *file)
{
    bool is_inside = path_is_within(file->path, self->places.folder);
    if (is_inside && file->readings >= FEWEST_READINGS && 2 * file->readings > self->runs)
        return true;
    if (file->corpus_seen == self->corpus->len)
        return false;
    file->corpus_seen = self->corpus->len;
    g_autofree char *folder = g_path_get_dirname(file->path);
    return mentions_suggest(self->corpus, file->path, !g_str_equal(folder, self->places.folder));
}

static void judge_reads(Dependencies *self)
{
    g_autoptr(GPtrArray) code = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *opened = self->opened;
    for (size_t i = 0; i < opened->len; i++)
        ((File *)opened->pdata[i])->readings++;
    /* They come in the order of their first reading, so each follows the one that names it. */
    for (size_t i = 0; i < opened->len; i++) {
        File *file = opened->pdata[i];
        file->opened = false;
        if (file->role == ROLE_UNKNOWN && is_suggested(self, file))
            admit(self, file, BY_READING, code);
    }
    admit_closure(self, code);
    for (size_t i = 0; i < self->inputs->len && g_hash_table_size(self->listed_folders) &&
                       (opened->len || !self->runs);
         i++)
        admit_wildcard(self, self->inputs->pdata[i]);
    g_ptr_array_set_size(opened, 0);
    g_hash_table_remove_all(self->listed_folders);
}

static bool has_changed(File *file)
{
    struct stat now = {0};
    stat(file->path, &now);
    if (file_is_untouched(&file->about, &now))
        return false;
    file->about = now;
    g_autofree char *state = file_state(file->path);
    return !g_str_equal(state, file->state);
}

/* Dates show edits from other hosts too. */
static void find_edits(Dependencies *self)
{
    int64_t start = g_get_monotonic_time();
    if (start < self->next_check)
        return;
    for (size_t i = 0; i < self->inputs->len && !self->edited; i++) {
        File *file = self->inputs->pdata[i];
        if (file->role != ROLE_INPUT || !has_changed(file))
            continue;
        take_events(self); /* another step may have just written it */
        judge_writes(self);
        if (file->role == ROLE_INPUT)
            self->edited = file;
    }
    self->next_check = start + CHECK_SHARE * (g_get_monotonic_time() - start);
}

void dependencies_enter(Dependencies *self)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    take_events(self);
    self->active++;
}

void dependencies_leave(Dependencies *self, bool was_run, Outcome *outcome)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    take_events(self);
    judge_writes(self);
    judge_reads(self);
    find_edits(self);
    self->active--;
    self->runs += was_run;
    if (self->edited) {
        outcome_fail(outcome, RUN_CRASHED, FILE_EDITED, self->edited->path);
        outcome->lost = true;
        if (self->edited->state) /* which contradicts its earlier line */
            report(self, self->edited, "edited");
    }
    if (was_run || outcome->status != RUN_OK) {
        g_string_append(outcome->files, self->news->str);
        g_string_truncate(self->news, 0);
    }
}
