#include "study/validity.h"

#include "base/metric.h"
#include "dataset/objective.h"

#include <math.h>

/* A metric that the space reads. */
typedef struct {
    ssize_t column; /* or -1 */
    MetricKind kind;
} Needed;

struct Validity {
    const Space *space;
    Objective *objective; /* NULL if the metrics are not enough */
    size_t count;
    Needed *needed;
};

Validity *validity_new(const Space *space, const char *const *names)
{
    Validity *validity = g_new(Validity, 1);
    size_t count = g_strv_length(space->metrics);
    *validity =
        (Validity){space, objective_new(space, NULL, names, NULL), count, g_new(Needed, count)};
    bool is_signed = false; /* the space says that its metrics may be zero or negative */
    node_read_bool(space->settings, "signed", &is_signed, NULL);
    for (size_t i = 0; i < count; i++) {
        const char *name = space->metrics[i];
        validity->needed[i] =
            (Needed){-1, is_signed ? METRIC_UNKNOWN : metric_kind(name, space_unit(space, name))};
        for (ssize_t column = 0; names[column]; column++)
            if (g_str_equal(names[column], name))
                validity->needed[i].column = column;
    }
    return validity;
}

void validity_free(Validity *validity)
{
    if (!validity)
        return;
    objective_free(validity->objective);
    g_free(validity->needed);
    g_free(validity);
}

static double needed_value(const Validity *validity, size_t i, const double *metrics)
{
    return validity->needed[i].column < 0 ? NAN : metrics[validity->needed[i].column];
}

bool validity_complete(const Validity *validity, const double *metrics)
{
    for (size_t i = 0; i < validity->count; i++)
        if (!isfinite(needed_value(validity, i, metrics)))
            return false;
    return true;
}

/* In "kernel_time + copy_time", one part may take no time. */
static bool is_idle_part(const Validity *validity, size_t part, const double *metrics)
{
    const Objective *objective = validity->objective;
    const Needed *needed = validity->needed;
    if (!objective || needed_value(validity, part, metrics) != 0 ||
        !objective_uses(objective, needed[part].column) || !strchr(validity->space->objective, '+'))
        return false;
    for (size_t i = 0; i < validity->count; i++)
        if (needed[i].kind == needed[part].kind && needed_value(validity, i, metrics) > 0)
            return true;
    return false;
}

double validity_check(Validity *validity, const Value *point, const double *metrics, char **fault)
{
    for (size_t i = 0; i < validity->count; i++) {
        const char *name = validity->space->metrics[i];
        double value = needed_value(validity, i, metrics);
        if (isfinite(value) && (!metric_marks_failure(validity->needed[i].kind, value) ||
                                is_idle_part(validity, i, metrics)))
            continue;
        if (fault)
            *fault = isfinite(value) ? g_strdup_printf("%s is %s, which marks a failure", name,
                                                       VALUE_STR(value))
                                     : g_strdup_printf("%s has no finite value", name);
        return NAN;
    }
    double result = validity->objective ? objective_eval(validity->objective, point, metrics) : NAN;
    if (isnan(result) && fault)
        *fault = g_strdup("the objective has no finite value");
    return result;
}

char *run_fault(const Space *space, const Value *point, size_t count, const char *const *names,
                const double *metrics)
{
    g_autofree const char **closed = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        closed[i] = names[i];
    g_autoptr(Validity) validity = validity_new(space, closed);
    char *fault = NULL;
    validity_check(validity, point, metrics, &fault);
    return fault;
}
