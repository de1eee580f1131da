/* The replay back end: a point's result is its row in a recorded table. */
#include "formats/recording.h"
#include "measure/backend.h"

#include <math.h>
#include <zlib.h>

typedef struct {
    Recording *recording;
    /* The rows of one point form a ring, which successive runs of that point walk. */
    uint32_t *next;
    uint32_t *last; /* at a point's first row: the row that its latest run took */
} Replay;

/* Returns whether any point has several rows. */
static bool link_rows(Replay *replay)
{
    const Points *points = replay->recording->points;
    replay->next = g_new(uint32_t, points->count);
    replay->last = g_new(uint32_t, points->count);
    bool repeats = false;
    for (uint32_t row = 0; row < points->count; row++) {
        uint32_t first = points_find(points, points_row(points, row));
        if (first != row) {
            replay->next[replay->last[first]] = row;
            repeats = true;
        }
        replay->next[row] = first;
        replay->last[first] = row;
    }
    return repeats;
}

/* Of the recorded values and not of the file, which may be moved or compressed. */
static unsigned long checksum(const Recording *recording)
{
    const Points *values = recording->values;
    size_t bytes = values->count * values->width * sizeof(Value);
    return crc32_z(0, (const unsigned char *)values->values, bytes);
}

static void *replay_open(const Space *space, const BackendOptions *options G_GNUC_UNUSED,
                         BackendInfo *info, GError **error)
{
    Recording *recording = recording_of_space(space, error);
    if (!recording)
        return NULL;
    Replay *replay = g_new0(Replay, 1);
    replay->recording = recording;
    info->deterministic = !link_rows(replay);
    info->device = g_strdup("replay");
    info->fingerprint = g_strdup_printf("recording: %08lx\n", checksum(recording));
    return replay;
}

static void replay_run(void *state, const Value *point, void *built G_GNUC_UNUSED, Outcome *outcome)
{
    Replay *replay = state;
    const Recording *recording = replay->recording;
    ssize_t first = points_find(recording->points, point);
    if (first < 0) {
        outcome_fail(outcome, RUN_INVALID, "the recording has no such point");
        return;
    }
    uint32_t row = replay->last[first] = replay->next[replay->last[first]];
    outcome->status = recording->status[row];
    const double *values = points_row(recording->values, row);
    for (size_t i = 0; recording->metrics[i]; i++)
        if (!isnan(values[i]))
            outcome_add_metric(outcome, recording->metrics[i], values[i]);
}

static void replay_close(void *state)
{
    Replay *replay = state;
    recording_free(replay->recording);
    g_free(replay->next);
    g_free(replay->last);
    g_free(replay);
}

const Backend backend_replay = {
    .name = "replay",
    .open = replay_open,
    .run = replay_run,
    .close = replay_close,
    .recorded = true,
};
