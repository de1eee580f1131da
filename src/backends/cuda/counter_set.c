#include "backends/cuda/counter_set.h"

enum { MOST_COUNTERS = 256 };

/* Where chips name a counter differently, the names are alternatives. */
static const char *const default_counters[] = {
    "gpu__time_duration.sum",
    "sm__cycles_elapsed.avg.per_second",
    "dram__bytes_read.sum|dram__bytes_op_read.sum",
    "dram__bytes_write.sum|dram__bytes_op_write.sum",
    "lts__t_bytes.sum",
    "lts__t_sector_hit_rate.pct",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
    "smsp__inst_executed.sum",
    "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active",
    ("sm__pipe_tensor_op_dmma_cycles_active.avg.pct_of_peak_sustained_active|"
     "sm__pipe_tensor_subpipe_dmma_cycles_active.avg.pct_of_peak_sustained_active"),
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
    "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio",
    "smsp__average_warps_issue_stalled_short_scoreboard_per_issue_active.ratio",
    "smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio",
    "smsp__average_warps_issue_stalled_math_pipe_throttle_per_issue_active.ratio",
    NULL};

/* CUPTI 12 answers a question about a counter only if its name has a suffix. */
static const char *const usual_suffixes[CUPTI_METRIC_TYPE__COUNT] = {
    [CUPTI_METRIC_TYPE_COUNTER] = ".sum",
    [CUPTI_METRIC_TYPE_RATIO] = ".ratio",
    [CUPTI_METRIC_TYPE_THROUGHPUT] = ".avg.pct_of_peak_sustained_elapsed"};

static char *suggest_among(const char *word, const char *const *names, size_t count)
{
    g_autofree const char **terminated = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        terminated[i] = names[i];
    return suggestion(word, terminated);
}

static bool check_chip(const char *chip, GError **error)
{
    CUpti_Profiler_Host_GetSupportedChips_Params chips =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetSupportedChips_Params);
    if (!CUPTI(error, cuptiProfilerHostGetSupportedChips, &chips))
        return false;
    for (size_t i = 0; i < chips.numChips; i++)
        if (g_str_equal(chip, chips.ppChipNames[i]))
            return true;
    g_autofree char *hint = suggest_among(chip, chips.ppChipNames, chips.numChips);
    return error_usage(error, "CUPTI knows no chip '%s'%s", chip, hint);
}

static CUpti_Profiler_Host_Object *new_host(const CounterSet *set, GError **error)
{
    CUpti_Profiler_Host_Initialize_Params host = CUPTI_PARAMS(
        CUpti_Profiler_Host_Initialize_Params, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
        .pChipName = set->chip, .pCounterAvailabilityImage = set->availability);
    return CUPTI(error, cuptiProfilerHostInitialize, &host) ? host.pHostObject : NULL;
}

static void free_host(CUpti_Profiler_Host_Object *host)
{
    if (host)
        cupti.cuptiProfilerHostDeinitialize(
            &CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host));
}

CounterSet *counter_set_new(const char *chip, uint8_t *availability, GError **error)
{
    g_autoptr(CounterSet) set = g_new0(CounterSet, 1);
    set->chip = g_strdup(chip);
    set->availability = availability;
    if (cupti_load(error) && (availability || check_chip(chip, error)))
        set->host = new_host(set, error);
    return set->host ? g_steal_pointer(&set) : NULL;
}

void counter_set_free(CounterSet *set)
{
    if (!set)
        return;
    free_host(set->host);
    g_free(set->chip);
    g_free(set->availability);
    g_strfreev(set->names);
    g_free(set->config);
    g_free(set);
}

static bool list_bases(const CounterSet *set, CUpti_MetricType type,
                       CUpti_Profiler_Host_GetBaseMetrics_Params *bases, GError **error)
{
    *bases = CUPTI_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, .pHostObject = set->host,
                          .metricType = type);
    return CUPTI(error, cuptiProfilerHostGetBaseMetrics, bases);
}

bool counter_set_visit(const CounterSet *set, CounterVisitor *visit, void *data, GError **error)
{
    for (CUpti_MetricType type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
        CUpti_Profiler_Host_GetBaseMetrics_Params bases;
        if (!list_bases(set, type, &bases, error))
            return false;
        for (size_t i = 0; i < bases.numMetrics; i++) {
            g_autofree char *usual =
                g_strconcat(bases.ppMetricNames[i], usual_suffixes[type], NULL);
            CUpti_Profiler_Host_GetMetricProperties_Params about =
                CUPTI_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params,
                             .pHostObject = set->host, .pMetricName = usual);
            if (!CUPTI(error, cuptiProfilerHostGetMetricProperties, &about))
                return false;
            visit(bases.ppMetricNames[i], usual_suffixes[type], about.pDescription, data);
        }
    }
    return true;
}

/* Add to NAMES the counters that NAME may have been meant for: every form of its base name if that
 * exists, otherwise the usual form of every counter. */
static bool list_candidates(const CounterSet *set, const char *name, GPtrArray *names,
                            GError **error)
{
    g_autofree char *base = g_strndup(name, strcspn(name, "."));
    for (CUpti_MetricType type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
        CUpti_Profiler_Host_GetBaseMetrics_Params bases;
        if (!list_bases(set, type, &bases, error))
            return false;
        bool exists = false;
        for (size_t i = 0; i < bases.numMetrics; i++) {
            exists |= g_str_equal(base, bases.ppMetricNames[i]);
            g_ptr_array_add(names, g_strconcat(bases.ppMetricNames[i], usual_suffixes[type], NULL));
        }
        if (!exists)
            continue;
        char *usual = g_strconcat(base, usual_suffixes[type], NULL);
        g_ptr_array_set_size(names, 0);
        g_ptr_array_add(names, usual);
        CUpti_Profiler_Host_GetSubMetrics_Params forms =
            CUPTI_PARAMS(CUpti_Profiler_Host_GetSubMetrics_Params, .pHostObject = set->host,
                         .metricType = type, .pMetricName = usual);
        if (!CUPTI(error, cuptiProfilerHostGetSubMetrics, &forms))
            return false;
        for (size_t i = 0; i < forms.numOfSubmetrics; i++)
            g_ptr_array_add(names, g_strconcat(base, forms.ppSubMetrics[i], NULL));
        break;
    }
    return true;
}

static bool refuse_name(const CounterSet *set, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!list_candidates(set, name, names, error))
        return false;
    g_autofree char *hint = suggest_among(name, (const char *const *)names->pdata, names->len);
    return error_usage(error, "this GPU has no counter '%s'%s", name,
                       g_str_has_suffix(hint, "?") ? hint
                                                   : "; 'gpudse devices --counters' lists them");
}

static bool add_counters(CUpti_Profiler_Host_Object *host, char **names, size_t count,
                         GError **error)
{
    return CUPTI(error, cuptiProfilerHostConfigAddMetrics,
                 &CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host,
                               .ppMetricNames = (const char **)names, .numMetrics = count));
}

/* CUPTI refuses a whole list without saying which name it does not know. Trying each on the set's
 * own object will not do: every call there starts a new pass, and a refusal spoils later calls. */
static bool chip_has(const CounterSet *set, char *name)
{
    CUpti_Profiler_Host_Object *host = new_host(set, NULL);
    bool known = host && add_counters(host, &name, 1, NULL);
    free_host(host);
    return known;
}

static bool schedule(CounterSet *set, GError **error)
{
    CUpti_Profiler_Host_GetConfigImageSize_Params size =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = set->host);
    if (!add_counters(set->host, set->names, set->count, error) ||
        !CUPTI(error, cuptiProfilerHostGetConfigImageSize, &size))
        return false;
    set->config_size = size.configImageSize;
    set->config = g_malloc0(set->config_size);
    CUpti_Profiler_Host_GetConfigImage_Params image =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = set->host,
                     .configImageSize = set->config_size, .pConfigImage = set->config);
    CUpti_Profiler_Host_GetNumOfPasses_Params passes =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params, .configImageSize = set->config_size,
                     .pConfigImage = set->config);
    if (!CUPTI(error, cuptiProfilerHostGetConfigImage, &image) ||
        !CUPTI(error, cuptiProfilerHostGetNumOfPasses, &passes))
        return false;
    set->passes = passes.numOfPasses;
    return true;
}

static bool choose_defaults(CounterSet *set, GError **error)
{
    set->names = g_new0(char *, G_N_ELEMENTS(default_counters));
    for (const char *const *counter = default_counters; *counter; counter++) {
        g_auto(GStrv) alternatives = g_strsplit(*counter, "|", -1);
        char **name = alternatives;
        while (*name && !chip_has(set, *name))
            name++;
        if (*name)
            set->names[set->count++] = g_strdup(*name);
    }
    return set->count > 0 ||
           error_fail(error,
                      "%s has none of the default counters; name some of those that "
                      "'gpudse devices --counters' lists",
                      set->chip);
}

static bool choose_listed(CounterSet *set, const char *list, GError **error)
{
    g_auto(GStrv) asked = g_strsplit(list, ",", -1);
    if (g_strv_length(asked) > MOST_COUNTERS)
        return error_usage(error, "at most %d counters can be read at once", MOST_COUNTERS);
    set->names = g_new0(char *, g_strv_length(asked) + 1);
    for (size_t i = 0; asked[i]; i++) {
        char *name = g_strstrip(asked[i]);
        if (g_strv_contains((const char *const *)set->names, name))
            continue;
        if (!chip_has(set, name))
            return refuse_name(set, name, error);
        set->names[set->count++] = g_strdup(name);
    }
    return true;
}

bool counter_set_choose(CounterSet *set, const char *list, GError **error)
{
    return (*list ? choose_listed(set, list, error) : choose_defaults(set, error)) &&
           schedule(set, error);
}
