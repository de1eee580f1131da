#include "backends/command/provenance.h"

#include "measure/fingerprint.h"
#include "measure/process.h"

enum { QUERY_TIMEOUT = 60 };

#define IN_SPACE_DIR "\\{\\{ *space_dir *\\}\\}\"?/([\\w./+-]+)"
#define SOURCE_FILE "\\.(c|cc|cpp|cxx|cu|cuh|cl|h|hh|hpp|hip|f|f90|rs|s|sh|bash|py|jl|pl|awk)$"
#define COMPILER                                                                                   \
    "(?<![^\\s;&|(=])((?:/[\\w./+-]*/)?(?:\\w+-)*(?:cc|CC|c\\+\\+|gcc|g\\+\\+|gfortran|clang|"     \
    "clang\\+\\+|flang|nvcc|nvc|nvc\\+\\+|nvfortran|hipcc|icc|icpc|icx|icpx|ifort|ifx|ftn|mpicc|"  \
    "mpicxx|mpif90|rustc)(?:-[\\d.]+)?)(?!\\S)"
#define COMPILER_VARIABLE "(\\$(?:CC|CXX|FC|NVCC)\\b|\\$\\{(?:CC|CXX|FC|NVCC)(?::?-[\\w./+-]*)?\\})"
#define FLAGS_VARIABLE "\\$\\{?(\\w*FLAGS)\\b"
#define BUILD_TOOL "\\b(make|cmake|ninja)\\b"

/* A set of names, in order. */
static GTree *names_new(void)
{
    return g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, g_free, NULL);
}

/* Add to NAMES the first group of each match of PATTERN in TEXT. */
static void add_matches(GTree *names, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_tree_insert(names, g_match_info_fetch(match, 1), NULL);
}

/* What SCRIPT prints, or NULL if it fails. */
static char *ask(const char *script, const Space *space, char **environment, GError **error)
{
    g_autoptr(GString) answer = g_string_new(NULL);
    Process process = {script, space->folder, environment, QUERY_TIMEOUT, .tail = answer};
    Ending ending;
    if (!process_run(&process, &ending, error))
        return NULL;
    if (ending_is_success(ending))
        return g_strdup(g_strstrip(answer->str));
    error_fail(error, "'%s' failed: %s", script, g_strstrip(answer->str));
    return NULL;
}

/* The first line of ANSWER for people to read, and a hash of it all. */
static void add_version(GString *lines, const char *what, const char *answer)
{
    g_autofree char *label = g_strdup_printf("%s: %.*s", what, (int)strcspn(answer, "\n"), answer);
    fingerprint_text(lines, label, answer);
}

static void add_compilers(GString *lines, const Space *space, const char *scripts,
                          char **environment)
{
    g_autoptr(GTree) compilers = names_new();
    add_matches(compilers, COMPILER, scripts);
    add_matches(compilers, COMPILER_VARIABLE, scripts);
    if (g_regex_match_simple(BUILD_TOOL, scripts, G_REGEX_RAW, 0))
        g_tree_insert(compilers, g_strdup("${CC:-cc}"), NULL);
    for (GTreeNode *node = g_tree_node_first(compilers); node; node = g_tree_node_next(node)) {
        g_autofree char *script =
            g_strconcat("LC_ALL=C ", g_tree_node_key(node), " --version", NULL);
        g_autofree char *answer = ask(script, space, environment, NULL);
        if (answer)
            add_version(lines, "compiler", answer);
    }
}

/* Options that the scripts take from the environment, as in $CFLAGS. */
static void add_flags(GString *lines, const char *scripts)
{
    g_autoptr(GTree) names = names_new();
    add_matches(names, FLAGS_VARIABLE, scripts);
    for (GTreeNode *node = g_tree_node_first(names); node; node = g_tree_node_next(node)) {
        const char *value = g_getenv(g_tree_node_key(node));
        g_autofree char *what = g_strconcat("$", g_tree_node_key(node), NULL);
        fingerprint_text(lines, what, value ? value : "");
    }
}

/* Source files that the scripts read, and a ready-made program that they run, count as inputs even
 * if the space forgets to list them. */
static void add_named_files(GTree *inputs, const Space *space, const CommandSection *section,
                            const char *scripts)
{
    g_autoptr(GTree) named = names_new(), written = names_new(), program = names_new();
    add_matches(named, IN_SPACE_DIR, scripts);
    add_matches(written, "(?:>|-o) *\"?" IN_SPACE_DIR, scripts);
    if (!section->build.script)
        add_matches(program, "^\\s*\"?" IN_SPACE_DIR, template_text(section->run.script));
    for (GTreeNode *node = g_tree_node_first(named); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        g_autofree char *path = g_build_filename(space->folder, name, NULL);
        bool is_code = g_tree_lookup_node(program, name) ||
                       g_regex_match_simple(SOURCE_FILE, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
        if (is_code && !g_tree_lookup_node(written, name) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_tree_insert(inputs, g_strdup(name), NULL);
    }
}

static bool add_input(Watch *watch, GString *lines, const Space *space, const char *name,
                      GError **error)
{
    g_autofree char *path = g_canonicalize_filename(name, space->folder);
    watch_add(watch, path);
    return fingerprint_file(lines, name, path, error);
}

static bool add_software(Watch *watch, GPtrArray *listed, GString *lines, const Space *space,
                         const CommandSection *section, char **environment, GError **error)
{
    fingerprint_section(lines, space,
                        (const char *const[]){"metrics", "inputs", "version", "repeat", "parallel",
                                              "deterministic", "timeout", "build_timeout", "signed",
                                              "statuses", "ignore", NULL});
    g_autoptr(GString) scripts = g_string_new(NULL), used = g_string_new(NULL);
    g_autoptr(GTree) inputs = names_new();
    const CommandStep *steps[] = {&section->build, &section->run, &section->verify};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (!steps[i]->script)
            continue;
        g_string_append_printf(scripts, "%s\n", template_text(steps[i]->script));
        template_names(steps[i]->script, used);
        for (size_t j = 0; j < steps[i]->files->len; j++) {
            const TemplateFile *file = steps[i]->files->pdata[j];
            template_names(file->template, used);
            g_tree_insert(inputs, g_strdup(file->source), NULL);
        }
    }
    fingerprint_derived(lines, space, used->str);
    add_compilers(lines, space, scripts->str, environment);
    add_flags(lines, scripts->str);

    for (char **name = section->inputs; name && *name; name++)
        g_tree_insert(inputs, g_strdup(*name), NULL);
    add_named_files(inputs, space, section, scripts->str);
    for (char **name = section->ignore; name && *name; name++)
        g_tree_remove(inputs, *name);
    for (GTreeNode *node = g_tree_node_first(inputs); node; node = g_tree_node_next(node)) {
        g_ptr_array_add(listed, g_strdup(g_tree_node_key(node)));
        if (!add_input(watch, lines, space, g_tree_node_key(node), error))
            return false;
    }

    g_autofree char *version = NULL;
    if (section->version && (version = ask(section->version, space, environment, error)))
        add_version(lines, "version", version);
    return version || !section->version;
}

static void add_metrics(GString *lines, const CommandSection *section)
{
    if (!section->metrics->len && !section->served)
        g_string_append_printf(lines, "metric %s: the run's duration\n", section->names[0]);
    for (size_t i = 0; i < section->metrics->len; i++) {
        const Metric *metric = section->metrics->pdata[i];
        g_autofree char *what = g_strconcat("metric ", metric->name, NULL);
        g_autofree char *text = g_strconcat(metric->text, "\n", metric->file, NULL);
        fingerprint_text(lines, what, text);
    }
}

static char *processor_model(void)
{
    g_autofree char *text = NULL;
    g_autoptr(GTree) models = names_new();
    if (g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL))
        add_matches(models, "(?m)^(?:model name|cpu|CPU part)\\s*: *(.+)", text);
    GTreeNode *first = g_tree_node_first(models);
    return g_strdup(first ? g_tree_node_key(first) : "unknown processor");
}

/* A command may use the processor, or the GPU that CUDA would give it. The GPU is claimed only if
 * it was asked for by --devices. */
static void find_device(const Space *space, bool claim, char **environment, BackendInfo *info)
{
    enum { NAME, DRIVER, UUID, FIELDS };
    g_autofree char *program = g_find_program_in_path("nvidia-smi");
    g_autofree char *answer =
        !program ? NULL
                 : ask("gpu=${CUDA_VISIBLE_DEVICES-0}; nvidia-smi --id=\"${gpu%%,*}\" "
                       "--query-gpu=name,driver_version,uuid --format=csv,noheader 2>/dev/null",
                       space, environment, NULL);
    g_auto(GStrv) gpu = g_strsplit(answer ? answer : "", ", ", -1);
    g_autofree char *processor = processor_model();
    bool found = g_strv_length(gpu) == FIELDS;
    info->device = found ? g_strconcat(gpu[NAME], " with ", processor, NULL) : g_strdup(processor);
    info->driver = found ? g_strdup(gpu[DRIVER]) : NULL;
    info->device_id = found && claim ? g_strdup(gpu[UUID]) : NULL;
}

bool provenance_find(const Space *space, const CommandSection *section, const char *device,
                     char **environment, Watch *watch, GPtrArray *listed, BackendInfo *info,
                     GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    if (!add_software(watch, listed, lines, space, section, environment, error))
        return false;
    add_metrics(lines, section);
    info->fingerprint = g_strdup(lines->str);
    if (section->deterministic)
        info->device = g_strdup("any device");
    else
        find_device(space, device != NULL, environment, info);
    return true;
}
