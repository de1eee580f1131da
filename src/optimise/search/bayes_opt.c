/* A Gaussian process of how far each point's score lies from the hunch.
 *
 * A score is -log(near + gap / the median gap), standardised, where the gap to the leader is on a
 * log scale if the objective is positive. A small "near" stretches the lead and squeezes the slow
 * tail, whose cliffs would otherwise decide the fit. That suits kernels on hardware, but hides the
 * slopes of a smooth response, so a second view keeps them and the evidence chooses. */
#include "optimise/search/bayes_opt.h"

#include "optimise/search/search_prior.h"
#include "surrogate/feasibility.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    MOST_LEARNED = 256, /* points; the cost of a round stops growing here */
    MOST_ASSUMED = 96,
    LEAST_WORKED = 3,
    FIRST_EVALUATIONS = 30,
    LATER_EVALUATIONS = 10
};
#define REFIT_GROWTH 1.1 /* hyperparameters move again when the points have grown by this much */

/* Fitting the tail well is no help in finding the lead, so the smooth view must win clearly: by
 * this much log likelihood in all, and this much more for each point. */
#define SMOOTH_HANDICAP 3.0
#define SMOOTH_HANDICAP_EACH 0.2

typedef struct {
    bool jagged;
    double near;
    double margin; /* the least improvement worth a run, in standard deviations */
    GpPrior prior;
    Gp *gp;
} View;

static const View jagged_view = {
    .jagged = true,
    .near = 0.3,
    .margin = 0.15,
    .prior = {.length_spread = 0.45, .noise = 0.1, .noise_spread = 0.75, .trend = 0.6}};

static const View smooth_view = {
    .near = 100, .prior = {.length_spread = 1, .noise = 0.02, .noise_spread = 1.5, .trend = 1}};

struct BayesOpt {
    SearchPrior *search_prior;
    View jagged, smooth;
    const View *view;        /* the one in use */
    Classifier *feasibility; /* or NULL */
    Points *x;               /* the inputs of the learned points, then of the assumed ones */
    GArray *y;               /* their scores, less the hunch's */
    bool seems_smooth;
    size_t smooth_rounds;
    size_t learned;
    size_t fitted; /* the number of standings when the hyperparameters last moved */
    double leader; /* the score to improve on */
};

static View view_open(View view, const SearchPrior *search_prior)
{
    g_autofree GpInput *inputs = search_prior_priors(search_prior, view.jagged);
    view.gp = gp_new(inputs, search_prior->width, view.prior);
    return view;
}

BayesOpt *bayes_opt_new(const Space *space, const Source *source)
{
    BayesOpt *bayes_opt = g_new0(BayesOpt, 1);
    bayes_opt->search_prior = search_prior_new(space, source);
    bayes_opt->jagged = view_open(jagged_view, bayes_opt->search_prior);
    bayes_opt->smooth = view_open(smooth_view, bayes_opt->search_prior);
    bayes_opt->y = g_array_new(false, false, sizeof(double));
    return bayes_opt;
}

void bayes_opt_free(BayesOpt *bayes_opt)
{
    if (!bayes_opt)
        return;
    g_array_unref(bayes_opt->y);
    points_free(bayes_opt->x);
    classifier_free(bayes_opt->feasibility);
    gp_free(bayes_opt->jagged.gp);
    gp_free(bayes_opt->smooth.gp);
    search_prior_free(bayes_opt->search_prior);
    g_free(bayes_opt);
}

bool bayes_opt_informed(const BayesOpt *bayes_opt)
{
    return bayes_opt->learned >= LEAST_WORKED;
}

static double expected_score(const BayesOpt *bayes_opt, const double *inputs)
{
    return search_prior_score(bayes_opt->search_prior, inputs, bayes_opt->view->jagged);
}

static void refit(const BayesOpt *bayes_opt, int evaluations)
{
    gp_fit(bayes_opt->view->gp, bayes_opt->x->values, (double *)bayes_opt->y->data,
           bayes_opt->x->count, evaluations);
}

/* Fill SCORES from the ascending GAPS, and return the sum of the logs of their slopes. */
static double score_gaps(const double *gaps, size_t count, double near, double *scores)
{
    double usual = gaps[count / 2] > 0 ? gaps[count / 2] : gaps[count - 1], slopes = 0;
    if (usual == 0) {
        memset(scores, 0, count * sizeof *scores);
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        scores[i] = -log(near + fmin(gaps[i] / usual, 1e6));
        slopes += scores[i];
    }
    double mean = gsl_stats_mean(scores, 1, count);
    double deviation = gsl_stats_sd_with_fixed_mean(scores, 1, count, mean);
    for (size_t i = 0; i < count; i++)
        scores[i] = (scores[i] - mean) / deviation;
    return slopes - count * log(deviation);
}

/* Take up VIEW and fit it. Returns its evidence in terms of the gaps, to compare with another's. */
static double fit_view(BayesOpt *bayes_opt, const View *view, const double *gaps, int evaluations)
{
    bayes_opt->view = view;
    double *y = (double *)g_array_set_size(bayes_opt->y, bayes_opt->learned)->data;
    double slopes = score_gaps(gaps, bayes_opt->learned, view->near, y);
    bayes_opt->leader = y[0];
    search_prior_weigh_source(bayes_opt->search_prior, bayes_opt->x, y);
    for (size_t i = 0; i < bayes_opt->learned; i++)
        y[i] -= expected_score(bayes_opt, points_row(bayes_opt->x, i));
    refit(bayes_opt, evaluations);
    return gp_evidence(view->gp) + slopes;
}

static bool is_smooth(BayesOpt *bayes_opt, const double *gaps, int evaluations)
{
    double smooth = fit_view(bayes_opt, &bayes_opt->smooth, gaps, evaluations);
    double jagged = fit_view(bayes_opt, &bayes_opt->jagged, gaps, evaluations);
    return smooth > jagged + SMOOTH_HANDICAP + SMOOTH_HANDICAP_EACH * bayes_opt->learned;
}

/* The points of SAMPLE that have a standing, best first, and in GAPS how far behind each is. */
static Points *collect_gaps(const Ranking *ranking, const Points *sample, double *gaps)
{
    Points *worked = points_new(sample->width);
    for (size_t i = 0; i < ranking->count; i++) {
        if (points_find(sample, ranking->standings[i].point) < 0)
            continue;
        double median = ranking->standings[i].median, lead = ranking->standings[0].median;
        size_t row = points_append(worked, ranking->standings[i].point);
        gaps[row] = fabs(ranking->relative ? log(median) - log(lead) : median / 2 - lead / 2);
    }
    return worked;
}

void bayes_opt_learn(BayesOpt *bayes_opt, const Runs *runs, const Ranking *ranking)
{
    const Encoding *encoding = bayes_opt->search_prior->encoding;
    g_autoptr(Points) sample = feasibility_sample(runs, ranking, MOST_LEARNED);
    classifier_free(bayes_opt->feasibility);
    bayes_opt->feasibility = feasibility_fit(encoding, sample, ranking);

    double gaps[MOST_LEARNED];
    g_autoptr(Points) worked = collect_gaps(ranking, sample, gaps);
    bayes_opt->learned = worked->count;
    if (!bayes_opt_informed(bayes_opt))
        return;
    g_autofree double *encoded = encoding_points(encoding, worked);
    points_free(bayes_opt->x);
    bayes_opt->x = search_prior_inputs(bayes_opt->search_prior, worked, encoded);
    if (ranking->count >= REFIT_GROWTH * bayes_opt->fitted) {
        int evaluations = bayes_opt->fitted ? LATER_EVALUATIONS : FIRST_EVALUATIONS;
        bayes_opt->seems_smooth = is_smooth(bayes_opt, gaps, evaluations);
        bayes_opt->fitted = ranking->count;
    }
    /* The smooth view grows sure of itself too soon, so it never has every round. */
    bool smooth = bayes_opt->seems_smooth && ++bayes_opt->smooth_rounds % 3 != 0;
    fit_view(bayes_opt, smooth ? &bayes_opt->smooth : &bayes_opt->jagged, gaps, 0);
}

/* Keep the latest half of the assumptions. */
static void drop_assumptions(BayesOpt *bayes_opt)
{
    size_t dropped = bayes_opt->x->count - bayes_opt->learned - MOST_ASSUMED / 2;
    g_autoptr(Points) old = bayes_opt->x;
    bayes_opt->x = points_new(old->width);
    for (size_t i = 0; i < old->count; i++)
        if (i < bayes_opt->learned || i >= bayes_opt->learned + dropped)
            points_append(bayes_opt->x, points_row(old, i));
    g_array_remove_range(bayes_opt->y, bayes_opt->learned, dropped);
}

void bayes_opt_fantasise(BayesOpt *bayes_opt, const Points *points)
{
    if (!bayes_opt_informed(bayes_opt) || !points->count)
        return;
    g_autofree double *encoded = encoding_points(bayes_opt->search_prior->encoding, points);
    g_autoptr(Points) x = search_prior_inputs(bayes_opt->search_prior, points, encoded);
    g_autofree double *mean = g_new(double, x->count);
    gp_predict(bayes_opt->view->gp, x->values, x->count, mean, NULL);
    for (size_t i = 0; i < x->count; i++) {
        points_append(bayes_opt->x, points_row(x, i));
        g_array_append_val(bayes_opt->y, mean[i]);
        bayes_opt->leader =
            fmax(bayes_opt->leader, mean[i] + expected_score(bayes_opt, points_row(x, i)));
    }
    if (bayes_opt->x->count > bayes_opt->learned + MOST_ASSUMED)
        drop_assumptions(bayes_opt);
    refit(bayes_opt, 0);
}

/* The mean of max(GAIN + DEVIATION * z, 0) over a standard normal z. */
static double expected_improvement(double gain, double deviation)
{
    double z = fmax(gain / deviation, -20);
    return deviation * (gsl_ran_ugaussian_pdf(z) + z * gsl_cdf_ugaussian_P(z));
}

/* The weight of a CHANCE of working. Improvement looks largest just where nothing is known because
 * everything fails, so the plain chance would keep the search there. Points that will probably
 * fail get a negative weight, and come after all the others however little those promise. */
static double feasibility_weight(double chance)
{
    return chance < 0.45 ? chance - 1 : pow(chance, 4);
}

void bayes_opt_acquisition(const BayesOpt *bayes_opt, const Points *points, double *out)
{
    size_t count = points->count;
    g_autofree double *encoded = encoding_points(bayes_opt->search_prior->encoding, points);
    if (bayes_opt->feasibility)
        classifier_predict(bayes_opt->feasibility, encoded, count, out);
    for (size_t i = 0; i < count; i++)
        out[i] = bayes_opt->feasibility ? feasibility_weight(out[i]) : 1;
    if (!bayes_opt_informed(bayes_opt))
        return;

    g_autoptr(Points) x = search_prior_inputs(bayes_opt->search_prior, points, encoded);
    g_autofree double *mean = g_new(double, count + 1);
    g_autofree double *variance = g_new(double, count + 1);
    gp_predict(bayes_opt->view->gp, x->values, count, mean, variance);
    for (size_t i = 0; i < count; i++) {
        double gain = mean[i] + expected_score(bayes_opt, points_row(x, i)) - bayes_opt->leader -
                      bayes_opt->view->margin;
        if (out[i] > 0)
            out[i] *= expected_improvement(gain, sqrt(variance[i]) + 1e-15);
    }
}
