#include "backends/command/step.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

enum { LONGEST_QUOTE = 160, SIGNAL_BASE = 128 };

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

static bool write_files(const FilledStep *filled, const Process *process, GError **error)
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
    return true;
}

/* The line of TEXT most likely to explain a failure: the first error, or else the last line. */
static char *telling_line(const char *text)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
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

bool step_perform(const FilledStep *filled, Process process, const char *label,
                  const RunStatus *statuses, RunStatus failure, Outcome *outcome)
{
    process.script = filled->script;
    process.timeout = filled->step->timeout;
    GError *cause = NULL;
    if (!write_files(filled, &process, &cause))
        return outcome_lose(outcome, cause);
    if (process.echo)
        fprintf(stderr, "--- %s\n$ %s%s", label, process.script,
                g_str_has_suffix(process.script, "\n") ? "" : "\n");
    Ending ending;
    if (!process_run(&process, &ending, &cause))
        return outcome_lose(outcome, cause);
    if (ending_is_success(ending))
        return true;

    if (ending.timed_out) {
        outcome_fail(outcome, failure == RUN_BUILD_FAILED ? failure : RUN_TIMEOUT,
                     "%s passed its limit of %g s", label, process.timeout);
        return false;
    }
    allow_for_preemption(ending);
    g_autofree char *how = ending_describe(ending), *why = telling_line(process.tail->str);
    RunStatus named = statuses[ending.status];
    outcome_fail(outcome, named == RUN_OK ? failure : named, "%s: %s%s", label, how, why);
    /* A full disk is no fault of the point's, and a new worker starts without the kept builds. */
    outcome->lost = strstr(why, g_strerror(ENOSPC)) || strstr(why, g_strerror(EDQUOT));
    return false;
}
