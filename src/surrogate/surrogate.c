#include "surrogate/surrogate.h"

#include "dataset/ranking.h"
#include "models/blas.h"
#include "models/cholesky.h"
#include "models/priors.h"
#include "surrogate/formula.h"
#include "surrogate/model.h"

#include <gsl/gsl_randist.h>
#include <math.h>

enum { MOST_SPLIT_RUNS = 2000 }; /* with more, a model of each metric is not worth its time */

struct Surrogate {
    const ModelType *type;
    void *model;
    ModelSpec spec; /* its state maps the name of each response so far to its model's bytes */
    ResponseTransform scale;
    size_t n_runs;
    double *drift; /* what the machine added to each run, on its scale; NULL if nothing */
    ResponseTransform drift_scale;
};

/* The runs' values of RESPONSE, or an error if there is none. */
static double *values_to_fit(const Space *space, const Runs *runs, const char *response,
                             const double *given, GError **error)
{
    g_autofree double *values = given || !runs->count
                                    ? g_memdup2(given, runs->count * sizeof *given)
                                    : runs_response(runs, space, response, error);
    if (runs->count && !values)
        return NULL;
    for (size_t i = 0; i < runs->count; i++)
        if (isfinite(values[i]))
            return g_steal_pointer(&values);
    error_fail(error,
               "no run has a value of %s to fit; add runs with 'gpudse tune', or with "
               "'gpudse sample' and 'gpudse measure'",
               response ? response : space->objective);
    return NULL;
}

/* Take the machine's drift out of the objective's VALUES, as a ranking does. */
static void remove_drift(Surrogate *surrogate, const Space *space, const Runs *runs, double *values)
{
    g_autoptr(Ranking) ranking = ranking_new(space, runs);
    if (!ranking->drift.shift || ranking->drift.size == 0)
        return;
    surrogate->drift = g_memdup2(ranking->drift.shift, runs->count * sizeof(double));
    surrogate->drift_scale = ranking->scale;
    for (size_t i = 0; i < runs->count; i++)
        values[i] = transform_value(&ranking->scale,
                                    ranking_cost(ranking, values[i]) - surrogate->drift[i]);
}

static void set_state(Surrogate *surrogate, GBytes *state)
{
    g_bytes_unref(surrogate->spec.state);
    surrogate->spec.state = state;
}

/* Fit the model, from and into the state. */
static bool fit_whole(Surrogate *surrogate, TrainingData data, GError **error)
{
    g_autoptr(GVariant) before = g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, surrogate->spec.state, false));
    g_autoptr(GVariantDict) all = g_variant_dict_new(before);
    ModelSpec spec = *data.spec;
    g_autoptr(GVariant) own =
        g_variant_dict_lookup_value(all, spec.response, G_VARIANT_TYPE_BYTESTRING);
    g_autoptr(GBytes) state = spec.state = own ? g_variant_get_data_as_bytes(own) : NULL;
    data.spec = &spec;
    surrogate->model = surrogate->type->fit(&data, error);
    if (!surrogate->model || !surrogate->type->save)
        return surrogate->model;
    g_autoptr(GBytes) saved = surrogate->type->save(surrogate->model);
    if (state && g_bytes_equal(state, saved))
        return true;
    g_variant_dict_insert_value(all, spec.response,
                                g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, saved, true));
    g_autoptr(GVariant) after = g_variant_ref_sink(g_variant_dict_end(all));
    set_state(surrogate, g_variant_get_data_as_bytes(after));
    return true;
}

/* Summed over the runs that have a value; NaN if a prediction is missing. */
static double held_out_error(const ModelType *type, const void *model, const TrainingData *data)
{
    g_autofree double *predicted = type->held_out(model);
    double sum = 0;
    for (size_t i = 0; i < data->runs->count; i++)
        if (isfinite(data->values[i]))
            sum += fabs(transform_cost(&data->scale, predicted[i]) -
                        transform_cost(&data->scale, data->values[i]));
    return sum;
}

/* If the response is an expression, model each of its metrics. Keep the model of the whole only if
 * that is clearly better, as for a rate or a difference that cancels most of what they vary by. */
static void fit_metrics(Surrogate *surrogate, const TrainingData *data)
{
    const char *response = data->spec->response;
    g_auto(GStrv) names =
        runs_find_metric(data->runs, response) < 0 ? expr_names(response, NULL) : NULL;
    g_autoptr(GPtrArray) metrics = g_ptr_array_new_with_free_func((GDestroyNotify)surrogate_free);
    for (char **name = names; name && *name; name++) {
        ModelSpec spec = surrogate->spec;
        spec.response = *name;
        if (runs_find_metric(data->runs, *name) < 0)
            continue;
        Surrogate *metric = surrogate_fit(data->space, data->runs, &spec, NULL);
        if (!metric)
            return;
        g_ptr_array_add(metrics, metric);
        set_state(surrogate, surrogate_save(metric));
    }
    if (!metrics->len)
        return;
    void *model = expression_model_new(data, metrics);
    double whole = held_out_error(surrogate->type, surrogate->model, data);
    if (isfinite(whole) &&
        !(WHOLE_GAIN * held_out_error(&model_expression, model, data) <= whole)) {
        model_expression.free(model);
        return;
    }
    surrogate->type->free(surrogate->model);
    surrogate->type = &model_expression;
    surrogate->model = model;
}

Surrogate *surrogate_fit(const Space *space, const Runs *runs, const ModelSpec *spec,
                         GError **error)
{
    const ModelType *type = model_type(spec, space, runs, error);
    g_autoptr(Formula) formula = spec->formula ? formula_parse(space, spec->formula, error) : NULL;
    if (!type || (spec->formula && !formula))
        return NULL;
    const char *response = formula && formula->response ? formula->response : spec->response;
    if (g_strcmp0(response, space->objective) == 0)
        response = NULL;
    g_autofree double *values = values_to_fit(space, runs, response, spec->values, error);
    if (!values)
        return NULL;

    g_autoptr(Surrogate) surrogate = g_new(Surrogate, 1);
    *surrogate = (Surrogate){
        type, .n_runs = runs->count,
        .spec = {spec->formula ? NULL : g_strdup(spec->model ? spec->model : model_automatic.name),
                 g_strdup(spec->formula), g_strdup(response), NULL, spec->seed, spec->quick,
                 spec->state ? g_bytes_ref(spec->state) : g_bytes_new(NULL, 0), spec->prior}};
    if (!response && !spec->values && type->fit != model_formula.fit)
        remove_drift(surrogate, space, runs, values);
    surrogate->scale = transform_of_metric(values, runs->count);
    ModelSpec named = surrogate->spec;
    named.response = response ? named.response : space->objective;
    int sign = response ? 0 : space->maximize ? -1 : 1;
    TrainingData data = {space, runs, values, surrogate->scale, sign, &named};
    if (!fit_whole(surrogate, data, error))
        return NULL;
    if (type->per_metric && runs->names && runs->count <= MOST_SPLIT_RUNS && !spec->values &&
        !surrogate->drift)
        fit_metrics(surrogate, &data);
    return g_steal_pointer(&surrogate);
}

void surrogate_free(Surrogate *surrogate)
{
    if (!surrogate)
        return;
    g_clear_pointer(&surrogate->model, surrogate->type->free);
    g_free(surrogate->drift);
    g_free(surrogate->spec.model);
    g_free(surrogate->spec.formula);
    g_free(surrogate->spec.response);
    g_bytes_unref(surrogate->spec.state);
    g_free(surrogate);
}

GBytes *surrogate_save(const Surrogate *surrogate)
{
    return g_bytes_ref(surrogate->spec.state);
}

void surrogate_predict(const Surrogate *surrogate, const Points *points, Prediction *out)
{
    if (points->count)
        surrogate->type->predict(surrogate->model, points, out);
}

void surrogate_mean(const Surrogate *surrogate, const Points *points, double *out)
{
    if (points->count)
        surrogate->type->mean(surrogate->model, points, out);
}

const ResponseTransform *surrogate_scale(const Surrogate *surrogate)
{
    return &surrogate->scale;
}

double *surrogate_covariance(const Surrogate *surrogate, const Points *points, double *noise)
{
    g_autofree double *unwanted = noise ? NULL : g_new(double, points->count);
    return surrogate->type->covariance && points->count
               ? surrogate->type->covariance(surrogate->model, points, noise ? noise : unwanted)
               : NULL;
}

void surrogate_draws(const Surrogate *surrogate, const Points *points, size_t draws, uint64_t seed,
                     double *out)
{
    size_t n = points->count;
    g_autoptr(gsl_rng) rng = random_new(seed, 0);
    for (size_t i = 0; i < n * draws; i++)
        out[i] = i % draws % 2 ? -out[i - 1] : gsl_ran_gaussian_ziggurat(rng, 1);
    g_autofree double *root = surrogate_covariance(surrogate, points, NULL);
    for (size_t i = 0; root && i < n; i++) /* lets points coincide */
        root[i * n + i] = root[i * n + i] * (1 + 1e-6) + 1e-20;
    bool definite;
    BLAS_ALONE
    if ((definite = root && cholesky_inverse_root(root, n, n)))
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, draws, 1,
                    root, n, out, draws);
    g_autofree Prediction *predictions = g_new(Prediction, n);
    surrogate_predict(surrogate, points, predictions);
    for (size_t i = 0; i < n; i++) {
        double centre = transform_cost(&surrogate->scale, predictions[i].predicted);
        for (double *draw = out + i * draws; draw < out + (i + 1) * draws; draw++)
            *draw = centre + (definite ? *draw : 0);
    }
}

double *surrogate_held_out(const Surrogate *surrogate)
{
    double *values = surrogate->type->held_out(surrogate->model);
    const ResponseTransform *scale = &surrogate->drift_scale;
    for (size_t i = 0; surrogate->drift && i < surrogate->n_runs; i++)
        values[i] = transform_value(scale, transform_cost(scale, values[i]) + surrogate->drift[i]);
    return values;
}

const ModelSpec *surrogate_spec(const Surrogate *surrogate)
{
    return &surrogate->spec;
}

const char *surrogate_response(const Surrogate *surrogate)
{
    return surrogate->spec.response;
}

bool surrogate_is_network(const Surrogate *surrogate)
{
    return surrogate->type == &model_network;
}

const struct Regression *surrogate_regression(const Surrogate *surrogate)
{
    return surrogate->type->fit == model_formula.fit ? surrogate->model : NULL;
}

const struct BottleneckModel *surrogate_bottleneck_model(const Surrogate *surrogate)
{
    return surrogate->type == &model_bottleneck ? surrogate->model : NULL;
}

GArray *surrogate_terms(const Surrogate *surrogate)
{
    GArray *terms = surrogate->type->terms ? surrogate->type->terms(surrogate->model) : NULL;
    return terms ? terms : g_array_new(false, false, sizeof(Discovery));
}
