#include "dataset/objective.h"

#include <math.h>

struct Objective {
    const Space *space;
    size_t n_metrics;
    size_t metric; /* if there is no expression */
    Expr *expr;
    Value *values; /* the metrics, then the variables */
};

Objective *objective_new(const Space *space, const char *response, const char *const *metrics,
                         GError **error)
{
    const char *text = response ? response : space->objective;
    g_autoptr(Objective) objective = g_new0(Objective, 1);
    objective->space = space;
    size_t count = objective->n_metrics = g_strv_length((char **)metrics);
    for (; objective->metric < count; objective->metric++)
        if (g_str_equal(metrics[objective->metric], text))
            return g_steal_pointer(&objective);

    g_autofree const char **names = g_new(const char *, count + space->n_variables + 1);
    memcpy(names, metrics, count * sizeof *names);
    memcpy(names + count, space->names, (space->n_variables + 1) * sizeof *names);
    objective->values = g_new(Value, count + space->n_variables);
    objective->expr = expr_compile(text, names, error);
    return objective->expr ? g_steal_pointer(&objective) : NULL;
}

void objective_free(Objective *objective)
{
    if (!objective)
        return;
    expr_free(objective->expr);
    g_free(objective->values);
    g_free(objective);
}

double objective_eval(Objective *objective, const Value *point, const double *metrics)
{
    double result;
    if (objective->expr) {
        for (size_t i = 0; i < objective->n_metrics; i++)
            objective->values[i] = metrics[i];
        space_variables(objective->space, point, objective->values + objective->n_metrics);
        result = expr_eval(objective->expr, objective->values);
    } else {
        result = metrics[objective->metric];
    }
    return isfinite(result) ? result : NAN;
}

bool objective_uses(const Objective *objective, size_t metric)
{
    return objective->expr ? expr_uses(objective->expr, metric) : metric == objective->metric;
}
