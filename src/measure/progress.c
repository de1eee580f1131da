#include "measure/progress.h"

#include "base/error.h"
#include "base/meter.h"

size_t progress_done(const Progress *progress)
{
    size_t done = 0;
    for (int status = 0; status < RUN_STATUS_COUNT; status++)
        done += progress->runs[status];
    return done;
}

static void append_duration(GString *text, double microseconds)
{
    double exact = microseconds / G_TIME_SPAN_SECOND;
    long seconds = (long)(exact + 0.5);
    if (seconds < 10)
        g_string_append_printf(text, "%.1f s", exact);
    else if (seconds < 60)
        g_string_append_printf(text, "%ld s", seconds);
    else if (seconds < 3600)
        g_string_append_printf(text, "%ld min %ld s", seconds / 60, seconds % 60);
    else
        g_string_append_printf(text, "%ld h %ld min", seconds / 3600, seconds / 60 % 60);
}

char *progress_describe(const Progress *progress, int64_t now)
{
    size_t done = progress_done(progress), total = MAX(progress->expected, done);
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%zu of %zu runs", done, total);
    if (done > progress->runs[RUN_OK])
        g_string_append_printf(text, ", %zu failed", done - progress->runs[RUN_OK]);
    if (done) {
        double left = (double)(now - progress->started) * (total - done) / done;
        g_string_append(text, ", ");
        append_duration(text, MIN(left, MAX(progress->deadline - now, 0)));
        g_string_append(text, " left");
    }
    return g_string_free(text, false);
}

void progress_update(Progress *progress)
{
    int64_t now = g_get_monotonic_time();
    if (!meter_is_due(MAX(progress->shown, progress->started), now))
        return;
    progress->shown = now;
    g_autofree char *text = progress_describe(progress, now);
    meter_show(progress_done(progress), progress->expected, text);
}

void progress_hide(void)
{
    meter_hide();
}

char *progress_statuses(const Progress *progress)
{
    GString *text = g_string_new(NULL);
    for (int status = 0; status < RUN_STATUS_COUNT; status++)
        if (progress->runs[status])
            g_string_append_printf(text, "%s%zu %s", text->len ? ", " : "", progress->runs[status],
                                   run_status_name(status));
    return g_string_free(text, false);
}

void progress_summarise(const Progress *progress)
{
    size_t done = progress_done(progress);
    if (!done)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "%zu run%s in ", done, done == 1 ? "" : "s");
    append_duration(text, (double)(g_get_monotonic_time() - progress->started));
    g_autofree char *statuses = progress_statuses(progress);
    notice("%s: %s", text->str, statuses);
}
