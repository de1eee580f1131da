/* The table of models. */
#include "surrogate/model.h"

enum { VAST = 10000 }; /* runs, and problems */

static const ModelType *const models[] = {
    &model_automatic, &model_linear,     &model_quadratic,
    &model_stepwise,  &model_bottleneck, &model_network,
};

char **surrogate_models(void)
{
    char **names = g_new0(char *, G_N_ELEMENTS(models) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
        names[i] = g_strdup(models[i]->name);
    return names;
}

/* Whether a table would take Gaussian processes several times as long as the networks, which with
 * so many runs are about as accurate. */
static bool is_vast(const Space *space, const Runs *runs)
{
    g_autoptr(Points) problems = runs->count > VAST ? space_problems(space, VAST) : NULL;
    return runs->count > VAST && !problems;
}

const ModelType *model_type(const ModelSpec *spec, const Space *space, const Runs *runs,
                            GError **error)
{
    if (spec->formula)
        return &model_formula;
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
        if (!spec->model || g_str_equal(spec->model, models[i]->name))
            return i == 0 && is_vast(space, runs) ? &model_network : models[i];
    g_auto(GStrv) names = surrogate_models();
    g_autofree char *hint = suggestion(spec->model, (const char *const *)names);
    error_fail(error, "unknown model '%s'%s", spec->model, hint);
    return NULL;
}
