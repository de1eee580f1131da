#include "formats/provenance.h"

#include "base/metric.h"

enum { UID_DIGITS = 16 };

const char *const provenance_names[PROVENANCE_COUNT] = {"goal",        "run_id",  "device",
                                                        "fingerprint", "dropped", "revision"};

const char *uid_format(uint64_t uid, ValueBuffer *buffer)
{
    buffer->text[0] = 'r';
    for (int i = 0; i < UID_DIGITS; i++)
        buffer->text[UID_DIGITS - i] = "0123456789abcdef"[uid >> 4 * i & 15];
    buffer->text[UID_DIGITS + 1] = '\0';
    return uid ? buffer->text : NULL;
}

uint64_t uid_parse(Value cell)
{
    const char *text = value_is_text(cell) ? VALUE_STR(cell) : "";
    bool fits =
        *text == 'r' && strspn(text + 1, "0123456789abcdef") == UID_DIGITS && !text[UID_DIGITS + 1];
    return fits ? g_ascii_strtoull(text + 1, NULL, 16) : 0;
}

/* An export has no column for a derived value. */
static bool reads_derived(const Space *space, const char *limit)
{
    g_auto(GStrv) names = expr_names(limit, NULL);
    for (size_t i = 0; names && names[i]; i++)
        if (space_find(space, names[i]) >= (int)space->n_parameters)
            return true;
    return false;
}

char *goal_format(const Space *space)
{
    GString *goal = g_string_new(NULL);
    for (size_t i = 0; i < space->n_objectives; i++)
        g_string_append_printf(goal, "%s%s", i ? " " : "",
                               space->objectives[i].maximize ? "maximize" : "minimize");
    for (char **limit = space->limits; *limit; limit++)
        if (!reads_derived(space, *limit))
            g_string_append_printf(goal, "; %s", *limit);
    return g_string_free(goal, false);
}

bool goal_needs_saying(const Space *space)
{
    MetricKind kind = metric_kind(space->objective, NULL);
    return space->n_objectives > 1 || *space->limits || kind == METRIC_SCORE ||
           space->maximize != metric_is_gain(kind);
}
