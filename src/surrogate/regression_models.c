/* The least-squares models of regression.h, as rows of the table of models. */
#include "surrogate/model.h"
#include "surrogate/regression.h"

static void *fit(const TrainingData *data, GError **error)
{
    return regression_fit(data->space, data->runs, data->spec, error);
}

static void destroy(void *model)
{
    regression_free(model);
}

static void predict(const void *model, const Points *points, Prediction *out)
{
    regression_predict(model, points, out);
}

static void mean(const void *model, const Points *points, double *out)
{
    regression_mean(model, points, out);
}

static double *held_out(const void *model)
{
    return regression_held_out(model);
}

#define REGRESSION(model)                                                                          \
    {                                                                                              \
        .name = (model), .fit = fit, .free = destroy, .predict = predict, .mean = mean,            \
        .held_out = held_out                                                                       \
    }

const ModelType model_linear = REGRESSION("linear");
const ModelType model_quadratic = REGRESSION("quadratic");
const ModelType model_stepwise = REGRESSION("stepwise");
const ModelType model_formula = REGRESSION("formula");
