#include "backends/kernel/settings.h"

#include <math.h>

#define LONGEST_TIMEOUT 1e6

/* Seconds. A GPU's energy count moves only about ten times a second. */
#define SHORTEST_ENERGY_WINDOW 2.0

bool value_read_whole(Value value, const char *what, double min, double max, int64_t *whole,
                      GError **error)
{
    if (!(value >= min && value <= max) || value != floor(value))
        return error_fail(error, "%s must be a whole number from %.0f to %.0f, not %s", what, min,
                          max, VALUE_STR(value));
    *whole = (int64_t)value;
    return true;
}

static bool check_names(const Space *space, const char *const *metrics, GError **error)
{
    for (char **name = space->names; *name; name++)
        if (g_strv_contains(metrics, *name))
            return error_fail(error, "'%s' is the name of a metric; call it something else", *name);
    return true;
}

/* A slip in the objective would otherwise show only once the GPU's time is spent. Which counters
 * exist depends on the device. */
static bool check_objective(const Space *space, const char *const *metrics, bool counters,
                            GError **error)
{
    for (char **metric = space->metrics; *metric; metric++)
        if (!(counters && metric_is_counter(*metric)) && !g_strv_contains(metrics, *metric)) {
            g_autofree char *hint = suggestion(*metric, metrics);
            return error_fail(error, "the objective reads '%s', which is not measured%s", *metric,
                              hint);
        }
    return true;
}

bool timing_read(const Space *space, const char *const *metrics, bool counters, bool cold,
                 TimingSettings *settings, GError **error)
{
    const Node *section = space->settings;
    const char *const *read = (const char *const *)space->metrics;
    bool needs_energy = g_strv_contains(read, "energy") || g_strv_contains(read, "power");
    *settings = (TimingSettings){
        .noise = 0.005, .energy = needs_energy ? 1 : 0, .timeout = 60, .build_timeout = 120};
    const char *cache = cold ? "cold" : "warm";
    if (!node_read_text(section, "cache", &cache, error) ||
        !node_read_number(section, "noise", 1e-5, 1, &settings->noise, error) ||
        !node_read_number(section, "energy", needs_energy ? 0.1 : 0, 600, &settings->energy,
                          error) ||
        !node_read_number(section, "timeout", 0.1, LONGEST_TIMEOUT, &settings->timeout, error) ||
        !node_read_number(section, "build_timeout", 0.1, LONGEST_TIMEOUT, &settings->build_timeout,
                          error))
        return false;
    if (!check_names(space, metrics, error) || !check_objective(space, metrics, counters, error)) {
        g_prefix_error(error, "%s: ", space->file);
        return false;
    }
    if (settings->energy > 0)
        settings->energy = fmax(settings->energy, SHORTEST_ENERGY_WINDOW);
    settings->cold = g_str_equal(cache, "cold");
    return settings->cold || g_str_equal(cache, "warm") ||
           node_fail(node_get(section, "cache"), error, "cache must be cold or warm, not '%s'",
                     cache);
}
