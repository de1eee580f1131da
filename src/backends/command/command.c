/* The command back end: any program or simulator, run by the shell in a folder of its own. */
#include "backends/command/builds.h"
#include "backends/command/dependencies.h"
#include "backends/command/metrics.h"
#include "backends/command/provenance.h"
#include "backends/command/repeats.h"
#include "backends/command/server.h"
#include "measure/scratch.h"
#include "study/validity.h"

#include <math.h>

#define BUILDS_KEPT_BYTES (UINT64_C(1) << 30)
#define SECONDS_WORTH_SAVING 0.2

typedef struct {
    const Space *space;
    CommandSection *section;
    Watch *inputs;
    Dependencies *dependencies;
    Builds *builds;
    Servers *servers;
    Leaders *leaders;
    Process process; /* what every step has in common */
} Commands;

static bool command_check(const Space *space, GError **error)
{
    g_autoptr(CommandSection) section = command_section_read(space, false, error);
    return section != NULL;
}

static void command_close(void *state)
{
    Commands *self = state;
    servers_free(self->servers);
    builds_free(self->builds);
    leaders_free(self->leaders);
    dependencies_free(self->dependencies);
    scratch_close();
    watch_free(self->inputs);
    command_section_free(self->section);
    g_strfreev(self->process.environment);
    g_free(self);
}

/* --devices counts among the GPUs that we were given, as it does for the GPU back ends. */
static char **make_environment(const char *device)
{
    char **environment = g_get_environ();
    if (!device)
        return environment;
    const char *given = g_getenv("CUDA_VISIBLE_DEVICES");
    g_auto(GStrv) visible = g_strsplit(given ? given : "", ",", -1);
    guint64 index;
    bool among = *visible && g_ascii_string_to_unsigned(device, 10, 0, g_strv_length(visible) - 1,
                                                        &index, NULL);
    environment = g_environ_setenv(environment, "GPUDSE_DEVICE", device, true);
    environment = g_environ_setenv(environment, "CUDA_DEVICE_ORDER", "PCI_BUS_ID", false);
    return g_environ_setenv(environment, "CUDA_VISIBLE_DEVICES", among ? visible[index] : device,
                            true);
}

static void *command_open(const Space *space, const BackendOptions *options, BackendInfo *info,
                          GError **error)
{
    if (options->counters) {
        error_usage(error, "--counters is for kernels that gpudse launches, not for commands");
        return NULL;
    }
    Commands *self = g_new(Commands, 1);
    *self = (Commands){
        .space = space,
        .section = command_section_read(space, true, error),
        .inputs = watch_new(),
        .builds = builds_new(BUILDS_KEPT_BYTES),
        .leaders = leaders_new(space),
        .process = {.environment = make_environment(options->device), .echo = options->verbose}};
    const CommandSection *section = self->section;
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func(g_free);
    if (!section || !scratch_open(error) ||
        !provenance_find(space, section, options->device, self->process.environment, self->inputs,
                         listed, info, error)) {
        command_close(self);
        return NULL;
    }
    g_ptr_array_add(listed, NULL);
    self->dependencies = dependencies_new(space, section, (const char *const *)listed->pdata);
    self->servers = servers_new(space, section, &self->process);
    info->files = dependencies_list(self->dependencies);
    info->parallel = section->parallel ? section->parallel : options->jobs;
    info->times_host = section->parallel == 1;
    info->deterministic = section->deterministic;
    info->no_build = !section->build.script;
    return self;
}

static Value *variables_of(const Commands *self, const Value *point)
{
    Value *variables = g_new(Value, self->space->n_variables);
    space_variables(self->space, point, variables);
    return variables;
}

/* The commonest slip: the script names a file as if it ran beside the space, and its OUTPUT
 * complains of that file. */
static void suggest_space_dir(const Commands *self, const char *script, const char *folder,
                              const GString *output, Outcome *outcome)
{
    if (!g_regex_match_simple("no such file|not found|can.?t (open|find)|cannot (open|find|stat)|"
                              "no module|not exist|no rule|no makefile",
                              output->str, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return;
    g_auto(GStrv) words = g_strsplit_set(script, " \t\n;&|<>()='\"`", -1);
    for (char **word = words; *word; word++) {
        const char *name = *word + (g_str_has_prefix(*word, "./") ? 2 : 0);
        bool is_make = g_str_equal(name, "make");
        g_autofree char *there =
            g_build_filename(self->space->folder, is_make ? "Makefile" : name, NULL);
        g_autofree char *here = g_build_filename(folder, is_make ? "Makefile" : name, NULL);
        if (*name != '/' && strstr(output->str, name) && g_file_test(there, G_FILE_TEST_EXISTS) &&
            !g_file_test(here, G_FILE_TEST_EXISTS)) {
            g_string_append_printf(outcome->note, " (commands run in a fresh folder: write %s%s)",
                                   is_make ? "make -C {{space_dir}}" : "{{space_dir}}/",
                                   is_make ? "" : name);
            return;
        }
    }
}

/* Give OUTCOME the status and the note of PART. */
static void pass_on(const Outcome *part, Outcome *outcome)
{
    outcome_fail(outcome, part->status, "%s", part->note->str);
    outcome->lost = part->lost;
    outcome->no_room = part->no_room;
}

static void make_build(const Commands *self, const FilledStep *step, Build *build)
{
    GError *cause = NULL;
    g_autofree char *folder = scratch_folder("build", &cause);
    if (!folder) {
        outcome_lose(build->outcome, cause);
        return;
    }
    Process process = self->process;
    process.folder = folder;
    process.tail = build->outcome->log;
    dependencies_enter(self->dependencies);
    if (step_perform(step, process, "build", self->section->statuses, RUN_BUILD_FAILED,
                     build->outcome)) {
        build->folder = g_steal_pointer(&folder);
    } else {
        suggest_space_dir(self, step->script, folder, process.tail, build->outcome);
        folder_remove(folder);
    }
    dependencies_leave(self->dependencies, false, build->outcome);
    watch_check(self->inputs, build->outcome);
}

static void *command_build(void *state, const Value *point, Outcome *outcome)
{
    Commands *self = state;
    g_autofree Value *variables = variables_of(self, point);
    g_auto(FilledStep) step = {0};
    if (!step_fill(&step, &self->section->build, variables, outcome))
        return NULL;
    g_autofree char *key = step_key(&step);
    bool is_new;
    Build *build = builds_acquire(self->builds, key, &is_new);
    if (is_new) {
        make_build(self, &step, build);
        builds_finish(self->builds, build);
    }
    g_string_assign(outcome->log, build->outcome->log->str);
    if (build->outcome->status == RUN_OK)
        return build;
    pass_on(build->outcome, outcome);
    g_string_assign(outcome->files, build->outcome->files->str);
    builds_release(self->builds, build);
    if (outcome->no_room)
        builds_clear(self->builds);
    return NULL;
}

static void command_release(void *state, void *built)
{
    builds_release(((Commands *)state)->builds, built);
}

/* What the executions of one point share. */
typedef struct {
    const Commands *commands;
    const Value *point, *variables;
    FilledStep run, verify;
    const char *built; /* the build's folder, or NULL */
} Execution;

/* Its output goes to OUTPUT. */
static bool verify(const Execution *execution, const char *folder, GString *output, Outcome *sample)
{
    const Commands *self = execution->commands;
    if (!execution->verify.script)
        return true;
    Process process = self->process;
    process.folder = folder;
    process.tail = g_string_new(NULL);
    bool ok = step_perform(&execution->verify, process, "verify", self->section->statuses,
                           RUN_WRONG_RESULT, sample);
    g_string_append(ok ? output : sample->output, process.tail->str);
    if (!ok)
        suggest_space_dir(self, execution->verify.script, folder, process.tail, sample);
    g_string_free(process.tail, true);
    return ok;
}

static void run_in(const Execution *execution, const char *folder, bool counts, Outcome *sample)
{
    const Commands *self = execution->commands;
    g_autoptr(Transcript) transcript = transcript_new(self->section);
    g_autoptr(GString) errors = g_string_new(NULL);
    Process process = self->process;
    process.folder = folder;
    process.tail = sample->output;
    process.errors = errors;
    process.on_output = transcript_feed;
    process.data = transcript;
    int64_t started = g_get_monotonic_time();
    bool ok =
        step_perform(&execution->run, process, "run", self->section->statuses, RUN_CRASHED, sample);
    double seconds = (double)(g_get_monotonic_time() - started) / G_TIME_SPAN_SECOND;
    if (!ok)
        suggest_space_dir(self, execution->run.script, folder, sample->output, sample);
    else if (counts && verify(execution, folder, errors, sample) &&
             transcript_read(transcript, folder, seconds, sample))
        transcript_keep(transcript, folder, seconds, errors, sample->output);
}

/* One execution, of which only failure matters unless it COUNTS. */
static void run_once(const Execution *execution, bool counts, Outcome *sample)
{
    GError *cause = NULL;
    g_autofree char *folder = scratch_folder("run", &cause);
    if (folder && (!execution->built || folder_copy(execution->built, folder, &cause)))
        run_in(execution, folder, counts, sample);
    else
        outcome_lose(sample, cause);
    if (folder)
        folder_remove(folder);
}

static void serve_once(const Execution *execution, bool counts, Outcome *sample)
{
    const Commands *self = execution->commands;
    Server *server = servers_measure(self->servers, &execution->run, execution->built,
                                     execution->variables, sample);
    if (!server)
        return;
    if (sample->status != RUN_OK)
        suggest_space_dir(self, execution->run.script, server_folder(server), sample->output,
                          sample);
    else if (counts)
        verify(execution, server_folder(server), sample->output, sample);
    servers_release(self->servers, server);
}

/* The objective, if OUTCOME is a valid result. A negative value, or an objective of 0, says that
 * the timer or the program is broken, and it would beat every real one. */
static double judge_metrics(const Commands *self, const Value *point, Outcome *outcome)
{
    const Space *space = self->space;
    const double *values = (const double *)outcome->metrics->data;
    bool is_signed = self->section->is_signed;
    g_autofree const char **names = g_new0(const char *, outcome->names->len + 1);
    for (size_t i = 0; i < outcome->names->len; i++) {
        names[i] = outcome->names->pdata[i];
        if (values[i] < 0 && !is_signed &&
            g_strv_contains((const char *const *)space->metrics, names[i])) {
            outcome_fail(outcome, RUN_NO_RESULT,
                         "%s: %s is negative; if that can be, set 'signed: true'", names[i],
                         VALUE_STR(values[i]));
            return NAN;
        }
    }
    g_autoptr(Validity) validity = validity_new(space, names);
    g_autofree char *fault = NULL;
    double objective = validity_check(validity, point, values, &fault);
    if (fault)
        outcome_fail(outcome, RUN_NO_RESULT, "%s", fault);
    else if (objective == 0 && !is_signed)
        outcome_fail(outcome, RUN_NO_RESULT,
                     "the objective is 0; if that can be, set 'signed: true'");
    return objective;
}

/* Once most of the executions are far behind the leader, so is their median, whatever the rest
 * would give. */
static void execute(const Execution *execution, Outcome *outcome)
{
    const Commands *self = execution->commands;
    const CommandSection *section = self->section;
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func((GDestroyNotify)outcome_free);
    int64_t started = g_get_monotonic_time();
    for (int i = -section->warmup, behind = 0; i < section->repeat; i++) {
        Outcome *sample = outcome_new();
        (section->served ? serve_once : run_once)(execution, i >= 0, sample);
        double objective = i >= 0 && sample->status == RUN_OK
                               ? judge_metrics(self, execution->point, sample)
                               : NAN;
        pass_on(sample, outcome);
        g_string_assign(outcome->output, sample->output->str);
        if (i < 0)
            outcome_free(sample);
        else
            g_ptr_array_add(samples, sample);
        if (outcome->status != RUN_OK)
            return;
        behind += leaders_outclass(self->leaders, execution->point, objective);
        if (2 * behind > section->repeat && i + 1 < section->repeat &&
            g_get_monotonic_time() - started > SECONDS_WORTH_SAVING * G_TIME_SPAN_SECOND) {
            g_string_printf(outcome->note, "far behind the best, so executed %d times of %d", i + 1,
                            section->repeat);
            break;
        }
    }
    repeats_summarise(samples, outcome);
    if (section->repeat > 1)
        leaders_add(self->leaders, execution->point,
                    judge_metrics(self, execution->point, outcome));
}

static void command_run(void *state, const Value *point, void *built, Outcome *outcome)
{
    const Commands *self = state;
    const CommandSection *section = self->section;
    g_autofree Value *variables = variables_of(self, point);
    Execution execution = {.commands = self,
                           .point = point,
                           .variables = variables,
                           .built = built ? ((const Build *)built)->folder : NULL};
    if (step_fill(&execution.run, &section->run, variables, outcome) &&
        (!section->verify.script ||
         step_fill(&execution.verify, &section->verify, variables, outcome))) {
        dependencies_enter(self->dependencies);
        execute(&execution, outcome);
        dependencies_leave(self->dependencies, true, outcome);
    }
    watch_check(self->inputs, outcome);
    if (outcome->no_room)
        builds_clear(self->builds);
    filled_step_clear(&execution.run);
    filled_step_clear(&execution.verify);
}

static bool command_reread(const Space *space, const char *name, char *const *outputs, size_t count,
                           double *values)
{
    g_autoptr(CommandSection) section = command_section_read(space, false, NULL);
    for (size_t i = 0; section && i < section->metrics->len; i++) {
        const Metric *metric = section->metrics->pdata[i];
        if (!g_str_equal(metric->name, name))
            continue;
        for (size_t run = 0; run < count; run++) {
            values[run] = metric_reread(metric, outputs[run] ? outputs[run] : "");
            if (values[run] < 0 && metric->in_objective && !section->is_signed)
                values[run] = NAN;
        }
        return true;
    }
    return false;
}

const Backend backend_command = {
    .name = "command",
    .check = command_check,
    .open = command_open,
    .build = command_build,
    .run = command_run,
    .release = command_release,
    .close = command_close,
    .echoes = true,
    .reread = command_reread,
};
