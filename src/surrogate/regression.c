#include "surrogate/regression.h"

#include "models/least_squares.h"
#include "surrogate/model.h"
#include "surrogate/terms.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Up to this many runs, selection flatters a fit, so cross-validation repeats it in each fold. */
enum { FOLDS = 10, MOST_RUNS_FOLDED = 1000 };

/* A response keeps its logarithm unless that is this much worse, in twice the log-likelihood. */
static const double CLEARLY_WORSE = 10;

/* The share of a positive response's smallest value below which a plain model is bent. */
static const double KNEE_SHARE = 0.1;

static const char *const regression_models[] = {
    [TERMS_LINEAR] = "linear", [TERMS_QUADRATIC] = "quadratic", [TERMS_STEPWISE] = "stepwise"};

struct Regression {
    Formula *formula;
    ModelMatrix *matrix;
    LeastSquares *fit;
    double variance;          /* of the response, on the formula's scale like the next two */
    double selection_penalty; /* what cross-validation adds to the variance of a prediction */
    double *held_out;         /* a number per run, used or not */
    size_t n_runs;
    double knee; /* below it predictions only approach 0; itself 0 if they may be negative */
    RegressionSummary summary;
};

static void regression_free(void *model)
{
    Regression *regression = model;
    if (!regression)
        return;
    RegressionSummary *summary = &regression->summary;
    for (size_t j = 0; j < summary->n_terms; j++) {
        g_free(summary->terms[j].name);
        g_strfreev(summary->terms[j].partners);
    }
    g_free(summary->terms);
    g_free(summary->formula);
    least_squares_free(regression->fit);
    model_matrix_free(regression->matrix);
    formula_free(regression->formula);
    g_free(regression->held_out);
    g_free(regression);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Regression, regression_free)

static double scaled_response(const Formula *formula, const Observed *observed, size_t i)
{
    return formula_scale(formula, observed_response(observed, i));
}

/* A term such as log(0) makes VALUE infinite, which must not become a prediction of 0. */
static double unscale(const Regression *regression, double value)
{
    const Transform *transform = regression->formula->transform;
    double knee = regression->knee;
    if (!isfinite(value))
        return NAN;
    if (knee > 0 && value < knee) /* a hyperbola with the line's slope, so the order is kept */
        return knee / (2 - value / knee);
    return transform ? transform->inverse(value) : value;
}

/* ---- Fitting ---- */

typedef struct {
    const ModelMatrix *matrix;
    const Observed *observed;
} Source;

static void read_observation(size_t i, long double *row, void *data)
{
    const Source *source = data;
    model_matrix_row(source->matrix, observed_point(source->observed, i), row);
    row[source->matrix->width] = scaled_response(source->matrix->formula, source->observed, i);
}

/* Takes FORMULA, which is NULL if ERROR is already set. Unlike a user's formula, one made for a
 * MODEL must not have more terms than there are runs. */
static Regression *fit_formula(Formula *formula, const char *model, const Observed *observed,
                               GError **error)
{
    g_autoptr(Regression) regression = g_new0(Regression, 1);
    regression->formula = formula;
    if (!formula || !(regression->matrix = model_matrix_new(formula, observed, false, error)))
        return NULL;
    if (model && regression->matrix->width > observed->count) {
        error_fail(error,
                   "there are %zu usable runs, but the %s model has %zu terms\nAdd runs with "
                   "'gpudse sample' and 'gpudse measure', or use --model=stepwise.",
                   observed->count, model, regression->matrix->width);
        return NULL;
    }
    g_autofree double *y = g_new(double, observed->count);
    for (size_t i = 0; i < observed->count; i++)
        if (!isfinite(y[i] = scaled_response(formula, observed, i))) {
            const Space *space = formula->space;
            g_autofree char *point =
                space_format_point(space, observed_point(observed, i), space->n_parameters);
            error_fail(error, "cannot take %s of the response %g at %s", formula->transform->name,
                       observed_response(observed, i), point);
            return NULL;
        }
    regression->variance = gsl_stats_tss(y, 1, observed->count) / (double)observed->count;
    regression->fit = least_squares_fit(observed->count, regression->matrix->width,
                                        read_observation, &(Source){regression->matrix, observed});
    for (size_t j = 0; j < regression->fit->width; j++)
        if (!isfinite(regression->fit->estimate[j] + regression->fit->norm[j])) {
            error_fail(error, "the model's terms overflow; scale the values or take logarithms");
            return NULL;
        }
    return g_steal_pointer(&regression);
}

static Regression *fit_choice(const Space *space, const Observed *observed, TermChoice choice,
                              const Transform *transform, GError **error)
{
    return fit_formula(terms_choose(space, observed, choice, transform, error),
                       regression_models[choice], observed, error);
}

/* Schwarz's criterion in the response's own units, so that Box and Cox's comparison holds. */
static double criterion(const Regression *regression, const Observed *observed)
{
    double n = (double)observed->count, jacobian = 0;
    for (size_t i = 0; regression->formula->transform && i < observed->count; i++)
        jacobian += 2 * log(observed_response(observed, i));
    double variance = fmax(regression->fit->residual_squares / n, 1e-12 * regression->variance);
    return n * log(variance) + (double)regression->fit->rank * log(n) + jacobian;
}

static Regression *fit_model(const Space *space, const Observed *observed, TermChoice choice,
                             GError **error)
{
    const Transform *transform = observed_positive(observed) ? transform_find("log") : NULL;
    g_autoptr(Regression) usual = fit_choice(space, observed, choice, transform, error);
    if (!usual)
        return NULL;
    g_autoptr(Regression) plain =
        transform ? fit_choice(space, observed, choice, NULL, NULL) : NULL;
    if (!plain || !(criterion(plain, observed) + CLEARLY_WORSE < criterion(usual, observed)))
        return g_steal_pointer(&usual);
    plain->knee = INFINITY;
    for (size_t i = 0; i < observed->count; i++)
        plain->knee = fmin(plain->knee, KNEE_SHARE * observed_response(observed, i));
    return g_steal_pointer(&plain);
}

/* ---- Cross-validation ---- */

/* Leave out each point, with all its runs. Refitting is not needed: for m runs with the mean y and
 * the leverage h each, the prediction without them is (fitted - m h y) / (1 - m h). */
static void leave_points_out(Regression *regression, const Observed *observed, const size_t *group,
                             size_t n_groups)
{
    g_autofree double *sum = g_new0(double, n_groups), *count = g_new0(double, n_groups);
    for (size_t i = 0; i < observed->count; i++) {
        sum[group[i]] += scaled_response(regression->formula, observed, i);
        count[group[i]]++;
    }
#pragma omp parallel for if (observed->count > 10000)
    for (size_t i = 0; i < observed->count; i++) {
        long double row[regression->matrix->width];
        model_matrix_row(regression->matrix, observed_point(observed, i), row);
        double leverage = least_squares_leverage(regression->fit, row);
        double fitted = least_squares_predict(regression->fit, row);
        double rest = 1 - count[group[i]] * leverage;
        if (rest > 1e-8)
            regression->held_out[observed->run[i]] = (fitted - leverage * sum[group[i]]) / rest;
    }
}

/* Select and fit again without each fold of points, and predict it. */
static void hold_folds_out(Regression *regression, const Observed *observed, const size_t *group,
                           size_t n_groups, uint64_t seed)
{
    g_autofree size_t *fold = g_new(size_t, n_groups), *kept = g_new(size_t, observed->count);
    for (size_t g = 0; g < n_groups; g++)
        fold[g] = g % FOLDS;
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    gsl_ran_shuffle(rng, fold, n_groups, sizeof *fold);
    const Formula *formula = regression->formula;
    double squares = 0;
    for (size_t f = 0; f < MIN(n_groups, FOLDS); f++) {
        Observed rest = {observed->points, observed->response, 0, kept};
        for (size_t i = 0; i < observed->count; i++)
            if (fold[group[i]] != f)
                kept[rest.count++] = observed->run[i];
        g_autoptr(Regression) other =
            fit_choice(formula->space, &rest, TERMS_STEPWISE, formula->transform, NULL);
        for (size_t i = 0; other && i < observed->count; i++) {
            if (fold[group[i]] != f)
                continue;
            long double row[other->matrix->width];
            model_matrix_row(other->matrix, observed_point(observed, i), row);
            double predicted = least_squares_predict(other->fit, row);
            regression->held_out[observed->run[i]] = predicted;
            if (isfinite(predicted))
                squares += pow(predicted - scaled_response(formula, observed, i), 2);
        }
    }
    const LeastSquares *fit = regression->fit;
    double n = (double)observed->count, expected = pow(fit->sigma, 2) * (1 + (double)fit->rank / n);
    regression->selection_penalty = fmax(squares / n - expected, 0);
}

static void cross_validate(Regression *regression, const Observed *observed, bool selected,
                           uint64_t seed)
{
    regression->n_runs = observed->points->count;
    regression->held_out = g_new(double, regression->n_runs);
    for (size_t i = 0; i < regression->n_runs; i++)
        regression->held_out[i] = NAN;
    size_t n_groups;
    g_autofree size_t *group = observed_groups(observed, &n_groups);
    if (selected && n_groups > 1 && observed->count <= MOST_RUNS_FOLDED)
        hold_folds_out(regression, observed, group, n_groups, seed);
    else
        leave_points_out(regression, observed, group, n_groups);
}

/* ---- The summary ---- */

static Coefficient describe_column(const Regression *regression, size_t j)
{
    const LeastSquares *fit = regression->fit;
    Coefficient term = {model_matrix_name(regression->matrix, j), NAN, NAN, NAN, NAN, NULL};
    if (fit->aliased[j]) {
        term.partners = g_new0(char *, j + 1);
        for (size_t i = 0, count = 0; i < j; i++)
            if (least_squares_partners(fit, j, i))
                term.partners[count++] = model_matrix_name(regression->matrix, i);
        return term;
    }
    term.estimate = fit->estimate[j];
    term.std_error = fit->std_error[j];
    if (term.std_error > 0) {
        term.t = term.estimate / term.std_error;
        term.p_value = 2 * gsl_cdf_tdist_Q(fabs(term.t), (double)(fit->observations - fit->rank));
    }
    return term;
}

static void summarise(Regression *regression, const Observed *observed, const char *response)
{
    const LeastSquares *fit = regression->fit;
    const Formula *formula = regression->formula;
    /* Without an intercept, R squared compares the model with zero rather than with the mean. */
    double n = (double)observed->count, total = formula->intercept ? n * regression->variance : 0;
    for (size_t i = 0; !formula->intercept && i < observed->count; i++)
        total += pow(scaled_response(formula, observed, i), 2);
    regression->summary = (RegressionSummary){
        .formula = formula_text(formula, response),
        .n_terms = fit->width,
        .terms = g_new(Coefficient, fit->width),
        .runs = observed->count,
        .residual_df = observed->count - fit->rank,
        .sigma = fit->sigma,
        .r_squared = total > 0 ? 1 - fit->residual_squares / total : NAN,
        .adjusted_r_squared =
            total > 0 ? 1 - fit->sigma * fit->sigma * (n - formula->intercept) / total : NAN};
    for (size_t j = 0; j < fit->width; j++)
        regression->summary.terms[j] = describe_column(regression, j);
}

/* ---- The interface ---- */

static TermChoice choice_of(const char *model)
{
    TermChoice choice = 0;
    while (!g_str_equal(regression_models[choice], model))
        choice++;
    return choice;
}

static void *regression_fit(const TrainingData *data, GError **error)
{
    const Space *space = data->space;
    const ModelSpec *spec = data->spec;
    g_autoptr(Formula) formula = NULL;
    if (spec->formula && !(formula = formula_parse(space, spec->formula, error)))
        return NULL;
    g_autoptr(Observed) observed = observed_new(space, data->runs->points, data->values, NULL);
    Regression *regression = formula ? fit_formula(g_steal_pointer(&formula), NULL, observed, error)
                                     : fit_model(space, observed, choice_of(spec->model), error);
    if (!regression)
        return NULL;
    bool selected = !spec->formula && choice_of(spec->model) == TERMS_STEPWISE;
    cross_validate(regression, observed, selected, spec->seed);
    bool metric = runs_find_metric(data->runs, spec->response) >= 0;
    g_autofree char *spelt = metric ? formula_quote(spec->response) : g_strdup(spec->response);
    summarise(regression, observed, spelt);
    return regression;
}

/* An interval is NaN where the model has as many terms as there are runs. */
static void regression_predict(const void *model, const Points *points, Prediction *out)
{
    const Regression *regression = model;
    const LeastSquares *fit = regression->fit;
    size_t freedom = regression->summary.residual_df;
    double t = freedom ? gsl_cdf_tdist_Pinv(0.975, (double)freedom) : NAN;
    g_autofree long double *row = g_new(long double, fit->width);
    for (size_t i = 0; i < points->count; i++) {
        bool known = model_matrix_row(regression->matrix, points_row(points, i), row);
        double mean = least_squares_predict(fit, row), leverage = least_squares_leverage(fit, row);
        /* Where the runs say nothing, the response may differ as much as it does between them. */
        double variance = known && !isinf(leverage) ? fit->sigma * fit->sigma * (1 + leverage)
                                                    : 2 * regression->variance;
        double margin = t * sqrt(variance + regression->selection_penalty);
        out[i] = (Prediction){unscale(regression, mean), unscale(regression, mean - margin),
                              unscale(regression, mean + margin)};
    }
}

static void regression_mean(const void *model, const Points *points, double *out)
{
    const Regression *regression = model;
    g_autofree long double *row = g_new(long double, regression->fit->width);
    for (size_t i = 0; i < points->count; i++) {
        model_matrix_row(regression->matrix, points_row(points, i), row);
        out[i] = unscale(regression, least_squares_predict(regression->fit, row));
    }
}

static double *regression_held_out(const void *model)
{
    const Regression *regression = model;
    double *predictions = g_new(double, regression->n_runs);
    for (size_t i = 0; i < regression->n_runs; i++)
        predictions[i] = unscale(regression, regression->held_out[i]);
    return predictions;
}

const RegressionSummary *regression_summary(const Regression *regression)
{
    return &regression->summary;
}

#define REGRESSION(model)                                                                          \
    {                                                                                              \
        .name = (model), .fit = regression_fit, .free = regression_free,                           \
        .predict = regression_predict, .mean = regression_mean, .held_out = regression_held_out    \
    }

const ModelType model_linear = REGRESSION("linear");
const ModelType model_quadratic = REGRESSION("quadratic");
const ModelType model_stepwise = REGRESSION("stepwise");
const ModelType model_formula = REGRESSION("formula");
