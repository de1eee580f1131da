#include "analysis/lines.h"

#include <math.h>

enum { FEWEST_LINES = 4 }; /* for each place */

double *surface_values(const Surface *surface, const Points *points)
{
    double *values = g_new(double, points->count + 1);
    if (surface->surrogate)
        surrogate_mean(surface->surrogate, points, values);
    for (size_t i = 0; i < points->count; i++) {
        if (!surface->surrogate)
            values[i] =
                surface->experiment
                    ->median[points_find(surface->experiment->points, points_row(points, i))];
        values[i] = effects_scale(surface->effects, values[i]);
        values[i] = isfinite(values[i]) ? values[i] : NAN;
    }
    return values;
}

static Lines *lines_new(const Surface *surface, size_t width)
{
    Lines *lines = g_new(Lines, 1);
    *lines = (Lines){.width = width,
                     .points = points_new(surface->experiment->space->n_parameters),
                     .applies = 1};
    return lines;
}

void lines_free(Lines *lines)
{
    if (!lines)
        return;
    points_free(lines->points);
    g_free(lines->values);
    g_free(lines);
}

/* Fill in the values of the points that are INSIDE the region. */
static Lines *evaluate(const Surface *surface, Lines *lines, const bool *inside)
{
    size_t total = lines->count * lines->width;
    g_autoptr(Points) points = points_new(lines->points->width);
    for (size_t i = 0; i < total; i++)
        if (inside[i])
            points_append(points, points_row(lines->points, i));
    g_autofree double *values = surface_values(surface, points);
    region_drop_failures(surface->region, points, values);
    lines->values = g_new(double, total + 1);
    for (size_t i = 0, k = 0; i < total; i++)
        lines->values[i] = inside[i] ? values[k++] : NAN;
    return lines;
}

/* Give the parameters that do not apply at POINT random levels, for where a line switches them on.
 */
static void fill_inactive(const Surface *surface, const Value *point, Value *filled, gsl_rng *rng)
{
    const Space *space = surface->experiment->space;
    for (size_t p = 0; p < space->n_parameters; p++) {
        const Points *seen = surface->experiment->seen[p];
        bool inactive = space->parameters[p].conditional && !space_applies(space, point, p);
        filled[p] = inactive ? seen->values[gsl_rng_uniform_int(rng, seen->count)] : point[p];
    }
}

/* Append the line through BASE unless it has fewer than two points in the region. */
static void add_line(const Surface *surface, Lines *lines, GArray *inside, const Value *base,
                     const size_t *parameters, const Points *places)
{
    size_t first = lines->points->count, found = 0;
    for (size_t l = 0; l < places->count; l++) {
        Value *point = points_row(lines->points, points_append(lines->points, base));
        for (size_t a = 0; a < places->width; a++)
            point[parameters[a]] = points_row(places, l)[a];
        space_settle(surface->experiment->space, point);
        bool valid = true;
        for (size_t a = 0; a < places->width && valid; a++)
            valid = value_equal(point[parameters[a]], points_row(places, l)[a]) &&
                    region_allows(surface->region, point, parameters[a]);
        g_array_append_val(inside, valid);
        found += valid;
    }
    if (found >= 2) {
        lines->count++;
    } else {
        lines->points->count = first;
        g_array_set_size(inside, first);
    }
}

Lines *lines_through(const Surface *surface, const Points *bases, const size_t *parameters,
                     const Points *places, size_t count)
{
    const Space *space = surface->experiment->space;
    size_t order = places->width;
    Lines *lines = lines_new(surface, places->count);
    g_autoptr(GArray) inside = g_array_new(false, false, sizeof(bool));
    g_autoptr(Points) taken = points_new(bases->width);
    g_autofree Value *base = g_new(Value, bases->width);
    g_autofree size_t *reached = g_new0(size_t, places->count);
    g_autoptr(gsl_rng) rng = random_new(0, 0);
    size_t applying = 0;
    lines->all = bases == region_sample(surface->region) && region_is_listed(surface->region);
    for (size_t i = 0; i < bases->count; i++) {
        const Value *point = points_row(bases, i);
        applying += space_applies(space, point, parameters[0]);
        ssize_t own = order == 1 ? points_find(places, point + parameters[0]) : -1;
        bool wanted = (lines->count < count && taken->count < 8 * count) ||
                      (own >= 0 && reached[own] < FEWEST_LINES);
        if (!wanted && !lines->all)
            continue;
        fill_inactive(surface, point, base, rng);
        for (size_t a = 0; a < order; a++)
            base[parameters[a]] = places->values[a];
        if (!points_add(taken, base))
            continue;
        lines->all &= wanted;
        size_t before = lines->count;
        if (wanted)
            add_line(surface, lines, inside, base, parameters, places);
        for (size_t l = 0; lines->count > before && l < places->count; l++)
            reached[l] += g_array_index(inside, bool, before * places->count + l);
    }
    lines->applies = (double)applying / (double)bases->count;
    return evaluate(surface, lines, (bool *)inside->data);
}

Lines *lines_unpaired(const Surface *surface, size_t parameter, const Points *levels, size_t count)
{
    const Points *sample = region_sample(surface->region);
    Lines *lines = lines_new(surface, levels->count);
    lines->unpaired = true;
    g_autofree bool *inside = g_new0(bool, count * levels->count);
    g_autofree size_t *reached = g_new0(size_t, levels->count);
    for (size_t i = 0; i < count * levels->count; i++)
        points_append(lines->points, sample->values);
    for (size_t i = 0; i < sample->count; i++) {
        ssize_t l = points_find(levels, points_row(sample, i) + parameter);
        if (l < 0 || reached[l] == count)
            continue;
        size_t at = reached[l]++ * levels->count + (size_t)l;
        memcpy(points_row(lines->points, at), points_row(sample, i), sample->width * sizeof(Value));
        inside[at] = true;
        lines->count = MAX(lines->count, reached[l]);
    }
    return evaluate(surface, lines, inside);
}

/* How fast the effects' scale grows with the model's, where the response is SCALED. */
static double slope_at(const Surface *surface, double scaled)
{
    const ResponseTransform *scale = surrogate_scale(surface->surrogate);
    return surface->effects->logarithmic ? 1
           : isnan(scale->shift)         ? scale->unit
                                         : scaled + scale->shift;
}

void lines_add_covariance(const Surface *surface, const Lines *lines, const double *weights,
                          size_t count, double *out)
{
    size_t total = lines->count * lines->width;
    g_autoptr(Points) points = points_new(lines->points->width);
    g_autoptr(Points) columns = points_new(count);
    g_autofree double *column = g_new(double, count);
    for (size_t i = 0; i < total; i++) {
        bool used = false;
        for (size_t s = 0; s < count; s++) {
            used |= weights[s * total + i] != 0;
            column[s] = weights[s * total + i] * slope_at(surface, lines->values[i]);
        }
        if (used) {
            points_append(points, points_row(lines->points, i));
            points_append(columns, column);
        }
    }
    size_t n = points->count;
    g_autofree double *covariance = surrogate_covariance(surface->surrogate, points, NULL);
    for (size_t i = 0; i < n; i++) {
        memset(column, 0, count * sizeof *column);
        for (size_t k = 0; k < n; k++)
            for (size_t s = 0; s < count; s++)
                column[s] += covariance[i * n + k] * points_row(columns, k)[s];
        for (size_t s = 0; s < count; s++)
            for (size_t t = 0; t < count; t++)
                out[s * count + t] += points_row(columns, i)[s] * column[t];
    }
}

double model_freedom(const Surface *surface)
{
    double points = (double)surface->experiment->points->count;
    return fmax(fmax(points - (double)surface->experiment->n_factors, points / 3) / 2, 1);
}

double error_variance(const Surface *surface)
{
    return fmax(G_PI_2 * pow(surface->effects->model_error, 2), 0);
}

double least_variance(const Surface *surface)
{
    const Experiment *experiment = surface->experiment;
    size_t first = experiment->space->n_problem, count = experiment->points->count, factors = 0;
    g_autoptr(Points) problems = points_new(first);
    g_autoptr(Points) configurations = points_new(experiment->points->width - first);
    g_autofree double *mean = g_new0(double, count), *runs = g_new0(double, count);
    double squares = 0; /* about the problems' means */
    for (size_t i = 0; i < count; i++) {
        size_t p = points_intern(problems, points_row(experiment->points, i));
        points_add(configurations, points_row(experiment->points, i) + first);
        double step = effects_scale(surface->effects, experiment->median[i]) - mean[p];
        squares += step * step * runs[p] / (runs[p] + 1);
        mean[p] += step / ++runs[p];
    }
    for (size_t f = 0; f < experiment->n_factors; f++)
        factors += experiment->factors[f] >= first;
    double crowding = fmin((double)factors / (double)configurations->count, 1);
    double unseen = crowding * crowding * squares / (double)count / (double)configurations->count;
    return 4 * fmax(error_variance(surface) / (double)count, unseen);
}
