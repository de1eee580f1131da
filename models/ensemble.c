#include "models/ensemble.h"

#include "models/blas.h"
#include "models/extent.h"
#include "models/priors.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { MOST_MEMBERS = 8, MEMBER_ROWS = 120000 /* rows times members, down to two members */ };

enum { FEWEST_BASE_ROWS = 20, MOST_BASE_ROWS = 500 }; /* for a bottleneck model */

struct Ensemble {
    const Sample *sample;
    size_t size;
    Member **members;
    double reach; /* the standard deviations that hold 95% of errors */
    double *held_out;
    Extent *extent;
};

size_t ensemble_size(size_t count)
{
    return CLAMP(MEMBER_ROWS / count, 2, MOST_MEMBERS);
}

static double calibrate(const HeldOut *held_out, size_t n)
{
    g_autofree double *errors = g_new(double, n);
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (isfinite(held_out[i].score))
            errors[count++] = fabs(held_out[i].score);
    double student = gsl_cdf_tdist_Pinv(0.975, fmax(1, n / 2.0));
    if (count == 0)
        return student;
    gsl_sort(errors, 1, count);
    double seen = OPTIMISM * gsl_stats_quantile_from_sorted_data(errors, 1, count, 0.95);
    return (count * seen + CALIBRATION_ROWS * student) / (count + CALIBRATION_ROWS);
}

static bool load(Ensemble *ensemble, GBytes *state)
{
    size_t bytes;
    const void *data = g_bytes_get_data(state, &bytes);
    g_autofree double *numbers = g_memdup2(data, bytes); /* aligned */
    StateReader reader = {numbers, numbers + bytes / sizeof(double)};
    bool sound = reader_read(&reader, 0, 1e6, &ensemble->reach);
    for (size_t m = 0; sound && m < ensemble->size; m++) {
        ensemble->members[m] = member_load(ensemble->sample, m, ensemble->size, &reader);
        sound = ensemble->members[m];
    }
    if (!sound || (size_t)(reader.end - reader.next) != ensemble->sample->count)
        return false;
    memcpy(ensemble->held_out, reader.next, ensemble->sample->count * sizeof(double));
    return true;
}

static Ensemble *ensemble_new(const Sample *sample, size_t size)
{
    Ensemble *ensemble = g_new(Ensemble, 1);
    *ensemble = (Ensemble){
        sample, size, g_new0(Member *, size), 0, g_new(double, sample->count), extent_new(sample)};
    return ensemble;
}

/* Takes each of BASES, unless that is NULL. */
static Ensemble *fit_members(const Sample *sample, size_t size, Bottleneck **bases)
{
    Ensemble *ensemble = ensemble_new(sample, size);
    g_autofree HeldOut *held_out = g_new(HeldOut, sample->count);
    for (size_t i = 0; i < sample->count; i++)
        held_out[i] = (HeldOut){NAN, NAN};
    g_auto(Meter) meter = meter_start("fitting", size * sample->count);
#pragma omp parallel for schedule(dynamic)
    for (size_t m = 0; m < size; m++)
        ensemble->members[m] =
            member_fit(sample, m, size, bases ? bases[m] : NULL, held_out, &meter);
    ensemble->reach = calibrate(held_out, sample->count);
    for (size_t i = 0; i < sample->count; i++)
        ensemble->held_out[i] = held_out[i].centre;
    return ensemble;
}

/* The summed size of the errors, over the rows that were held out. */
static double held_out_error(const Ensemble *ensemble)
{
    double sum = 0;
    for (size_t i = 0; i < ensemble->sample->count; i++)
        if (isfinite(ensemble->held_out[i]))
            sum += fabs(ensemble->held_out[i] - ensemble->sample->y[i]);
    return sum;
}

/* Whether BASE alone comes near enough to PLAIN to be worth a second ensemble. */
static bool promising(const Bottleneck *base, const Ensemble *plain)
{
    const Sample *sample = plain->sample;
    double sum = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (isfinite(plain->held_out[i]))
            sum += fabs(bottleneck_predict(base, sample->x + i * sample->width) - sample->y[i]);
    return sum < BASE_NEARNESS * held_out_error(plain);
}

/* A rival to PLAIN whose members each start from a bottleneck model, or NULL. */
static Ensemble *fit_on_bottlenecks(const Ensemble *plain)
{
    const Sample *sample = plain->sample;
    size_t size = plain->size;
    if (sample->count < FEWEST_BASE_ROWS)
        return NULL;
    g_autofree Bottleneck **bases = g_new(Bottleneck *, size);
    bases[0] = bottleneck_fit(sample, 0, size, MOST_BASE_ROWS);
    if (!promising(bases[0], plain)) {
        bottleneck_free(bases[0]);
        return NULL;
    }
#pragma omp parallel for schedule(dynamic)
    for (size_t m = 1; m < size; m++)
        bases[m] = bottleneck_fit(sample, m, size, MOST_BASE_ROWS);
    return fit_members(sample, size, bases);
}

Ensemble *ensemble_fit(const Sample *sample, size_t size, GBytes *state)
{
    g_autoptr(Ensemble) saved = state ? ensemble_new(sample, size) : NULL;
    if (saved && load(saved, state))
        return g_steal_pointer(&saved);
    g_autoptr(Ensemble) plain = fit_members(sample, size, NULL);
    g_autoptr(Ensemble) rival = fit_on_bottlenecks(plain);
    bool better = rival && held_out_error(rival) < BASE_GAIN * held_out_error(plain);
    return better ? g_steal_pointer(&rival) : g_steal_pointer(&plain);
}

GBytes *ensemble_save(const Ensemble *ensemble)
{
    GArray *state = g_array_new(false, false, sizeof(double));
    g_array_append_val(state, ensemble->reach);
    for (size_t m = 0; m < ensemble->size; m++)
        member_save(ensemble->members[m], state);
    g_array_append_vals(state, ensemble->held_out, ensemble->sample->count);
    size_t bytes = state->len * sizeof(double);
    return g_bytes_new_take(g_array_free(state, false), bytes);
}

void ensemble_free(Ensemble *ensemble)
{
    if (!ensemble)
        return;
    for (size_t m = 0; m < ensemble->size; m++)
        member_free(ensemble->members[m]);
    g_free(ensemble->members);
    g_free(ensemble->held_out);
    extent_free(ensemble->extent);
    g_free(ensemble);
}

/* A new matrix with a row of estimates from each member. */
static Estimate *poll_members(const Ensemble *ensemble, const double *x, size_t count, double reach)
{
    Estimate *each = g_new(Estimate, ensemble->size * count);
#pragma omp parallel for schedule(dynamic) if (count > 100)
    for (size_t m = 0; m < ensemble->size; m++)
        member_predict(ensemble->members[m], x, count, reach, each + m * count);
    return each;
}

static Estimate mean_estimate(const Estimate *each, size_t size, size_t stride)
{
    Estimate mean = {0};
    for (size_t m = 0; m < size; m++) {
        mean.centre += each[m * stride].centre / size;
        mean.lower += each[m * stride].lower / size;
        mean.upper += each[m * stride].upper / size;
    }
    return mean;
}

/* Carry on T times as far beyond EDGE as it lies from INNER. */
static Estimate extrapolate(Estimate edge, Estimate inner, double t, bool intervals)
{
    double change = t * (edge.centre - inner.centre), centre = edge.centre + change;
    double margin = intervals ? EXTRAPOLATION_ERROR * change : 0;
    return (Estimate){centre, centre - hypot((1 + t) * (edge.centre - edge.lower), margin),
                      centre + hypot((1 + t) * (edge.upper - edge.centre), margin)};
}

void ensemble_predict(const Ensemble *ensemble, const double *x, size_t count, bool intervals,
                      Estimate *out)
{
    /* The rows, moved into the sample's extent; then an inner point for each that moved. */
    size_t width = ensemble->sample->width, total = count;
    g_autofree double *rows = g_new(double, 2 * count * width + 1);
    g_autofree double *beyond = g_new(double, count);
    memcpy(rows, x, count * width * sizeof *x);
    for (size_t i = 0; i < count; i++) {
        beyond[i] = extent_project(ensemble->extent, rows + i * width, rows + total * width);
        total += beyond[i] > 0;
    }
    g_autofree Estimate *each =
        poll_members(ensemble, rows, total, intervals ? ensemble->reach : 0);
    for (size_t i = 0, inner = count; i < count; i++) {
        out[i] = mean_estimate(each + i, ensemble->size, total);
        if (beyond[i] > 0)
            out[i] = extrapolate(out[i], mean_estimate(each + inner++, ensemble->size, total),
                                 beyond[i], intervals);
    }
}

/* By how much the held-out errors exceed what the members expect. */
static double widening(const Ensemble *ensemble)
{
    return ensemble->reach / gsl_cdf_ugaussian_Pinv(0.975);
}

const double *ensemble_held_out(const Ensemble *ensemble)
{
    return ensemble->held_out;
}

/* Add the members' scatter about their mean, which shows where they disagree on the terms. */
static void add_disagreement(const Ensemble *ensemble, const double *x, size_t count,
                             double *covariance)
{
    size_t size = ensemble->size;
    g_autofree Estimate *each = poll_members(ensemble, x, count, 0);
    g_autofree double *offsets = g_new(double, size *count);
    for (size_t i = 0; i < count; i++) {
        double mean = mean_estimate(each + i, size, count).centre;
        for (size_t m = 0; m < size; m++)
            offsets[m * count + i] = each[m * count + i].centre - mean;
    }
    BLAS_ALONE
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, count, count, size,
                pow(widening(ensemble), 2) / (size - 1), offsets, count, offsets, count, 1,
                covariance, count);
}

double *ensemble_covariance(const Ensemble *ensemble, const double *x, size_t count, double *noise)
{
    double *covariance = g_new0(double, count *count);
    for (size_t i = 0; i < count; i++)
        noise[i] = 0;
    for (size_t m = 0; m < ensemble->size; m++)
        member_add_covariance(ensemble->members[m], x, count, covariance, noise);
    double share = pow(widening(ensemble), 2) / ensemble->size;
    cblas_dscal(count, share, noise, 1);
    cblas_dscal(count * count, share, covariance, 1);
    add_disagreement(ensemble, x, count, covariance);
    return covariance;
}

static int by_share(const void *a, const void *b)
{
    double first = ((const Hinge *)a)->share, second = ((const Hinge *)b)->share;
    return (first < second) - (first > second);
}

/* Give HINGE the members' mean share and surplus for its term; false if most do without it. */
static bool pool_term(const Ensemble *ensemble, Hinge *hinge)
{
    size_t votes = 0;
    hinge->share = hinge->surplus = 0;
    for (size_t m = 0; m < ensemble->size; m++) {
        size_t count;
        const Hinge *hinges = member_hinges(ensemble->members[m], &count);
        bool chosen = false;
        for (size_t b = 0; b < count; b++)
            if (quantity_equal(&hinge->term, &hinges[b].term)) {
                hinge->share += hinges[b].share / ensemble->size;
                hinge->surplus += hinges[b].surplus / ensemble->size;
                chosen = true;
            }
        votes += chosen;
    }
    return 2 * votes >= ensemble->size;
}

GArray *ensemble_hinges(const Ensemble *ensemble)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Hinge));
    for (size_t m = 0; m < ensemble->size; m++) {
        size_t count;
        const Hinge *hinges = member_hinges(ensemble->members[m], &count);
        g_array_append_vals(all, hinges, count);
    }
    g_array_sort(all, by_share);
    GArray *merged = g_array_new(false, false, sizeof(Hinge));
    for (size_t b = 0; b < all->len; b++) {
        Hinge hinge = g_array_index(all, Hinge, b);
        bool skip = !pool_term(ensemble, &hinge) || hinge.surplus < CLEAR_SURPLUS;
        for (size_t k = 0; k < merged->len; k++)
            skip |= quantity_equal(&hinge.term, &g_array_index(merged, Hinge, k).term);
        if (!skip)
            g_array_append_val(merged, hinge);
    }
    g_array_sort(merged, by_share);
    return merged;
}
