#include "dataset/runs.h"

#include "dataset/objective.h"

#include <math.h>

void runs_free(Runs *runs)
{
    if (!runs)
        return;
    points_free(runs->points);
    points_free(runs->metrics);
    g_strfreev(runs->names);
    g_free(runs->status);
    g_free(runs->id);
    g_free(runs->revision);
    g_free(runs->seconds);
    g_free(runs->objective);
    g_free(runs);
}

double *runs_response(const Runs *runs, const Space *space, const char *response, GError **error)
{
    if (!response)
        return g_memdup2(runs->objective, (runs->count + 1) * sizeof(double));
    g_autoptr(Objective) objective =
        objective_new(space, response, (const char *const *)runs->names, error);
    if (!objective)
        return NULL;
    double *values = g_new(double, runs->count + 1);
    for (size_t i = 0; i < runs->count; i++)
        values[i] = runs->status[i] != RUN_OK
                        ? NAN
                        : objective_eval(objective, points_row(runs->points, i),
                                         points_row(runs->metrics, i));
    return values;
}
