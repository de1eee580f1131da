/* Performing one step of a command section for one point. */
#pragma once

#include "backends/command/section.h"
#include "measure/backend.h"
#include "measure/process.h"

/* A step with a point's values filled in. */
typedef struct {
    const CommandStep *step;
    char *script;
    char **files; /* the contents of the step's files; NULL-terminated */
} FilledStep;

/* If a value cannot be put into the script, OUTCOME becomes invalid. */
bool step_fill(FilledStep *filled, const CommandStep *step, const Value *variables,
               Outcome *outcome);
void filled_step_clear(FilledStep *filled);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FilledStep, filled_step_clear)

/* The same for two points exactly if the step would do the same. Free with g_free(). */
char *step_key(const FilledStep *filled);

/* Write the files and run the script, as PROCESS says in all else. If that fails, OUTCOME gets a
 * status from STATUSES or else FAILURE, and a note that begins with LABEL. */
bool step_perform(const FilledStep *filled, Process process, const char *label,
                  const RunStatus *statuses, RunStatus failure, Outcome *outcome);

/* Its first and last parts, for a script that is started in another way. CULPRIT is as in
 * strict_run(). */
bool step_prepare(const FilledStep *filled, const Process *process, const char *label,
                  GError **error);
bool step_judge(const FilledStep *filled, const Process *process, Ending ending,
                const char *culprit, const char *label, const RunStatus *statuses,
                RunStatus failure, Outcome *outcome);

/* ": " and the line of OUTPUT most likely to explain a failure, or "". Free with g_free(). */
char *output_telling_line(const char *output);

/* Mark OUTCOME as lost to the machine because of CAUSE, which is freed. Returns false. */
bool outcome_lose(Outcome *outcome, GError *cause);
