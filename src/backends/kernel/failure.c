#include "backends/kernel/failure.h"

bool point_fail(GError **error, RunStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(POINT_ERROR, (int)status, format, arguments));
    va_end(arguments);
    return false;
}

bool point_blame(GError **error, RunStatus status)
{
    if (error && *error) {
        (*error)->domain = POINT_ERROR;
        (*error)->code = (int)status;
    }
    return false;
}

bool point_is_fatal(const GError *error)
{
    return error->domain == POINT_ERROR &&
           (error->code == RUN_CRASHED || error->code == RUN_TIMEOUT);
}

void outcome_set_error(Outcome *outcome, const GError *error)
{
    bool own = error->domain == POINT_ERROR;
    outcome_fail(outcome, own ? (RunStatus)error->code : RUN_CRASHED, "%s", error->message);
    outcome->lost = !own;
    outcome->restart = point_is_fatal(error);
}
