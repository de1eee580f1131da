/* Progress of a long job, on standard error: a bar on a terminal, otherwise a line now and then. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A computation of TOTAL steps. One that ends within a second shows nothing. */
typedef struct {
    const char *what; /* such as "fitting" */
    size_t total, done;
    int64_t started, shown; /* as g_get_monotonic_time() counts */
} Meter;

Meter meter_start(const char *what, size_t total);
void meter_advance(Meter *meter, size_t steps); /* thread-safe */
void meter_clear(Meter *meter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Meter, meter_clear)

/* For a job that has its own text: whether it is time to show it again, */
bool meter_is_due(int64_t shown, int64_t now);
void meter_show(size_t done, size_t total, const char *text);

/* Take the bar off the terminal, to make way for a message. */
void meter_hide(void);
