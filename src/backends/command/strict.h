/* Strict mode for any POSIX shell: "set -e", and a report of the failures that it overlooks, such
 * as those before a pipe. Unlike "pipefail", this changes no status that the script can see. */
#pragma once

#include "measure/process.h"

/* As process_run(), but the first step that failed gives the ending. *CULPRIT gets its text, or
 * NULL if the ending is the script's own. */
bool strict_run(const Process *process, Ending *ending, char **culprit, GError **error);

/* The same in two halves. The script writes to Process.report, and OUTPUT is its tail. */
char *strict_rewrite(const char *script);
char *strict_judge(const char *script, const char *report, const char *output, Ending *ending);
