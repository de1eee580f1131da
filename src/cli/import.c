#include "cli/cli.h"

#include "study/import.h"

static bool run(const Invocation *invocation, GError **error)
{
    return study_import(invocation->arguments[0], invocation->arguments[1], &invocation->columns,
                        invocation->keep_runs ? &invocation->kept_revision : NULL, error);
}

const Command command_import = {
    .name = "import",
    .arguments = "STUDY FILE",
    .summary = "Store the rows of a CSV, JSON, Kernel Tuner or T4 file (- for input) as runs.",
    .example = "gpudse import study.db runs.csv --response=time",
    .takes = TAKES_COLUMNS | TAKES_KEEP_RUNS,
    .run = run,
};
