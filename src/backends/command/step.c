#include "backends/command/step.h"

#include "backends/command/strict.h"

#include <signal.h>
#include <stdio.h>
#include <sys/statvfs.h>

enum { LONGEST_QUOTE = 160, LEAST_FREE_BYTES = 1 << 16 };

#define PREEMPTION_GRACE (G_TIME_SPAN_SECOND / 4)

bool step_fill(FilledStep *filled, const CommandStep *step, const Value *variables,
               Outcome *outcome)
{
    g_autoptr(GError) error = NULL;
    *filled = (FilledStep){step, template_fill(step->script, variables, &error),
                           g_new0(char *, step->files->len + 1)};
    for (size_t i = 0; i < step->files->len; i++) {
        const TemplateFile *file = step->files->pdata[i];
        filled->files[i] = template_fill(file->template, variables, NULL);
    }
    if (error)
        outcome_fail(outcome, RUN_INVALID, "%s", error->message);
    return !error;
}

void filled_step_clear(FilledStep *filled)
{
    g_free(filled->script);
    g_strfreev(filled->files);
}

char *step_key(const FilledStep *filled)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)filled->script, (gssize)strlen(filled->script) + 1);
    for (char **file = filled->files; *file; file++)
        g_checksum_update(sum, (const guchar *)*file, (gssize)strlen(*file) + 1);
    return g_strdup(g_checksum_get_string(sum));
}

bool outcome_lose(Outcome *outcome, GError *cause)
{
    outcome_fail(outcome, RUN_CRASHED, "%s", cause->message);
    outcome->lost = true;
    g_error_free(cause);
    return false;
}

bool step_prepare(const FilledStep *filled, const Process *process, const char *label,
                  GError **error)
{
    for (size_t i = 0; filled->files[i]; i++) {
        const TemplateFile *file = filled->step->files->pdata[i];
        g_autofree char *path = g_build_filename(process->folder, file->name, NULL);
        if (process->echo)
            fprintf(stderr, "--- %s\n%s", file->name, filled->files[i]);
        remove(path); /* it may be a link to a build's file */
        if (!g_file_set_contents_full(path, filled->files[i], -1, G_FILE_SET_CONTENTS_NONE, 0666,
                                      error))
            return false;
    }
    if (process->echo)
        fprintf(stderr, "--- %s\n$ %s%s", label, filled->script,
                g_str_has_suffix(filled->script, "\n") ? "" : "\n");
    return true;
}

/* The first error, or else the last line. */
char *output_telling_line(const char *output)
{
    g_auto(GStrv) lines = g_strsplit_set(output, "\r\n", -1);
    const char *chosen = "";
    for (char **line = lines; *line && !strstr(chosen, "error"); line++)
        if (*g_strstrip(*line))
            chosen = *line;
    return g_strdup_printf("%s%.*s", *chosen ? ": " : "", LONGEST_QUOTE, chosen);
}

/* A scheduler that ends a job signals its processes one by one, perhaps the script first. Waiting
 * a moment lets the worker's own signal arrive, and then no result is sent. */
static void allow_for_preemption(Ending ending)
{
    int signal = ending.signal ? ending.signal : ending.status - SIGNAL_BASE;
    if (signal == SIGTERM || signal == SIGKILL || signal == SIGHUP || signal == SIGINT)
        g_usleep(PREEMPTION_GRACE);
}

/* The disk shows it if the program does not say it, or says it in another language. */
static bool ran_out_of_room(const Process *process)
{
    struct statvfs disk;
    const char *output = process->tail->str;
    return strcasestr(output, "No space left on device") || strcasestr(output, "quota exceeded") ||
           strstr(output, "ENOSPC") ||
           (statvfs(process->folder, &disk) == 0 && disk.f_blocks &&
            (disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES || (disk.f_files && !disk.f_favail)));
}

bool step_judge(const FilledStep *filled, const Process *process, Ending ending,
                const char *culprit, const char *label, const RunStatus *statuses,
                RunStatus failure, Outcome *outcome)
{
    if (ending_is_success(ending))
        return true;
    if (ending.timed_out) {
        outcome_fail(outcome, failure == RUN_BUILD_FAILED ? failure : RUN_TIMEOUT,
                     "%s passed its limit of %g s", label, filled->step->timeout);
        return false;
    }
    allow_for_preemption(ending);
    g_autofree char *how = ending_describe(ending), *why = output_telling_line(process->tail->str);
    g_autofree char *where = culprit ? g_strdup_printf(" from `%s`", culprit) : g_strdup("");
    RunStatus named = statuses[ending.status];
    outcome_fail(outcome, named == RUN_OK ? failure : named, "%s: %s%s%s", label, how, where, why);
    outcome->no_room = ran_out_of_room(process);
    return false;
}

bool step_perform(const FilledStep *filled, Process process, const char *label,
                  const RunStatus *statuses, RunStatus failure, Outcome *outcome)
{
    process.script = filled->script;
    process.timeout = filled->step->timeout;
    GError *cause = NULL;
    Ending ending;
    g_autofree char *culprit = NULL;
    if (!step_prepare(filled, &process, label, &cause) ||
        !strict_run(&process, &ending, &culprit, &cause))
        return outcome_lose(outcome, cause);
    return step_judge(filled, &process, ending, culprit, label, statuses, failure, outcome);
}
