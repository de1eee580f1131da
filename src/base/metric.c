#include "base/metric.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdint.h>

#define WORD(choices) "\\b(" choices ")\\b"
#define SECONDS "[mun]?s|(m|u|n|milli|micro|nano)?sec(ond)?s?|millis|micros|nanos"
#define TIMES "[a-z]*times?|timings?|durations?|elapsed|latenc(y|ies)|wall(clock)?|makespan"

/* The first pattern that matches a name's words decides. */
static const struct {
    MetricKind kind;
    const char *pattern;
} patterns[] = {
    {METRIC_SPREAD, WORD("std|stdd?ev|stderr|sd|sem|variance|cv|iqr|mad|deviation|noise")},
    /* Differences and logarithms have either sign, and a wait may be zero. */
    {METRIC_SCORE, WORD("saved|savings?|reduction pct")},
    {METRIC_UNKNOWN, WORD("log(2|10)?|ln|neg|negative|delta|diff|difference|change|offset|skew|"
                          "drift|slack|steps?$|limit|budget|unit|stamp|datetime")},
    {METRIC_COST, WORD("err|errors?|loss|rmse|mse|mae|mape|residual|miss(es)?|stalls?|stalled|"
                       "idle|wait|overhead|spills?|slowdown|penalty|regret")},
    {METRIC_RATE, WORD("speed ?up")},
    {METRIC_TIME, "^((?!per ).)*" WORD(TIMES)},
    {METRIC_RATE, WORD("per (" SECONDS "|min(ute)?|h(our)?|day|cycle|clock|w|watt|j|joule)")},
    {METRIC_RATE, WORD("[kmgtp]?flops|[gtp]flop|([kmgt]i? ?b|ops|flop|tok|tokens|img) s|[kmgt]?bps|"
                       "[mg]bs|[gt]ops|iops|mips|[fqrt]ps|[mg]lups|ipc|throughput|goodput|"
                       "bandwidth|bw|speed")},
    {METRIC_TIME, WORD("[mun]s|(m|u|n|milli|micro|nano)?sec(ond)?s?|millis|micros|nanos|minutes|"
                       "hours|cycles|ticks|cpi") "|^t$|. s$"},
    {METRIC_JOULES, WORD("joules?|nvml energy") "|energy .*\\b[kmun]? ?j$"},
    {METRIC_COST, WORD("energy|power|watts?|edp|cost|area")},
    {METRIC_GAIN, WORD("accuracy|fitness|efficiency|yield|reward|gain|occupancy|utili[sz]ation|"
                       "hit (rate|ratio)|psnr|recall|auc|f1")},
    {METRIC_SCORE, WORD("scores?|perf|performance|rate|rating|merit|fom|quality|improvement")},
};

char *name_words(const char *name)
{
    GString *words = g_string_new(NULL);
    for (const char *c = name; *c; c = g_utf8_next_char(c)) {
        bool micro = g_str_has_prefix(c, "\u00b5") || g_str_has_prefix(c, "\u03bc");
        bool letter = micro || g_ascii_isalnum(*c);
        bool hump = c > name && g_ascii_islower(c[-1]) && g_ascii_isupper(*c);
        if ((!letter || hump) && words->len && words->str[words->len - 1] != ' ')
            g_string_append_c(words, ' ');
        if (letter)
            g_string_append_c(words, micro ? 'u' : g_ascii_tolower(*c));
        else if (*c == '/')
            g_string_append(words, "per ");
    }
    return g_strchomp(g_string_free(words, false));
}

static MetricKind kind_of_words(const char *name)
{
    static GRegex *compiled[G_N_ELEMENTS(patterns)];
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *words = name_words(valid);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_once_init_enter(&compiled[i]))
            g_once_init_leave(&compiled[i], g_regex_new(patterns[i].pattern, G_REGEX_RAW, 0, NULL));
        if (g_regex_match(compiled[i], words, 0, NULL))
            return patterns[i].kind;
    }
    return METRIC_UNKNOWN;
}

MetricKind metric_kind(const char *name, const char *unit)
{
    g_autofree char *both = g_strjoin(" ", name, unit, NULL);
    return kind_of_words(both);
}

bool metric_marks_failure(MetricKind kind, double value)
{
    double size = fabs(value);
    if ((float)MIN(size, FLT_MAX) == 1e20F || fabs(size / FLT_MAX - 1) < 1e-3 || size >= 1e300)
        return true;
    if (kind == METRIC_TIME && (value >= 9e18 || value == INT32_MAX || value == UINT32_MAX))
        return true;
    return metric_is_positive(kind) && value <= 0;
}

static const struct {
    const char *symbol, *spellings;
    double nanoseconds;
} time_units[] = {
    {"ns", " ns nsec nsecond nseconds nanosecond nanoseconds ", 1},
    {"us", " us usec usecond useconds microsecond microseconds ", 1e3},
    {"ms", " ms msec msecond mseconds millisecond milliseconds miliseconds ", 1e6},
    {"s", " s sec secs second seconds ", 1e9},
    {"min", " min minute minutes ", 60e9},
    {"h", " h hour hours ", 3600e9},
};

static int find_time_unit(const char *unit)
{
    g_autofree char *words = name_words(unit);
    g_autofree char *padded = g_strconcat(" ", words, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(time_units) && !strchr(words, ' '); i++)
        if (strstr(time_units[i].spellings, padded))
            return (int)i;
    return -1;
}

double time_unit_nanoseconds(const char *unit)
{
    int found = find_time_unit(unit);
    return found < 0 ? 0 : time_units[found].nanoseconds;
}

const char *time_unit_symbol(const char *unit)
{
    int found = find_time_unit(unit);
    return found < 0 ? unit : time_units[found].symbol;
}
