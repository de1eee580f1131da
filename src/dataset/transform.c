#include "dataset/transform.h"

#include <float.h>
#include <gsl/gsl_math.h>

double log_shift(const double *values, size_t count)
{
    double least = INFINITY;
    bool zero = false;
    for (size_t i = 0; i < count; i++) {
        if (values[i] < 0)
            return NAN;
        if (values[i] == 0)
            zero = true;
        else if (values[i] < least)
            least = values[i];
    }
    return !zero ? 0 : isfinite(least) ? least : NAN;
}

ResponseTransform transform_of_metric(const double *values, size_t count)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            low = MIN(low, values[i]);
            high = MAX(high, values[i]);
        }
    double unit = high > low ? high / 2 - low / 2 : high == low ? fabs(high) : 0;
    return (ResponseTransform){log_shift(values, count), unit > 0 ? unit : 1, false};
}

ResponseTransform transform_new(const double *values, size_t count, bool maximize)
{
    ResponseTransform transform = transform_of_metric(values, count);
    return (ResponseTransform){transform.shift == 0 ? 0 : NAN, transform.unit, maximize};
}

ResponseTransform transform_of_objective(const Space *space, const Runs *runs)
{
    return transform_new(runs->objective, runs->count, space->maximize);
}

double transform_cost(const ResponseTransform *transform, double value)
{
    double shifted = value + transform->shift;
    double scaled = isnan(transform->shift) ? value / transform->unit
                    : shifted > 0           ? log(shifted)
                                            : log(DBL_TRUE_MIN) + shifted / transform->unit;
    return transform->maximize ? -scaled : scaled;
}

double transform_value(const ResponseTransform *transform, double cost)
{
    double scaled = transform->maximize ? -cost : cost;
    if (isnan(transform->shift))
        return scaled * transform->unit;
    double value = exp(CLAMP(scaled, GSL_LOG_DBL_MIN, GSL_LOG_DBL_MAX - 1)) - transform->shift;
    return value < 0 ? 0 : value;
}
