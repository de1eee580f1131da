#include "optimise/search/warped_model.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MOST_FANTASIES = 96 };

struct WarpedModel {
    const SearchPrior *prior;
    WarpKind warp;
    bool first;
    Gp *gp;
    size_t width, learned;
    GArray *x, *y; /* the learned points, then the fantasies; y is the score less the prior mean */
    double trust;  /* the share of the source's score that is expected to hold here */
    double slope;
    double *ridge; /* its powers */
};

WarpedModel *warped_model_new(const SearchPrior *prior, WarpKind warp, bool first)
{
    g_autofree GpInput *lengths = search_prior_lengths(prior, warp);
    GpPrior sizes = warp == WARP_RANK    ? JAGGED_PRIOR
                    : warp == WARP_SHARP ? SHARP_PRIOR
                                         : SMOOTH_PRIOR;
    WarpedModel *model = g_new(WarpedModel, 1);
    *model = (WarpedModel){.prior = prior,
                           .ridge = g_new0(double, prior->sizes->len + 1),
                           .warp = warp,
                           .first = first,
                           .gp = gp_new(lengths, prior->width, sizes),
                           .width = prior->width,
                           .x = g_array_new(false, false, sizeof(double)),
                           .y = g_array_new(false, false, sizeof(double))};
    return model;
}

void warped_model_free(WarpedModel *model)
{
    if (!model)
        return;
    gp_free(model->gp);
    g_free(model->ridge);
    g_array_unref(model->x);
    g_array_unref(model->y);
    g_free(model);
}

/* Van der Waerden's normal scores; ties share their mean rank. */
static void rank_scores(const double *costs, const size_t *order, size_t count, double *scores)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && costs[order[end]] == costs[order[first]])
            end++;
        for (size_t i = first; i < end; i++)
            scores[order[i]] = gsl_cdf_ugaussian_Pinv((first + end) / (2.0 * count));
    }
}

/* Fill SCORES, and return their slope at BEST. A point that breaks a limit may beat BEST, so the
 * warp is odd. Ranks have no slope, and get that of a cost whose deviation is 1/2. */
static double warp_costs(WarpKind warp, const double *costs, size_t count, double best,
                         double *scores)
{
    g_autofree double *gaps = g_new(double, count);
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t i = 0; i < count; i++) {
        scores[i] = costs[i] - best;
        gaps[i] = fabs(scores[i]);
    }
    if (warp == WARP_NONE)
        return 1;
    gsl_sort_index(order, warp == WARP_RANK ? costs : gaps, 1, count);
    if (warp == WARP_RANK) {
        rank_scores(costs, order, count, scores);
        return 2;
    }
    double usual = gaps[order[count / 2]] > 0 ? gaps[order[count / 2]] : gaps[order[count - 1]];
    double unit = (warp == WARP_SHARP ? SHARP_OFFSET : MILD_OFFSET) * fmax(usual, 1e-100);
    for (size_t i = 0; i < count; i++)
        scores[i] = copysign(log1p(gaps[i] / unit), scores[i]);
    return 1 / unit;
}

/* Returns the factor by which VALUES were scaled, or 0 if they are all the same. */
static double standardise(double *values, size_t count)
{
    double mean = gsl_stats_mean(values, 1, count);
    double deviation = gsl_stats_sd_with_fixed_mean(values, 1, count, mean);
    double factor = deviation > 0 ? 1 / deviation : 0;
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] - mean) * factor;
    return factor;
}

/* The slope of the SCORES on the source's, shrunk towards TRUST. A source that misleads is ignored
 * rather than turned round: what is slowest on one device is not fastest on another. */
static double estimate_trust(const SearchInputs *inputs, const double *scores)
{
    double mean = gsl_stats_mean(inputs->source, 1, inputs->count);
    double squares = TRUST_WEIGHT, products = TRUST_WEIGHT * TRUST;
    for (size_t i = 0; i < inputs->count; i++) {
        squares += (inputs->source[i] - mean) * (inputs->source[i] - mean);
        products += (inputs->source[i] - mean) * scores[i];
    }
    return fmax(products / squares, 0);
}

static double prior_mean(const WarpedModel *model, const SearchInputs *inputs, size_t i)
{
    return model->first ? inputs->expected[i] + model->trust * inputs->source[i] : 0;
}

/* Add to the data, and refit. */
static void add_scores(WarpedModel *model, const SearchInputs *inputs, const double *scores,
                       int evaluations)
{
    search_prior_set_ridge(model->prior, model->ridge, inputs->x, inputs->count);
    g_array_append_vals(model->x, inputs->x, inputs->count * model->width);
    for (size_t i = 0; i < inputs->count; i++) {
        double y = scores[i] - prior_mean(model, inputs, i);
        g_array_append_val(model->y, y);
    }
    if (model->y->len > model->learned + MOST_FANTASIES) {
        size_t oldest = model->y->len - model->learned - MOST_FANTASIES / 2;
        g_array_remove_range(model->x, model->learned * model->width, oldest * model->width);
        g_array_remove_range(model->y, model->learned, oldest);
    }
    gp_fit(model->gp, (double *)model->x->data, (double *)model->y->data, model->y->len,
           evaluations);
}

void warped_model_learn(WarpedModel *model, const SearchInputs *inputs, const double *costs,
                        double best, int evaluations, double *scores)
{
    size_t count = model->learned = inputs->count;
    double slope = warp_costs(model->warp, costs, count, best, scores);
    model->slope = model->warp == WARP_NONE ? slope : slope * standardise(scores, count);
    if (evaluations)
        search_prior_find_ridge(model->prior, inputs, scores, model->ridge);
    model->trust = estimate_trust(inputs, scores);
    g_array_set_size(model->x, 0);
    g_array_set_size(model->y, 0);
    add_scores(model, inputs, scores, evaluations);
}

void warped_model_fantasise(WarpedModel *model, const SearchInputs *inputs, double *scores)
{
    warped_model_predict(model, inputs, scores, NULL);
    add_scores(model, inputs, scores, 0);
}

void warped_model_predict(const WarpedModel *model, const SearchInputs *inputs, double *mean,
                          double *deviation)
{
    search_prior_set_ridge(model->prior, model->ridge, inputs->x, inputs->count);
    gp_predict(model->gp, inputs->x, inputs->count, mean, deviation);
    for (size_t i = 0; i < inputs->count; i++) {
        mean[i] += prior_mean(model, inputs, i);
        if (deviation)
            deviation[i] = sqrt(deviation[i]) + 1e-15;
    }
}

double warped_model_slope(const WarpedModel *model)
{
    return model->slope;
}
