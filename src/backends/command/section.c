#include "backends/command/section.h"

#include <glib/gstdio.h>

enum { MOST_PARALLEL = 4096, MOST_REPEATS = 10000, LARGEST_TEMPLATE = 1 << 24 };

#define SHORTEST_TIMEOUT 1e-3
#define LONGEST_TIMEOUT 1e8
#define USUAL_TIMEOUT 3600
#define USUAL_BUILD_TIMEOUT 300

static const char *const keys[] = {"run",       "build",           "verify",   "metrics",
                                   "templates", "build_templates", "inputs",   "version",
                                   "warmup",    "repeat",          "parallel", "deterministic",
                                   "timeout",   "build_timeout",   "signed",   "statuses",
                                   "serve",     "ignore",          NULL};

/* Put NODE's place in the space file before CAUSE, which is freed. */
static bool fail_at(const Node *node, const char *what, GError *cause, GError **error)
{
    node_fail(node, error, "%s: %s", what, cause->message);
    g_error_free(cause);
    return false;
}

static void template_file_free(void *data)
{
    TemplateFile *file = data;
    template_free(file->template);
    g_free(file->source);
    g_free(file->name);
    g_free(file);
}

static Template *load_template(const Space *space, const char *source, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(source, space->folder);
    g_autofree char *text = NULL;
    size_t length;
    GStatBuf about;
    if (g_stat(path, &about) == 0 && (!S_ISREG(about.st_mode) || about.st_size > LARGEST_TEMPLATE))
        error_fail(error, "a template is a file of at most %d MiB", LARGEST_TEMPLATE >> 20);
    else if (!g_file_get_contents(path, &text, &length, error))
        return NULL;
    else if (strlen(text) < length)
        error_fail(error, "it is not text");
    else
        return template_parse(text, TEMPLATE_FILE, space, error);
    return NULL;
}

static bool read_files(const Space *space, const char *key, bool load, CommandStep *step,
                       GError **error)
{
    const Node *node = node_get(space->settings, key);
    g_auto(GStrv) sources = NULL;
    if (!node_read_texts(space->settings, key, &sources, error))
        return false;
    if (node && !step->script)
        return node_fail(node, error, "'%s' needs a 'build' command", key);
    for (char **source = sources; source && *source; source++) {
        TemplateFile *file = g_new0(TemplateFile, 1);
        g_ptr_array_add(step->files, file);
        file->source = g_strdup(*source);
        file->name = g_path_get_basename(*source);
        if (g_str_has_suffix(file->name, ".in"))
            *strrchr(file->name, '.') = '\0';
        for (size_t i = 0; i + 1 < step->files->len; i++)
            if (g_str_equal(((TemplateFile *)step->files->pdata[i])->name, file->name))
                return node_fail(node, error, "two templates would become '%s'", file->name);
        GError *cause = NULL;
        if (load && !(file->template = load_template(space, *source, &cause)))
            return fail_at(node, *source, cause, error);
    }
    return true;
}

static bool read_script(const Space *space, const char *key, CommandStep *step, GError **error)
{
    step->files = g_ptr_array_new_with_free_func(template_file_free);
    const char *text = NULL;
    if (!node_read_text(space->settings, key, &text, error))
        return false;
    GError *cause = NULL;
    if (text && *text && !(step->script = template_parse(text, TEMPLATE_SCRIPT, space, &cause)))
        return fail_at(node_get(space->settings, key), key, cause, error);
    return true;
}

static bool read_steps(const Space *space, bool with_files, CommandSection *section, GError **error)
{
    const Node *map = space->settings;
    section->served = node_get(map, "serve") != NULL;
    if (section->served && node_get(map, "run"))
        return node_fail(node_get(map, "serve"), error,
                         "'serve' takes the place of 'run'; give one");
    if (!read_script(space, "build", &section->build, error) ||
        !read_script(space, section->served ? "serve" : "run", &section->run, error) ||
        !read_script(space, "verify", &section->verify, error))
        return false;
    if (!section->run.script)
        return node_fail(map, error,
                         "'command' needs 'run', the command that runs a point, or 'serve'");
    section->build.timeout = USUAL_BUILD_TIMEOUT;
    section->run.timeout = USUAL_TIMEOUT;
    bool ok = read_files(space, "build_templates", with_files, &section->build, error) &&
              read_files(space, "templates", with_files, &section->run, error) &&
              node_read_number(map, "build_timeout", SHORTEST_TIMEOUT, LONGEST_TIMEOUT,
                               &section->build.timeout, error) &&
              node_read_number(map, "timeout", SHORTEST_TIMEOUT, LONGEST_TIMEOUT,
                               &section->run.timeout, error);
    section->verify.timeout = section->run.timeout;
    return ok;
}

static void metric_free(void *data)
{
    regfree(&((Metric *)data)->pattern);
    g_free(data);
}

static bool read_metric(const Node *node, CommandSection *section, GError **error)
{
    g_autofree Metric *metric = g_new0(Metric, 1);
    metric->name = node->key;
    if (node->kind == NODE_SCALAR)
        metric->text = node->text;
    else if (node->kind == NODE_MAP &&
             (!node_check_keys(node, (const char *const[]){"pattern", "file", NULL}, error) ||
              !node_read_text(node, "pattern", &metric->text, error) ||
              !node_read_text(node, "file", &metric->file, error)))
        return false;
    if (!metric->text || !*metric->text)
        return node_fail(node, error, "the metric '%s' needs a pattern, in quotes", node->key);
    GError *cause = NULL;
    if (!reading_compile(&metric->pattern, metric->text, &cause))
        return fail_at(node, node->key, cause, error);
    g_ptr_array_add(section->metrics, g_steal_pointer(&metric));
    return true;
}

static bool check_objective(const Space *space, const Node *node, CommandSection *section,
                            GError **error)
{
    for (char **name = space->metrics; *name; name++) {
        if (g_strv_contains(section->names, *name))
            continue;
        if (!space->objective_stated)
            return node_fail(node, error, "say what to aim for, as in 'objective: {minimize: %s}'",
                             section->names[0]);
        g_autofree char *hint = suggestion(*name, section->names);
        return node_fail(node, error, "the objective needs a metric '%s'%s", *name, hint);
    }
    for (size_t i = 0; i < section->metrics->len; i++) {
        Metric *metric = section->metrics->pdata[i];
        metric->in_objective = g_strv_contains((const char *const *)space->metrics, metric->name);
    }
    return true;
}

static bool read_metrics(const Space *space, CommandSection *section, GError **error)
{
    const Node *map = node_get(space->settings, "metrics");
    if (map && (map->kind != NODE_MAP || !map->count))
        return node_fail(map, error, "'metrics' takes lines such as time: 'elapsed: ([^ ]+) s'");
    if (section->served)
        return !map || node_fail(map, error,
                                 "a served program names its metrics in its answer, "
                                 "so leave out 'metrics'");
    size_t count = map ? map->count : 1;
    section->names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Node *node = map ? map->items[i] : space->settings;
        const char *name = section->names[i] = map ? node->key : "time";
        if (space_find(space, name) >= 0 || g_ascii_strcasecmp(name, "status") == 0)
            return node_fail(node, error, "a metric cannot be called '%s': the name is taken",
                             name);
        if (map && !read_metric(node, section, error))
            return false;
    }
    return check_objective(space, map ? map : space->settings, section, error);
}

static bool read_statuses(const Node *map, CommandSection *section, GError **error)
{
    const char *usage = "'statuses' maps exit statuses from 1 to 255 to invalid, wrong_result or "
                        "no_result, as in {3: wrong_result}";
    if (map && map->kind != NODE_MAP)
        return node_fail(map, error, "%s", usage);
    for (size_t i = 0; map && i < map->count; i++) {
        const Node *node = map->items[i];
        int status = node->kind == NODE_SCALAR ? run_status_parse(node->text) : -1;
        guint64 code;
        if (!g_ascii_string_to_unsigned(node->key, 10, 1, EXIT_STATUSES - 1, &code, NULL) ||
            (status != RUN_INVALID && status != RUN_WRONG_RESULT && status != RUN_NO_RESULT))
            return node_fail(node, error, "%s", usage);
        section->statuses[code] = status;
    }
    return true;
}

static bool read_policy(const Node *map, CommandSection *section, GError **error)
{
    bool parallel = false;
    if (node_read_bool(map, "parallel", &parallel, NULL))
        section->parallel = !parallel;
    else if (!node_read_int(map, "parallel", 1, MOST_PARALLEL, &section->parallel, error))
        return false;
    section->repeat = 1;
    if (!node_read_int(map, "warmup", 0, MOST_REPEATS, &section->warmup, error) ||
        !node_read_int(map, "repeat", 1, MOST_REPEATS, &section->repeat, error) ||
        !node_read_bool(map, "deterministic", &section->deterministic, error) ||
        !node_read_bool(map, "signed", &section->is_signed, error))
        return false;
    if (section->deterministic && section->warmup + section->repeat > 1)
        return node_fail(node_get(map, "deterministic"), error,
                         "a deterministic command runs once: leave out 'warmup' and 'repeat'");
    return true;
}

CommandSection *command_section_read(const Space *space, bool with_files, GError **error)
{
    const Node *map = space->settings;
    g_autoptr(CommandSection) section = g_new0(CommandSection, 1);
    section->metrics = g_ptr_array_new_with_free_func(metric_free);
    bool ok = node_check_keys(map, keys, error) && read_steps(space, with_files, section, error) &&
              read_metrics(space, section, error) &&
              read_statuses(node_get(map, "statuses"), section, error) &&
              read_policy(map, section, error) &&
              node_read_texts(map, "inputs", &section->inputs, error) &&
              node_read_texts(map, "ignore", &section->ignore, error) &&
              node_read_text(map, "version", &section->version, error);
    return ok ? g_steal_pointer(&section) : NULL;
}

static void step_clear(CommandStep *step)
{
    template_free(step->script);
    g_clear_pointer(&step->files, g_ptr_array_unref);
}

void command_section_free(CommandSection *section)
{
    if (!section)
        return;
    step_clear(&section->build);
    step_clear(&section->run);
    step_clear(&section->verify);
    g_strfreev(section->inputs);
    g_strfreev(section->ignore);
    g_ptr_array_unref(section->metrics);
    g_free(section->names);
    g_free(section);
}
