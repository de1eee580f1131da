#include "analysis/explanation.h"
#include "cli/cli.h"
#include "optimise/study_model.h"

static ModelSpec given;
static gboolean effects_only;

static const GOptionEntry options[] = {
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &given.model, "default: auto",
     "auto|linear|quadratic|stepwise|bottleneck|network"},
    {"formula", 0, 0, G_OPTION_ARG_FILENAME, &given.formula,
     "least squares, as in 'log(time) ~ a + b + a:b + a^2'", "FORMULA"},
    {"response", 0, 0, G_OPTION_ARG_FILENAME, &given.response,
     "model this metric or expression, not the objective", "NAME"},
    {"effects", 0, 0, G_OPTION_ARG_NONE, &effects_only, "print all the effects, and no terms",
     NULL},
    {0}};

static bool read_spec(ModelSpec *spec, GError **error)
{
    g_auto(GStrv) models = surrogate_models();
    if (cli_choice("--model", given.model, (const char *const *)models, error) < 0)
        return false;
    if (given.model && given.formula)
        return error_usage(error, "give --model or --formula, not both");
    if (given.response && given.formula && *g_strchug(given.formula) != '~')
        return error_usage(error, "with --response, a formula starts at its '~'");
    *spec = given;
    return true;
}

static bool run(const Invocation *invocation, GError **error)
{
    ModelSpec spec;
    if (!read_spec(&spec, error))
        return false;
    spec.seed = invocation->seed;
    g_autoptr(Study) study = cli_read_study(invocation, invocation->arguments[0], error);
    g_autoptr(Runs) runs = study ? study_runs(study, RUNS_CURRENT, error) : NULL;
    if (!runs)
        return false;
    const Space *space = study_space(study);
    g_autoptr(Surrogate) surrogate = surrogate_fit(space, runs, &spec, error);
    if (!surrogate) {
        g_prefix_error(error, "%s: ", study_path(study));
        return false;
    }
    const char *model = spec.formula ? "formula" : surrogate_spec(surrogate)->model;
    g_autoptr(Explanation) explanation = explanation_new(space, runs, surrogate, model, error);
    if (!explanation)
        return false;
    if (!invocation->revision)
        surrogate_store(surrogate, study);
    if (explanation->runs > MOST_FITTED_POINTS && !explanation->regression && !explanation->limits)
        notice("the model uses at most %d of the measured points, chosen at random",
               MOST_FITTED_POINTS);
    g_autofree char *headline = explanation_headline(explanation);
    if (invocation->format == FORMAT_CSV)
        notice("the %s", headline);
    explanation_print(explanation, invocation->format, effects_only);
    return true;
}

const Command command_fit = {
    .name = "fit",
    .arguments = "STUDY",
    .summary = "Fit a model to the runs, and show its error and how much each parameter matters.",
    .example = "gpudse fit study.db --formula='log(time) ~ tile * unroll + layout'",
    .options = options,
    .takes = TAKES_SEED | TAKES_REVISION | TAKES_FORMAT,
    .run = run,
};
