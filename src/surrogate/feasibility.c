#include "surrogate/feasibility.h"

#include "models/priors.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { FIRST_POINTS = 192, ADDED_POINTS = 192, MOST_CHECKED = 8000 };

static Classifier *fit(const Encoding *encoding, const double *x, const bool *worked, size_t count)
{
    g_autofree GpInput *inputs = g_new(GpInput, encoding->width + 1);
    for (size_t j = 0; j < encoding->width; j++) {
        const Input *input = &encoding->inputs[j];
        inputs[j] = (GpInput){encoding->priors[j].kind, input->choice ? CHOICE_LENGTH
                                                        : input->role == INPUT_SIZE
                                                            ? FEASIBILITY_SIZE_LENGTH
                                                            : FEASIBILITY_LEVEL_LENGTH};
    }
    return classifier_fit(inputs, encoding->width, x, worked, count);
}

Points *feasibility_sample(const Runs *runs, const Ranking *ranking, size_t most)
{
    Points *sample = points_new(runs->points->width);
    for (size_t i = 0; i < MIN(ranking->count, most / 2); i++)
        points_add(sample, ranking->standings[i].point);
    for (size_t i = runs->count; i-- && sample->count < most * 3 / 4;)
        points_add(sample, points_row(runs->points, i));
    size_t step = 1;
    while (2 * step * most < runs->count)
        step *= 2;
    for (step *= 8; step; step /= 2)
        for (size_t i = 0; i < runs->count && sample->count < most; i += step)
            points_add(sample, points_row(runs->points, i));
    return sample;
}

Classifier *feasibility_fit(const Encoding *encoding, const Points *sample, const Ranking *ranking)
{
    g_autofree bool *worked = g_new0(bool, sample->count);
    size_t failed = sample->count;
    for (size_t i = 0; i < ranking->count; i++) {
        ssize_t row = points_find(sample, ranking->standings[i].point);
        if (row >= 0) {
            worked[row] = true;
            failed--;
        }
    }
    if (!failed)
        return NULL;
    g_autofree double *x = encoding_points(encoding, sample);
    return fit(encoding, x, worked, sample->count);
}

/* An active set: a fit to some points is checked on the rest, and then gains those that surprised
 * it most, which lie along the boundary. */
Classifier *feasibility_validated(const Encoding *encoding, const Points *points, size_t worked)
{
    size_t width = encoding->width, count = MIN(points->count, MOST_CHECKED);
    size_t first = MIN(count / 2, FIRST_POINTS), rest = count - first;
    if (!worked || worked == points->count)
        return NULL;
    g_autofree size_t *order = g_new(size_t, points->count);
    for (size_t i = 0; i < points->count; i++)
        order[i] = i;
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    gsl_ran_shuffle(rng, order, points->count, sizeof *order);
    g_autofree double *x = g_new(double, count *width + 1), *outcome = g_new(double, count);
    g_autofree bool *yes = g_new(bool, count);
    for (size_t i = 0; i < count; i++) {
        encoding_point(encoding, points_row(points, order[i]), x + i * width);
        outcome[i] = yes[i] = order[i] < worked;
    }

    g_autofree double *chance = g_new(double, count);
    g_autoptr(Classifier) trial = fit(encoding, x, yes, first);
    classifier_predict(trial, x + first * width, rest, chance);
    if (!(gsl_stats_correlation(chance, 1, outcome + first, 1, rest) > fmax(0.15, 2 / sqrt(rest))))
        return NULL;

    for (size_t i = 0; i < rest; i++)
        chance[i] = fabs(chance[i] - outcome[first + i]);
    size_t added = MIN(rest, ADDED_POINTS);
    gsl_sort_largest_index(order, added, chance, 1, rest);
    g_autofree double *old = g_memdup2(x + first * width, rest * width * sizeof *x);
    for (size_t i = 0; i < added; i++) {
        memcpy(x + (first + i) * width, old + order[i] * width, width * sizeof *x);
        yes[first + i] = outcome[first + order[i]] > 0;
    }
    return fit(encoding, x, yes, first + added);
}
