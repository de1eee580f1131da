#include "measure/worker.h"

#include "cli/cli.h"
#include "measure/task.h"

static char *array, *task;

static bool run(const Invocation *invocation G_GNUC_UNUSED, GError **error)
{
    size_t number = 0;
    if (!array)
        return worker_serve(error);
    return cli_count("--task", task, 0, INT_MAX, &number, error) && task_run(array, number, error);
}

const Command command_worker = {
    .name = "worker",
    .arguments = "",
    .options =
        (const GOptionEntry[]){
            {"array", 0, 0, G_OPTION_ARG_FILENAME, &array, "be a task of this job array", "FOLDER"},
            {"task", 0, 0, G_OPTION_ARG_FILENAME, &task, "its number", "N"},
            {0}},
    .run = run,
};
