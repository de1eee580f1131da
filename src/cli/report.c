#include "cli/cli.h"

#include "report/report.h"

static char *output, *plot, *image;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "the folder for index.html and each plot's picture, data and script", "DIR"},
    {"plot", 0, 0, G_OPTION_ARG_FILENAME, &plot,
     "draw only this one; without --output, in the terminal", "NAME"},
    {"image", 0, 0, G_OPTION_ARG_FILENAME, &image, "the pictures' format (default: svg)",
     "svg|png"},
    {0},
};

static bool run(const Invocation *invocation, GError **error)
{
    int kind = cli_choice("--image", image, (const char *[]){"svg", "png", NULL}, error);
    if (kind < 0)
        return false;
    if (!output && !plot)
        return error_usage(error, "give --output=DIR for a page, or --plot=NAME for one plot");
    g_autoptr(Study) study = cli_read_study(invocation, invocation->arguments[0], error);
    return study &&
           report_write(study, &(ReportOptions){output, plot, (ImageKind)kind, invocation->seed},
                        error);
}

const Command command_report = {
    .name = "report",
    .arguments = "STUDY",
    .summary = "Write the answer and its plots as a web page.",
    .example = "gpudse report study.db --output=report",
    .options = options,
    .takes = TAKES_SEED | TAKES_REVISION,
    .run = run,
};
