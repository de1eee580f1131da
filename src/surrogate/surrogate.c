#include "surrogate/surrogate.h"

#include "base/error.h"
#include "surrogate/automatic.h"
#include "surrogate/bottleneck_model.h"
#include "surrogate/regression.h"

#include <math.h>

#define GROUP "recipe"

/* One of the three models is set. */
struct Surrogate {
    Automatic *automatic;
    Regression *regression;
    BottleneckModel *bottleneck_model;
    char *response; /* NULL for the objective */
    char *spec;     /* as it is stored */
};

static char *spec_text(const ModelSpec *spec)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (spec->formula)
        g_key_file_set_string(file, GROUP, "formula", spec->formula);
    else
        g_key_file_set_string(file, GROUP, "model", spec->model ? spec->model : "auto");
    g_key_file_set_uint64(file, GROUP, "seed", spec->seed);
    return g_key_file_to_data(file, NULL, NULL);
}

static void spec_clear(ModelSpec *spec)
{
    g_free(spec->model);
    g_free(spec->formula);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModelSpec, spec_clear)

/* RECIPE is left as it is if the study has none. */
static bool load_spec(Study *study, ModelSpec *spec, GBytes **state, GError **error)
{
    g_autofree char *text = NULL;
    if (!study_load_model(study, &text, state, error))
        return false;
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (text && g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, NULL))
        *spec = (ModelSpec){.model = g_key_file_get_string(file, GROUP, "model", NULL),
                            .formula = g_key_file_get_string(file, GROUP, "formula", NULL),
                            .seed = g_key_file_get_uint64(file, GROUP, "seed", NULL)};
    return true;
}

static bool is_bottleneck_model(const ModelSpec *spec)
{
    return g_strcmp0(spec->model, BOTTLENECK_MODEL) == 0;
}

static bool is_custom(const ModelSpec *spec)
{
    return regression_accepts(spec) || is_bottleneck_model(spec);
}

/* As runs_response(), but it fails if no run has a value. */
static double *response_to_fit(const Space *space, const Runs *runs, const char *name,
                               GError **error)
{
    g_autofree double *response = runs->count ? runs_response(runs, space, name, error) : NULL;
    if (runs->count && !response)
        return NULL;
    for (size_t i = 0; i < runs->count; i++)
        if (isfinite(response[i]))
            return g_steal_pointer(&response);
    error_fail(error,
               "no run has a value of %s to fit; add runs with 'gpudse tune', or with "
               "'gpudse sample' and 'gpudse measure'",
               name ? name : "the objective");
    return NULL;
}

static Surrogate *fit(const Space *space, const Runs *runs, const ModelSpec *spec, GBytes *state,
                      GError **error)
{
    g_autoptr(Surrogate) surrogate = g_new0(Surrogate, 1);
    const char *response = spec->response;
    if (regression_accepts(spec)) {
        if (!(surrogate->regression = regression_fit(space, runs, spec, error)))
            return NULL;
        response = regression_summary(surrogate->regression)->response;
    } else {
        g_autofree double *values = response_to_fit(space, runs, response, error);
        if (values && is_bottleneck_model(spec))
            surrogate->bottleneck_model = bottleneck_model_fit(space, runs->points, values, error);
        else if (values)
            surrogate->automatic = automatic_fit(space, runs->points, values, 0, state);
        if (!surrogate->bottleneck_model && !surrogate->automatic)
            return NULL;
    }
    surrogate->response = g_strcmp0(response, space->objective) == 0 ? NULL : g_strdup(response);
    surrogate->spec = spec_text(spec);
    return g_steal_pointer(&surrogate);
}

Surrogate *surrogate_fit(const Space *space, const Runs *runs, const ModelSpec *spec,
                         GError **error)
{
    return fit(space, runs, spec, NULL, error);
}

void surrogate_store(const Surrogate *surrogate, Study *study)
{
    if (surrogate->response)
        return;
    g_autoptr(GBytes) state = surrogate->automatic ? automatic_save(surrogate->automatic) : NULL;
    study_cache_model(study, surrogate->spec, state);
}

bool surrogate_store_spec(Study *study, const ModelSpec *spec, GError **error)
{
    g_autofree char *text = spec_text(spec);
    return study_store_model(study, text, NULL, error);
}

bool surrogate_is_custom(Study *study)
{
    g_auto(ModelSpec) spec = {0};
    g_autoptr(GBytes) state = NULL;
    return load_spec(study, &spec, &state, NULL) && is_custom(&spec);
}

Surrogate *surrogate_of_study(Study *study, const Runs *runs, uint64_t seed, GError **error)
{
    const Space *space = study_space(study);
    g_auto(ModelSpec) spec = {.seed = seed};
    g_autoptr(GBytes) state = NULL;
    if (!load_spec(study, &spec, &state, error))
        return NULL;
    if (is_custom(&spec)) {
        g_autoptr(GError) why = NULL;
        g_autoptr(Surrogate) custom = fit(space, runs, &spec, NULL, &why);
        if (custom && !custom->response)
            return g_steal_pointer(&custom);
        notice("using the automatic model in place of the stored regression: %s",
               why ? why->message : "its response is no longer the objective");
        return fit(space, runs, &(ModelSpec){.seed = seed}, NULL, error);
    }
    Surrogate *surrogate = fit(space, runs, &spec, state, error);
    if (surrogate && !state)
        surrogate_store(surrogate, study);
    return surrogate;
}

void surrogate_free(Surrogate *surrogate)
{
    if (!surrogate)
        return;
    automatic_free(surrogate->automatic);
    regression_free(surrogate->regression);
    bottleneck_model_free(surrogate->bottleneck_model);
    g_free(surrogate->response);
    g_free(surrogate->spec);
    g_free(surrogate);
}

void surrogate_predict(const Surrogate *surrogate, const Points *points, Prediction *out)
{
    if (surrogate->regression)
        regression_predict(surrogate->regression, points, out);
    else if (surrogate->bottleneck_model)
        bottleneck_model_predict(surrogate->bottleneck_model, points, out);
    else
        automatic_predict(surrogate->automatic, points, out);
}

void surrogate_mean(const Surrogate *surrogate, const Points *points, double *out)
{
    if (surrogate->regression)
        regression_mean(surrogate->regression, points, out);
    else if (surrogate->bottleneck_model)
        bottleneck_model_mean(surrogate->bottleneck_model, points, out);
    else
        automatic_mean(surrogate->automatic, points, out);
}

double *surrogate_held_out(const Surrogate *surrogate)
{
    return surrogate->regression         ? regression_held_out(surrogate->regression)
           : surrogate->bottleneck_model ? bottleneck_model_held_out(surrogate->bottleneck_model)
                                         : automatic_held_out(surrogate->automatic);
}

const char *surrogate_response(const Surrogate *surrogate)
{
    return surrogate->response;
}

const Regression *surrogate_regression(const Surrogate *surrogate)
{
    return surrogate->regression;
}

const BottleneckModel *surrogate_bottleneck_model(const Surrogate *surrogate)
{
    return surrogate->bottleneck_model;
}

GArray *surrogate_terms(const Surrogate *surrogate)
{
    return surrogate->automatic ? automatic_terms(surrogate->automatic)
                                : g_array_new(false, false, sizeof(Discovery));
}
