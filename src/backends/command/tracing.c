/* Which files the steps read and write, and whether an input is edited meanwhile. */
#include "backends/command/inputs.h"

#include <glob.h>
#include <unistd.h>

enum {
    FEWEST_READINGS = 3, /* of a file that nothing names */
    CHECK_SHARE = 20     /* at most one part in so many of the time goes to looking for edits */
};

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
        self->next_check *= inputs_file(self, path)->role != ROLE_INPUT;
    if (!self->active) /* someone else's doing */
        return;
    if (access == ACCESS_LIST) {
        g_hash_table_add(self->listed_folders, g_strdup(path));
        return;
    }
    g_autofree char *source = access == ACCESS_READ ? source_of(path) : NULL;
    TrackedFile *file = inputs_file(self, source ? source : path);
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
        TrackedFile *file = self->written->pdata[i];
        bool is_code = code_kind(file->path) && !places_is_built(&self->places, file->path);
        bool is_output = file->role == ROLE_UNKNOWN ||
                         (!self->runs && !(is_code && file->read_first)) ||
                         (self->has_build_tool && !is_code);
        if (file->role == ROLE_UNKNOWN && is_code && file->read_first &&
            mentions_suggest(self->corpus, file->path, false) && !self->runs) {
            self->edited = file;
        } else if (file->role != ROLE_IGNORED && is_output) {
            file->role = ROLE_OUTPUT;
            inputs_report(self, file, FILE_WRITTEN);
        }
    }
    g_ptr_array_set_size(self->written, 0);
}

/* If every file of one kind in a folder was read through a wildcard, one more would be too. */
static void admit_wildcard(Dependencies *self, const TrackedFile *file)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *pattern = g_strconcat(folder, "/*", path_extension(file->path), NULL);
    bool is_data = !code_kind(file->path) && !g_str_equal(folder, self->places.folder);
    if (!g_hash_table_contains(self->listed_folders, folder) ||
        (!is_data && (!*path_extension(pattern) ||
                      !memmem(self->corpus->str, self->corpus->len, strrchr(pattern, '*'),
                              strlen(strrchr(pattern, '*'))))))
        return;
    TrackedFile *wildcard = inputs_file(self, pattern);
    if (wildcard->role != ROLE_UNKNOWN)
        return;
    wildcard->role = ROLE_IGNORED;
    glob_t matches = {0};
    bool all = glob(pattern, 0, NULL, &matches) == 0;
    for (size_t i = 0; all && i < matches.gl_pathc; i++)
        all = inputs_file(self, matches.gl_pathv[i])->role == ROLE_INPUT;
    globfree(&matches);
    g_autofree char *state = all ? file_state(pattern) : NULL;
    if (state)
        inputs_report(self, wildcard, state);
}

static bool is_suggested(const Dependencies *self, TrackedFile *file)
{
    bool is_inside = path_is_within(file->path, self->places.folder);
    if (is_inside && file->readings >= FEWEST_READINGS && 2 * file->readings > self->runs)
        return true;
    if (file->corpus_seen == self->corpus->len + self->programs->len)
        return false;
    file->corpus_seen = self->corpus->len + self->programs->len;
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *manifest = g_build_filename(folder, ".gpudse-report", NULL);
    bool by_folder = !g_str_equal(folder, self->places.folder) && access(manifest, F_OK) != 0;
    /* A program names the sources that it was compiled from, which an editor may open any time. */
    return mentions_suggest(self->corpus, file->path, by_folder) ||
           ((!self->runs || !code_kind(file->path)) &&
            mentions_suggest(self->programs, file->path, by_folder));
}

static void judge_reads(Dependencies *self)
{
    g_autoptr(GPtrArray) code = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *opened = self->opened;
    /* Whatever reads the space file too is copying or searching the whole folder. */
    for (size_t i = 0; i < opened->len && !self->space_file->opened; i++)
        ((TrackedFile *)opened->pdata[i])->readings++;
    self->space_file->opened = false;
    /* They come in the order of their first reading, so each follows the one that names it. */
    for (size_t i = 0; i < opened->len; i++) {
        TrackedFile *file = opened->pdata[i];
        file->opened = false;
        if (file->role == ROLE_UNKNOWN && is_suggested(self, file))
            inputs_admit(self, file, BY_READING, code);
    }
    inputs_admit_closure(self, code);
    for (size_t i = 0; i < self->inputs->len && g_hash_table_size(self->listed_folders) &&
                       (opened->len || !self->runs);
         i++)
        admit_wildcard(self, self->inputs->pdata[i]);
    g_ptr_array_set_size(opened, 0);
    g_hash_table_remove_all(self->listed_folders);
}

static bool has_changed(TrackedFile *file)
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
        TrackedFile *file = self->inputs->pdata[i];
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
            inputs_report(self, self->edited, "edited");
    }
    if (was_run || outcome->status != RUN_OK) {
        g_string_append(outcome->files, self->news->str);
        g_string_truncate(self->news, 0);
    }
}
