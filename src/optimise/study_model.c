#include "optimise/study_model.h"

#define GROUP "recipe" /* as studies store it */
#define AUTOMATIC "auto"

static char *spec_text(const ModelSpec *spec)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (spec->formula)
        g_key_file_set_string(file, GROUP, "formula", spec->formula);
    else
        g_key_file_set_string(file, GROUP, "model", spec->model ? spec->model : AUTOMATIC);
    g_key_file_set_uint64(file, GROUP, "seed", spec->seed);
    return g_key_file_to_data(file, NULL, NULL);
}

static void spec_clear(ModelSpec *spec)
{
    g_free(spec->model);
    g_free(spec->formula);
    g_bytes_unref(spec->state);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ModelSpec, spec_clear)

/* SPEC is left as it is if the study has none. */
static bool load_spec(Study *study, ModelSpec *spec, GError **error)
{
    g_autofree char *text = NULL;
    if (!study_load_model(study, &text, &spec->state, error))
        return false;
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (text && g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, NULL)) {
        spec->model = g_key_file_get_string(file, GROUP, "model", NULL);
        spec->formula = g_key_file_get_string(file, GROUP, "formula", NULL);
        spec->seed = g_key_file_get_uint64(file, GROUP, "seed", NULL);
    }
    return true;
}

static bool is_custom(const ModelSpec *spec)
{
    return spec->formula || (spec->model && !g_str_equal(spec->model, AUTOMATIC));
}

/* Keep the fit of SURROGATE beside SPEC, unless SPEC has it already. */
static void cache(Study *study, const ModelSpec *spec, const Surrogate *surrogate)
{
    g_autofree char *text = spec_text(spec);
    g_autoptr(GBytes) state = surrogate_save(surrogate);
    if (!spec->state || !g_bytes_equal(state, spec->state))
        study_cache_model(study, text, g_bytes_get_size(state) ? state : NULL);
}

void surrogate_store(const Surrogate *surrogate, Study *study)
{
    ModelSpec spec = *surrogate_spec(surrogate);
    spec.state = NULL;
    if (!spec.response)
        cache(study, &spec, surrogate);
}

bool surrogate_store_spec(Study *study, const ModelSpec *spec, GError **error)
{
    g_autofree char *text = spec_text(spec);
    return study_store_model(study, text, NULL, error);
}

bool surrogate_is_custom(Study *study)
{
    g_auto(ModelSpec) spec = {0};
    return load_spec(study, &spec, NULL) && is_custom(&spec);
}

Surrogate *surrogate_of_response(Study *study, const Runs *runs, const char *response,
                                 uint64_t seed, GError **error)
{
    const Space *space = study_space(study);
    g_auto(ModelSpec) stored = {.seed = seed};
    if (!load_spec(study, &stored, error))
        return NULL;
    bool objective = !response || g_str_equal(response, space->objective);
    if (objective && is_custom(&stored)) {
        g_autoptr(GError) why = NULL;
        g_autoptr(Surrogate) custom = surrogate_fit(space, runs, &stored, &why);
        if (custom && !surrogate_response(custom))
            return g_steal_pointer(&custom);
        notice("using the automatic model in place of the stored regression: %s",
               why ? why->message : "its response is no longer the objective");
    }
    ModelSpec spec = {.response = (char *)response, .seed = stored.seed, .state = stored.state};
    Surrogate *surrogate = surrogate_fit(space, runs, &spec, error);
    if (surrogate)
        cache(study, &stored, surrogate);
    return surrogate;
}

Surrogate *surrogate_of_study(Study *study, const Runs *runs, uint64_t seed, GError **error)
{
    return surrogate_of_response(study, runs, NULL, seed, error);
}
