/* The table of models. */
#include "surrogate/model.h"

static const ModelType *const models[] = {
    &model_automatic, &model_linear, &model_quadratic, &model_stepwise, &model_bottleneck,
};

char **surrogate_models(void)
{
    char **names = g_new0(char *, G_N_ELEMENTS(models) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
        names[i] = g_strdup(models[i]->name);
    return names;
}

const ModelType *model_type(const ModelSpec *spec, GError **error)
{
    if (spec->formula)
        return &model_formula;
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
        if (!spec->model || g_str_equal(spec->model, models[i]->name))
            return models[i];
    g_auto(GStrv) names = surrogate_models();
    g_autofree char *hint = suggestion(spec->model, (const char *const *)names);
    error_fail(error, "unknown model '%s'%s", spec->model, hint);
    return NULL;
}
