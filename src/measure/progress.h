/* How far the measuring has come, on standard error: a bar on a terminal, otherwise a line now and
 * then. */
#pragma once

#include "base/status.h"

#include <glib.h>
#include <stdint.h>

/* Times are those of g_get_monotonic_time(). */
typedef struct {
    size_t runs[RUN_STATUS_COUNT];
    size_t expected; /* runs in all, those done included */
    int64_t started;
    int64_t deadline;
    int64_t shown;
} Progress;

size_t progress_done(const Progress *progress);

/* "12 of 40 runs, 1 failed, 2 min 10 s left". Free with g_free(). */
char *progress_describe(const Progress *progress, int64_t now);

/* Show it, if that is due. */
void progress_update(Progress *progress);

/* Take the bar off the terminal, to make way for a message. */
void progress_hide(void);

/* "38 ok, 2 crashed". Free with g_free(). */
char *progress_statuses(const Progress *progress);

/* Say how the runs ended. */
void progress_summarise(const Progress *progress);
