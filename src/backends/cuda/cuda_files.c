/* The files behind a cuda: section, and its fingerprint. */
#include "config.h"

#include "backends/cuda/cuda_section.h"
#include "formats/file.h"
#include "measure/fingerprint.h"

#include <errno.h>
#include <sys/stat.h>

enum { MOST_INCLUDES = 10000 };

typedef struct {
    CudaSection *section;
    GPtrArray *folders; /* where includes are looked for, the toolkit's aside */
    GPtrArray *headers; /* their paths */
    GString *lines;     /* of the fingerprint */
    GString *words;     /* all the text that may name a derived value */
} Loader;

static void add_folder(Loader *loader, const char *folder)
{
    char *path = g_canonicalize_filename(folder, loader->section->space->folder);
    g_ptr_array_add(loader->folders, path);
    g_ptr_array_add(loader->section->compiler_options, g_strconcat("-I", path, NULL));
}

/* A worker may run in any folder, so paths have to start from the space's. */
static void add_options(Loader *loader)
{
    CudaSection *section = loader->section;
    g_autofree char *own = g_path_get_dirname(section->path);
    add_folder(loader, own);
    for (char **option = section->options; option && *option; option++) {
        if (g_str_equal(*option, "-I") && option[1])
            add_folder(loader, *++option);
        else if (g_str_has_prefix(*option, "-I"))
            add_folder(loader, *option + strlen("-I"));
        else if (g_str_has_prefix(*option, "--include-path="))
            add_folder(loader, *option + strlen("--include-path="));
        else
            g_ptr_array_add(section->compiler_options, g_strdup(*option));
    }
    const char *toolkit = g_getenv("CUDA_HOME") ? g_getenv("CUDA_HOME") : CUDA_HOME;
    g_ptr_array_add(section->compiler_options, g_strdup_printf("-I%s/include", toolkit));
    g_ptr_array_add(section->compiler_options, g_strdup_printf("-I%s/include/cccl", toolkit));
}

/* The user's file that NAME means in the file INCLUDER, or NULL. */
static char *find_header(const Loader *loader, const char *name, const char *includer)
{
    g_autofree char *beside = g_path_get_dirname(includer);
    for (guint i = 0; i <= loader->folders->len; i++) {
        g_autofree char *path =
            g_canonicalize_filename(name, i == 0 ? beside : loader->folders->pdata[i - 1]);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Takes PATH. */
static void add_header(Loader *loader, char *path)
{
    if (g_ptr_array_find_with_equal_func(loader->headers, path, g_str_equal, NULL)) {
        g_free(path);
        return;
    }
    g_ptr_array_add(loader->headers, path);
    watch_add(loader->section->watch, path);
}

/* Includes under #if count too: better one revision too many than one too few. */
static void add_includes(Loader *loader, const char *text, const char *path)
{
    g_autoptr(GRegex) include = g_regex_new("^[ \\t]*#[ \\t]*include[ \\t]*[\"<]([^\">\\n]+)",
                                            G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        char *found = find_header(loader, name, path);
        if (found)
            add_header(loader, found);
    }
}

static bool load_sources(Loader *loader, GError **error)
{
    CudaSection *section = loader->section;
    const Node *settings = section->space->settings;
    section->source = file_read_text(section->path, error);
    if (!section->source)
        return node_locate(node_get(settings, "source"), error);
    add_includes(loader, section->source, section->path);
    for (char **input = section->inputs; input && *input; input++)
        add_header(loader, g_canonicalize_filename(*input, section->space->folder));

    g_autoptr(GString) included = g_string_new(NULL);
    for (guint i = 0; i < loader->headers->len; i++) { /* the list grows meanwhile */
        const char *header = loader->headers->pdata[i];
        g_autofree char *text = NULL;
        if (i == MOST_INCLUDES)
            return node_fail(settings, error, "the source includes more than %d files",
                             MOST_INCLUDES);
        if (!g_file_get_contents(header, &text, NULL, error))
            return node_locate(settings, error);
        g_string_append(included, text);
        add_includes(loader, text, header);
    }
    fingerprint_text(loader->lines, "source", section->source);
    fingerprint_text(loader->lines, "included files", included->str);
    g_string_append_printf(loader->words, " %s %s", section->source, included->str);
    return true;
}

static bool load_contents(Loader *loader, const Argument *argument, Contents *contents,
                          GError **error)
{
    if (!contents->file)
        return true;
    const char *name = contents->file->text;
    g_autofree char *path = g_canonicalize_filename(name, loader->section->space->folder);
    struct stat about;
    if (stat(path, &about) != 0)
        return node_fail(contents->file, error, "cannot read %s: %s", path, g_strerror(errno));
    int item = argument->lanes * element_size(argument->type);
    if (!S_ISREG(about.st_mode) || about.st_size % item != 0)
        return node_fail(contents->file, error, "%s is not a raw array of %d-byte elements", name,
                         item);

    char *bytes;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, error))
        return node_locate(contents->file, error);
    contents->bytes = g_bytes_new_take(bytes, size);
    static const char numpy[] = "\x93NUMPY";
    if (size >= strlen(numpy) && memcmp(bytes, numpy, strlen(numpy)) == 0)
        return node_fail(contents->file, error,
                         "%s starts with NumPy's header; write the bare array with tofile()", name);
    return fingerprint_file(loader->lines, name, path, error);
}

static void add_words(GString *words, const Node *node)
{
    if (node->kind == NODE_SCALAR)
        g_string_append_printf(words, " %s", node->text);
    for (size_t i = 0; i < node->count; i++)
        add_words(words, node->items[i]);
}

/* Adding KEY keeps the runs so far, but changing it changes what their metric means. */
static void add_rate(GString *lines, const Space *space, const char *key, const char *label)
{
    const Node *node = node_get(space->settings, key);
    if (node)
        fingerprint_text(lines, label, node->text);
}

bool cuda_files_load(CudaSection *section, GError **error)
{
    const Space *space = section->space;
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GString) words = g_string_new(NULL);
    Loader loader = {section, folders, headers, lines, words};
    section->path =
        g_canonicalize_filename(node_get(space->settings, "source")->text, space->folder);
    section->compiler_options = g_ptr_array_new_with_free_func(g_free);
    section->watch = watch_new();
    add_options(&loader);
    if (!load_sources(&loader, error))
        return false;
    for (size_t i = 0; i < section->n_arguments; i++) {
        Argument *argument = &section->arguments[i];
        if (!load_contents(&loader, argument, &argument->fill, error) ||
            !load_contents(&loader, argument, &argument->expect, error))
            return false;
    }

    fingerprint_section(
        lines, space,
        (const char *const[]){"source", "inputs", "flops", "bytes", TIMING_KEYS, NULL});
    add_rate(lines, space, "flops", "metric gflops");
    add_rate(lines, space, "bytes", "metric bandwidth");
    add_words(words, space->settings);
    for (size_t i = space->n_parameters; i < space->n_variables; i++)
        if (g_str_has_prefix(space->names[i], "gpu_"))
            g_string_append_printf(words, " %s", space->names[i]);
    fingerprint_derived(lines, space, words->str);
    section->fingerprint = g_strdup(lines->str);
    return true;
}
