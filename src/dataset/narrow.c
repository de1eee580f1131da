#include "dataset/narrow.h"

#include <math.h>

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
    if (space->n_objectives > 1 || space->n_inequalities) {
        runs->objectives = points_new(space->n_objectives);
        runs->margins = points_new(space->n_inequalities);
    }
    return runs;
}

void narrow_runs_add(Runs *runs, const Value *point, RunStatus status, double objective)
{
    size_t row = points_append(runs->points, point);
    if ((row & (row - 1)) == 0) { /* room doubles at each power of two */
        runs->status = g_renew(RunStatus, runs->status, 2 * row + 2);
        runs->objective = g_renew(double, runs->objective, 2 * row + 2);
        runs->seconds = g_renew(double, runs->seconds, 2 * row + 2);
    }
    runs->status[row] = status;
    runs->objective[row] = objective;
    runs->seconds[row] = NAN;
    runs->count++;
    if (!runs->objectives)
        return;
    double rest[MOST_LIMITS];
    for (size_t j = 0; j < MOST_LIMITS; j++)
        rest[j] = NAN;
    points_append(runs->margins, rest);
    rest[0] = objective;
    points_append(runs->objectives, rest);
}

static void set_last_outcome(Runs *runs, const double *objectives, const double *margins)
{
    size_t row = runs->count - 1;
    memcpy(points_row(runs->objectives, row), objectives, runs->objectives->width * sizeof(double));
    memcpy(points_row(runs->margins, row), margins, runs->margins->width * sizeof(double));
}

void narrow_runs_add_outcome(Runs *runs, const Value *point, const double *objectives,
                             const double *margins)
{
    narrow_runs_add(runs, point, RUN_OK, objectives[0]);
    if (runs->objectives)
        set_last_outcome(runs, objectives, margins);
}

void narrow_runs_copy(Runs *runs, const Runs *from, size_t run)
{
    narrow_runs_add(runs, points_row(from->points, run), from->status[run], from->objective[run]);
    runs->seconds[runs->count - 1] = from->seconds ? from->seconds[run] : NAN;
    if (runs->objectives && from->objectives)
        set_last_outcome(runs, points_row(from->objectives, run), points_row(from->margins, run));
}
