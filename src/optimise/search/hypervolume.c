#include "optimise/search/hypervolume.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

/* The knots of all objectives together. Each costs a normal integral for every candidate. */
enum { MOST_KNOTS = 64 };

/* Corners are numbers of knots: 0 is minus infinity, and the last is the reference. */
typedef struct {
    uint8_t lower[MOST_OBJECTIVES], upper[MOST_OBJECTIVES];
} Box;

struct Hypervolume {
    size_t width;
    size_t last[MOST_OBJECTIVES];
    double knots[MOST_OBJECTIVES][MOST_KNOTS + 2];
    GArray *boxes;
};

/* Evenly spaced ranks of the front's values in objective J, from the least on. */
static void place_knots(Hypervolume *hypervolume, const Points *front, size_t j, double reference)
{
    g_autofree double *values = g_new(double, front->count + 1);
    for (size_t i = 0; i < front->count; i++)
        values[i] = points_row(front, i)[j];
    gsl_sort(values, 1, front->count);
    size_t count = MIN(front->count, MOST_KNOTS / front->width), last = 0;
    double *knots = hypervolume->knots[j];
    knots[0] = -INFINITY;
    for (size_t k = 0; k < count; k++) {
        double value = values[k * front->count / count];
        if (value > knots[last] && value < reference)
            knots[++last] = value;
    }
    knots[hypervolume->last[j] = last + 1] = reference;
}

/* Take what CORNER dominates out of the boxes. What is left of one is a slab for each objective. */
static void subtract(Hypervolume *hypervolume, const uint8_t *corner)
{
    GArray *boxes = hypervolume->boxes;
    for (size_t b = boxes->len; b--;) {
        Box box = g_array_index(boxes, Box, b);
        bool meets = true;
        for (size_t j = 0; j < hypervolume->width; j++)
            meets &= corner[j] < box.upper[j];
        if (!meets)
            continue;
        g_array_remove_index_fast(boxes, b);
        for (size_t j = 0; j < hypervolume->width; j++) {
            if (corner[j] <= box.lower[j])
                continue;
            Box slab = box;
            box.lower[j] = slab.upper[j] = corner[j];
            g_array_append_val(boxes, slab);
        }
    }
}

Hypervolume *hypervolume_new(const Points *front, const double *reference)
{
    Hypervolume *hypervolume = g_new0(Hypervolume, 1);
    hypervolume->width = front->width;
    hypervolume->boxes = g_array_new(false, false, sizeof(Box));
    Box whole = {0};
    for (size_t j = 0; j < front->width; j++) {
        place_knots(hypervolume, front, j, reference[j]);
        whole.upper[j] = hypervolume->last[j];
    }
    g_array_append_val(hypervolume->boxes, whole);

    /* In the order of the first objective, a slab that is cut off in it is never cut again. */
    g_autofree size_t *order = g_new(size_t, front->count + 1);
    gsl_sort_index(order, front->values, front->width, front->count);
    for (size_t i = 0; i < front->count; i++) {
        uint8_t corner[MOST_OBJECTIVES] = {0};
        for (size_t j = 0; j < front->width; j++)
            while (corner[j] < hypervolume->last[j] &&
                   hypervolume->knots[j][corner[j] + 1] <= points_row(front, order[i])[j])
                corner[j]++;
        subtract(hypervolume, corner);
    }
    return hypervolume;
}

void hypervolume_free(Hypervolume *hypervolume)
{
    if (!hypervolume)
        return;
    g_array_unref(hypervolume->boxes);
    g_free(hypervolume);
}

/* The mean of max(Z - a standard normal, 0). */
static double unit_improvement(double z)
{
    return z > 8 ? z : gsl_ran_ugaussian_pdf(z) + z * gsl_cdf_ugaussian_P(z);
}

double hypervolume_log_improvement(const Hypervolume *hypervolume, const double *mean,
                                   const double *deviation)
{
    size_t width = hypervolume->width;
    double below[MOST_OBJECTIVES][MOST_KNOTS + 2], scale = 1, sum = DBL_MIN;
    for (size_t j = 0; j < width; j++) {
        scale *= deviation[j];
        below[j][0] = 0;
        for (size_t k = 1; k <= hypervolume->last[j]; k++)
            below[j][k] =
                unit_improvement(fmax((hypervolume->knots[j][k] - mean[j]) / deviation[j], -36));
    }
    for (size_t b = 0; b < hypervolume->boxes->len; b++) {
        const Box *box = &g_array_index(hypervolume->boxes, Box, b);
        double volume = 1;
        for (size_t j = 0; j < width; j++)
            volume *= below[j][box->upper[j]] - below[j][box->lower[j]];
        sum += volume;
    }
    return log(sum) + log(scale);
}
