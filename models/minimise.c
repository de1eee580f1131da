#include "models/minimise.h"

#include <glib.h>
#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

enum { MEMORY = 12, PATIENCE = 3 };
#define LONGEST_STEP 2.0

/* The last MEMORY steps and the changes of gradient over them, in a ring. */
typedef struct {
    int size, count;
    double *steps, *changes;
    double curvature[MEMORY]; /* step . change */
} History;

static double *slot(const History *history, double *ring, int index)
{
    return ring + (size_t)(index % MEMORY) * history->size;
}

/* Nocedal's two loops: the estimated inverse Hessian times -GRADIENT. */
static void descent(const History *history, const double *gradient, double *direction)
{
    int n = history->size, first = MAX(history->count - MEMORY, 0), last = history->count - 1;
    double share[MEMORY], scale = 0.5;
    for (int j = 0; j < n; j++)
        direction[j] = -gradient[j];
    for (int i = last; i >= first; i--) {
        share[i % MEMORY] = cblas_ddot(n, slot(history, history->steps, i), 1, direction, 1) /
                            history->curvature[i % MEMORY];
        cblas_daxpy(n, -share[i % MEMORY], slot(history, history->changes, i), 1, direction, 1);
    }
    if (last >= 0) {
        const double *change = slot(history, history->changes, last);
        scale = history->curvature[last % MEMORY] / cblas_ddot(n, change, 1, change, 1);
    }
    cblas_dscal(n, scale, direction, 1);
    for (int i = first; i <= last; i++) {
        double back = cblas_ddot(n, slot(history, history->changes, i), 1, direction, 1) /
                      history->curvature[i % MEMORY];
        cblas_daxpy(n, share[i % MEMORY] - back, slot(history, history->steps, i), 1, direction, 1);
    }
}

static void remember(History *history, const double *from, const double *to,
                     const double *old_gradient, const double *new_gradient)
{
    double curvature = 0;
    for (int j = 0; j < history->size; j++)
        curvature += (to[j] - from[j]) * (new_gradient[j] - old_gradient[j]);
    if (!(curvature > 1e-12))
        return;
    for (int j = 0; j < history->size; j++) {
        slot(history, history->steps, history->count)[j] = to[j] - from[j];
        slot(history, history->changes, history->count)[j] = new_gradient[j] - old_gradient[j];
    }
    history->curvature[history->count++ % MEMORY] = curvature;
}

double minimise(SmoothFunction *objective, void *data, double *x, size_t size, int evaluations,
                double tolerance)
{
    g_autofree double *memory = g_new(double, (2 * MEMORY + 4) * size);
    double *gradient = memory, *trial = memory + size, *trial_gradient = memory + 2 * size;
    double *direction = memory + 3 * size;
    History history = {(int)size, 0, memory + 4 * size, memory + (4 + MEMORY) * size, {0}};

    double value = objective(x, gradient, data), mark = value;
    for (int used = 1, idle = 0; used < evaluations && idle < PATIENCE && isfinite(value);) {
        descent(&history, gradient, direction);
        double slope = cblas_ddot((int)size, gradient, 1, direction, 1), reached = INFINITY;
        if (!(slope < 0))
            break;
        double longest = fabs(direction[cblas_idamax((int)size, direction, 1)]);
        for (double step = fmin(1, LONGEST_STEP / longest); used < evaluations;) {
            for (size_t j = 0; j < size; j++)
                trial[j] = x[j] + step * direction[j];
            reached = objective(trial, trial_gradient, data);
            used++;
            if (reached <= value + 1e-4 * step * slope)
                break;
            /* Back to the least point of the parabola through what is known. */
            step *= fmax(0.1, -slope * step / (2 * (reached - value - slope * step)));
        }
        if (!(reached < value))
            break;
        remember(&history, x, trial, gradient, trial_gradient);
        memcpy(x, trial, size * sizeof *x);
        memcpy(gradient, trial_gradient, size * sizeof *x);
        value = reached;
        idle = mark - value < tolerance ? idle + 1 : 0;
        mark = idle ? mark : value;
    }
    return value;
}
