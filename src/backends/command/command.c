/* The command back end: any program or simulator, run by the shell in a folder of its own. */
#include "backends/command/builds.h"
#include "backends/command/provenance.h"
#include "backends/command/step.h"
#include "dataset/objective.h"
#include "measure/scratch.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define BUILDS_KEPT_BYTES (UINT64_C(1) << 30)

typedef struct {
    const Space *space;
    CommandSection *section;
    Watch *inputs;
    Builds *builds;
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
    builds_free(self->builds);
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
        error_usage(error, "--counters is for the cuda and smm back ends, not for commands");
        return NULL;
    }
    Commands *self = g_new(Commands, 1);
    *self = (Commands){
        .space = space,
        .section = command_section_read(space, true, error),
        .inputs = watch_new(),
        .builds = builds_new(BUILDS_KEPT_BYTES),
        .process = {.environment = make_environment(options->device), .echo = options->verbose}};
    const CommandSection *section = self->section;
    if (!section || !scratch_open(error) ||
        !provenance_find(space, section, options->device, self->process.environment, self->inputs,
                         info, error)) {
        command_close(self);
        return NULL;
    }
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

/* The commonest slip: a failure's message names a file as if the command ran beside the space. */
static void suggest_space_dir(const Commands *self, const char *folder, Outcome *outcome)
{
    g_auto(GStrv) words =
        g_strsplit_set(outcome->note->str + strcspn(outcome->note->str, ":"), " :'\"`", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *there = g_build_filename(self->space->folder, *word, NULL);
        g_autofree char *here = g_build_filename(folder, *word, NULL);
        if (g_file_test(there, G_FILE_TEST_IS_REGULAR) && !g_file_test(here, G_FILE_TEST_EXISTS)) {
            g_string_append_printf(outcome->note,
                                   " (commands run in a fresh folder: write {{space_dir}}/%s)",
                                   g_str_has_prefix(*word, "./") ? *word + 2 : *word);
            return;
        }
    }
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
    if (step_perform(step, process, "build", self->section->statuses, RUN_BUILD_FAILED,
                     build->outcome)) {
        build->folder = g_steal_pointer(&folder);
    } else {
        suggest_space_dir(self, folder, build->outcome);
        folder_remove(folder);
    }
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
    outcome_fail(outcome, build->outcome->status, "%s", build->outcome->note->str);
    outcome->lost = build->outcome->lost;
    builds_release(self->builds, build);
    return NULL;
}

static void command_release(void *state, void *built)
{
    builds_release(((Commands *)state)->builds, built);
}

/* One execution of a point's run. */
typedef struct {
    const Commands *commands;
    FilledStep run, verify;
    const Build *build;
    GPtrArray *readings; /* one for each metric */
    Outcome *outcome;
} Execution;

static void feed_readings(void *data, const char *bytes, size_t count)
{
    const Execution *execution = data;
    const GPtrArray *metrics = execution->commands->section->metrics;
    for (size_t i = 0; i < metrics->len; i++)
        if (!((const Metric *)metrics->pdata[i])->file)
            reading_feed(execution->readings->pdata[i], bytes, count);
}

/* A metric that the objective does not use may be missing. */
static bool read_metrics(const Execution *execution, const char *folder, double *values)
{
    const CommandSection *section = execution->commands->section;
    Outcome *outcome = execution->outcome;
    for (size_t i = 0; i < section->metrics->len; i++) {
        const Metric *metric = section->metrics->pdata[i];
        Reading *reading = execution->readings->pdata[i];
        g_autofree char *path = metric->file ? g_canonicalize_filename(metric->file, folder) : NULL;
        g_autoptr(GError) error = NULL;
        if ((!path || reading_feed_file(reading, path, &error)) &&
            reading_finish(reading, &values[i], &error) && values[i] < 0 && metric->in_objective &&
            !section->is_signed)
            error_fail(&error, "%s is negative; if that can be, set 'signed: true'",
                       VALUE_STR(values[i]));
        if (!error)
            continue;
        values[i] = NAN;
        outcome_fail(outcome, metric->in_objective ? RUN_NO_RESULT : RUN_OK, "%s: %s", metric->name,
                     error->message);
        if (metric->in_objective)
            return false;
    }
    return true;
}

static bool execute_in(Execution *execution, const char *folder, double *values)
{
    const CommandSection *section = execution->commands->section;
    Outcome *outcome = execution->outcome;
    GError *cause = NULL;
    if (execution->build && !folder_copy(execution->build->folder, folder, &cause))
        return outcome_lose(outcome, cause);
    Process process = execution->commands->process;
    process.folder = folder;
    process.tail = g_string_truncate(outcome->output, 0);
    process.on_output = feed_readings;
    process.data = execution;
    int64_t started = g_get_monotonic_time();
    if (!step_perform(&execution->run, process, "run", section->statuses, RUN_CRASHED, outcome))
        return false;
    if (!values)
        return true;
    values[0] = (double)(g_get_monotonic_time() - started) / G_TIME_SPAN_SECOND;
    process.on_output = NULL;
    return (!execution->verify.script ||
            step_perform(&execution->verify, process, "verify", section->statuses, RUN_WRONG_RESULT,
                         outcome)) &&
           read_metrics(execution, folder, values);
}

/* Fills VALUES with the metrics, unless that is NULL, as it is for a warm-up. */
static bool execute(Execution *execution, double *values)
{
    GError *cause = NULL;
    g_autofree char *folder = scratch_folder("run", &cause);
    if (!folder)
        return outcome_lose(execution->outcome, cause);
    const GPtrArray *metrics = execution->commands->section->metrics;
    g_autoptr(GPtrArray) readings = g_ptr_array_new_with_free_func((GDestroyNotify)reading_free);
    for (size_t i = 0; i < metrics->len; i++)
        g_ptr_array_add(readings, reading_new(&((const Metric *)metrics->pdata[i])->pattern));
    execution->readings = readings;
    bool ok = execute_in(execution, folder, values);
    if (!ok)
        suggest_space_dir(execution->commands, folder, execution->outcome);
    folder_remove(folder);
    return ok;
}

/* Of the numbers among the COUNT VALUES that lie STRIDE apart; NaN if there are none. */
static double median(const double *values, size_t stride, size_t count)
{
    g_autofree double *numbers = g_new(double, count);
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i * stride]))
            numbers[found++] = values[i * stride];
    return found ? gsl_stats_median(numbers, 1, found) : NAN;
}

/* A time of 0 says that the timer or the program is broken, and it would beat every real one. */
static void check_objective(const Commands *self, const Value *point, Outcome *outcome)
{
    g_autoptr(Objective) objective = objective_new(self->space, NULL, self->section->names, NULL);
    double value = objective_eval(objective, point, (const double *)outcome->metrics->data);
    if (isnan(value))
        outcome_fail(outcome, RUN_NO_RESULT, "the objective has no finite value");
    else if (value == 0 && !self->section->is_signed)
        outcome_fail(outcome, RUN_NO_RESULT,
                     "the objective is 0; if that can be, set 'signed: true'");
}

static void command_run(void *state, const Value *point, void *built, Outcome *outcome)
{
    const Commands *self = state;
    const CommandSection *section = self->section;
    g_autofree Value *variables = variables_of(self, point);
    Execution execution = {.commands = self, .build = built, .outcome = outcome};
    bool ok = step_fill(&execution.run, &section->run, variables, outcome) &&
              (!section->verify.script ||
               step_fill(&execution.verify, &section->verify, variables, outcome));
    size_t width = MAX(section->metrics->len, 1);
    g_autofree double *values = g_new(double, width * section->repeat);
    for (int i = -section->warmup; ok && i < section->repeat; i++)
        ok = execute(&execution, i < 0 ? NULL : values + i * width);
    for (size_t i = 0; ok && i < width; i++)
        outcome_add_metric(outcome, section->names[i], median(values + i, width, section->repeat));
    if (ok)
        check_objective(self, point, outcome);
    watch_check(self->inputs, outcome);
    filled_step_clear(&execution.run);
    filled_step_clear(&execution.verify);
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
};
