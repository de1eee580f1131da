/* The files behind a kernel section, and its fingerprint. */
#include "backends/kernel/section.h"
#include "formats/file.h"
#include "measure/fingerprint.h"

#include <errno.h>
#include <sys/stat.h>

enum { MOST_INCLUDES = 10000 };

typedef struct {
    KernelSection *section;
    GPtrArray *headers; /* their paths */
    GString *lines;     /* of the fingerprint */
    GString *words;     /* all the text that may name a derived value */
} Loader;

static void add_folder(KernelSection *section, const char *folder)
{
    g_ptr_array_add(section->folders, g_canonicalize_filename(folder, section->space->folder));
}

/* A worker may run in any folder, so paths have to start from the space's. */
static void add_options(KernelSection *section)
{
    g_autofree char *own = g_path_get_dirname(section->path);
    add_folder(section, own);
    for (char **option = section->options; option && *option; option++) {
        if (g_str_equal(*option, "-I") && option[1])
            add_folder(section, *++option);
        else if (g_str_has_prefix(*option, "-I"))
            add_folder(section, *option + strlen("-I"));
        else if (g_str_has_prefix(*option, "--include-path="))
            add_folder(section, *option + strlen("--include-path="));
        else if (**option)
            g_ptr_array_add(section->compiler_options, g_strdup(*option));
    }
}

/* The user's file that NAME means in the file INCLUDER, or NULL. */
static char *find_header(const Loader *loader, const char *name, const char *includer)
{
    g_autofree char *beside = g_path_get_dirname(includer);
    for (guint i = 0; i <= loader->section->folders->len; i++) {
        g_autofree char *path =
            g_canonicalize_filename(name, i == 0 ? beside : loader->section->folders->pdata[i - 1]);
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

typedef struct {
    Loader *loader;
    const char *path;
} Includer;

static gboolean resolve_include(const GMatchInfo *match, GString *text, void *data)
{
    const Includer *includer = data;
    g_autofree char *whole = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
    char *found = find_header(includer->loader, name, includer->path);
    if (found && !strpbrk(found, "\"\n"))
        g_string_append_printf(text, "#include \"%s\"", found);
    else
        g_string_append(text, whole);
    if (found)
        add_header(includer->loader, found);
    return false;
}

/* Note the user's files that TEXT includes, and return it with their full paths: OpenCL compilers
 * look in the working folder first, and might find others. Includes under #if count too: better
 * one revision too many than one too few. */
static char *add_includes(Loader *loader, const char *text, const char *path)
{
    g_autoptr(GRegex) include = g_regex_new("^[ \\t]*#[ \\t]*include[ \\t]*[\"<]([^\">\\n]+)[\">]",
                                            G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_eval(include, text, -1, 0, 0, resolve_include, &(Includer){loader, path},
                                NULL);
}

static bool load_sources(Loader *loader, GError **error)
{
    KernelSection *section = loader->section;
    const Node *settings = section->space->settings;
    g_autofree char *source = file_read_text(section->path, error);
    if (!source)
        return node_locate(node_get(settings, "source"), error);
    section->source = add_includes(loader, source, section->path);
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
        g_free(add_includes(loader, text, header));
    }
    fingerprint_text(loader->lines, "source", source);
    fingerprint_text(loader->lines, "included files", included->str);
    g_string_append_printf(loader->words, " %s %s", source, included->str);
    section->headers_hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, included->str, -1);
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

bool kernel_section_load(KernelSection *section, GError **error)
{
    const Space *space = section->space;
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GString) words = g_string_new(NULL);
    Loader loader = {section, headers, lines, words};
    section->path =
        g_canonicalize_filename(node_get(space->settings, "source")->text, space->folder);
    section->folders = g_ptr_array_new_with_free_func(g_free);
    section->compiler_options = g_ptr_array_new_with_free_func(g_free);
    section->watch = watch_new();
    add_options(section);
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
