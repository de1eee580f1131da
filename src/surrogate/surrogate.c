/* A surrogate has a model of each metric that its response reads, and evaluates the response on
 * their predictions: `cycles / core_mhz` needs a model of the cycles alone. */
#include "surrogate/surrogate.h"

#include "dataset/ranking.h"
#include "surrogate/formula.h"
#include "surrogate/model.h"

#include <gsl/gsl_math.h>

/* A rate such as m*n*k / time cancels most of what its metric varies by, and is the easier of the
 * two to model. An expression is modelled whole if its spread is below this share of a metric's. */
#define CANCELLED 0.5

struct Surrogate {
    const Space *space;
    const ModelType *type;
    ModelSpec spec;
    GPtrArray *names; /* of what each model predicts */
    GPtrArray *models;
    GArray *scales;  /* of each model, then of the response */
    Expr *expr;      /* over those names and then the variables; NULL if a model has the response */
    double widening; /* of an interval, because the models' errors are correlated */
    size_t n_runs;
    double *held_out; /* of an expression */
    double *drift;    /* what the machine added to each run, on its scale; NULL if nothing */
    ResponseTransform drift_scale;
};

/* The standard deviation of the logarithms of the finite VALUES; NaN unless all are positive. */
static double log_spread(const double *values, size_t count)
{
    double n = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            n++;
            sum += log(values[i]);
            squares += gsl_pow_2(log(values[i]));
        }
    return sqrt(fabs(squares / n - gsl_pow_2(sum / n)));
}

/* Name the metrics of RESPONSE and compile it over them, unless it is better modelled whole. */
static void split_response(Surrogate *surrogate, const Runs *runs, const char *response,
                           const double *values)
{
    const char *const *metrics = (const char *const *)runs->names;
    g_auto(GStrv) read = g_strv_contains(metrics, response) ? NULL : expr_names(response, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    double spread = log_spread(values, runs->count);
    for (char **name = read; name && *name; name++) {
        if (!g_strv_contains(metrics, *name))
            continue;
        g_autofree double *metric = runs_response(runs, surrogate->space, *name, NULL);
        for (size_t i = 0; i < runs->count; i++)
            if (isfinite(values[i]) && !isfinite(metric[i]))
                return;
        if (spread < CANCELLED * log_spread(metric, runs->count))
            return;
        g_ptr_array_add(names, *name);
    }
    if (!names->len)
        return;
    for (size_t m = 0; m < names->len; m++)
        g_ptr_array_add(surrogate->names, g_strdup(names->pdata[m]));
    for (size_t v = 0; v <= surrogate->space->n_variables; v++)
        g_ptr_array_add(names, surrogate->space->names[v]);
    surrogate->expr = expr_compile(response, (const char *const *)names->pdata, NULL);
}

static double evaluate(const Surrogate *surrogate, const Value *inputs)
{
    double result = expr_eval(surrogate->expr, inputs);
    return isfinite(result) ? result : NAN;
}

/* Evaluate the response from METRICS, which is models x COUNT x points, into COUNT x points. */
static void combine(const Surrogate *surrogate, const Points *points, const double *metrics,
                    size_t count, double *out)
{
    size_t n = surrogate->models->len;
    g_autofree Value *inputs = g_new(Value, n + surrogate->space->n_variables);
    for (size_t i = 0; i < points->count; i++) {
        space_variables(surrogate->space, points_row(points, i), inputs + n);
        for (size_t d = 0; d < count; d++) {
            for (size_t m = 0; m < n; m++)
                inputs[m] = metrics[(m * count + d) * points->count + i];
            out[d * points->count + i] = evaluate(surrogate, inputs);
        }
    }
}

/* Combine the models' held-out predictions. The widening is the response's error over what the
 * models' errors would add up to if they were independent. */
static void hold_out(Surrogate *surrogate, const Runs *runs, const double *values)
{
    size_t n = surrogate->models->len, count = runs->count;
    g_autofree double *metrics = g_new(double, n *count), *alone = g_new(double, count);
    g_autofree double *held_out = g_new(double, n *count), *squares = g_new0(double, count);
    for (size_t m = 0; m < n; m++) {
        g_autofree double *measured =
            runs_response(runs, surrogate->space, surrogate->names->pdata[m], NULL);
        g_autofree double *predicted = surrogate->type->held_out(surrogate->models->pdata[m]);
        memcpy(metrics + m * count, measured, count * sizeof(double));
        memcpy(held_out + m * count, predicted, count * sizeof(double));
    }
    surrogate->held_out = g_new(double, count);
    combine(surrogate, runs->points, held_out, 1, surrogate->held_out);

    ResponseTransform scale = *surrogate_scale(surrogate);
    for (size_t m = 0; m < n; m++) {
        g_autofree double *mixed = g_memdup2(metrics, n * count * sizeof(double));
        memcpy(mixed + m * count, held_out + m * count, count * sizeof(double));
        combine(surrogate, runs->points, mixed, 1, alone);
        for (size_t i = 0; i < count; i++)
            squares[i] +=
                gsl_pow_2(transform_cost(&scale, alone[i]) - transform_cost(&scale, values[i]));
    }
    double seen = 0, independent = 0;
    for (size_t i = 0; i < count; i++) {
        double error =
            transform_cost(&scale, surrogate->held_out[i]) - transform_cost(&scale, values[i]);
        if (isfinite(error + squares[i])) {
            seen += fabs(error);
            independent += sqrt(squares[i]);
        }
    }
    surrogate->widening = independent > 0 ? CLAMP(seen / independent, 1, sqrt(n)) : 1;
}

/* A saved state maps the name of each response to its model's bytes. */
static GVariant *saved_models(GBytes *state)
{
    g_autoptr(GBytes) bytes = state ? g_bytes_ref(state) : g_bytes_new(NULL, 0);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, bytes, false));
}

GBytes *surrogate_save(const Surrogate *surrogate)
{
    g_autoptr(GVariant) before = saved_models(surrogate->spec.state);
    g_autoptr(GVariantDict) all = g_variant_dict_new(before);
    for (size_t m = 0; surrogate->type->save && m < surrogate->models->len; m++) {
        g_autoptr(GBytes) bytes = surrogate->type->save(surrogate->models->pdata[m]);
        g_variant_dict_insert_value(
            all, surrogate->names->pdata[m],
            g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true));
    }
    g_autoptr(GVariant) after = g_variant_ref_sink(g_variant_dict_end(all));
    return g_variant_get_data_as_bytes(after);
}

/* Fit a model of NAME, to the runs at which the RESPONSE has a value. */
static bool add_model(Surrogate *surrogate, const Runs *runs, char *name, const double *response,
                      GError **error)
{
    g_autofree double *metric =
        surrogate->expr ? runs_response(runs, surrogate->space, name, NULL) : NULL;
    for (size_t i = 0; metric && i < runs->count; i++)
        metric[i] = isfinite(response[i]) ? metric[i] : NAN;
    const double *values = metric ? metric : response;
    ResponseTransform scale = transform_of_metric(values, runs->count);
    g_array_append_val(surrogate->scales, scale);
    g_autoptr(GVariant) all = saved_models(surrogate->spec.state);
    g_autoptr(GVariant) own = g_variant_lookup_value(all, name, G_VARIANT_TYPE_BYTESTRING);
    g_autoptr(GBytes) state = own ? g_variant_get_data_as_bytes(own) : NULL;
    bool objective = !metric && !surrogate->spec.response;
    int sign = !objective ? 0 : surrogate->space->maximize ? -1 : 1;
    ModelSpec spec = surrogate->spec;
    spec.response = name;
    spec.state = state;
    void *model = surrogate->type->fit(
        &(TrainingData){surrogate->space, runs, values, scale, sign, &spec}, error);
    if (model)
        g_ptr_array_add(surrogate->models, model);
    return model;
}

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
static void remove_drift(Surrogate *surrogate, const Runs *runs, double *values)
{
    g_autoptr(Ranking) ranking = ranking_new(surrogate->space, runs);
    if (!ranking->drift.shift || ranking->drift.size == 0)
        return;
    surrogate->drift = g_memdup2(ranking->drift.shift, runs->count * sizeof(double));
    surrogate->drift_scale = ranking->scale;
    for (size_t i = 0; i < runs->count; i++)
        values[i] = transform_value(&ranking->scale,
                                    ranking_cost(ranking, values[i]) - surrogate->drift[i]);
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
        .space = space,
        .type = type,
        .spec = {spec->formula ? NULL : g_strdup(spec->model ? spec->model : model_automatic.name),
                 g_strdup(spec->formula), g_strdup(response), NULL, spec->seed, spec->quick,
                 spec->state ? g_bytes_ref(spec->state) : NULL, spec->prior},
        .names = g_ptr_array_new_with_free_func(g_free),
        .models = g_ptr_array_new_with_free_func(type->free),
        .scales = g_array_new(false, false, sizeof(ResponseTransform)),
        .n_runs = runs->count};
    if (!response && !spec->values && type->fit != model_formula.fit)
        remove_drift(surrogate, runs, values);
    response = response ? response : space->objective;
    if (type->per_metric && runs->names && !spec->values && !surrogate->drift)
        split_response(surrogate, runs, response, values);
    if (!surrogate->expr)
        g_ptr_array_add(surrogate->names, g_strdup(response));
    for (size_t m = 0; m < surrogate->names->len; m++)
        if (!add_model(surrogate, runs, surrogate->names->pdata[m], values, error))
            return NULL;
    ResponseTransform scale = transform_of_metric(values, runs->count);
    g_array_append_val(surrogate->scales, scale);
    if (surrogate->expr)
        hold_out(surrogate, runs, values);
    return g_steal_pointer(&surrogate);
}

void surrogate_free(Surrogate *surrogate)
{
    if (!surrogate)
        return;
    g_ptr_array_unref(surrogate->models);
    g_ptr_array_unref(surrogate->names);
    g_array_unref(surrogate->scales);
    expr_free(surrogate->expr);
    g_free(surrogate->held_out);
    g_free(surrogate->drift);
    g_free(surrogate->spec.model);
    g_free(surrogate->spec.formula);
    g_free(surrogate->spec.response);
    g_bytes_unref(surrogate->spec.state);
    g_free(surrogate);
}

/* The delta method: each metric in turn moves to the ends of its interval, and the response's falls
 * and its rises add in quadrature, as ratios while it stays positive. */
static Prediction propagate(const Surrogate *surrogate, const Prediction *metrics, size_t stride,
                            Value *inputs)
{
    size_t n = surrogate->models->len;
    for (size_t m = 0; m < n; m++)
        inputs[m] = metrics[m * stride].predicted;
    double ends[2 * n + 1], centre = ends[2 * n] = evaluate(surrogate, inputs);
    for (size_t m = 0; m < n; m++) {
        for (size_t end = 0; end < 2; end++) {
            inputs[m] = end ? metrics[m * stride].upper : metrics[m * stride].lower;
            ends[2 * m + end] = evaluate(surrogate, inputs);
        }
        inputs[m] = metrics[m * stride].predicted;
    }
    ResponseTransform scale = transform_new(ends, 2 * n + 1, false);
    double middle = transform_cost(&scale, centre), below = 0, above = 0;
    for (size_t m = 0; m < n; m++) {
        double a = transform_cost(&scale, ends[2 * m]) - middle;
        double b = transform_cost(&scale, ends[2 * m + 1]) - middle;
        if (isnan(a + b))
            return (Prediction){centre, NAN, NAN};
        below = hypot(below, fmin(0, fmin(a, b)));
        above = hypot(above, fmax(0, fmax(a, b)));
    }
    return (Prediction){
        centre, fmin(centre, transform_value(&scale, middle - surrogate->widening * below)),
        fmax(centre, transform_value(&scale, middle + surrogate->widening * above))};
}

void surrogate_predict(const Surrogate *surrogate, const Points *points, Prediction *out)
{
    size_t n = surrogate->models->len, count = points->count;
    g_autofree Prediction *metrics = surrogate->expr ? g_new(Prediction, n * count) : NULL;
    for (size_t m = 0; m < n && count; m++)
        surrogate->type->predict(surrogate->models->pdata[m], points,
                                 metrics ? metrics + m * count : out);
    if (!metrics)
        return;
    g_autofree Value *inputs = g_new(Value, n + surrogate->space->n_variables);
    for (size_t i = 0; i < count; i++) {
        space_variables(surrogate->space, points_row(points, i), inputs + n);
        out[i] = propagate(surrogate, metrics + i, count, inputs);
    }
}

void surrogate_mean(const Surrogate *surrogate, const Points *points, double *out)
{
    size_t n = surrogate->models->len, count = points->count;
    g_autofree double *metrics = surrogate->expr ? g_new(double, n *count) : NULL;
    for (size_t m = 0; m < n && count; m++)
        surrogate->type->mean(surrogate->models->pdata[m], points,
                              metrics ? metrics + m * count : out);
    if (metrics)
        combine(surrogate, points, metrics, 1, out);
}

bool surrogate_draws(const Surrogate *surrogate, const Points *points, size_t count, uint64_t seed,
                     double *out)
{
    if (!surrogate->type->draws)
        return false;
    size_t n = surrogate->models->len, size = count * points->count;
    g_autofree double *metrics = surrogate->expr ? g_new(double, n *size) : NULL;
    for (size_t m = 0; m < n && size; m++)
        surrogate->type->draws(surrogate->models->pdata[m], points, count, seed * n + m,
                               metrics ? metrics + m * size : out);
    if (metrics)
        combine(surrogate, points, metrics, count, out);
    return true;
}

const ResponseTransform *surrogate_scale(const Surrogate *surrogate)
{
    return &g_array_index(surrogate->scales, ResponseTransform, surrogate->models->len);
}

/* At each of POINTS, the derivative of the response by metric M, each on its own scale. */
static double *slopes_by_metric(const Surrogate *surrogate, const Points *points, size_t m)
{
    const double step = 1e-4;
    size_t n = surrogate->models->len, count = points->count;
    const ResponseTransform *own = &g_array_index(surrogate->scales, ResponseTransform, m);
    g_autofree double *metrics = g_new(double, 2 * n * count);
    for (size_t k = 0; k < n; k++) {
        double *at = metrics + 2 * k * count;
        surrogate->type->mean(surrogate->models->pdata[k], points, at);
        for (size_t i = 0; i < count; i++)
            at[count + i] =
                k == m ? transform_value(own, transform_cost(own, at[i]) + step) : at[i];
    }
    double *slopes = g_new(double, 2 * count);
    combine(surrogate, points, metrics, 2, slopes);
    const ResponseTransform *scale = surrogate_scale(surrogate);
    for (size_t i = 0; i < count; i++) {
        double rise = transform_cost(scale, slopes[count + i]) - transform_cost(scale, slopes[i]);
        slopes[i] = isfinite(rise) ? surrogate->widening * rise / step : 0;
    }
    return slopes;
}

double *surrogate_covariance(const Surrogate *surrogate, const Points *points, double *noise)
{
    if (!surrogate->type->covariance)
        return NULL;
    size_t count = points->count;
    double *sum = g_new0(double, (count * count) + 1);
    g_autofree double *own_noise = g_new(double, count);
    for (size_t m = 0; m < surrogate->models->len && count; m++) {
        g_autofree double *own =
            surrogate->type->covariance(surrogate->models->pdata[m], points, own_noise);
        g_autofree double *slopes = surrogate->expr ? slopes_by_metric(surrogate, points, m) : NULL;
        for (size_t i = 0; i < count; i++) {
            for (size_t k = 0; k < count; k++)
                sum[i * count + k] += own[i * count + k] * (slopes ? slopes[i] * slopes[k] : 1);
            if (noise)
                noise[i] = (m ? noise[i] : 0) + own_noise[i] * (slopes ? gsl_pow_2(slopes[i]) : 1);
        }
    }
    return sum;
}

double *surrogate_held_out(const Surrogate *surrogate)
{
    if (surrogate->expr)
        return g_memdup2(surrogate->held_out, surrogate->n_runs * sizeof(double));
    double *values = surrogate->type->held_out(surrogate->models->pdata[0]);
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
    return surrogate->type->fit == model_formula.fit ? surrogate->models->pdata[0] : NULL;
}

const struct BottleneckModel *surrogate_bottleneck_model(const Surrogate *surrogate)
{
    return surrogate->type == &model_bottleneck ? surrogate->models->pdata[0] : NULL;
}

static void clear_discovery(void *discovery)
{
    g_free(((Discovery *)discovery)->name);
}

GArray *surrogate_terms(const Surrogate *surrogate)
{
    GArray *terms = g_array_new(false, false, sizeof(Discovery));
    g_array_set_clear_func(terms, clear_discovery);
    /* Shares of different metrics' variances do not compare. */
    if (surrogate->type->add_terms && surrogate->models->len == 1)
        surrogate->type->add_terms(surrogate->models->pdata[0], terms);
    return terms;
}
