/* A command's options and arguments, and its --help. */
#include "cli/cli.h"

#include "measure/collect.h"

#include <unistd.h>

enum { MOST_WORKERS = 4096 };

/* The shared options as they were typed. */
static struct {
    gboolean help;
    char *format, *seed, *jobs, *workers, *revision, *keep_runs;
    Invocation invocation;
} given;

static gboolean take_counters(const char *name G_GNUC_UNUSED, const char *list,
                              void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_free(given.invocation.measure.counters);
    given.invocation.measure.counters = g_strdup(list ? list : "");
    return true;
}

static gboolean take_keep_runs(const char *name G_GNUC_UNUSED, const char *revision,
                               void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_free(given.keep_runs);
    given.keep_runs = revision && *revision ? g_strdup(revision) : NULL;
    given.invocation.keep_runs = true;
    return true;
}

static gboolean take_maximize(const char *name G_GNUC_UNUSED, const char *list,
                              void *data G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_free(given.invocation.columns.maximized);
    given.invocation.columns.maximized = list && *list ? g_strdup(list) : NULL;
    given.invocation.columns.maximize = true;
    return true;
}

#define OPTIONAL_TEXT G_OPTION_FLAG_OPTIONAL_ARG | G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK
#define COLUMNS given.invocation.columns
#define MEASURE given.invocation.measure

static const struct {
    unsigned set;
    GOptionEntry entry;
} shared[] = {
    {TAKES_COLUMNS,
     {"response", 0, 0, G_OPTION_ARG_FILENAME, &COLUMNS.response,
      "a table's response column, or several (default: the last)", "LIST"}},
    {TAKES_COLUMNS,
     {"maximize", 0, OPTIONAL_TEXT, take_maximize, "a larger response is better; or these are",
      "LIST"}},
    {TAKES_COLUMNS,
     {"minimize", 0, 0, G_OPTION_ARG_NONE, &COLUMNS.minimize, "a smaller response is better",
      NULL}},
    {TAKES_COLUMNS,
     {"subject-to", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &COLUMNS.limits,
      "a limit on a table's metrics, such as 'error < 1e-3'", "EXPR"}},
    {TAKES_COLUMNS,
     {"parameters", 0, 0, G_OPTION_ARG_FILENAME, &COLUMNS.parameters,
      "a table's parameter columns (default: left of the response)", "LIST"}},
    {TAKES_COLUMNS,
     {"problem", 0, 0, G_OPTION_ARG_FILENAME, &COLUMNS.problem,
      "those of them that are given rather than chosen", "LIST"}},
    {TAKES_MEASURE,
     {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &given.jobs,
      "builds to run at once (default: all cores)", "N"}},
    {TAKES_MEASURE,
     {"devices", 0, 0, G_OPTION_ARG_FILENAME, &MEASURE.devices, "GPUs to measure on, a worker each",
      "LIST"}},
    {TAKES_MEASURE,
     {"launcher", 0, 0, G_OPTION_ARG_FILENAME, &MEASURE.launcher,
      "start each worker through this, such as srun", "COMMAND"}},
    {TAKES_MEASURE,
     {"submit", 0, 0, G_OPTION_ARG_FILENAME, &MEASURE.submit,
      "hand the points to this, such as sbatch, as a job array", "COMMAND"}},
    {TAKES_MEASURE,
     {"workers", 0, 0, G_OPTION_ARG_FILENAME, &given.workers,
      "workers to start (default: one per device)", "N"}},
    {TAKES_MEASURE,
     {"counters", 0, OPTIONAL_TEXT, take_counters, "also store hardware counters", "LIST"}},
    {TAKES_MEASURE,
     {"retry", 0, 0, G_OPTION_ARG_NONE, &MEASURE.retry, "measure failed points again", NULL}},
    {TAKES_MEASURE | TAKES_KEEP_RUNS,
     {"keep-runs", 0, OPTIONAL_TEXT, take_keep_runs,
      "what changed affects no result: go on with this revision", "REVISION"}},
    {TAKES_REVISION,
     {"revision", 0, 0, G_OPTION_ARG_FILENAME, &given.revision,
      "use this revision's runs (default: the current one's)", "N"}},
    {TAKES_SEED,
     {"seed", 0, 0, G_OPTION_ARG_FILENAME, &given.seed, "fixes every random choice (default: 0)",
      "S"}},
    {TAKES_FORMAT,
     {"format", 0, 0, G_OPTION_ARG_FILENAME, &given.format,
      "default: table on a terminal, otherwise csv", "table|csv|json"}},
    {0, {"help", 'h', 0, G_OPTION_ARG_NONE, &given.help, "show this help and exit", NULL}},
};

/* The command's own options and the shared ones that it takes, closed by an empty entry. */
static GArray *collect_entries(const Command *command)
{
    GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (const GOptionEntry *entry = command->options; entry && entry->long_name; entry++)
        g_array_append_vals(entries, entry, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (!shared[i].set || (command->takes & shared[i].set))
            g_array_append_vals(entries, &shared[i].entry, 1);
    return entries;
}

static void print_help(const Command *command, const GOptionEntry *entries)
{
    enum { INDENT = 26 };
    printf("Usage: gpudse %s [OPTION]...%s%s\n%s\n\n", command->name,
           *command->arguments ? " " : "", command->arguments,
           command->summary ? command->summary : "For gpudse's own use.");
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (entry->flags & G_OPTION_FLAG_HIDDEN)
            continue;
        int width = entry->short_name ? printf("  -%c, ", entry->short_name) : printf("      ");
        width += printf("--%s", entry->long_name);
        if (entry->arg_description)
            width += printf(entry->flags & G_OPTION_FLAG_OPTIONAL_ARG ? "[=%s]" : "=%s",
                            entry->arg_description);
        if (entry->arg_data == &given.format && command->own_format)
            width += printf("|%s", command->own_format);
        bool fits = width + 2 <= INDENT;
        printf("%s%*s%s\n", fits ? "" : "\n", fits ? INDENT - width : INDENT, "",
               entry->description);
    }
    if (command->example)
        printf("\nExample: %s\nExit status: 0 done, 1 failed, 2 bad usage. See gpudse-%s(1).\n",
               command->example, command->name);
}

/* GLib takes "-j 2", but not "-j2". */
static bool spell_out(char **word, const GOptionEntry *entries)
{
    const char *text = *word;
    for (const GOptionEntry *entry = entries; text[0] == '-' && entry->long_name; entry++)
        if (entry->short_name && entry->short_name == text[1] && text[2] &&
            entry->arg != G_OPTION_ARG_NONE) {
            *word = g_strdup_printf("--%s=%s", entry->long_name, text + 2 + (text[2] == '='));
            g_free((char *)text);
            break;
        }
    return true;
}

/* Refuse an unknown long option with a suggestion. Give "--name" its "=" where the value is
 * optional, or GLib would take the next argument for the value. */
static bool prepare_word(char **word, const GOptionEntry *entries, GError **error)
{
    if (!g_str_has_prefix(*word, "--"))
        return spell_out(word, entries);
    g_autofree char *name = g_strndup(*word, strcspn(*word, "="));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (!g_str_equal(name + 2, entry->long_name)) {
            g_ptr_array_add(names, g_strconcat("--", entry->long_name, NULL));
            continue;
        }
        bool has_value = strchr(*word, '=') != NULL;
        if (entry->arg == G_OPTION_ARG_NONE && has_value)
            return error_usage(error, "%s takes no value", name);
        if ((entry->flags & G_OPTION_FLAG_OPTIONAL_ARG) && !has_value) {
            g_free(*word);
            *word = g_strconcat(name, "=", NULL);
        }
        return true;
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = suggestion(name, (const char *const *)names->pdata);
    return error_usage(error, "unknown option '%s'%s", name, hint);
}

static bool parse_options(char ***words, const GOptionEntry *entries, GError **error)
{
    for (char **word = *words + 1; *word && !g_str_equal(*word, "--"); word++)
        if (!prepare_word(word, entries, error))
            return false;
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) cause = NULL;
    return g_option_context_parse_strv(context, words, &cause) ||
           error_usage(error, "%s", cause->message);
}

/* The usage line says how many arguments there are; those in brackets are optional. */
static bool check_arguments(const Command *command, char **arguments, GError **error)
{
    g_auto(GStrv) wanted = g_strsplit(command->arguments, " ", -1);
    size_t count = g_strv_length(arguments), most = g_strv_length(wanted);
    if (count > most)
        return error_usage(error, "unexpected argument '%s'; usage: gpudse %s [OPTION]... %s",
                           arguments[most], command->name, command->arguments);
    if (count < most && wanted[count][0] != '[')
        return error_usage(error, "%s is missing; usage: gpudse %s [OPTION]... %s", wanted[count],
                           command->name, command->arguments);
    return true;
}

static bool read_shared(const Command *command, Invocation *invocation, GError **error)
{
    const char *const formats[] = {"table", "csv", "json", command->own_format, NULL};
    const char *usual = formats[isatty(STDOUT_FILENO) ? FORMAT_TABLE : FORMAT_CSV];
    int format = cli_choice("--format", given.format ? given.format : usual, formats, error);
    size_t seed = 0, jobs = 0, workers = 0, revision = 0, kept = 0;
    if (format < 0 || !cli_count("--seed", given.seed, 0, SIZE_MAX, &seed, error) ||
        !cli_count("--jobs", given.jobs, 1, MOST_WORKERS, &jobs, error) ||
        !cli_count("--revision", given.revision, 1, INT_MAX, &revision, error) ||
        !cli_count("--keep-runs", given.keep_runs, 1, INT_MAX, &kept, error) ||
        !cli_count("--workers", given.workers, 1, MOST_WORKERS, &workers, error))
        return false;
    invocation->own_format = format > FORMAT_JSON;
    invocation->format = invocation->own_format ? FORMAT_CSV : (Format)format;
    invocation->seed = invocation->measure.seed = seed;
    invocation->revision = (int)revision;
    invocation->kept_revision = (int)kept;
    invocation->measure.jobs = (int)jobs;
    invocation->measure.workers = (int)workers;
    return true;
}

bool cli_run(const Command *command, char **words, GError **error)
{
    g_autofree char *name = g_strconcat("gpudse ", command->name, NULL);
    g_set_prgname(name);
    g_autoptr(GArray) array = collect_entries(command);
    const GOptionEntry *entries = (const GOptionEntry *)array->data;
    g_auto(GStrv) rest = g_strdupv(words);
    if (!parse_options(&rest, entries, error))
        return false;
    if (given.help) {
        print_help(command, entries);
        return true;
    }

    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (char **word = rest + 1; *word; word++)
        if (!g_str_equal(*word, "--"))
            g_ptr_array_add(arguments, *word);
    g_ptr_array_add(arguments, NULL);
    given.invocation.arguments = (char **)arguments->pdata;
    if (!check_arguments(command, given.invocation.arguments, error) ||
        !read_shared(command, &given.invocation, error))
        return false;
    for (char **argument = given.invocation.arguments; *argument; argument++)
        collect_study(*argument);
    return command->run(&given.invocation, error);
}

void cli_study_options(const Invocation *invocation, Study *study)
{
    if (invocation->keep_runs)
        study_keep_runs(study, invocation->kept_revision);
}

Study *cli_read_study(const Invocation *invocation, const char *path, GError **error)
{
    g_autoptr(Study) study = study_open(path, STUDY_READ, error);
    return study && study_select_revision(study, invocation->revision, error)
               ? g_steal_pointer(&study)
               : NULL;
}

bool cli_count(const char *option, const char *text, size_t min, size_t max, size_t *out,
               GError **error)
{
    guint64 count;
    if (!text)
        return true;
    if (!g_ascii_string_to_unsigned(text, 10, min, max, &count, NULL))
        return error_usage(error, "%s takes a whole number from %zu to %zu, not '%s'", option, min,
                           max, text);
    *out = count;
    return true;
}

int cli_choice(const char *option, const char *text, const char *const *choices, GError **error)
{
    if (!text)
        return 0;
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(text, choices[i]) == 0)
            return i;
    g_autofree char *hint = suggestion(text, choices);
    error_usage(error, "%s cannot be '%s'%s", option, text, hint);
    return -1;
}

Printer *cli_point_printer(const Invocation *invocation, const Space *space)
{
    Printer *printer = printer_new(stdout, invocation->format);
    for (size_t i = 0; i < space->n_parameters; i++)
        printer_level_column(printer, space->names[i], space->parameters[i].levels->values,
                             space->parameters[i].levels->count);
    return printer;
}
