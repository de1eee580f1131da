#include "dataset/narrow.h"

Space *narrow_space(const Space *space, const Value *problem, GError **error)
{
    bool recorded = space->listed && space->listed->width == space->n_parameters;
    Points *listed =
        recorded ? space_enumerate(space, problem, SIZE_MAX) : points_new(space->n_problem);
    if (!recorded)
        points_append(listed, problem);
    return space_parse(space->text, space->file, space->folder, listed, error);
}

Runs *narrow_runs_new(const Space *space)
{
    Runs *runs = g_new0(Runs, 1);
    runs->points = points_new(space->n_parameters);
    runs->objective = g_new0(double, 1);
    return runs;
}

void narrow_runs_add(Runs *runs, const Value *point, RunStatus status, double objective)
{
    size_t row = points_append(runs->points, point);
    if ((row & (row - 1)) == 0) { /* room doubles at each power of two */
        runs->status = g_renew(RunStatus, runs->status, 2 * row + 2);
        runs->objective = g_renew(double, runs->objective, 2 * row + 2);
    }
    runs->status[row] = status;
    runs->objective[row] = objective;
    runs->count++;
}
