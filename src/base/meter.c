#include "base/meter.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_INTERVAL (G_TIME_SPAN_SECOND / 5)
#define LINE_INTERVAL (30 * G_TIME_SPAN_SECOND)
#define ERASE_LINE "\r\033[K"

enum { BAR_WIDTH = 24, USUAL_COLUMNS = 80 };

static bool bar_is_shown;

static bool on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool meter_is_due(int64_t shown, int64_t now)
{
    return now - shown >= BAR_INTERVAL && (now - shown >= LINE_INTERVAL || on_terminal());
}

void meter_show(size_t done, size_t total, const char *text)
{
    if (!on_terminal()) {
        notice("%s", text);
        return;
    }
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '-', BAR_WIDTH);
    memset(bar, '#', BAR_WIDTH * done / MAX(total, MAX(done, 1)));
    g_autofree char *line = g_strdup_printf("[%s] %s", bar, text);
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, ERASE_LINE "%.*s", (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1, line);
    bar_is_shown = true;
}

void meter_hide(void)
{
    if (bar_is_shown)
        fputs(ERASE_LINE, stderr);
    bar_is_shown = false;
}

Meter meter_start(const char *what, size_t total)
{
    return (Meter){what, total, .started = g_get_monotonic_time()};
}

void meter_advance(Meter *meter, size_t steps)
{
    int64_t now = g_get_monotonic_time();
#pragma omp critical(meter)
    {
        meter->done += steps;
        if (meter->done < meter->total && now - meter->started >= G_TIME_SPAN_SECOND &&
            meter_is_due(MAX(meter->shown, meter->started), now)) {
            meter->shown = now;
            g_autofree char *text =
                g_strdup_printf("%s: %zu%%", meter->what, 100 * meter->done / meter->total);
            meter_show(meter->done, meter->total, text);
        }
    }
}

void meter_clear(Meter *meter)
{
#pragma omp critical(meter)
    if (meter->shown)
        meter_hide();
}
