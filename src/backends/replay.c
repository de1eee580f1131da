/* The replay back end: a point's result is its row in a recorded table. */
#include "formats/recording.h"
#include "measure/backend.h"

#include <math.h>
#include <zlib.h>

typedef struct {
    Recording *recording;
    /* The rows of one point form a list, which successive runs of that point walk. */
    uint32_t *next;
    uint32_t *unread; /* at a point's first row: the row that its next run takes */
} Replay;

#define NO_ROW UINT32_MAX

/* Returns whether any point has several rows. */
static bool link_rows(Replay *replay)
{
    const Points *points = replay->recording->points;
    replay->next = g_new(uint32_t, points->count);
    replay->unread = g_new(uint32_t, points->count);
    memset(replay->unread, 0xff, points->count * sizeof *replay->unread);
    bool repeats = false;
    for (uint32_t row = (uint32_t)points->count; row-- > 0;) {
        ssize_t first = points_find(points, points_row(points, row));
        repeats |= first != row;
        replay->next[row] = replay->unread[first];
        replay->unread[first] = row;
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

/* Of which points those values belong to, and of how their runs ended. */
static unsigned long checksum_of_rows(const Recording *recording)
{
    const Points *points = recording->points;
    g_autofree uint64_t *weights = g_new(uint64_t, points->width);
    for (size_t p = 0; p < points->width; p++)
        weights[p] = 2 * (uint64_t)g_str_hash(recording->parameters[p]) + 1;
    unsigned long sum = 0;
    for (size_t row = 0; row < points->count; row++) {
        uint64_t hash = 2 * recording->status[row] + recording->dropped[row];
        for (size_t p = 0; p < points->width; p++) {
            Value level = points_row(points, row)[p];
            /* A sum, since the order of the parameters does not matter. */
            uint64_t bits = value_is_text(level) ? g_str_hash(VALUE_STR(level)) : value_bits(level);
            hash += (bits ^ bits >> 32) * weights[p];
        }
        sum = crc32_z(sum, (const unsigned char *)&hash, sizeof hash);
    }
    return sum;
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
    info->fingerprint = g_strdup_printf("recording: %08lx\nrecorded points: %08lx\n",
                                        checksum(recording), checksum_of_rows(recording));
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
    uint32_t row = replay->unread[first];
    outcome->exhausted = row == NO_ROW;
    if (outcome->exhausted)
        row = (uint32_t)first;
    else
        replay->unread[first] = replay->next[row];
    outcome->status = recording->dropped[row] ? RUN_NO_RESULT : recording->status[row];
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
    g_free(replay->unread);
    g_free(replay);
}

const Backend backend_replay = {
    .name = "replay",
    .open = replay_open,
    .run = replay_run,
    .close = replay_close,
    .recorded = true,
};
